// What the input says of an object now.
import { pluralOf } from '../kube/kinds.ts';
import { containersOf, isFinished, isReady, isUnwell, type Container } from '../kube/pod.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Entity } from '../model/entity.ts';
import type { Known } from '../model/graph.ts';
import type { Resource } from '../model/resource.ts';

/** An object is `absent` only where its whole list is in the input and lacks it. */
export function lookUp(target: Entity, cluster: Cluster): Known<Resource> {
  const value = cluster.get(target);
  if (value) return { is: 'present', value };
  const proof = cluster.listing(pluralOf(target.kind), target.namespace);
  return proof ? { is: 'absent', proof } : { is: 'unknown' };
}

/** What the input says of a pod now: `gone` only where its namespace's whole list is there and lacks it. */
export function podState(pod: Entity, cluster: Cluster): 'well' | 'unwell' | 'finished' | 'gone' | 'unknown' {
  const resource = cluster.get(pod);
  if (!resource) return pod.namespace && cluster.hasList('pods', pod.namespace) ? 'gone' : 'unknown';
  if (isFinished(resource)) return 'finished';
  if (isUnwell(resource)) return 'unwell';
  return resource.condition('Ready') ? 'well' : 'unknown';
}

/** Every container of every pod; use it through `cluster.derive`. */
export function allContainers(cluster: Cluster): Container[] {
  return cluster.all('Pod').flatMap(containersOf);
}

/** A pod that has completed is in good health. Of one whose readiness the input does not show, it is unknown. */
export function podHealth(pod: Resource): 'good' | 'bad' | 'unknown' {
  const phase = pod.string('status', 'phase');
  if (isUnwell(pod) || phase === 'Failed') return 'bad';
  return isReady(pod) || phase === 'Succeeded' ? 'good' : 'unknown';
}
