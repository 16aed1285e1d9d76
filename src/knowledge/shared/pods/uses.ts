// What a pod uses: its claims, and the host's network.
import { isFinished } from '../../../kube/pod.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../../model/collections.ts';
import { entity, sameEntity, type Entity } from '../../../model/entity.ts';
import { stringAt, type Json } from '../../../model/json.ts';
import type { Resource } from '../../../model/resource.ts';

export const claimNameOf = (volume: Json | undefined): string | undefined =>
  stringAt(volume, 'persistentVolumeClaim', 'claimName');

export function claimsOf(pod: Entity, cluster: Cluster): Entity[] {
  const names = distinct(cluster.get(pod)?.array('spec', 'volumes').map(claimNameOf) ?? []);
  return names.map((name) => entity('PersistentVolumeClaim', name, pod.namespace));
}

export function usersOf(claim: Entity, cluster: Cluster): Resource[] {
  const uses = cluster.derive(usesByClaimName).get(claim.name) ?? [];
  return uses.filter((use) => sameEntity(use.claim, claim)).map(({ pod }) => pod);
}

function usesByClaimName(cluster: Cluster): Map<string, NonEmpty<{ pod: Resource; claim: Entity }>> {
  const uses = cluster.all('Pod').flatMap((pod) => claimsOf(pod, cluster).map((claim) => ({ pod, claim })));
  return groupBy(uses, ({ claim }) => claim.name);
}

/** Undefined where a paste does not tell. In a wide table, pods that share an address are on the host's network. */
export function usesHostNetwork(pod: Resource, cluster: Cluster): boolean | undefined {
  if (!pod.partial) return pod.at('spec', 'hostNetwork') === true;
  const address = pod.string('status', 'podIP');
  const node = cluster.nodeOf(pod);
  if (!address || !node) return undefined;
  const shared = cluster
    .podsOn(node)
    .some((other) => other !== pod && !isFinished(other) && other.string('status', 'podIP') === address);
  return shared || cluster.nodeNamed(address) === node;
}
