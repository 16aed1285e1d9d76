import { lookUp } from '../../graph/state.ts';
import { isUnwell } from '../../kube/pod.ts';
import { backendsOf } from '../../kube/routes.ts';
import { declaredPorts, ownContainersOf } from '../../kube/service.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Need } from '../../model/needs.ts';
import { listOf, shellWord } from '../../model/words.ts';
import { inNamespace } from '../shared/commands.ts';
import { isPlatform } from '../shared/components.ts';
import { onObject } from '../shared/defects.ts';
import { howOften } from '../shared/noise.ts';
import { allClients, allRoutes, callersOf, clientOf, servicesIn } from '../shared/traffic/clients.ts';
import {
  failingCalls,
  failingCallsOf,
  failingCallsTo,
  isLookup,
  isVague,
  seenIn,
} from '../shared/traffic/failed-calls.ts';
import { isMissingService, namesakeWithoutService } from '../shared/traffic/near-miss.ts';
import { unservedWorkloads } from './unserved.ts';

export const serviceMissing = defineDiagnosis({
  id: 'calls/service-missing',
  summary: 'A Service that clients call does not exist.',
  component: 'Workload',
  fix: 'Create the Service, or correct its name in the clients.',
  details:
    'The Service is at fault, and not its client, if a workload of that name has no Service, if several clients name it, ' +
    'or if the name is in no setting that could be corrected. It needs the whole list of Services, or a failed look-up. ' +
    'A Deployment that lacks the Service which its neighbours have is a risk, and a fault where a quota would refuse one.',
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find: (cluster) => [...cluster.derive(missingServices), ...unservedWorkloads(cluster)],
});

export function missingServices(cluster: Cluster): Draft[] {
  const named = uniqueEntities([
    ...cluster.derive(allClients).flatMap(({ calls }) => calls.map(({ service }) => service)),
    ...cluster.derive(allRoutes).flatMap((route) => backendsOf(route).map(({ service }) => service)),
    ...cluster.derive(failingCalls).map((call) => (call.client && isLookup(call) ? call.target : undefined)),
  ]);
  return named
    .filter((each) => each.kind === 'Service' && !isPlatform(each.namespace))
    .filter((each) => isAbsent(each, each.namespace, cluster) && isMissingService(each, cluster))
    .flatMap((service) => describeAbsence(service, cluster) ?? []);
}

/** A List may have been filtered, so there a Service is absent only if DNS says so too. `home` is the client's namespace. */
export function isAbsent(service: Entity, home: string | undefined, cluster: Cluster): boolean {
  const { is } = lookUp(service, cluster);
  if (is !== 'unknown') return is === 'absent';
  if (
    service.namespace !== home &&
    service.namespace &&
    lookUp(entity('Namespace', service.namespace), cluster).is === 'absent'
  )
    return true;
  return (
    servicesIn(home, cluster).length > 0 &&
    failingCallsTo(service, cluster).some(({ reason }) => reason === 'no-such-host')
  );
}

function describeAbsence(service: Entity, cluster: Cluster): Draft | undefined {
  const callers = callersOf(service, cluster);
  const clients = uniqueEntities([
    ...callers.filter(({ call }) => call).map(({ from }) => from),
    ...failingCallsTo(service, cluster).map(({ client }) => client),
  ]);
  const stranded = namesakeWithoutService(service, cluster);
  const vague = stranded ? clients.flatMap((client) => failingCallsOf(client, cluster).filter(isVague)) : [];
  const seen = seenIn([...failingCallsTo(service, cluster), ...vague]);
  if (callers.length + seen.length === 0) return undefined;
  const hurts = seen.length > 0 && clients.some((client) => clientOf(client, cluster)?.pods.some(isUnwell));
  const isHarmful = stranded !== undefined || hurts;
  const known = lookUp(service, cluster);
  const names = distinct(callers.map(({ from }) => `${from.kind} ${from.name}`));
  const port = callers.find((caller) => typeof caller.port === 'number')?.port;
  const target = stranded && declaredPorts(ownContainersOf(stranded.pod))[0]?.port;
  const broken: Need[] = [
    { capability: 'serves', of: service },
    ...clients.map((of): Need => ({ capability: 'calls', of })),
  ];
  return {
    title: `Service ${qualifiedName(service)} does not exist, and ${listOf(distinct([...callers.map(({ from }) => from), ...clients].map(({ name }) => name)))} ${callers.length > 1 || clients.length > 1 ? 'call' : 'calls'} it`,
    explanation: [
      names.length > 0 && `${listOf(names)} ${names.length === 1 ? 'names' : 'name'} it.`,
      stranded && `${stranded.workload.kind} ${stranded.workload.name} has pods, and no Service selects them.`,
      seen.length > 0 && `Calls failed ${howOften(seen)}.`,
    ]
      .filter(Boolean)
      .join(' '),
    confidence: stranded && seen.length > 0 ? 'high' : 'medium',
    basis: seen,
    status: 'active',
    chosen: cluster.chosen,
    defect: {
      type: 'service-missing',
      object: service,
      remedy:
        stranded?.workload.kind === 'Deployment' && port && target
          ? `${onObject(cluster, 'expose', stranded.workload)} --name=${shellWord(service.name)} --port=${port} --target-port=${target}`
          : undefined,
    },
    evidence: [
      ...callers.slice(0, 2).map((caller) => caller.cite()),
      ...(seen[0]?.first.evidence ?? []),
      ...(known.is === 'absent' ? [known.proof] : []),
    ],
    entities: [service],
    breaks: isHarmful || seen.length > 0 ? broken : [],
    // A full quota keeps it from being created.
    lacks: isHarmful
      ? [
          { capability: 'starts', of: service },
          { capability: 'starts', of: entity('Namespace', service.namespace ?? '') },
        ]
      : [],
    latent: isHarmful ? undefined : 'Whatever needs that Service will fail.',
    next: [{ command: `${inNamespace(cluster, service.namespace)} get services`, why: 'shows the names that exist' }],
  };
}
