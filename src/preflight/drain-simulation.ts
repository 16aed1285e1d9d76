// Simulates the drain of a node: which pods it evicts, and whether another node would take each.
import { isCordoned, nodeObject } from '../knowledge/shared/nodes/state.ts';
import {
  Demands,
  domainOf,
  freeOn,
  holderOf,
  podsMatching,
  residentsOf,
} from '../knowledge/shared/scheduling/filters.ts';
import { isDown } from '../kube/node.ts';
import { hasControlPlaneRole, meetsTerms, termsOfVolume, untolerated } from '../kube/placement.ts';
import { isFinished, isTerminating } from '../kube/pod.ts';
import { podAmount, requestedResources } from '../kube/requests.ts';
import { labelValue, matches, requirementsOf } from '../kube/selector.ts';
import { podSpecOf, type Part } from '../kube/workload.ts';
import type { Cluster } from '../model/cluster.ts';
import { append, groupBy, remembered, type NonEmpty } from '../model/collections.ts';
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

export interface UnplacedPod {
  pod: Resource;
  node: Resource;
  /** What no other node has enough of. Without it, no other node may take the pod at all. */
  resource?: string;
}

/** The nodes that some pods may use, and the most that any of them has free of each resource. */
interface Eligible {
  nodes: Resource[];
  mostFree: Map<string, number>;
}

export class DrainSimulation {
  private readonly open: Resource[];
  private readonly eligible = new Map<string, Eligible>();
  private readonly occupants = new Map<string, Map<unknown, number>>();

  constructor(
    nodes: readonly Resource[],
    private readonly cluster: Cluster,
  ) {
    this.open = nodes.filter((node) => !isDown(node) && !isCordoned(node));
  }

  drain(node: Resource): UnplacedPod[] {
    const { cluster } = this;
    const taken = new Map<string, number>();
    const takenOn = (other: Resource, resource: string): number => taken.get(`${other.name} ${resource}`) ?? 0;
    const memoryOf = (pod: Resource): number => podAmount(podSpecOf(pod), 'requests', 'memory');
    const pods = residentsOf(node, cluster).filter((pod) => isEvicted(pod) && pod.owner);
    return pods
      .sort((a, b) => memoryOf(b) - memoryOf(a))
      .flatMap((pod): UnplacedPod[] => {
        const demands = new Demands(pod, undefined, cluster);
        const spec = podSpecOf(pod);
        const wants = requestedResources(spec).map((name) => [name, podAmount(spec, 'requests', name)] as const);
        const shortOf = (other: Resource): string | undefined =>
          wants.find(([name, amount]) => amount > (freeOn(other, name, cluster) ?? 0) - takenOn(other, name))?.[0];
        const apart = demands.podTerms('podAntiAffinity').map((term) => this.keepsApart(term, node));
        const { hostPorts } = demands;
        const mayTake = (other: Resource): boolean =>
          other !== node &&
          apart.every((test) => test(other)) &&
          hostPorts.every((port) => !holderOf(port, other, cluster));
        const eligible = this.eligibleFor(demands);
        // In a full cluster, this spares each pod a visit to every node.
        const mayFit = wants.every(([name, amount]) => amount <= this.mostFree(eligible, name));
        const home = mayFit && eligible.nodes.find((other) => !shortOf(other) && mayTake(other));
        if (!home) {
          const full = eligible.nodes.find(mayTake);
          return [{ pod, node, resource: full && shortOf(full) }];
        }
        for (const [name, amount] of wants) taken.set(`${home.name} ${name}`, takenOn(home, name) + amount);
        return [];
      });
  }

  /** By labels, taints and the reach of its volumes. */
  private eligibleFor(demands: Demands): Eligible {
    const reaches = demands.volumes.map(({ volume }) => (volume ? termsOfVolume(volume) : []));
    const rules = [demands.field('nodeSelector'), ...demands.tolerations, ...demands.nodeTerms, ...reaches.flat()];
    return remembered(this.eligible, JSON.stringify(rules.map((rule) => rule?.at())), () => ({
      nodes: this.open.filter(
        (node) =>
          demands.selects(node) &&
          untolerated(node, demands.tolerations).length === 0 &&
          reaches.every((terms) => terms.length === 0 || meetsTerms(terms, node)),
      ),
      mostFree: new Map(),
    }));
  }

  private mostFree({ nodes, mostFree }: Eligible, resource: string): number {
    return remembered(mostFree, resource, () =>
      nodes.reduce((most, node) => Math.max(most, freeOn(node, resource, this.cluster) ?? 0), 0),
    );
  }

  /** The pod's own place in its zone is free once it has been evicted. */
  private keepsApart(term: Part, from: Resource): (to: Resource) => boolean {
    const { cluster } = this;
    const counts = remembered(this.occupants, `${term.holder.namespace} ${JSON.stringify(term.at())}`, () => {
      const homes = podsAvoidedBy(term, cluster).flatMap((pod) => nodeObject(cluster.nodeOf(pod), cluster) ?? []);
      return new Map([...groupBy(homes, (home) => domainOf(home, term))].map(([domain, all]) => [domain, all.length]));
    });
    return (to) => {
      const domain = domainOf(to, term);
      return domain === undefined || (counts.get(domain) ?? 0) <= Number(domain === domainOf(from, term));
    };
  }
}

/** The usual term names one label in its own namespace, and then not every pod needs to be looked at. */
function podsAvoidedBy(term: Part, cluster: Cluster): Resource[] {
  const selector = term.at('labelSelector');
  const named = requirementsOf(selector).find(({ operator, values }) => operator === 'In' && values.length === 1);
  if (!named || term.at('namespaces') || term.at('namespaceSelector')) return podsMatching(term, cluster);
  const labelled = cluster.derive(podsByLabel).get(`${term.holder.namespace} ${named.key}=${named.values[0]}`) ?? [];
  return labelled.filter((pod) => matches(selector, pod.labels));
}

function podsByLabel(cluster: Cluster): Map<string, NonEmpty<Resource>> {
  const index = new Map<string, NonEmpty<Resource>>();
  for (const pod of cluster.all('Pod').filter((each) => !isFinished(each)))
    for (const [key, value] of Object.entries(pod.labels))
      append(index, `${pod.namespace} ${key}=${labelValue(value)}`, pod);
  return index;
}
