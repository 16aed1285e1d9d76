import type { Cluster } from '../../model/cluster.ts';
import { distinct, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, formatTime, minutes, type Span } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { inNamespace, podLogs } from '../shared/commands.ts';
import { incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { degrades, ofCluster, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_COMPONENT, OVN_NAMESPACE } from '../shared/ovn/names.ts';
import { unlessFixed } from '../shared/versions.ts';
import { annotationTimedOut, bindingTimedOut, timeoutsByNode } from './cni-timeouts.ts';
import { onNodeNamed } from './context.ts';
import { leadershipChanged, nodeStarting, ovnkubeChanges, type OvnkubeChange } from './restarts.ts';

const UPGRADE_BUG = {
  title: 'Pod creation timed out during an ovnkube failover in a 4.7 to 4.8 upgrade; closed as a duplicate of this bug',
  url: 'https://bugzilla.redhat.com/show_bug.cgi?id=1972948',
};

// A timeout is logged up to two minutes after the wait began, and a new leader needs as long to catch up.
export const NEAR_MS = minutes(4);
const LONGEST_AFTERMATH_MS = minutes(10);

export const controlPlaneFailover = defineDiagnosis({
  id: 'ovn/control-plane-failover',
  summary:
    "The ovnkube control plane changed its leader, or a node's ovnkube restarted, while pods were being created.",
  component: OVN_COMPONENT,
  fix: 'The pods recover by themselves. If it recurs, find why the leader exits or ovnkube restarts, and why the next one is slow to take over.',
  details:
    'Leaders change and ovnkube starts in every update and reboot, so it only counts if CNI timeouts begin around it and then stop. ' +
    'etcd elections at the same time mark the same reboot, and are not the cause.',
  signals: [leadershipChanged, nodeStarting, alertFired],
  canBeRoot: true,
  layer: 'request',
  breaks: [degrades(['network'])],
  lacks: [ofNodes('cni'), ofCluster('stores')],
  find(cluster) {
    const changes = cluster.derive(ovnkubeChanges);
    const groups = [annotationTimedOut, bindingTimedOut].flatMap((signal) => timeoutsByNode(signal, cluster));
    const together = incidents(groups.map((timeouts) => ({ ...spanOf(timeouts), timeouts })));
    const harmful = together.flatMap((incident) => {
      const timeouts = incident.flatMap((each) => each.timeouts);
      const around = changesAround(timeouts, changes);
      return isNonEmpty(around) ? [describeFailover(around, timeouts, cluster)] : [];
    });
    const cited = new Set(harmful.flatMap(({ basis }) => basis ?? []));
    const exits = changes.filter(({ kind, observation }) => kind === 'leader-lost' && !cited.has(observation!));
    return [...harmful, ...incidents(exits).map(describeQuietExit), ...withoutLeader(cluster)];
  },
});

/** The changes during the timeouts, if these begin near one of them and stop soon after the last. */
function changesAround(timeouts: readonly Observation[], changes: readonly OvnkubeChange[]): OvnkubeChange[] {
  const { start, end } = spanOf(timeouts);
  const nodes = distinct(timeouts.map(({ node }) => node));
  const relevant = changes.filter(
    ({ kind, node }) => kind !== 'node-started' || !node || nodes.length === 0 || nodes.includes(node),
  );
  const comparable = relevant.filter((change) => elapsed(start, change.start) !== undefined);
  // An event's age and a log's clock cannot be compared, but a person who pastes a leader's exit beside it means the same time.
  if (comparable.length === 0) {
    return relevant.some(({ kind }) => kind === 'leader-lost')
      ? relevant.filter((each) => each.observation?.source.chosen)
      : [];
  }
  const during = comparable.filter(
    (each) => elapsed(start, each.start)! >= -NEAR_MS && elapsed(end, each.start)! <= minutes(2),
  );
  const beginsNear = during.some((change) => elapsed(start, change.start)! <= minutes(2));
  const endsSoon = (elapsed(during.at(-1)?.start, end) ?? Infinity) <= LONGEST_AFTERMATH_MS;
  return beginsNear && endsSoon ? during : [];
}

function describeChange({ kind, program, start, node }: OvnkubeChange): string {
  const what = {
    'leader-won': `a new ${program} leader took over${onNodeNamed(node)}`,
    'leader-lost': `the ${program} leader stepped down${onNodeNamed(node)}`,
    'node-started': `ovnkube started${onNodeNamed(node)}`,
  }[kind];
  return start === undefined ? what : `${what} at ${formatTime(start)}`;
}

function spanAround(changes: readonly OvnkubeChange[], timeouts: readonly Observation[]): Span {
  const isComparable = elapsed(changes[0]!.start, timeouts[0]!.start) !== undefined;
  return spanOf(isComparable ? [...changes, ...timeouts] : changes);
}

function describeFailover(changes: NonEmpty<OvnkubeChange>, timeouts: Observation[], cluster: Cluster): Draft {
  const leaders = changes.filter(({ kind }) => kind !== 'node-started');
  const restarted = distinct(changes.map(({ kind, node }) => (kind === 'node-started' ? node : undefined)));
  const isOver = timeouts.every(({ status }) => status === 'recovered');
  const { start, end } = spanOf(timeouts);
  const lengthMs = elapsed(start, end);
  const ordered = [...leaders, ...changes.filter((change) => !leaders.includes(change))];
  const restarter = ordered.find(({ pod }) => pod)?.pod;
  return {
    title: `${leaders.length > 0 ? 'The ovnkube control plane changed its leader' : `ovnkube restarted${onNodeNamed(restarted[0])}`} while pods were being created`,
    explanation: `Pods timed out waiting for their network${lengthMs ? ` for ${formatDuration(lengthMs)}` : ''} around the time that ${listOf(changes.map(describeChange))}. Nothing sets up new pods until the new process has caught up.`,
    confidence: isOver && leaders.length > 0 ? 'high' : 'medium',
    variant: leaders.length > 0 ? 'leader-change' : 'node-restart',
    basis: changes.flatMap(({ observation }) => observation ?? []),
    chosen: timeouts.every(({ source }) => source.chosen),
    ...spanAround(changes, timeouts),
    status: isOver ? 'recovered' : 'unknown',
    evidence: ordered.map(({ evidence }) => evidence),
    entities: [...restarted.map(nodeEntity), ...changes.map(({ pod }) => pod)],
    measurements: { count: changes.length, timeoutSeconds: inSeconds(lengthMs) },
    harmless: { why: 'No pod had to wait more than once.', unless: 'harm' },
    knownBugs: cluster.activities('upgrade').length > 0 ? unlessFixed(cluster, UPGRADE_BUG) : [],
    next: [
      {
        command: `${inNamespace(cluster, OVN_NAMESPACE)} get lease,pods -o wide`,
        why: 'shows who leads now, and the restarts',
      },
      { command: `${podLogs(cluster, restarter)} --all-containers --previous`, why: 'shows why the old process ended' },
    ],
  };
}

function describeQuietExit(exits: NonEmpty<OvnkubeChange>): Draft {
  return {
    title: `The ${exits[0].program} leader stepped down`,
    explanation: 'Another instance takes over when the leader gives up its lock.',
    confidence: 'high',
    variant: 'quiet',
    basis: exits.flatMap(({ observation }) => observation ?? []),
    harmless: { why: 'No pod timed out waiting for its network around that time.' },
  };
}

/** A failover that never ends shows only in the alerts. */
function withoutLeader(cluster: Cluster): Draft[] {
  const [alert] = firing(
    cluster,
    'NoOvnClusterManagerLeader',
    'NoOvnMasterLeader',
    'NoRunningOvnControlPlane',
    'NoRunningOvnMaster',
  );
  if (!alert) return [];
  // From 4.14 each node sets up its own pods, and the control plane only hands out subnets.
  const loss = alert.name.includes('Master')
    ? 'new pods get no network'
    : 'new nodes get no subnet, and egress IPs do not move';
  return [
    {
      ...alert,
      title: `The ovnkube control plane ${alert.name.endsWith('Leader') ? 'has no leader' : 'is not running, or cannot be scraped'}`,
      explanation: `The alert ${alert.name} is firing. Running pods keep their network, but ${loss}.`,
      confidence: 'medium',
      variant: 'no-leader',
      fix: "Read the control plane's logs for why its pods stop or cannot take their lease.",
      entities: [],
      next: [
        {
          command: `${inNamespace(cluster, alert.labels.namespace ?? OVN_NAMESPACE)} get lease,pods -o wide`,
          why: 'shows whether its pods run, and who last held the lease',
        },
      ],
    },
  ];
}
