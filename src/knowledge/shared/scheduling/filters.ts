// Runs the scheduler's filters on each node. Its message gives only the first filter that each node failed, so it
// cannot tell the nodes that a pod was meant for from those that it was never to use.
import { toTime } from '../../../formats/time.ts';
import { isDown } from '../../../kube/node.ts';
import {
  clash,
  hasControlPlaneRole,
  hostPortsIn,
  meetsTerms,
  REQUIRED,
  termsOfVolume,
  untolerated,
} from '../../../kube/placement.ts';
import { isFinished } from '../../../kube/pod.ts';
import { amountOf, podAmount, requestedResources } from '../../../kube/requests.ts';
import { matches } from '../../../kube/selector.ts';
import { podLabelsOf, podSpecOf, type Part } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinct, groupBy, remembered, sumBy, type NonEmpty } from '../../../model/collections.ts';
import { EntityIndex, sameEntity } from '../../../model/entity.ts';
import { arrayAt, stringAt, type Path } from '../../../model/json.ts';
import type { Resource } from '../../../model/resource.ts';
import { elapsed, minutes } from '../../../model/time.ts';
import { isCordoned } from '../nodes/state.ts';

/** One of the scheduler's reasons, and the number of nodes that it was given for. */
export interface RefusalReason {
  obstacle: string;
  text: string;
  count: number;
}

export interface FilterVerdict {
  obstacle: string;
  /** The nodes that nothing else rules out; empty where the input does not show the nodes. */
  nodes: Resource[];
}

/** What a waiting pod asks for. `describe` hides some fields, which its workload's manifest may show. */
export class Demands {
  constructor(
    readonly pod: Resource | undefined,
    readonly workload: Resource | undefined,
    private readonly cluster: Cluster,
  ) {}

  /** The pod spec that shows this field, or shows that it is not set. */
  specWith(...path: Path): Part | undefined {
    return [this.pod, this.workload]
      .flatMap((object) => (object ? [podSpecOf(object)] : []))
      .find((spec) => !spec.holder.partial || spec.at(...path) !== undefined);
  }

  field(name: string): Part | undefined {
    return this.specWith(name)?.part(name);
  }

  get resources(): Part | undefined {
    return this.specWith('containers', 0, 'resources');
  }

  get tolerations(): Part[] {
    return this.field('tolerations')?.parts() ?? [];
  }

  get nodeTerms(): Part[] {
    return this.field('affinity')?.parts('nodeAffinity', REQUIRED, 'nodeSelectorTerms') ?? [];
  }

  /** Whether its node selector and node affinity allow the node. */
  selects(node: Resource): boolean {
    const terms = this.nodeTerms;
    return matches(this.field('nodeSelector')?.at(), node.labels) && (terms.length === 0 || meetsTerms(terms, node));
  }

  podTerms(type: 'podAffinity' | 'podAntiAffinity'): Part[] {
    return this.field('affinity')?.parts(type, REQUIRED) ?? [];
  }

  get spreads(): Part[] {
    const all = this.field('topologySpreadConstraints')?.parts() ?? [];
    return all.filter((each) => each.string('whenUnsatisfiable') !== 'ScheduleAnyway');
  }

  get hostPorts(): Part[] {
    const spec = this.specWith('containers', 0, 'ports');
    return spec ? hostPortsIn(spec) : [];
  }

  /** Its claims, each with the volume that it is bound to. */
  get volumes(): { claim: Resource; volume?: Resource }[] {
    const { graph } = this.cluster;
    const holder = this.specWith('volumes')?.holder;
    return (holder ? graph.from(holder, 'mounts') : []).flatMap(({ to }) => {
      const claim = this.cluster.get(to);
      const bound = graph.from(to, 'binds').find((each) => each.to.kind === 'PersistentVolume');
      return claim ? [{ claim, volume: bound && this.cluster.get(bound.to) }] : [];
    });
  }

  /** A test of whether all of its volumes can be used on a node. */
  get reachesVolumes(): (node: Resource) => boolean {
    const reaches = this.volumes.flatMap(({ volume }) => (volume ? [termsOfVolume(volume)] : []));
    return (node) => reaches.every((terms) => terms.length === 0 || meetsTerms(terms, node));
  }

  /** Where its workload's other pods run, or else where the last one was put. */
  get formerNodes(): Set<string> {
    const { cluster } = this;
    const workload = this.workload ?? (this.pod && cluster.workloadOf(this.pod));
    const present = distinct((workload ? cluster.podsOf(workload) : []).map((pod) => cluster.nodeOf(pod)));
    const last = workload && cluster.derive(assignments).get(workload).at(-1);
    return new Set(present.length > 0 || !last ? present : [last]);
  }

  /** Equal for pods that every filter treats alike. */
  get shape(): string {
    const { resources } = this;
    const looksAtPods = this.field('affinity')?.at() !== undefined || this.pod?.partial !== false;
    return JSON.stringify([
      ['nodeSelector', 'affinity', 'tolerations', 'topologySpreadConstraints'].map((name) => this.field(name)?.at()),
      resources && requestedResources(resources).map((name) => [name, podAmount(resources, 'requests', name)]),
      this.hostPorts.map((port) => port.at()),
      this.volumes.map(({ volume }) => volume?.name),
      looksAtPods && [this.pod?.namespace, this.pod?.name, this.workload?.name],
    ]);
  }
}

function assignments(cluster: Cluster): EntityIndex<string> {
  const nodes = new EntityIndex<string>();
  for (const { reason, about, message } of cluster.events()) {
    const node = reason === 'Scheduled' ? / to (\S+)$/.exec(message)?.[1] : undefined;
    if (node) nodes.add(cluster.workloadOf(about), node);
  }
  return nodes;
}

const CLOSURES = ['node-state', 'cordoned', 'taint'];
const OF_THE_NODE = /^(?:node-state|cordoned|taint|unnamed-taint|selector|control-plane-only)$/;
const NOT_PER_NODE = /^(?:claim|no-nodes)$/;
const ROLE_TAINT = /^node-role\.kubernetes\.io\/(?:master|control-?plane|etcd)$|^CriticalAddonsOnly$/;
const STATE_TAINT = /^node\.(?:cloudprovider\.)?kubernetes\.io\/(?!unschedulable)|agent-not-ready$/;

interface NodeSet {
  nodes: Resource[];
  controlPlane: Resource[];
  cordonedControlPlane: number;
  showsLabelsAndTaints: boolean;
  placements: Map<string, Placement>;
  verdicts: Map<string, FilterVerdict>;
}

function nodeSetOf(cluster: Cluster): NodeSet {
  const nodes = cluster.all('Node').filter((node) => !node.manifest);
  const controlPlane = nodes.filter(hasControlPlaneRole);
  return {
    nodes,
    controlPlane,
    cordonedControlPlane: controlPlane.filter(isCordoned).length,
    showsLabelsAndTaints: nodes.every(
      (node) => !node.partial || (node.at('spec', 'taints') && node.at('metadata', 'labels')),
    ),
    placements: new Map(),
    verdicts: new Map(),
  };
}

/** `reasons` are in the order in which they decide when only the message is known; `total` is its number of nodes. */
export function judgeNodes(
  demands: Demands,
  reasons: NonEmpty<RefusalReason>,
  total: number,
  cluster: Cluster,
): FilterVerdict {
  const nodeSet = cluster.derive(nodeSetOf);
  const workers = nodeSet.nodes.length - nodeSet.controlPlane.length;
  const countOf = (obstacle: string): number =>
    sumBy(reasons, (reason) => (reason.obstacle === obstacle ? reason.count : 0));
  const later = reasons.find(({ obstacle }) => !OF_THE_NODE.test(obstacle))?.obstacle;
  const wantsControlPlane = later !== undefined && workers > 0 && countOf('selector') >= workers;
  if (NOT_PER_NODE.test(reasons[0].obstacle) || nodeSet.nodes.length < total || wantsControlPlane)
    return { obstacle: reasons[0].obstacle, nodes: [] };

  const isOfControlPlane = ({ obstacle }: RefusalReason): boolean =>
    obstacle === 'cordoned' && workers > 0 && countOf(obstacle) <= nodeSet.cordonedControlPlane;
  const { obstacle: first } = reasons.find((reason) => !isOfControlPlane(reason)) ?? reasons[0];
  const taintsWorkers = countOf('unnamed-taint') > nodeSet.controlPlane.length - nodeSet.cordonedControlPlane;
  const said = first === 'selector' && taintsWorkers && !nodeSet.showsLabelsAndTaints ? 'unnamed-taint' : first;
  if (!nodeSet.showsLabelsAndTaints || !demands.field('tolerations')) return { obstacle: said, nodes: [] };

  const key = `${said} ${later} ${demands.shape}`;
  const verdict = nodeSet.verdicts.get(key) ?? runFilters(demands, nodeSet, { said, later }, cluster);
  nodeSet.verdicts.set(key, verdict);
  return verdict;
}

/** What the nodes and volumes alone show, for when the scheduler's last word no longer holds. */
export function judgeByState(demands: Demands, cluster: Cluster): FilterVerdict {
  const nodeSet = cluster.derive(nodeSetOf);
  const undecided = { obstacle: 'outdated', nodes: [] };
  if (nodeSet.nodes.length === 0 || !nodeSet.showsLabelsAndTaints || !demands.field('tolerations')) return undecided;
  const isPlaceable = nodeSet.nodes
    .filter((node) => !closureOf(node, demands.tolerations) && demands.selects(node))
    .some(demands.reachesVolumes);
  return isPlaceable ? undecided : runFilters(demands, nodeSet, { said: undecided.obstacle }, cluster);
}

/** The nodes by what does not depend on other pods. */
interface Placement {
  /** Not reserved for the control plane. */
  usable: Resource[];
  selected: Resource[];
  /** Those selected that can reach its volumes. The open ones are under `undefined`. */
  byClosure: Map<string | undefined, Resource[]>;
}

// Thousands of workloads have a handful of selectors and tolerations between them.
function placementFor(demands: Demands, { nodes, controlPlane, placements }: NodeSet): Placement {
  const { tolerations, nodeTerms } = demands;
  const selection = JSON.stringify([demands.field('nodeSelector')?.at(), nodeTerms.map((term) => term.at())]);
  const volumeTerms = demands.volumes.map(({ volume }) => volume && termsOfVolume(volume).map((term) => term.at()));
  return remembered(placements, JSON.stringify([selection, tolerations.map((each) => each.at()), volumeTerms]), () => {
    const isReserved = (node: Resource): boolean =>
      untolerated(node, tolerations).some((taint) => ROLE_TAINT.test(taint.string('key') ?? '')) ||
      (controlPlane.length < nodes.length && hasControlPlaneRole(node) && isCordoned(node));
    const isSelected = (node: Resource): boolean => demands.selects(node);
    const usable = nodes.filter((node) => !isReserved(node));
    const namesItsNodes = /node-role|hostname|metadata\.name/.test(selection);
    const selected = (usable.some(isSelected) || !namesItsNodes ? usable : nodes).filter(isSelected);
    const byClosure = groupBy(selected.filter(demands.reachesVolumes), (node) => closureOf(node, tolerations));
    return { usable, selected, byClosure };
  });
}

/** `later` is the reason given for nodes that passed the filters on cordons, taints and labels. */
function runFilters(
  demands: Demands,
  nodeSet: NodeSet,
  { said, later }: { said: string; later?: string },
  cluster: Cluster,
): FilterVerdict {
  const { usable, selected, byClosure } = placementFor(demands, nodeSet);
  if (selected.length === 0)
    return usable.length > 0 ? { obstacle: 'selector', nodes: usable } : { obstacle: said, nodes: nodeSet.nodes };
  if (byClosure.size === 0) return { obstacle: 'volume-zone', nodes: selected };

  const open = byClosure.get(undefined) ?? [];
  const isAffinityHidden = !later && !demands.field('affinity');
  const former = isAffinityHidden ? demands.formerNodes : new Set();
  // `describe` hides affinity. If open nodes on which its earlier pods ran are refused now, a new affinity is the
  // reason.
  const wasWelcome = isAffinityHidden && open.some(({ name }) => former.has(name));
  if (wasWelcome) return { obstacle: 'selector', nodes: open };
  // If all the nodes that it may use are closed, the scheduler's other reasons are about nodes that do not matter.
  const fits = open.length > 0 && later ? passes(later, demands, open, cluster) : () => true;
  for (const obstacle of CLOSURES) {
    if (obstacle === 'node-state' && later === 'resources' && open.length > 0) continue;
    if (obstacle === 'cordoned' && open.length === 0 && wasTaintedSince(byClosure, demands, cluster)) continue;
    const closed = (byClosure.get(obstacle) ?? []).filter(
      (node) => fits(node) && (obstacle !== 'taint' || open.length === 0 || isNewlyTainted(node, demands, cluster)),
    );
    if (closed.length > 0) return { obstacle, nodes: closed };
  }
  return { obstacle: later ?? said, nodes: open };
}

/**
 * For when every node is cordoned or tainted: whether the taints are the change, as the workload ran without the
 * cordoned nodes.
 */
function wasTaintedSince(byClosure: Map<string | undefined, Resource[]>, demands: Demands, cluster: Cluster): boolean {
  const [cordoned = [], tainted = []] = [byClosure.get('cordoned'), byClosure.get('taint')];
  const former = demands.formerNodes;
  if (cordoned.some(({ name }) => former.has(name))) return false;
  const isOldCordon = (node: Resource): boolean => {
    const taint = node.array('spec', 'taints').find((each) => stringAt(each, 'key')?.endsWith('/unschedulable'));
    const event = cluster.events(node).findLast(({ reason }) => reason === 'NodeNotSchedulable');
    return (elapsed(toTime(stringAt(taint, 'timeAdded')) ?? event?.end, demands.pod?.createdAt) ?? 0) > minutes(10);
  };
  return tainted.some(
    (node) => former.has(node.name) || (isNewlyTainted(node, demands, cluster) && cordoned.every(isOldCordon)),
  );
}

function closureOf(node: Resource, tolerations: readonly Part[]): string | undefined {
  const keys = untolerated(node, tolerations).map((taint) => taint.string('key') ?? '');
  if (isDown(node) || keys.some((key) => STATE_TAINT.test(key))) return 'node-state';
  if (isCordoned(node)) return 'cordoned';
  return keys.length > 0 ? 'taint' : undefined;
}

/** Whether the taint is newer than the node's pods: one of them does not tolerate it, or is of the same workload. */
function isNewlyTainted(node: Resource, { pod, workload }: Demands, cluster: Cluster): boolean {
  return residentsOf(node, cluster).some((resident) => {
    const tolerations = new Demands(resident, undefined, cluster).field('tolerations');
    const isSibling = sameEntity(cluster.workloadOf(resident), workload ?? cluster.workloadOf(pod ?? node));
    return isSibling || (tolerations !== undefined && untolerated(node, tolerations.parts()).length > 0);
  });
}

export function residentsOf(node: Resource, cluster: Cluster): Resource[] {
  return cluster.podsOn(node.name).filter((pod) => !isFinished(pod));
}

/** Whether a node would pass the filter that the `open` nodes failed. */
function passes(
  obstacle: string,
  demands: Demands,
  open: readonly Resource[],
  cluster: Cluster,
): (node: Resource) => boolean {
  const { resources, pod } = demands;
  const inDomains = (term: Part): ((node: Resource) => boolean) => {
    const domains = domainsWith(term, cluster);
    return (node) => domains.has(domainOf(node, term));
  };
  switch (obstacle) {
    case 'resources':
      return (node) =>
        resources !== undefined &&
        requestedResources(resources).every(
          (name) => podAmount(resources, 'requests', name) <= (freeOn(node, name, cluster) ?? -1),
        );
    case 'host-port':
      return (node) => demands.hostPorts.every((port) => !holderOf(port, node, cluster));
    case 'pod-affinity': {
      const tests = demands.podTerms('podAffinity').map(inDomains);
      return (node) => tests.length > 0 && tests.every((test) => test(node));
    }
    case 'anti-affinity': {
      const tests = demands.podTerms('podAntiAffinity').map(inDomains);
      // Where the rule is hidden, it is most likely the usual one, a node for each replica, if that fits.
      const siblings = tests.length === 0 && pod ? cluster.podsOf(cluster.workloadOf(pod)) : [];
      const taken = new Set(siblings.map((sibling) => cluster.nodeOf(sibling)));
      if (tests.length === 0 && !open.every(({ name }) => taken.has(name))) return () => false;
      return (node) => !taken.has(node.name) && !tests.some((test) => test(node));
    }
    case 'topology-spread':
      return (node) => demands.spreads.every((spread) => domainOf(node, spread) !== undefined);
    default:
      return () => obstacle === 'volume-zone';
  }
}

export function domainOf(node: Resource, term: Part): unknown {
  return node.labels[term.string('topologyKey') ?? ''];
}

function domainsWith(term: Part, cluster: Cluster): Set<unknown> {
  const nodes = podsMatching(term, cluster).flatMap(
    (pod) => cluster.get({ kind: 'Node', name: cluster.nodeOf(pod)! }) ?? [],
  );
  return new Set(nodes.map((node) => domainOf(node, term)).filter((domain) => domain !== undefined));
}

function placedPods(cluster: Cluster): Map<string | undefined, Resource[]> {
  const placed = cluster.all('Pod').filter((pod) => !isFinished(pod) && cluster.nodeOf(pod));
  return groupBy(placed, ({ namespace }) => namespace);
}

/** The pods on nodes that an affinity term or a spread constraint counts. */
export function podsMatching(term: Part, cluster: Cluster): Resource[] {
  const byNamespace = cluster.derive(placedPods);
  const named = arrayAt(term.at('namespaces')).filter((name) => typeof name === 'string');
  const selector = term.at('namespaceSelector');
  const selected = selector
    ? [...byNamespace.keys()].filter((name = '') =>
        matches(selector, cluster.get({ kind: 'Namespace', name })?.labels ?? {}),
      )
    : [];
  const namespaces = selector || named.length > 0 ? new Set([...named, ...selected]) : [term.holder.namespace];
  return [...namespaces]
    .flatMap((namespace) => byNamespace.get(namespace) ?? [])
    .filter((pod) => term.at('labelSelector') && matches(term.at('labelSelector'), podLabelsOf(pod) ?? {}));
}

export function holderOf(port: Part, node: Resource, cluster: Cluster): Resource | undefined {
  return residentsOf(node, cluster).find((pod) => hostPortsIn(podSpecOf(pod)).some((other) => clash(port, other)));
}

const freeAmounts = (): Map<string, number | undefined> => new Map();

/** What is allocatable, less what the pods in the input request. With pods left out of the input it is too high. */
export function freeOn(node: Resource, resource: string, cluster: Cluster): number | undefined {
  const [known, key] = [cluster.derive(freeAmounts), `${node.name} ${resource}`];
  if (!known.has(key) && node.at('status', 'allocatable')) {
    const requested =
      amountOf(node.at('status', 'allocated', 'requests', resource)) ??
      sumBy(residentsOf(node, cluster), (pod) => podAmount(podSpecOf(pod), 'requests', resource));
    known.set(key, Math.max((amountOf(node.at('status', 'allocatable', resource)) ?? 0) - requested, 0));
  }
  return known.get(key);
}
