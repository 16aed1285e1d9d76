import { podState } from '../../graph/state.ts';
import { containersOf, isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, formatDuration, minutes, seconds } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { inNamespace, podLogs } from '../shared/commands.ts';
import { countOf, incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_COMPONENT, OVN_NAMESPACE } from '../shared/ovn/names.ts';
import { connected, connectionFailed, notConnected } from './connection-signals.ts';
import { askController, daemonOf, isNodePod, nodeOfOutput, nodePodLogs, onNodeNamed } from './context.ts';

export const controllerDown = defineDiagnosis({
  id: 'ovn/controller-down',
  summary: 'ovn-controller or ovnkube-node is not running on a node, or has no connection to its database or switch.',
  component: OVN_COMPONENT,
  fix: "Read the container's last log for why it stops or cannot connect. If every node is affected, repair the southbound database.",
  details:
    'Existing flows keep working; new pods and Service changes on that node do not. Failed connections for some seconds at start, while sockets appear, are normal. ' +
    'A fatal line about br-ex or the MTU is the deeper cause.',
  signals: [connectionFailed, connected, notConnected, alertFired],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: [ofNodes('cni'), degrades(['network'])],
  lacks: [ofNodes('cni'), ofNodes('hosts')],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(3) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(3) },
    { activity: 'rollout', scope: 'node', when: ({ entities }) => entities.some(({ name }) => name.includes('ovn')) },
  ],
  find(cluster) {
    const cutOff = incidents(failedConnections(cluster), ({ node }) => node, minutes(2)).flatMap((seen) =>
      describeDisconnection(seen, cluster),
    );
    const nodes = new Set(
      cutOff.filter(({ status }) => status !== 'recovered').map((each) => each.entities?.[0]?.name),
    );
    const pods = cluster.all('Pod').filter((pod) => isNodePod(pod) && isDown(pod, cluster));
    const stopped = pods.filter((pod) => !nodes.has(cluster.nodeOf(pod))).map((pod) => describePod(pod, cluster));
    if (nodes.size + stopped.length > 0) return [...cutOff, ...stopped];
    const asked = fromConnectionStatus(cluster);
    return [...cutOff, ...(asked.length > 0 ? asked : fromAlerts(cluster))];
  },
});

function failedConnections(cluster: Cluster): Observation[] {
  const isController = ({ source }: Observation): boolean =>
    (daemonOf(source, cluster) ?? 'ovn-controller') === 'ovn-controller';
  return [...cluster.observations(connectionFailed).filter(isController), ...cluster.observations(notConnected)];
}

function describeDisconnection(seen: NonEmpty<Observation>, cluster: Cluster): Draft[] {
  const [{ node, pod }] = seen;
  const { start, end } = spanOf(seen);
  const peers = [...groupBy(seen, ({ fields }) => fields.peer)];
  const returns = peers.map(([peer, own]) => returnAfter(own, String(peer), cluster));
  const isOver =
    returns.every(Boolean) ||
    (pod !== undefined &&
      !seen[0].source.chosen &&
      podState(pod, cluster) === 'well' &&
      seen.every(({ status }) => status === 'recovered'));
  const lengthMs = elapsed(start, spanOf([{ start: end }, ...returns.flatMap((each) => each ?? [])]).end);
  const gaveUp = seen.some(({ signal, fields }) => signal === notConnected.id || fields.quietened);
  const lasted = isOver ? (lengthMs ?? 0) > minutes(1) : gaveUp || (lengthMs ?? 0) > seconds(20) || countOf(seen) >= 5;
  if (!lasted) return [];
  const lost = peers.filter((_, index) => isOver || !returns[index]).map(([peer]) => peer);
  const target = listOf(lost.map((peer) => (peer === 'switch' ? 'Open vSwitch' : 'the southbound database')));
  const reasons = distinct(seen.map(({ fields }) => fields.reason)).map(String);
  const brief = { why: 'It connected again within minutes.', unless: 'linked' as const };
  return [
    {
      title: `ovn-controller${onNodeNamed(node)} ${isOver ? 'was' : 'is'} not connected to ${target}`,
      explanation: `Its connections failed${lengthMs ? ` for ${formatDuration(lengthMs)}` : ''}${reasons.length > 0 ? ` (${listOf(reasons, 2)})` : ''}. ${LOSS}`,
      confidence: 'medium',
      variant: 'disconnected',
      basis: seen,
      // After a few attempts it retries without logging, so silence is no recovery.
      status: isOver ? 'recovered' : silentStatus(seen),
      entities: [nodeEntity(node), pod],
      measurements: { disconnectedSeconds: inSeconds(lengthMs) },
      harmless: isOver && (lengthMs ?? 0) < minutes(5) ? brief : undefined,
      next: nextSteps(node, cluster),
    },
  ];
}

function silentStatus(seen: readonly Observation[]): Draft['status'] {
  return seen.some(({ signal, source }) => signal === connectionFailed.id && !source.chosen && !source.previous)
    ? 'active'
    : undefined;
}

function returnAfter(failures: NonEmpty<Observation>, peer: string, cluster: Cluster): Observation | undefined {
  const { end } = spanOf(failures);
  const [{ node }] = failures;
  return cluster
    .observations(connected)
    .filter(
      (each) => each.fields.peer === peer && each.node === node && daemonOf(each.source, cluster) !== 'ovn-northd',
    )
    .find((each) => (elapsed(end, each.end) ?? -1) >= 0);
}

/** A node that has stopped reporting has all its pods marked not ready. */
function isDown(pod: Resource, cluster: Cluster): boolean {
  const node = cluster.get(entity('Node', cluster.nodeOf(pod) ?? ''));
  if (!isUnwell(pod) || pod.at('metadata', 'deletionTimestamp')) return false;
  return node?.condition('Ready')?.status !== 'Unknown' && failingContainers(pod).length > 0;
}

function failingContainers(pod: Resource): ReturnType<typeof containersOf> {
  return containersOf(pod).filter(
    ({ name, ready, init }) => !init && ready !== true && !/proxy|metrics|logging/.test(name ?? ''),
  );
}

function describePod(pod: Resource, cluster: Cluster): Draft {
  const node = cluster.nodeOf(pod);
  const containers = failingContainers(pod);
  const names = distinct(containers.map(({ name }) => name));
  const restarts = Math.max(...containers.map((each) => each.restarts));
  const start = pod.condition('Ready')?.since ?? (restarts === 0 ? pod.createdAt : undefined);
  const isStarting = restarts < 2 && (cluster.age(start) ?? Infinity) < minutes(3);
  const name = entity('Pod', pod.name, pod.namespace);
  return {
    title: `${names.length > 0 ? listOf(names) : pod.name} is not ${restarts > 0 ? 'running' : 'ready'}${onNodeNamed(node)}`,
    explanation: `${pod.name} is not ready${restarts > 0 ? `, after ${plural(restarts, 'restart')}` : ''}. ${LOSS}`,
    confidence: 'medium',
    variant: 'not-running',
    chosen: pod.source.chosen,
    start,
    status: 'active',
    evidence: containers.map((container) => container.cite('ready')),
    entities: [nodeEntity(node), name],
    measurements: { restarts },
    harmless: isStarting ? { why: 'The pod has only just started.' } : undefined,
    next: [{ command: podLogs(cluster, name, names[0] ?? 'ovn-controller', restarts > 0), why: 'shows why it stops' }],
  };
}

function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [{ command: askController(cluster, node, 'connection-status'), why: 'shows whether it is connected now' }];
}

const LOSS = 'New pods on this node get no network, and its Services are not updated.';

const ANSWER = /^\s*(?:(?:not )?connected\s*$|ov[ns]-appctl: cannot (?:read pidfile|connect to))/;

/** From each node's last answer to `ovn-appctl -t ovn-controller connection-status`. */
function fromConnectionStatus(cluster: Cluster): Draft[] {
  const answers = cluster.pastes.flatMap((lines) =>
    lines.filter(({ source, text }) => source.command?.includes(' connection-status') && ANSWER.test(text)),
  );
  return [...groupBy(answers, ({ source }) => nodeOfOutput(source, cluster))].flatMap(([node, own]): Draft[] => {
    const answer = own.at(-1)!;
    if (answer.text.trim() === 'connected') return [];
    const isRunning = answer.text.trim() === 'not connected';
    return [
      {
        title: `ovn-controller${onNodeNamed(node)} is not ${isRunning ? 'connected to the southbound database' : 'running'}`,
        explanation: `${isRunning ? 'It says so itself.' : 'ovn-appctl finds no process to ask.'} ${LOSS}`,
        confidence: 'medium',
        variant: isRunning ? 'disconnected' : 'not-running',
        chosen: true,
        status: 'active',
        evidence: [answer.cite()],
        entities: [nodeEntity(node)],
        next: [
          { command: nodePodLogs(cluster, node, 'ovn-controller'), why: 'shows why it stopped or cannot connect' },
        ],
      },
    ];
  });
}

function fromAlerts(cluster: Cluster): Draft[] {
  return [...disconnected(cluster), ...withoutPod(cluster)];
}

function withoutPod(cluster: Cluster): Draft[] {
  return firing(cluster, 'NodeWithoutOVNKubeNodePodRunning').map((alert) => ({
    ...alert,
    title: `ovnkube-node is not running${onNodeNamed(alert.labels.node) || ' on a node'}`,
    explanation: `The alert ${alert.name} is firing. ${LOSS}`,
    confidence: 'medium',
    variant: 'not-running',
    entities: [nodeEntity(alert.labels.node)],
    next: [
      {
        command: `${inNamespace(cluster, OVN_NAMESPACE)} describe daemonset ovnkube-node`,
        why: 'shows why it has no pod there',
      },
    ],
  }));
}

function disconnected(cluster: Cluster): Draft[] {
  return firing(cluster, 'OVNKubernetesControllerDisconnectedSouthboundDatabase').map((alert) => {
    const pod = alert.labels.pod === undefined ? undefined : entity('Pod', alert.labels.pod, alert.labels.namespace);
    const node = pod && cluster.nodeOf(pod);
    return {
      ...alert,
      title: `ovn-controller${onNodeNamed(node)} is not connected to the southbound database`,
      explanation: `The alert ${alert.name} is firing. ${LOSS}`,
      confidence: 'medium',
      variant: 'disconnected',
      entities: [nodeEntity(node), pod],
      next: nextSteps(node, cluster),
    };
  });
}
