// Reads the scheduler's account of why each node was turned down.
import type { Cluster } from '../../../model/cluster.ts';
import { isNonEmpty, sumBy, type NonEmpty } from '../../../model/collections.ts';
import type { Observation } from '../../../model/observation.ts';
import { defineSignal } from '../../../model/signal.ts';
import { isOver, type Incident } from '../pods/incidents.ts';
import { latestOf, reportsOf, SCHEDULING, stallsOf } from '../pods/stalls.ts';
import { Demands, judgeByState, judgeNodes, type FilterVerdict, type RefusalReason } from './filters.ts';

/** `obstacle` is the kind of reason that decides, and `reason` the scheduler's words for it. */
export type SchedulerRefusal = {
  obstacle: string;
  reason: string;
  nodeState?: string;
  account?: string;
  total?: number;
};

// In the order in which they decide. The scheduler gives each node the reason of the first filter that it fails, so the
// reason of the nodes that got furthest is what keeps the pod out. In "3 had a control-plane taint, 3 Insufficient
// cpu", that is the CPU.
const OBSTACLES: [string, RegExp][] = [
  [
    'claim',
    /unbound (?:immediate )?PersistentVolumeClaims|available persistent volumes to bind|persistentvolumeclaim "|PersistentVolumeClaim is not bound|enough free storage|bound to non-existent pv/,
  ],
  ['resources', /Insufficient ?\S|Too many pods|PodFitsResources|exceed max volume count|MaxVolumeCount/],
  ['claim-in-use', /ReadWriteOncePod|had no available disk/],
  ['devices', /cannot allocate all claims|resource ?claim|device class \S+ does not exist/i],
  ['other', /Pod's required features|the requested node name/],
  [
    'node-state',
    /node\.(?:cloudprovider\.)?kubernetes\.io\/(?:not-ready|unreachable|\w+-pressure|network-unavailable|uninitialized)|agent-not-ready|were not ready|had \w+ pressure|NodeUnder\w+Pressure|NodeNotReady|were out of disk|had unavailable network/,
  ],
  ['cordoned', /were unschedulable|kubernetes\.io\/unschedulable|NodeUnschedulable/],
  [
    'volume-zone',
    /volume node affinity conflict|PersistentVolume's node affinity|no available volume zone|NoVolumeZoneConflict/,
  ],
  ['anti-affinity', /anti-affinity|MatchInterPodAffinity/],
  ['pod-affinity', /pod affinity(?! terms conflict)/],
  ['topology-spread', /topology spread/],
  ['host-port', /free ports|PodFitsHostPorts/],
  [
    'taint',
    /^(?!.*(?:node-role\.kubernetes\.io\/(?:master|control-?plane)|taint\(s\))).*(?:taint|PodToleratesNodeTaints)/,
  ],
  [
    'selector',
    /node selector|(?:Pod's|scheduler-enforced) node affinity|affinity terms conflict|MatchNodeSelector|NodeAffinity/,
  ],
  // The newest schedulers do not name the taint. Beside any other reason, it is most likely the control plane's.
  ['unnamed-taint', /taint\(s\)/],
  ['control-plane-only', /taint/],
];

// An unknown reason with fewer words than this was probably cut off by the terminal.
const WHOLE_REASON = /^\d+ (?:node\(s\) |(?!node\(s\)))(?!didn't match|had untolerated)\S+ \S+ \S/;

/** The reasons in an account, the deciding one first. */
function reasonsIn(account: string, total: number): NonEmpty<RefusalReason> {
  const rank = (name: string): number => OBSTACLES.findIndex(([each]) => each === name);
  const reasons = account
    .split(/, (?=\d+ |[A-Z])|\n/)
    .map((text) => text.trim().replace(/[."]+$/, ''))
    .flatMap((text) => {
      const obstacle = OBSTACLES.find(([, pattern]) => pattern.test(text))?.[0] ?? (WHOLE_REASON.test(text) && 'other');
      return obstacle ? [{ obstacle, text, count: parseFloat(text) || 0 }] : [];
    })
    .sort((a, b) => rank(a.obstacle) - rank(b.obstacle));
  // Old schedulers list every filter that a node fails; a selector that fits no node at all then decides.
  const unselected = reasons.filter(({ obstacle }) => obstacle === 'selector');
  const deciding = sumBy(unselected, ({ count }) => count) >= total ? unselected : reasons;
  return isNonEmpty(deciding) ? deciding : [{ obstacle: 'other', text: account.replace(/[."]+$/, ''), count: 0 }];
}

function wordsFor(obstacle: string, reasons: readonly RefusalReason[]): string {
  const own = reasons.filter((reason) => reason.obstacle === obstacle);
  return (own.length > 0 ? own : reasons).map(({ text }) => text).join(', ');
}

function refusalIn(text: string, total: number | undefined): SchedulerRefusal {
  const [account = ''] = text.split(
    /\.? (?:preemption:|no new claims|still not schedulable)|\. not found|\.?" (?![a-z]+ [a-z])/,
  );
  const reasons = reasonsIn(account, total ?? Infinity);
  const [{ obstacle }] = reasons;
  // An unwell node matters more than a cordoned one, since a control plane may always be cordoned.
  const unwell = /not[- ]?ready|unreachable|(?:disk|memory|pid)[- ]?pressure|network-unavailable/i;
  const nodeState = (unwell.exec(account) ?? /unschedulable/i.exec(account))?.[0];
  return {
    obstacle,
    reason: wordsFor(obstacle, reasons),
    nodeState: nodeState?.toLowerCase().replace(' ', '-'),
    account,
    total,
  };
}

export const refusal = defineSignal<SchedulerRefusal>({
  id: 'workload/scheduling-refused',
  from: [
    'kubernetes/kubernetes pkg/scheduler/framework/types.go',
    'kubernetes/kubernetes pkg/scheduler/framework/plugins/volumebinding/volume_binding.go',
    'kubernetes/kubernetes pkg/scheduler/framework/runtime/framework.go',
    'kubernetes/kubernetes@1.7 plugin/pkg/scheduler/core/generic_scheduler.go',
    'unconfirmed: fit failure on node',
  ],
  anchors: [
    'nodes are available',
    'no nodes available to schedule',
    'fit failure ',
    'has unbound PersistentVolumeClaims',
    'unbound immediate Persistent',
    'FailedScheduling: persistentvolumeclaim',
    'running PreBind plugin',
  ],
  patterns: [
    /0\/(?<total>\d+) nodes are available: (?<account>.{1,900})/,
    /No nodes are available that match all of the (?:following )?predicates:+ (?<account>.{1,900})/,
    /fit failure (?:on node \S+|summary on nodes ?): (?<account>.{1,900})/,
    /(?<account>pod has unbound (?:immediate )?PersistentVolumeClaims|persistentvolumeclaim "[^"]+" (?:not found|is being deleted))/,
    /(?<binding>running PreBind plugin "VolumeBinding".{0,200})/,
    /no nodes available to schedule pods/,
  ],
  fields({ account, total, binding }) {
    if (binding) return binding.includes('has been modified') ? undefined : { obstacle: 'claim', reason: binding };
    return account
      ? refusalIn(account, total ? Number(total) : undefined)
      : { obstacle: 'no-nodes', reason: 'no nodes available' };
  },
  key: ['obstacle', 'nodeState'],
  samples: [
    {
      line: '0/6 nodes are available: 3 Insufficient cpu, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }. preemption: 0/6 nodes are available: 3 No preemption victims found.',
      obstacle: 'resources',
      reason: '3 Insufficient cpu',
    },
    {
      line: "0/3 nodes are available: 1 Insufficient memory, 3 node(s) didn't match node selector.",
      obstacle: 'selector',
    },
    {
      line: "0/2 nodes are available: 1 node(s) had taint {node-role.kubernetes.io/master: }, that the pod didn't tolerate, 1 node(s) had taint {node.kubernetes.io/disk-pressure: }, that the pod didn't tolerate.",
      obstacle: 'node-state',
      nodeState: 'disk-pressure',
    },
    { line: "0/1 nodes are available: 1 node(s) had taints that the pod didn't tolerate.", obstacle: 'taint' },
    {
      line: 'No nodes are available that match all of the following predicates:: Insufficient pods (2), MatchNodeSelector (1).',
      obstacle: 'resources',
    },
    {
      line: '0/3 nodes are available: persistentvolumeclaim "data" not found. not found',
      reason: 'persistentvolumeclaim "data" not found',
    },
    {
      line: "0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 node(s) didn't match Pod's required features.",
      obstacle: 'other',
      reason: "2 node(s) didn't match Pod's required features",
    },
    { line: 'fit failure on node (worker-1): PodFitsHostPorts', obstacle: 'host-port' },
    { line: 'pod has unbound PersistentVolumeClaims (repeated 3 times)', obstacle: 'claim' },
    { line: 'FailedScheduling: persistentvolumeclaim "data" not found', obstacle: 'claim' },
    {
      line: 'running PreBind plugin "VolumeBinding": binding volumes: timed out waiting for the condition',
      obstacle: 'claim',
    },
    { line: 'no nodes available to schedule pods', obstacle: 'no-nodes' },
    { line: '0/3 nodes are available: pod affinity terms conflict.', obstacle: 'selector' },
    {
      line: '0/3 nodes are available: 3 node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s).',
      obstacle: 'claim',
    },
    { line: '0/3 nodes are available: request gpu: device class a.test does not exist.', obstacle: 'devices' },
  ],
});

export interface Unscheduled extends Incident<SchedulerRefusal>, FilterVerdict {
  /** The scheduler's latest word, which is what still holds. */
  latest: Observation<SchedulerRefusal>;
  /** Its words for the obstacle. */
  reason: string;
  /** The latest message names claims that have been bound since, so the obstacle comes from the objects alone. */
  isOutdated: boolean;
  demands: Demands;
}

/** Use it through `cluster.derive`. */
export function unscheduled(cluster: Cluster): Unscheduled[] {
  return stallsOf(cluster, reportsOf(cluster, refusal), SCHEDULING).flatMap((stall): Unscheduled[] => {
    const latest = standingRefusal(stall, cluster);
    if (!latest) return [];
    const pod = stall.shown.find((each) => each.pod.name === latest.pod?.name)?.pod ?? stall.shown[0]?.pod;
    const demands = new Demands(
      pod,
      isOver(stall) ? undefined : stall.workload && cluster.get(stall.workload),
      cluster,
    );
    const { account, total = Infinity, ...said } = latest.last.fields;
    if (!isOver(stall) && isOutdated(latest, stall, cluster))
      return [{ ...stall, ...judgeByState(demands, cluster), latest, demands, reason: said.reason, isOutdated: true }];
    const reasons = account === undefined ? undefined : reasonsIn(account, total);
    // The nodes as they are now say nothing of a refusal that is over.
    const { obstacle, nodes } =
      reasons && !isOver(stall) ? judgeNodes(demands, reasons, total, cluster) : { ...said, nodes: [] };
    const reason = reasons ? wordsFor(obstacle, reasons) : said.reason;
    return [
      { ...stall, latest, demands, nodes, reason, obstacle: obstacle.replace('unnamed-', ''), isOutdated: false },
    ];
  });
}

/** The latest refusal of a pod that still waits, passing over those about claims that have been bound since. */
function standingRefusal(
  stall: Incident<SchedulerRefusal>,
  cluster: Cluster,
): Observation<SchedulerRefusal> | undefined {
  const { seen, shown } = stall;
  const waiting = new Set(shown.map(({ pod }) => pod.name));
  const current = seen.filter(({ pod }) => !pod || waiting.has(pod.name));
  const areBound = hasOnlyBoundClaims(stall, cluster);
  const standing = current.filter(({ fields }) => !areBound || fields.obstacle !== 'claim');
  return latestOf(standing) ?? latestOf(current) ?? latestOf(seen);
}

function hasOnlyBoundClaims({ shown }: Incident, cluster: Cluster): boolean {
  const claims = shown.slice(0, 1).flatMap(({ pod }) => cluster.graph.from(pod, 'mounts'));
  return claims.length > 0 && claims.every(({ to }) => cluster.get(to)?.string('status', 'phase') === 'Bound');
}

// A claim that "is being deleted" is still Bound, so that reason is not among these.
const AWAITS_BINDING = /unbound|is not bound|persistent volumes to bind|" not found/;

/** The scheduler's next reason may never show: its recorder counts a pod's later events as repeats of the first. */
function isOutdated({ last }: Observation<SchedulerRefusal>, stall: Incident, cluster: Cluster): boolean {
  const { obstacle, reason } = last.fields;
  return obstacle === 'claim' && AWAITS_BINDING.test(reason) && hasOnlyBoundClaims(stall, cluster);
}
