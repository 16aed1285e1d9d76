// A pod from its creation until it is ready.
import { ovnkubeChanges } from '../../knowledge/ovn/restarts.ts';
import { databaseTerms } from '../../knowledge/ovsdb/elections.ts';
import { containersOf, isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import {
  byStart,
  earliest,
  elapsed,
  latest,
  minutes,
  overlap,
  seconds,
  type Span,
  type Time,
} from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { eventDraft, factsOf, failureBefore, isAfter, type PodFacts } from './pod-facts.ts';
import { networkDrafts } from './pod-network.ts';
import { asidesOf, stepsOf, type Aside, type Life, type StepDraft } from './steps.ts';

const PULL_FAILED = /^(?:Failed|InspectFailed|ErrImageNeverPull|BackOff): .*(?:pull|image)/i;
const START_FAILED = /^Failed: (?!.*(?:pull|image))/i;
// A pod's status keeps only its latest start and readiness. One that comes this long after the step before it is
// probably a repeat.
const AGAIN_MS = minutes(10);

export function podDrafts(facts: PodFacts, cluster: Cluster): StepDraft[] {
  const { object, events, isStatic } = facts;
  const created: StepDraft = object
    ? { name: 'created', state: 'reached', time: object.createdAt, evidence: object.cite() }
    : { name: 'created', state: 'unknown' };
  const scheduled: StepDraft = { ...scheduling(facts), after: [created], limitMs: seconds(10) };
  const started = firstStart(facts);
  // If the pod has restarted and its first events have expired, the known start may be days after the scheduling, so no
  // delay is measured from there.
  const isFirstRun = facts.restarts === 0 || events.some(({ reason }) => reason === 'Scheduled');
  const origin = isFirstRun && !isStatic ? scheduled : { ...scheduled, time: undefined };
  const network = networkDrafts(facts, origin, started.time, cluster);
  const pulled: StepDraft = { ...pull(facts, started), after: [origin, ...network.slice(-1)], limitMs: minutes(2) };
  if (isOfLaterRun(facts, pulled.after!, pulled.time ?? started.time)) {
    pulled.after = [];
    started.note = 'a later run; the first is no longer recorded';
  }
  started.after = [...pulled.after!, pulled];
  // Without the time of the pull, the wait includes it.
  started.limitMs = pulled.time === undefined ? minutes(3) : seconds(30);
  return withGapsExplained([
    ...(isStatic ? [] : [created, ...failureBefore(scheduled, events, /^FailedScheduling:/), scheduled]),
    ...failureBefore({ ...started, name: 'volumes', after: [origin] }, events, /^Failed(?:Mount|AttachVolume):/),
    ...network,
    ...failureBefore(pulled, events, PULL_FAILED),
    pulled,
    ...failureBefore(started, events, START_FAILED),
    started,
    ...outcome(facts, started),
  ]);
}

/**
 * Whether the recorded pull and start are those of a restart. Events expire one by one, so the first `Started` may be
 * gone while the first `AddedInterface` is left.
 */
function isOfLaterRun(
  { object, restarts, events }: PodFacts,
  before: readonly StepDraft[],
  time: Time | undefined,
): boolean {
  const counts = object ? containersOf(object).map((each) => each.restarts) : [];
  // A status keeps a container's last two runs.
  if (counts.length > 0 && Math.min(...counts) > 1 && !events.some(({ reason }) => reason === 'Started')) return true;
  const gap = elapsed(latest(before.map((each) => each.time)), time) ?? 0;
  const wasPulling = events.some(({ reason, start }) => reason === 'Pulling' && (elapsed(start, time) ?? 0) > gap / 2);
  return restarts > 0 && gap > AGAIN_MS && !wasPulling;
}

function scheduling({ object, events }: PodFacts): StepDraft {
  const name = 'scheduled';
  const event = events.find(({ reason }) => reason === 'Scheduled');
  if (event) return eventDraft(name, 'reached', event);
  const condition = object?.condition('PodScheduled');
  if (!condition) return { name, state: 'unknown' };
  return condition.status === 'True'
    ? { name, state: 'reached', time: condition.since, evidence: condition.cite() }
    : { name, state: 'missing', note: condition.message, evidence: condition.cite() };
}

/** The first container's image; later ones are pulled while it runs. */
function pull({ object, events }: PodFacts, started: StepDraft): StepDraft {
  const event = events.find(({ reason, start }) => reason === 'Pulled' && isAfter(started.time, start));
  if (event) {
    const note = event.message.includes('already present') ? 'already on the node' : undefined;
    return { ...eventDraft('pulled', 'reached', event), note };
  }
  const stuck = object && containersOf(object).find(({ waitingReason }) => waitingReason?.includes('Image'));
  if (!stuck) return { name: 'pulled', state: 'unknown' };
  return {
    name: 'pulled',
    state: 'missing',
    note: stuck.waitingReason,
    evidence: stuck.cite('state', 'waiting', 'reason'),
  };
}

function firstStart({ object, events }: PodFacts): StepDraft {
  const name = 'started';
  const containers = object ? containersOf(object) : [];
  const runs = containers.flatMap((each) => [
    { start: each.runningSince, cite: () => each.cite('state', 'running', 'startedAt') },
    { start: each.exit?.startedAt, cite: () => each.cite('state', 'terminated', 'startedAt') },
    { start: each.lastExit?.startedAt, cite: () => each.cite('lastState', 'terminated', 'startedAt') },
  ]);
  // A container that could not be run is recorded as started at the epoch.
  const [first] = [...events.filter(({ reason }) => reason === 'Started'), ...runs.filter(({ start }) => start)].sort(
    byStart,
  );
  if (first) return { name, state: 'reached', time: first.start, evidence: first.cite() };
  if (object?.string('status', 'phase') !== 'Pending') return { name, state: 'unknown' };
  const note = containers.find(({ waitingReason }) => waitingReason)?.waitingReason;
  return { name, state: 'missing', note, evidence: object.cite('status', 'phase') };
}

function outcome({ object, events, restarts }: PodFacts, started: StepDraft): StepDraft[] {
  if (object && isFinished(object)) {
    const exit = containersOf(object).findLast((each) => each.exit)?.exit;
    const state = object.string('status', 'phase') === 'Failed' ? 'failed' : 'reached';
    const note = object.string('status', 'reason');
    const evidence = object.cite('status', 'phase');
    return [{ name: 'finished', state, time: exit?.finishedAt, after: [started], note, evidence }];
  }
  const name = 'ready';
  const condition = object?.condition('Ready');
  if (!condition) return [{ name, state: 'unknown' }];
  const evidence = condition.cite();
  const restarted = restarts > 0 ? plural(restarts, 'restart') : undefined;
  if (condition.status !== 'True') {
    const missing: StepDraft = {
      name,
      state: 'missing',
      after: [started],
      note: restarted ?? condition.message,
      evidence,
    };
    return [...failureBefore(missing, events, /^(?:Unhealthy:|BackOff: Back-off restarting)/), missing];
  }
  const ready: StepDraft = { name, state: 'reached', time: condition.since, evidence };
  if (restarted) return [{ ...ready, note: `the latest time, after ${restarted}` }];
  if ((elapsed(started.time, ready.time) ?? 0) > AGAIN_MS) {
    return [{ ...ready, note: 'the latest time; it may have been ready before' }];
  }
  return [{ ...ready, after: [started], limitMs: minutes(2) }];
}

/**
 * Keeps `missing` for the one step at which the pod is stuck. If that is the pull, an earlier step without a record and
 * the later `started` both become `unknown`.
 */
function withGapsExplained(drafts: readonly StepDraft[]): StepDraft[] {
  // The annotation and the logical port do not wait for the kubelet, so they prove nothing of its steps.
  const furthest = drafts.findLastIndex(
    ({ name, state }) => state === 'reached' && name !== 'annotation' && name !== 'logical port',
  );
  // A gather takes minutes, so its logs can show a pod on a node while its object is still unscheduled.
  const isStale = drafts.slice(0, furthest + 1).some(({ name, state }) => name === 'scheduled' && state === 'missing');
  const heldAt = drafts.findIndex(({ state }, index) => !isStale && index > furthest && state === 'missing');
  return drafts.map((draft, index): StepDraft => {
    const { name, state } = draft;
    if (state === 'reached' || state === 'failed' || index === heldAt) return draft;
    if (index < furthest) return { name, state: 'unknown', note: 'not recorded, but a later step is' };
    const isWaiting = heldAt >= 0 && index > heldAt;
    return { name, state: 'unknown', note: isWaiting ? 'not reached' : 'not in the input' };
  });
}

const CHANGES = { 'leader-won': 'became the leader', 'leader-lost': 'lost the leadership', 'node-started': 'started' };

export function podLife(pod: Entity, cluster: Cluster): Life {
  const facts = factsOf(pod, cluster);
  const drafts = podDrafts(facts, cluster);
  const alongside = networkChanges(waitForNetwork(drafts, cluster), facts.node, cluster);
  return { entity: pod, node: facts.node ?? null, steps: stepsOf(drafts), alongside, siblings: [] };
}

function waitForNetwork(drafts: readonly StepDraft[], cluster: Cluster): Span {
  const last = drafts.findLastIndex(({ name }) => name === 'network ready');
  const times = drafts.slice(0, last + 1).map(({ time }) => time);
  const isWaiting = drafts.slice(0, last + 1).some(({ state }) => state === 'missing');
  return { start: earliest(times), end: latest(isWaiting ? [...times, cluster.now] : times) };
}

/** Restarts of ovnkube on the pod's node, and changes of any leader that its network depends on. */
function networkChanges(wait: Span, node: string | undefined, cluster: Cluster): Aside[] {
  if (wait.start === undefined) return [];
  const restarts = cluster
    .derive(ovnkubeChanges)
    .filter((change) => change.kind !== 'node-started' || !node || !change.node || change.node === node)
    .map(({ kind, program, pod, start, evidence }) => ({
      start,
      what: `${program}${pod ? ` in ${pod.name}` : ''} ${CHANGES[kind]}`,
      evidence,
    }));
  const elections = cluster.derive(databaseTerms).map(({ database, name, server, term, start, elected }) => ({
    start,
    what: `${database ?? 'an OVN database'} is led by ${name ?? server ?? 'a member'} in term ${term}`,
    evidence: elected.first.evidence[0],
  }));
  return asidesOf([...restarts, ...elections].filter(({ start }) => overlap(wait, { start }, minutes(1))));
}
