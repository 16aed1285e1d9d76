import { addressVariable, CREDENTIALS } from '../application/manifests.ts';
import { calledBy, callersOf, isService, isStore, withRole, type Shape, type Workload } from '../application/shape.ts';
import { CONTROL_ADDRESS } from '../cluster/addresses.ts';
import type { LooseFields } from '../cluster/api.ts';
import { fault, podFault, variableOf, type Fault } from './fault.ts';
import type { FaultStage, HarmCheck } from './stage.ts';

const isCalled = (workload: Workload): boolean => isService(workload) || isStore(workload);
const CALLER = { suits: (workload: Workload) => isService(workload) && workload.calls.length > 0 };
const usesDatabase = (workload: Workload, shape: Shape): boolean =>
  workload.calls.includes(withRole(shape, 'database').name);

function callersFail({ shape, watch }: FaultStage, target: Workload, why?: RegExp): HarmCheck {
  return watch.logging(callersOf(shape, target)[0] as Workload, why);
}

function serviceFault(
  type: string,
  summary: string,
  ways: Record<string, (spec: LooseFields, stage: FaultStage, victim: Workload) => unknown>,
): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const [description, change] = stage.choose(ways);
    const object = await stage.edit(stage.ref('Service', victim.name), ({ spec }) => change(spec, stage, victim));
    return { description, object, harm: callersFail(stage, victim) };
  };
  return fault(type, summary, inject, { suits: isCalled });
}

/** Edits the variables that tell the victim where one of its dependencies is. */
function addressFault(
  type: string,
  summary: string,
  change: (container: LooseFields, variable: string, target: Workload) => unknown,
): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const target = stage.random.pick(calledBy(stage.shape, victim));
    await stage.editPod(victim, (_, container) => change(container, addressVariable(victim, target), target));
    return { description: `${summary}, for ${target.name}`, harm: stage.watch.logging(victim) };
  };
  return fault(type, summary, inject, CALLER);
}

/** Each way is a script for the store's own pod, and one that undoes it. */
function storeFault(
  type: string,
  summary: string,
  why: RegExp,
  ways: Partial<Record<Workload['role'], [string, string]>>,
): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const [script, undo] = ways[victim.role] as [string, string];
    await stage.exec(victim, script, undo);
    return { description: `it ran: ${script}`, harm: callersFail(stage, victim, why) };
  };
  return fault(type, summary, inject, { suits: ({ role }) => role in ways });
}

const sql = (...statements: string[]): string => `psql -h /tmp ${statements.map((each) => `-c "${each}"`).join(' ')}`;
const setReadOnly = (value: string): string =>
  sql(`ALTER SYSTEM SET default_transaction_read_only = ${value}`, 'SELECT pg_reload_conf()');

export const CALL_FAULTS: Fault[] = [
  fault(
    'zero-replicas',
    'a workload that others call is scaled to zero',
    async (stage, victim) => {
      await stage.scale(victim, 0);
      return { description: 'it was scaled to zero', harm: callersFail(stage, victim) };
    },
    { suits: isCalled },
  ),
  fault(
    'service-missing',
    'a Service that is called does not exist',
    async (stage, victim) => {
      const object = stage.ref('Service', victim.name);
      await stage.remove(object);
      return { description: 'its Service was deleted', object, harm: callersFail(stage, victim) };
    },
    { suits: (workload) => isCalled(workload) && workload.role !== 'front' },
  ),
  serviceFault('service-selector', "a Service's selector matches no pod", {
    'its selector has another value': ({ selector }, { shape }, { name }) => (selector[shape.labelKey] = `${name}-app`),
    'its selector has a further label': ({ selector }) => (selector.version = 'v2'),
  }),
  serviceFault('service-port', "a Service's targetPort leads to no port of its pods", {
    'its targetPort is another number': ({ ports }, _, { port }) => (ports[0].targetPort = port + 1),
    'its targetPort is a name that no container has': ({ ports }) => (ports[0].targetPort = 'main'),
  }),
  serviceFault('service-protocol', "a Service's port is UDP where its pods and clients use TCP", {
    'its port is UDP': ({ ports }) => (ports[0].protocol = 'UDP'),
  }),
  fault(
    'route-backend',
    'an Ingress sends requests to a Service or port that does not exist',
    async (stage, victim) => {
      const [description, change] = stage.choose<(service: LooseFields) => unknown>({
        'its Ingress names another Service': (service) => (service.name += '-svc'),
        'its Ingress names another port': (service) => (service.port.number = 8443),
      });
      const object = await stage.edit(stage.ref('Ingress', victim.name), ({ spec }) =>
        change(spec.rules[0].http.paths[0].backend.service),
      );
      return { description, object, harm: stage.watch.logging(withRole(stage.shape, 'client')) };
    },
    { suits: ({ role }) => role === 'gateway' },
  ),
  addressFault('client-address', 'a workload is given a host that does not exist', (container, name, target) => {
    const variable = variableOf(container, name);
    variable.value = variable.value.replace(new RegExp(`(?<=^|//)${target.name}`), `${target.name}-internal`);
  }),
  addressFault(
    'client-port',
    'a workload is given a port that the Service does not have',
    (container, name, { servicePort }) => {
      const variable = variableOf(container, name.replace('HOST', 'PORT'));
      variable.value = variable.value.replace(String(servicePort), String(servicePort + 1));
    },
  ),
  fault(
    'client-credentials',
    "the database refuses a workload's password",
    async (stage, victim) => {
      const stringData = { username: 'app', password: stage.random.hex(24) };
      const { name } = await stage.create(stage.ref('Secret', `${victim.name}-${CREDENTIALS}`), { stringData });
      await stage.editPod(
        victim,
        (_, container) => (variableOf(container, 'DB_PASSWORD').valueFrom.secretKeyRef.name = name),
      );
      return {
        description: 'its password comes from another Secret',
        harm: stage.watch.logging(victim, /password authentication failed/),
      };
    },
    { suits: usesDatabase },
  ),
  podFault(
    'pod-dns',
    "a workload's DNS settings keep it from resolving Services",
    'logging',
    /ENOTFOUND|EAI_AGAIN|UnknownHost|Name or service not known|name resolution/,
    {
      'its dnsPolicy is Default': (pod) => (pod.dnsPolicy = 'Default'),
      "its dnsConfig names the site's server": (pod) =>
        Object.assign(pod, { dnsPolicy: 'None', dnsConfig: { nameservers: [CONTROL_ADDRESS] } }),
    },
    CALLER,
  ),
  storeFault('store-read-only', 'PostgreSQL or Redis refuses writes', /read.only (?:transaction|replica)/, {
    database: [setReadOnly('on'), setReadOnly('off')],
    cache: ['redis-cli replicaof 127.0.0.1 6380', 'redis-cli replicaof no one'],
  }),
  storeFault('store-connections', 'PostgreSQL has no connections left', /connection slots|too many clients/, {
    database: [
      `for _ in $(seq 30); do ${sql('SELECT pg_sleep(3600)')} -U app >/dev/null 2>&1 & sleep 0.2; done`,
      sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'"),
    ],
  }),
  storeFault('store-full', 'Redis is out of memory', /used memory > 'maxmemory'/, {
    cache: ['redis-cli config set maxmemory 512kb', 'redis-cli config set maxmemory 0'],
  }),
];
