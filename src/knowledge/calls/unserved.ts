// Finds a missing Service that nothing in the input names: its Deployment is the only one in the namespace without one.
import { lookUp } from '../../graph/state.ts';
import { allowancesOf } from '../../kube/quota.ts';
import { declaredPorts, ownContainersOf } from '../../kube/service.ts';
import { podLabelsOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import { inNamespace } from '../shared/commands.ts';
import { isTelemetry } from '../shared/components.ts';
import { allClients, callersOf, hidesCallers, type Client } from '../shared/traffic/clients.ts';
import { failingCallsTo } from '../shared/traffic/failed-calls.ts';
import { servicesOf } from '../shared/traffic/near-miss.ts';

const FEWEST_NEIGHBOURS = 4;
const MOST_UNSERVED_SHARE = 0.2;

export function unservedWorkloads(cluster: Cluster): Draft[] {
  const listening = cluster
    .derive(allClients)
    .filter(({ workload, spec }) => workload.kind === 'Deployment' && portOf(spec) && podLabelsOf(spec));
  return [...groupBy(listening, ({ workload }) => workload.namespace)].flatMap(([namespace, all]) => {
    if (!hidesCallers(namespace, cluster)) return [];
    const unserved = all.filter((each) => lacksService(each, cluster));
    const served = all.length - unserved.length;
    if (served < FEWEST_NEIGHBOURS || unserved.length > all.length * MOST_UNSERVED_SHARE) return [];
    return unserved.flatMap((each) => describeUnserved(each, served, cluster) ?? []);
  });
}

function portOf(spec: Client['spec']) {
  return declaredPorts(ownContainersOf(spec)).find(({ name = '' }) => !isTelemetry(name));
}

function lacksService({ workload, spec }: Client, cluster: Cluster): boolean {
  const service = entity('Service', workload.name, workload.namespace);
  return lookUp(service, cluster).is === 'absent' && servicesOf(spec, cluster).length === 0;
}

function describeUnserved({ workload, spec }: Client, served: number, cluster: Cluster): Draft | undefined {
  const service = entity('Service', workload.name, workload.namespace);
  // If it is known to be called, `missingServices` reports it.
  if (callersOf(service, cluster).length + failingCallsTo(service, cluster).length > 0) return undefined;
  const home = entity('Namespace', workload.namespace ?? '');
  const wouldBeRefused = cluster.graph
    .to(home, 'limits')
    .flatMap(({ from }) => (from.kind === 'ResourceQuota' ? allowancesOf(cluster.get(from)!) : []))
    .some(({ resource, used, hard }) => /^(?:count\/)?services$/.test(resource) && used >= hard);
  const port = portOf(spec)!;
  return {
    title: `Deployment ${qualifiedName(workload)} listens on port ${port.port} and has no Service`,
    explanation: `${served} other Deployments there have one. Their settings do not show whom they call.`,
    confidence: wouldBeRefused ? 'medium' : 'low',
    variant: 'unlike-its-neighbours',
    status: 'active',
    defect: { type: 'service-missing', object: service },
    entities: [service, workload],
    evidence: [port.at.cite('containerPort')],
    lacks: wouldBeRefused ? [{ capability: 'starts', of: home }] : [],
    latent: wouldBeRefused ? undefined : 'If anything calls it by name, those calls fail.',
    next: [{ command: `${inNamespace(cluster, service.namespace)} get services`, why: 'shows the names that exist' }],
  };
}
