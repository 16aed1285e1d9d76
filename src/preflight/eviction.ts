// Which pods a drain evicts.
import { hasControlPlaneRole } from '../kube/placement.ts';
import { isFinished, isTerminating } from '../kube/pod.ts';
import type { Cluster } from '../model/cluster.ts';
import { append, type NonEmpty } from '../model/collections.ts';
import type { Resource } from '../model/resource.ts';
import { hasWholeList } from './check.ts';
import type { PreflightPlan } from './plan.ts';

/** A drain leaves a DaemonSet's pods, and static ones, where they are. */
export function isEvicted(pod: Resource): boolean {
  const stays = /^(?:DaemonSet|Node)$/.test(pod.owner?.kind ?? '') || pod.annotation('kubernetes.io/config.mirror');
  return !stays && !isFinished(pod) && !isTerminating(pod);
}

/** OpenShift updates a cluster of one node without draining it. */
export function drainsNothing({ cluster, distribution, drain }: PreflightPlan): boolean {
  const nodes = cluster.all('Node');
  const isSingle = nodes.length === 1 && hasControlPlaneRole(nodes[0]!) && hasWholeList('Node', cluster);
  return !drain && distribution === 'OpenShift' && isSingle;
}

/** Use it through `cluster.derive`. */
export function budgetsByPod(cluster: Cluster): Map<Resource, NonEmpty<Resource>> {
  const byPod = new Map<Resource, NonEmpty<Resource>>();
  for (const budget of cluster.all('PodDisruptionBudget')) {
    for (const { to, basis } of cluster.graph.from(budget, 'selects')) {
      const pod = to.kind === 'Pod' && basis === 'stated' && cluster.get(to);
      if (pod) append(byPod, pod, budget);
    }
  }
  return byPod;
}
