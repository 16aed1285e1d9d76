import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { ClusterEvent, Resource } from '../../model/resource.ts';
import { earliest, elapsed, formatDuration, minutes, overlap } from '../../model/time.ts';
import { listOf, plural, shorten } from '../../model/words.ts';
import { client, overSsh, word } from '../shared/commands.ts';
import { durationOf, incidents, inSeconds } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { isNodeReady, nodeEntity, nodeObject, usualDowntimeMs } from '../shared/nodes/state.ts';
import { stoppedUnits } from '../shared/nodes/systemd.ts';
import { says } from '../shared/predicates.ts';
import { plannedWork } from './activities.ts';
import { kernelStall } from './kernel-stall.ts';
import { kubeletStartFailed } from './kubelet-start-failed.ts';
import { goingDown } from './maintenance.ts';
import { notReadyReports, outages, reportedNotReady, type NodeOutage, type NotReadyReport } from './outages.ts';
import { runtimeUnhealthy } from './runtime-unhealthy.ts';
import { unexpectedReboot } from './unexpected-reboot.ts';

export const notReady = defineDiagnosis({
  id: 'node/not-ready',
  summary: "A node's Ready condition is False or Unknown.",
  component: 'Node / kubelet',
  fix: 'Bring the host and its kubelet back. If it is gone for good, delete the Node so that its pods and volumes are released.',
  details:
    'False carries its reason. Unknown is silence, from the host, the kubelet, its certificate or the network; the other ' +
    'conditions then turn Unknown too and mean no pressure. When every node is silent at once, look at the API server. ' +
    'Nodes that go down within two minutes of one another are one finding, and so are three or more that follow each other within 15 minutes and show no fault of their own. ' +
    'It is expected while a node joins or reboots as planned.',
  signals: [reportedNotReady],
  canBeRoot: true,
  breaks: [
    ofNodes('serves', NODE_TIMING),
    ofNodes('runs', {
      ...NODE_TIMING,
      when: ({ variant, status }) => variant === 'stopped' || (variant === 'silent' && status === 'active'),
    }),
  ],
  lacks: [ofNodes('runs'), ofNodes('cni', { when: (node) => !says(node, /stopped posting|PLEG/) })],
  excusedBy: [
    { activity: 'reboot', scope: 'node', when: (_, finding, cluster) => isWithinReboot(finding, cluster) },
    { activity: 'node-join', scope: 'node' },
    { activity: 'install', scope: 'cluster', when: (_, finding) => finding.variant !== 'silent' },
  ],
  find(cluster) {
    const reports = groupBy(notReadyReports(cluster), ({ node }) => node);
    const known = outages(cluster);
    const named = new Set(known.map(({ node }) => node));
    const untold = [...reports].flatMap(([node, own]) =>
      named.has(node) || (!node && known.length > 0) ? [] : outageFrom(node, own, cluster),
    );
    const drafts = [...known, ...untold].map((outage) =>
      describeOutage(outage, reports.get(outage.node) ?? [], cluster),
    );
    return joinSimultaneous(withStoppedKubelets(drafts, cluster), cluster);
  },
});

/** A stopped kubelet unit explains a silent node. It is reported too while the Node still shows Ready. */
function withStoppedKubelets(drafts: Draft[], cluster: Cluster): Draft[] {
  const all = [...drafts];
  for (const { node, chosen, evidence } of stoppedUnits(/^kubelet$/, cluster)) {
    const open = all.filter(
      ({ status, entities }) => status !== 'recovered' && (!node || entities?.[0]?.name === node),
    );
    const silent = open.length === 1 ? open[0] : undefined;
    const object = silent?.entities?.[0] ?? entity('Node', node ?? UNNAMED);
    const stopped: Draft = {
      ...silent,
      title: `The kubelet on ${object.name || 'a node'} is stopped`,
      explanation: 'systemd shows its unit as dead, so nothing starts, restarts or reports the pods of that node.',
      confidence: silent ? 'high' : 'medium',
      variant: 'stopped',
      status: 'active',
      canBeRoot: true,
      chosen,
      defect: {
        type: 'kubelet-down',
        object,
        found: 'stopped',
        remedy: overSsh(cluster, object.name, 'systemctl start kubelet'),
      },
      entities: [nodeEntity(object.name)],
      evidence: [evidence, ...(silent?.evidence ?? [])],
      next: nextSteps(object.name, cluster),
    };
    all.splice(silent ? all.indexOf(silent) : all.length, 1, stopped);
  }
  return all;
}

// The node controller notices silent nodes within a minute of one another.
const TOGETHER_MS = minutes(2);
// A rack that overheats, or a bad change that is rolled out, takes longer. Two nodes that far apart may be chance.
const IN_TURN_MS = minutes(15);
const FEWEST_IN_TURN = 3;
const ZONE = 'topology.kubernetes.io/zone';

/** Nodes that went down together or in turn, in the same way, have one fault. Planned work is judged node by node. */
function joinSimultaneous(drafts: Draft[], cluster: Cluster): Draft[] {
  const running = cluster.activities('reboot', 'node-join').filter(({ end }) => end === undefined);
  const planned = new Set(running.flatMap(({ entities }) => entities.map(({ name }) => name)));
  const mayJoin = ({ status, start, entities }: Draft): boolean =>
    status === 'active' && start !== undefined && !planned.has(entities?.[0]?.name ?? '');
  const way = ({ variant, canBeRoot, messages = [] }: Draft): string =>
    `${variant} ${canBeRoot} ${messages[0]?.replace(/[\d.]+/g, '')}`;
  const joined = incidents(drafts.filter(mayJoin), way, IN_TURN_MS)
    .flatMap((run) => joinWaves(incidents(run, way, TOGETHER_MS), cluster))
    .map((group) => describeGroup(group, cluster));
  return [...drafts.filter((draft) => !mayJoin(draft)), ...joined];
}

/** A wave stays apart if a node in it has a fault of its own, which would otherwise be blamed for the other waves too. */
function joinWaves(waves: NonEmpty<Draft>[], cluster: Cluster): NonEmpty<Draft>[] {
  if (waves.length === 1) return waves;
  const faulty = cluster.derive(nodesWithOwnFault);
  const isApart = (wave: Draft[]): boolean => wave.some(({ entities }) => faulty.has(entities?.[0]?.name ?? ''));
  const others = waves.filter((wave) => !isApart(wave)).flat();
  return others.length < FEWEST_IN_TURN ? waves : [...waves.filter(isApart), others as NonEmpty<Draft>];
}

function nodesWithOwnFault(cluster: Cluster): Set<string> {
  const faults = [kernelStall, kubeletStartFailed, runtimeUnhealthy, unexpectedReboot]
    .flatMap((diagnosis) => diagnosis.find(cluster))
    .filter(({ harmless }) => !harmless);
  return new Set(faults.flatMap(({ entities = [] }) => entities.flatMap((each) => each?.name ?? [])));
}

function describeGroup(group: NonEmpty<Draft>, cluster: Cluster): Draft {
  const [first] = group;
  if (group.length === 1) return first;
  const names = group.flatMap(({ entities }) => entities?.[0]?.name ?? []);
  const spread = durationOf(group) ?? 0;
  const when = spread > TOGETHER_MS ? `within ${formatDuration(spread)}` : 'together';
  const shared = sharedZone(names, cluster) ?? 'Look for what they share: a zone, a switch, a hypervisor or a change.';
  return {
    ...first,
    title: `${plural(group.length, 'node')} went NotReady ${when}: ${listOf(names)}`,
    explanation: `${first.explanation} ${shared}`,
    basis: group.flatMap(({ basis = [] }) => basis),
    entities: names.map(nodeEntity),
    evidence: group.flatMap(({ evidence = [] }) => evidence.slice(0, 1)),
    measurements: { ...first.measurements, nodes: group.length },
  };
}

/** A sentence, if they all lie in one of several zones. */
function sharedZone(names: readonly string[], cluster: Cluster): string | undefined {
  const byZone = cluster.derive(nodesByZone);
  const [zone, ...others] = new Set(names.map((name) => nodeObject(name, cluster)?.labels[ZONE]));
  if (typeof zone !== 'string' || others.length > 0 || byZone.size < 2) return undefined;
  return `All are in zone ${zone}, which has ${plural(byZone.get(zone)!.length, 'node')}: look at its power and network first.`;
}

function nodesByZone(cluster: Cluster): Map<unknown, Resource[]> {
  const zoned = cluster.all('Node').filter(({ labels }) => labels[ZONE] !== undefined);
  return groupBy(zoned, ({ labels }) => labels[ZONE]);
}

interface Overview {
  areAllDown: boolean;
  isAnyLookedInto: boolean;
  withLogs: Set<string | undefined>;
  withJournal: Set<string | undefined>;
  rebooting: Set<string | undefined>;
}

function overview(cluster: Cluster): Overview {
  const nodes = cluster.all('Node');
  const withLogs = new Set(cluster.logs.map(({ node }) => node));
  return {
    areAllDown: nodes.length > 2 && nodes.every((each) => isNodeReady(each) === false),
    isAnyLookedInto: nodes.some((each) => isNodeReady(each) === false && isLookedInto(each, withLogs)),
    withLogs,
    withJournal: new Set(cluster.logs.filter(({ source }) => source.unit).map(({ node }) => node)),
    rebooting: new Set(
      plannedWork(cluster)
        .filter((work) => !work.isOver && goingDown(work))
        .map(({ node }) => node),
    ),
  };
}

function isLookedInto(node: Resource, withLogs: Overview['withLogs']): boolean {
  return Boolean(node.condition('Ready')?.message) || withLogs.has(node.name);
}

function isWithinReboot({ measurements, entities: [node] }: Candidate, cluster: Cluster): boolean {
  return (measurements?.durationSeconds ?? 0) * 1000 <= usualDowntimeMs(nodeObject(node?.name, cluster));
}

function outageFrom(node: string | undefined, reports: Observation[], cluster: Cluster): NodeOutage[] {
  const current = reports.filter(({ status, source }) => status !== 'recovered' && !source.hearsay && !source.flake);
  const [first] = current;
  if (!first || isNodeReady(nodeObject(node, cluster))) return [];
  const start = earliest(current.map((each) => each.start));
  return [{ node, start, status: first.status, evidence: first.first.evidence, chosen: first.source.chosen }];
}

function describeOutage(outage: NodeOutage, reports: NotReadyReport[], cluster: Cluster): Draft {
  const { node, start, end, status } = outage;
  const object = nodeObject(node, cluster);
  const ready = status === 'active' ? object?.condition('Ready') : undefined;
  const basis = reports.filter(
    (each) => overlap(each, { start, end: status === 'recovered' ? end : cluster.now }, minutes(1)) ?? true,
  );
  const length = status === 'active' ? cluster.age(start) : elapsed(start, end);
  const isUnknown =
    ready?.status === 'Unknown' || basis.some(({ first }) => first.message.includes('posting node status'));
  const repeated = basis.find(({ fields, source }) => fields.says && source.medium === 'state')?.fields.says;
  const reason = isUnknown ? undefined : ready?.message || repeated;
  const isEveryNode = status === 'active' && cluster.derive(overview).areAllDown;
  const { variant, explanation } = explain(reason, isUnknown, isEveryNode);
  return {
    ...outage,
    title: `${node ?? 'A node'} ${status === 'recovered' ? 'was' : 'is'} NotReady${length ? ` for ${formatDuration(length)}` : ''}${variant === 'silent' && status === 'active' ? ': its kubelet is silent' : ''}`,
    explanation: `${historyOf(outage, cluster)}${explanation}`,
    variant,
    defect:
      variant === 'silent' && status !== 'recovered'
        ? { type: 'kubelet-down', object: entity('Node', node ?? UNNAMED) }
        : undefined,
    confidence: isEveryNode ? 'low' : 'medium',
    canBeRoot: !isEveryNode && !(status === 'active' && isOneOfSeveral(node, cluster)),
    basis,
    messages: reason ? [reason] : [],
    entities: [nodeEntity(node)],
    measurements: { count: undefined, durationSeconds: inSeconds(length), outages: outage.times },
    harmless: status === 'recovered' ? excuseFor(outage, cluster) : undefined,
    missing: node && cluster.derive(overview).withJournal.has(node) ? [] : [`the journal of ${node ?? 'that node'}`],
    next: nextSteps(node, cluster),
  };
}

function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [
    {
      command: `${client(cluster)} describe node ${word(node, 'NODE')}`,
      why: 'shows its conditions and latest events',
    },
    {
      command: overSsh(cluster, node, 'journalctl -u kubelet -u crio -u containerd -n 200 --no-pager'),
      why: 'shows whether the host is up, and what its kubelet says',
    },
  ];
}

/** If a paste lists three NotReady nodes and has the journal of one, the other two are not causes of their own. */
function isOneOfSeveral(name: string | undefined, cluster: Cluster): boolean {
  const [node, { withLogs, isAnyLookedInto }] = [nodeObject(name, cluster), cluster.derive(overview)];
  return node?.partial === true && !isLookedInto(node, withLogs) && isAnyLookedInto;
}

function historyOf({ node, status, times = 1 }: NodeOutage, cluster: Cluster): string {
  if (status === 'active' && cluster.derive(overview).rebooting.has(node))
    return 'It has not come back from its planned reboot. ';
  return times > 2 ? `It has gone NotReady ${plural(times, 'time')}. ` : '';
}

function excuseFor({ node, start, end, times = 1 }: NodeOutage, cluster: Cluster): Draft['harmless'] {
  if (cluster.hasList('nodes') && !nodeObject(node, cluster))
    return { why: 'The node has since been removed from the cluster.', unless: 'linked' };
  const startsKubelet = ({ message, start: time }: ClusterEvent): boolean =>
    message.startsWith('Starting kubelet') && Math.abs(elapsed(time, start) ?? Infinity) <= minutes(1);
  const followsStart = node !== undefined && cluster.events(entity('Node', node)).some(startsKubelet);
  const isBrief = times <= 2 && (elapsed(start, end) ?? Infinity) <= minutes(followsStart ? 2 : 0.5);
  return isBrief ? { why: 'It lasted only moments, as when a kubelet restarts.', unless: 'explained' } : undefined;
}

function explain(
  reason: string | undefined,
  isUnknown: boolean,
  isEveryNode: boolean,
): Pick<Draft, 'variant' | 'explanation'> {
  if (reason) return { variant: 'reported', explanation: `Its kubelet reports: ${shorten(reason, 240)}` };
  if (isEveryNode)
    return {
      explanation:
        'So is every other node, which points at something that they share: the API server, certificates or the network plugin.',
    };
  if (!isUnknown) return { explanation: 'The input does not give the reason.' };
  return {
    variant: 'silent',
    explanation:
      'Its kubelet stopped posting status: the host is off or hung, the kubelet is down, or it cannot reach the API server.',
  };
}
