import { callersOf, type Workload } from '../application/shape.ts';
import type { LooseFields, Ref } from '../cluster/api.ts';
import { fault, podFault, type Fault } from './fault.ts';
import type { FaultStage } from './stage.ts';

const OVER_QUOTA = /exceeded quota/;

/** A quota on `resource`: `limit`, or else exactly what is in use. */
async function addQuota(stage: FaultStage, resource: string, limit?: string): Promise<Ref> {
  const { api } = stage.cluster;
  const ref = stage.ref('ResourceQuota', stage.random.pick(['compute', 'namespace-quota', 'tenant-budget']));
  const counted = (hard: string): Promise<LooseFields> =>
    stage.cluster.waitFor('the quota to be counted', async () => {
      const { status } = await api.get(ref);
      return status.hard?.[resource] === hard && (status.used as LooseFields);
    });
  await stage.create(ref, { spec: { hard: { [resource]: '1P' } } });
  const hard = limit ?? ((await counted('1P'))[resource] as string);
  await api.edit(ref, ({ spec }) => (spec.hard[resource] = hard));
  await counted(hard);
  return ref;
}

function quotaFault(type: string, resources: string[], low: string): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const resource = stage.random.pick(resources);
    const [way, limit] = stage.choose({ 'scaled up': undefined, restarted: low });
    const object = await addQuota(stage, resource, limit);
    await (limit ? stage.restart(victim) : stage.scale(victim, victim.replicas + 2));
    return {
      description: `${way} under a full quota on ${resource}`,
      object,
      harm: stage.watch.blocked(victim, OVER_QUOTA),
    };
  };
  return fault(type, `a quota on ${resources[0]} leaves no room for a workload's pods`, inject, { alone: true });
}

export const ADMISSION_FAULTS: Fault[] = [
  quotaFault('quota-cpu', ['requests.cpu', 'cpu'], '200m'),
  quotaFault('quota-memory', ['requests.memory', 'limits.memory'], '300Mi'),
  quotaFault('quota-pods', ['pods'], '5'),
  fault(
    'quota-storage',
    "a quota leaves no room for a StatefulSet's next claim",
    async (stage, victim) => {
      const resource = stage.random.pick(['requests.storage', 'persistentvolumeclaims']);
      const object = await addQuota(stage, resource);
      await stage.scale(victim, 2);
      return {
        description: `scaled up under a full quota on ${resource}`,
        object,
        harm: stage.watch.blocked(victim, OVER_QUOTA),
      };
    },
    { suits: ({ role }) => role === 'database', alone: true },
  ),
  fault(
    'quota-objects',
    'a quota on Services keeps one that is called from being created',
    async (stage, victim) => {
      const { api } = stage.cluster;
      await stage.remove(stage.ref('Service', victim.name));
      const object = await addQuota(
        stage,
        'services',
        String((await api.list('Service', stage.shape.namespace)).length),
      );
      const harm = stage.watch.logging(callersOf(stage.shape, victim)[0] as Workload);
      return { description: 'its Service was deleted, and the quota has no room for it', object, harm };
    },
    { suits: ({ role }) => role === 'backend', alone: true },
  ),
  fault(
    'limit-range',
    "a workload's resources are outside a LimitRange",
    async (stage, victim) => {
      const [description, resources] = stage.choose({
        'its memory limit is over the maximum': { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '2Gi' } },
        'its CPU request is under the minimum': {
          requests: { cpu: '2m', memory: '64Mi' },
          limits: { memory: '256Mi' },
        },
      });
      const limits = [{ type: 'Container', max: { memory: '1Gi' }, min: { cpu: '10m' } }];
      await stage.create(stage.ref('LimitRange', 'container-limits'), { spec: { limits } });
      await stage.editPod(victim, (_, container) => (container.resources = resources));
      return { description, harm: stage.watch.blocked(victim, /imum \w+ usage per Container/) };
    },
    { alone: true },
  ),
  podFault(
    'service-account-missing',
    "a workload's ServiceAccount does not exist",
    'blocked',
    /serviceaccount \S+ not found/,
    {
      'it names an account that was never created': (pod, _, __, { name }) =>
        (pod.serviceAccountName = `${name}-runtime`),
    },
  ),
  fault(
    'pod-security',
    "the namespace's Pod Security level rejects a workload's pods",
    async (stage, victim) => {
      const level = stage.random.pick(['restricted', 'baseline']);
      const namespace = { kind: 'Namespace', name: stage.shape.namespace };
      await stage.edit(namespace, ({ metadata }) => (metadata.labels['pod-security.kubernetes.io/enforce'] = level));
      if (level === 'restricted') await stage.restart(victim);
      else
        await stage.editPod(
          victim,
          (_, container) => (container.securityContext = { capabilities: { add: ['NET_ADMIN'] } }),
        );
      return {
        description: `its pods violate the ${level} level`,
        harm: stage.watch.blocked(victim, /violates PodSecurity/),
      };
    },
    { alone: true },
  ),
  fault(
    'rbac',
    "a workload's account may not list what it needs",
    async (stage, victim) => {
      const [description, inject] = stage.choose<() => Promise<unknown>>({
        'its Role lost the verb list': () =>
          stage.edit(stage.ref('Role', victim.name), ({ rules }) => (rules[0].verbs = ['get'])),
        'its RoleBinding was deleted': () => stage.remove(stage.ref('RoleBinding', victim.name)),
      });
      await inject();
      return {
        description,
        object: stage.ref('ServiceAccount', victim.name),
        harm: stage.watch.logging(victim, /is forbidden/),
      };
    },
    { suits: ({ traits }) => traits.includes('reads-api') },
  ),
];
