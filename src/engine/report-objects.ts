// The state of each pod, workload, Service and node, for the page's search and its panel. It is a label such as
// `Running, 1/1 ready` and cites nothing, so all can have one; the first few hundred also get a path with its
// sentences.
import { presentHarm } from '../graph/harm.ts';
import { podHealth } from '../graph/state.ts';
import { containersOf, isFinished, isReady, isTerminating } from '../kube/pod.ts';
import { replicasOf, WORKLOAD_KINDS } from '../kube/workload.ts';
import type { Cluster } from '../model/cluster.ts';
import { sumBy } from '../model/collections.ts';
import { entityKey, reference, type Entity } from '../model/entity.ts';
import type { EntityPath } from '../model/path.ts';
import type { Finding, ObjectState } from '../model/report.ts';
import type { Resource } from '../model/resource.ts';
import { plural } from '../model/words.ts';

type State = Pick<ObjectState, 'health' | 'state' | 'node' | 'restarts'>;

// Each path costs a search for the lines that it cites.
const MOST_PATHS = 600;
// Where all call one another, every path is the whole application.
const MOST_HOPS = 12_000;

/** Those that are unwell or that a finding of harm names come first, and well pods last. */
export function objectsIn(cluster: Cluster, findings: readonly Finding[]): ObjectState[] {
  const named = new Set(
    findings
      .filter(({ role, latent }) => role !== 'benign' || latent)
      .flatMap(({ entities, defect }) => (defect ? [defect.object, ...entities] : entities))
      .map(entityKey),
  );
  const hurt = new Set(cluster.derive(presentHarm).map(({ of }) => entityKey(of)));
  const rank = ({ entity, health }: ObjectState): number =>
    2 * Number(named.has(entityKey(entity))) + Number(health === 'bad' || hurt.has(entityKey(entity)));
  return ['Node', 'Service', ...WORKLOAD_KINDS, 'Pod']
    .flatMap((kind) => cluster.all(kind))
    .map((object): ObjectState => ({ entity: reference(object), ...stateOf(object, cluster) }))
    .sort((a, b) => rank(b) - rank(a));
}

export function withPaths(
  objects: readonly ObjectState[],
  pathOf: (start: { entity: Entity }) => EntityPath,
): ObjectState[] {
  let hops = 0;
  return objects.map((object, index) => {
    if (index >= MOST_PATHS || hops >= MOST_HOPS) return object;
    const path = pathOf(object);
    hops += path.hops.length;
    return { ...object, path };
  });
}

function stateOf(object: Resource, cluster: Cluster): State {
  if (object.manifest) return { health: 'unknown', state: 'only its manifest is in the input' };
  if (object.kind === 'Pod') return podState(object, cluster);
  if (object.kind === 'Service') return serviceState(object, cluster);
  if (object.kind === 'Node') {
    const ready = object.condition('Ready')?.status;
    if (!ready) return { health: 'unknown', state: 'its readiness is not shown' };
    const cordoned = object.at('spec', 'unschedulable') ? ', cordoned' : '';
    return ready === 'True'
      ? { health: 'good', state: `Ready${cordoned}` }
      : { health: 'bad', state: `NotReady${cordoned}` };
  }
  return object.kind.endsWith('Job') ? jobState(object) : workloadState(object);
}

function podState(pod: Resource, cluster: Cluster): State {
  const all = containersOf(pod);
  const containers = all.filter(({ init }) => !init);
  const phase = pod.string('status', 'phase');
  const word = isTerminating(pod)
    ? 'Terminating'
    : (all.find((each) => each.waitingReason)?.waitingReason ?? phase ?? 'Unknown');
  const counted = containers.some(({ name }) => name) && !isFinished(pod);
  const ready = counted ? `, ${containers.filter((each) => each.ready).length}/${containers.length} ready` : '';
  return {
    health: podHealth(pod),
    state: word + ready,
    node: cluster.nodeOf(pod),
    restarts: sumBy(all, ({ restarts }) => restarts),
  };
}

function serviceState(service: Resource, cluster: Cluster): State {
  const pods = cluster.podsOf(service).filter((pod) => !isFinished(pod));
  if (pods.length === 0) return { health: 'unknown', state: 'selects no pod in the input' };
  const ready = pods.filter(isReady).length;
  return { health: ready > 0 ? 'good' : 'bad', state: `selects ${plural(pods.length, 'pod')}, ${ready} ready` };
}

function workloadState(workload: Resource): State {
  const { wanted, ready } = replicasOf(workload);
  if (wanted === undefined || ready === undefined) return { health: 'unknown', state: 'its replicas are not shown' };
  return { health: ready < wanted ? 'bad' : 'good', state: `${ready}/${wanted} ready` };
}

function jobState(job: Resource): State {
  if (job.condition('Failed')?.status === 'True') return { health: 'bad', state: 'Failed' };
  if (job.condition('Complete')?.status === 'True') return { health: 'good', state: 'Complete' };
  if (job.at('spec', 'suspend')) return { health: 'unknown', state: 'Suspended' };
  return {
    health: 'unknown',
    state: job.kind === 'Job' ? 'not finished' : `scheduled for ${job.string('spec', 'schedule') ?? 'unknown times'}`,
  };
}
