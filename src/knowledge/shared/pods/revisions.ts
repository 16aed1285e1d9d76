// What changed: a pod's revision against the one before it.
import { differencesBetween, withoutSecrets, type Difference } from '../../../kube/differences.ts';
import { generatorOf } from '../../../kube/names.ts';
import { isFinished, isReady } from '../../../kube/pod.ts';
import { podSpecOf, showsSpec, type Part } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { maxBy, remembered } from '../../../model/collections.ts';
import { entity, EntityIndex, entityKey, type Entity } from '../../../model/entity.ts';
import { stringAt } from '../../../model/json.ts';
import type { Resource } from '../../../model/resource.ts';
import { elapsed, formatDuration, latest, seconds, type Time } from '../../../model/time.ts';
import { listOf, shellWord, shorten } from '../../../model/words.ts';
import { onObject } from '../defects.ts';

export interface RevisionChange {
  workload: Entity;
  /** The ReplicaSet or ControllerRevision of the pod; without these, the pod itself. */
  revision: Resource;
  /** The pod spec of the revision before. */
  earlier: Part;
  /** Pods of the revision before are still ready, so it is known to work. */
  earlierServes: boolean;
  differences: Difference[];
  at?: Time;
}

// These differ between any two pods.
const OF_ONE_POD =
  /^(?:nodeName|hostname|affinity|tolerations|imagePullSecrets)|kube-api-access|-token-|serviceaccount\]|claimName$/;

export function changeBefore(pod: Entity, cluster: Cluster): RevisionChange | undefined {
  const workload = cluster.workloadOf(pod);
  const key = `${entityKey(workload)} ${revisionName(pod, cluster) ?? pod.name}`;
  return remembered(
    cluster.derive(changesByRevision),
    key,
    () => betweenRevisions(pod, workload, cluster) ?? betweenPods(pod, workload, cluster),
  );
}

function changesByRevision(): Map<string, RevisionChange | undefined> {
  return new Map();
}

/** The revision of a pod, or the newest of a workload; undefined where the input does not tell. */
export function revisionName(pod: Entity, cluster: Cluster): string | undefined {
  if (pod.kind !== 'Pod') return pod.kind === 'ReplicaSet' ? pod.name : newestRevision(pod, cluster)?.name;
  const resource = cluster.get(pod);
  const workload = cluster.workloadOf(pod);
  if (resource?.owner?.kind === 'ReplicaSet' || resource?.owner?.kind === 'ReplicationController')
    return resource.owner.name;
  if (workload.kind === 'Deployment') return generatorOf(pod.name);
  const hash = stringAt(resource?.labels, 'controller-revision-hash');
  return hash && workload.kind === 'DaemonSet' ? `${workload.name}-${hash}` : hash;
}

export function revisionOf(pod: Entity, cluster: Cluster): Resource | undefined {
  const name = revisionName(pod, cluster);
  const kind = cluster.workloadOf(pod).kind === 'Deployment' ? 'ReplicaSet' : 'ControllerRevision';
  return name ? cluster.get(entity(kind, name, pod.namespace)) : undefined;
}

function revisionsByWorkload(cluster: Cluster): EntityIndex<Resource> {
  const index = new EntityIndex<Resource>();
  for (const each of cluster.all('ReplicaSet')) index.add(cluster.workloadOf(each), each);
  for (const each of cluster.all('ControllerRevision')) if (each.owner) index.add(each.owner, each);
  return index;
}

function newestRevision(workload: Entity, cluster: Cluster): Resource | undefined {
  return maxBy(cluster.derive(revisionsByWorkload).get(workload), (each) => numberOf(each) ?? 0);
}

function numberOf(revision: Resource): number | undefined {
  return Number(revision.annotation('deployment.kubernetes.io/revision')) || revision.number('revision');
}

function betweenRevisions(pod: Entity, workload: Entity, cluster: Cluster): RevisionChange | undefined {
  const revision = revisionOf(pod, cluster);
  if (!revision || !showsSpec(revision)) return undefined;
  const order = (each: Resource): number => (numberOf(revision) ? numberOf(each) : each.createdAt) ?? 0;
  const serving = new Set(
    cluster
      .podsOf(workload)
      .filter(isReady)
      .map((each) => revisionName(each, cluster)),
  );
  const older = cluster
    .derive(revisionsByWorkload)
    .get(workload)
    .filter((each) => order(each) < order(revision) && areComparable(each, revision));
  const stillServing = older.filter(({ name }) => serving.has(name));
  const before = maxBy(stillServing.length > 0 ? stillServing : older, order);
  if (!before) return undefined;
  const earlier = podSpecOf(before);
  return {
    workload,
    revision,
    earlier,
    earlierServes: stillServing.length > 0,
    differences: differencesBetween(podSpecOf(revision), earlier),
    at: latest([revision.createdAt, scaledUpAt(revision, workload, cluster)]),
  };
}

/**
 * When a ReplicaSet last got its first pod. A rollback reuses an old ReplicaSet, so its creation time would be wrong.
 */
function scaledUpAt({ name }: Resource, workload: Entity, cluster: Cluster): Time | undefined {
  const isFirstPod = (message: string): boolean =>
    message.includes(`Scaled up replica set ${name} `) && / from 0\b|to 1$/.test(message);
  return latest(cluster.events(workload).map(({ message, end }) => (isFirstPod(message) ? end : undefined)));
}

function betweenPods(pod: Entity, workload: Entity, cluster: Cluster): RevisionChange | undefined {
  const failing = cluster.get(pod);
  const name = revisionName(pod, cluster);
  if (failing?.kind !== 'Pod' || !name || !showsSpec(failing)) return undefined;
  const before = cluster
    .podsOf(workload)
    .filter((each) => isReady(each) && !isFinished(each) && areComparable(each, failing))
    .filter((each) => (elapsed(each.createdAt, failing.createdAt) ?? 0) >= 0)
    .find((each) => (revisionName(each, cluster) ?? name) !== name);
  if (!before) return undefined;
  const earlier = podSpecOf(before);
  const differences = differencesBetween(podSpecOf(failing), earlier).filter(({ label }) => !OF_ONE_POD.test(label));
  return { workload, revision: failing, earlier, earlierServes: true, differences, at: failing.createdAt };
}

// `describe` leaves out fields, which would all count as changes.
function areComparable(a: Resource, b: Resource): boolean {
  return showsSpec(a) && a.partial === b.partial;
}

export function undo({ workload, earlier }: RevisionChange, cluster: Cluster): string {
  const number = numberOf(earlier.holder);
  return `${onObject(cluster, 'rollout undo', workload)}${number ? ` --to-revision=${shellWord(String(number))}` : ''}`;
}

/** The field manager that wrote the workload's spec as the revision began. */
export function authorOf({ workload, at }: RevisionChange, cluster: Cluster): string | undefined {
  const resource = cluster.get(workload);
  const writers = (resource?.array('metadata', 'managedFields') ?? []).filter((entry, index) => {
    const lag = elapsed(resource?.time('metadata', 'managedFields', index, 'time'), at);
    return stringAt(entry, 'subresource') === undefined && Math.abs(lag ?? Infinity) <= seconds(10);
  });
  return writers.map((entry) => stringAt(entry, 'manager')).find((name) => name !== 'kube-controller-manager');
}

export function describeDifferences(differences: readonly Difference[]): string {
  const phrases = differences.map(({ label, found, was }) => {
    if (found === undefined) return `removed ${label}`;
    if (was === undefined) return label.endsWith(']') ? `added ${label}` : `set ${label} to ${found}`;
    return found === was ? `changed ${label}` : `changed ${label} from ${was} to ${found}`;
  });
  return listOf(phrases);
}

/** `Revision 4 (3m ago, by helm) changed containers[cart].image from cart:1 to cart:2.` */
export function describeChange(change: RevisionChange, cluster: Cluster): string {
  const { revision, at, differences } = change;
  const [number, age, author] = [numberOf(revision), cluster.age(at), authorOf(change, cluster)];
  const note = revision.annotation('kubernetes.io/change-cause');
  const details = [
    age && `${formatDuration(age)} ago`,
    author && `by ${author}`,
    note && shorten(withoutSecrets(note), 80),
  ];
  const aside = details.some(Boolean) ? ` (${details.filter(Boolean).join(', ')})` : '';
  return `${number ? `Revision ${number}` : 'Its latest revision'}${aside} ${describeDifferences(differences)}.`;
}
