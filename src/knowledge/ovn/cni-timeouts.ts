// The two ways in which CNI ADD gives up, and what is said of either.
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import type { Draft, Excuse } from '../../model/diagnosis.ts';
import { uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import { defineSignal, type Signal } from '../../model/signal.ts';
import { elapsed, formatDuration, minutes, seconds } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { durationOf, incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { isNodePod, onNodeNamed } from './context.ts';
import {
  cniAddFinished,
  cniAddStarted,
  networkStepsOf,
  podAnnotated,
  portClaimed,
  type PodFields,
} from './pod-steps.ts';

export const annotationTimedOut = defineSignal({
  id: 'ovn/annotation-timed-out',
  from: [
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/cni/utils.go',
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/cni/cni.go',
  ],
  anchors: ['timed out waiting for annotations', 'failed to get pod annotation'],
  patterns: [
    /(?:failed to get pod annotation: )?timed out waiting for annotations/,
    /failed to get pod annotation: timed out/,
  ],
  samples: [
    { line: 'err failed to get pod annotation: timed out waiting for annotations: context deadline exceeded' },
    {
      line: "CNI request failed with status 400: '[shop/web-1] failed to get pod annotation: timed out waiting for the condition",
    },
  ],
});

export const bindingTimedOut = defineSignal({
  id: 'ovn/binding-timed-out',
  from: [
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/cni/ovs.go',
    'ovn-kubernetes/ovn-kubernetes@2021 go-controller/pkg/cni/helper_linux.go',
    'unconfirmed: timed out waiting for pod flows',
    'unconfirmed: timed out dumping br-int flow entries for sandbox',
  ],
  anchors: [
    'waiting for OVS port binding',
    'waiting on flows for pod',
    'waiting for pod flows',
    'timed out dumping br-int',
  ],
  patterns: [
    /timed out (?:while )?waiting for OVS port binding/,
    /error while waiting on flows for pod: timed out|timed out waiting for pod flows|timed out dumping br-int flow entries/,
  ],
  samples: [
    {
      line: 'failed to configure pod interface: timed out waiting for OVS port binding (ovn-installed) for 0a:58:0a:82:00:1c',
    },
    {
      line: 'error while waiting on OVS.Interface.external-ids:ovn-installed for pod: timed out while waiting for OVS port binding',
    },
    { line: 'error while waiting on flows for pod: timed out waiting for OVS flows' },
    { line: 'timed out waiting for pod flows for pod: web-1, error: timed out waiting for the condition' },
    { line: 'timed out dumping br-int flow entries for sandbox: timed out waiting for the condition' },
  ],
});

/** A node that has just started may cost its pods one attempt. */
export const TIMEOUT_EXCUSES: Excuse[] = (['reboot', 'node-join'] as const).map((activity) => ({
  activity,
  scope: 'node',
  graceMs: minutes(2),
  when: (_, { start, end }) => (elapsed(start, end) ?? 0) <= minutes(1),
}));

export function timeoutsByNode(signal: Signal, cluster: Cluster): NonEmpty<Observation>[] {
  const all = cluster.observations(signal);
  // An event of a pod that is gone may not name its node, while the node's own log does.
  const nodeByPod = new Map(all.flatMap(({ pod, node }) => (pod && node ? [[pod.name, node] as const] : [])));
  const placed = all.map((each) => ({ ...each, node: each.node ?? nodeByPod.get(each.pod?.name ?? '') }));
  return incidents(placed, ({ node }) => node);
}

export interface Wording {
  /** What the pods waited for. */
  awaited: string;
  oneNode: string;
  /** Replaces `oneNode` where the input shows that the pod did get an address. */
  oneNodeWithAddress?: string;
  manyNodes: string;
  /** The steps that end the wait, with what to call each. */
  late: [Signal<PodFields>, string][];
}

export function describeTimeouts(
  timeouts: NonEmpty<Observation>,
  signal: Signal,
  wording: Wording,
  cluster: Cluster,
): Draft {
  const [{ node }] = timeouts;
  const pods = uniqueEntities(timeouts.map(({ pod }) => pod)).filter((pod) => !isNodePod(pod));
  const nodes = distinct(cluster.observations(signal).map((each) => each.node));
  const attempt = maxBy(
    pods.flatMap((pod) => failedAttempt(pod, timeouts, cluster) ?? []),
    ({ waitedMs }) => waitedMs,
  );
  const status = statusOf(pods, timeouts, cluster);
  const once = [...groupBy(timeouts, ({ pod }) => pod?.name).values()].every(
    (own) => (durationOf(own) ?? 0) < seconds(15),
  );
  const retried = status === 'recovered' && once && pods.length <= 3 && timeouts.every(({ count }) => count === 1);
  const hasAddress = pods.some((pod) =>
    networkStepsOf(pod, cluster).some(({ signal }) => signal === podAnnotated.id || signal === portClaimed.id),
  );
  const sentences = [
    `CNI ADD gave up${attempt ? ` after ${formatDuration(attempt.waitedMs)}` : ''}, so the sandbox was not made and the kubelet tries again.`,
    attempt && lateSteps(attempt, wording),
    nodes.length > 1
      ? `It happens on ${nodes.length} nodes, ${wording.manyNodes}.`
      : node && `It is on this node only, ${(hasAddress && wording.oneNodeWithAddress) || wording.oneNode}.`,
  ];
  return {
    title: `${pods.length > 1 ? plural(pods.length, 'pod') : (pods[0]?.name ?? 'A pod')}${onNodeNamed(node)} timed out waiting for ${wording.awaited}`,
    explanation: sentences.filter(Boolean).join(' '),
    confidence: 'high',
    basis: timeouts,
    status,
    entities: [nodeEntity(node), ...pods],
    measurements: { pods: pods.length, waitedSeconds: inSeconds(attempt?.waitedMs) },
    harmless: retried ? { why: 'It happened once, and the next attempt worked.', unless: 'explained' } : undefined,
  };
}

interface Attempt {
  started: Observation;
  waitedMs: number;
  steps: Observation<PodFields>[];
}

function failedAttempt(pod: Entity, timeouts: readonly Observation[], cluster: Cluster): Attempt | undefined {
  const steps = networkStepsOf(pod, cluster);
  const messages = new Set(timeouts.map(({ first }) => first.matched));
  const failed = steps.find(
    ({ signal, first }) => signal === cniAddFinished.id && [...messages].some((text) => first.message.includes(text)),
  );
  const started = steps.find(
    ({ signal, fields }) => signal === cniAddStarted.id && fields.sandbox === failed?.fields.sandbox,
  );
  const waitedMs = elapsed(started?.start, failed?.start);
  return started && waitedMs !== undefined ? { started, waitedMs, steps } : undefined;
}

function lateSteps({ started, steps }: Attempt, { late }: Wording): string {
  const parts = late.flatMap(([{ id }, name]) => {
    const afterMs = elapsed(started.start, steps.find(({ signal }) => signal === id)?.start);
    return afterMs !== undefined && afterMs > 0 ? [`${name} after ${formatDuration(afterMs)}`] : [];
  });
  return parts.length > 0 ? `Counted from its start, ${parts.join(' and ')}.` : '';
}

function statusOf(pods: readonly Entity[], timeouts: readonly Observation[], cluster: Cluster): Status | undefined {
  const { end } = spanOf(timeouts);
  const states = pods.map((pod) => {
    const started = cluster.events(pod).findLast(({ reason }) => /^(?:AddedInterface|Started)$/.test(reason));
    if ((elapsed(end, started?.end) ?? -1) >= 0) return 'well';
    const added = networkStepsOf(pod, cluster).findLast(({ signal }) => signal === cniAddFinished.id);
    if (added && !added.fields.error) return 'well';
    const isWaiting = cluster.get(pod)?.string('status', 'phase') === 'Pending';
    const state = podState(pod, cluster);
    return state === 'unwell' && !isWaiting ? 'unknown' : state;
  });
  if (states.includes('unwell') && (cluster.age(end) ?? 0) < minutes(30)) return 'active';
  return states.length > 0 && states.every((state) => state !== 'unknown' && state !== 'unwell')
    ? 'recovered'
    : undefined;
}
