// Stalls: incidents in which a pod is held at one stage of its start, or its controller cannot create it.
import { allContainers } from '../../../graph/state.ts';
import { containersOf, isFinished, type Container } from '../../../kube/pod.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinct, maxBy } from '../../../model/collections.ts';
import type { Draft } from '../../../model/diagnosis.ts';
import { EntityIndex, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Observation } from '../../../model/observation.ts';
import type { ClusterEvent, Resource } from '../../../model/resource.ts';
import type { Fields, Signal } from '../../../model/signal.ts';
import { elapsed, formatDuration, minutes } from '../../../model/time.ts';
import { durationOf } from '../episodes.ts';
import { affectedBy, isDirect, isOver, workloadIncidents, type Incident } from './incidents.ts';

export interface PodStage {
  /** Whether the pod is at this stage now. */
  holds: (pod: Resource) => boolean;
  /** The reasons of events that show it to have got further. */
  passedBy: RegExp;
}

function isPendingUnexplained(pod: Resource): boolean {
  const hasNoState = ({ waitingReason, exit, runningSince }: Container): boolean =>
    !waitingReason && !exit && !runningSince;
  return pod.string('status', 'phase') === 'Pending' && containersOf(pod).every(hasNoState);
}

export function podsWaitingWith(reason: string, cluster: Cluster): Resource[] {
  return distinct(
    cluster
      .derive(allContainers)
      .filter(({ waitingReason }) => waitingReason === reason)
      .map(({ pod }) => pod),
  );
}

function waitsIn(reasons: RegExp): PodStage['holds'] {
  return (pod) =>
    isPendingUnexplained(pod) ||
    (!isFinished(pod) && containersOf(pod).some(({ waitingReason = '' }) => reasons.test(waitingReason)));
}

export const SCHEDULING: PodStage = {
  holds: (pod) => !pod.string('spec', 'nodeName') && isPendingUnexplained(pod),
  passedBy: /^(?:Scheduled|Pulling|Pulled|Created|Started)$/,
};
export const SANDBOX: PodStage = {
  holds: waitsIn(/^(?:ContainerCreating|PodInitializing)$/),
  passedBy: /^(?:Pulling|Pulled|Created|Started)$/,
};
export const MOUNTING: PodStage = {
  holds: SANDBOX.holds,
  passedBy: /^(?:FailedCreatePodSandBox|AddedInterface|Pulling|Pulled|Created|Started)$/,
};
export const CONFIGURING: PodStage = {
  holds: waitsIn(/^CreateContainer(?:Config)?Error$/),
  passedBy: /^(?:Created|Started)$/,
};

/** A signal's observations, except where an operator only quotes the message and no person pasted that. */
export function reportsOf<F extends Fields>(cluster: Cluster, signal: Signal<F>): Observation<F>[] {
  return cluster.observations(signal).filter((each) => isDirect(each) || (each.source.chosen && !each.source.quoted));
}

/** `alsoHeld` are pods whose state shows the fault without any message. */
export function stallsOf<F extends Fields>(
  cluster: Cluster,
  seen: readonly Observation<F>[],
  stage: PodStage,
  alsoHeld: readonly Resource[] = [],
): Incident<F>[] {
  const unanswered = seen.filter((each) => !isPassed(each, stage, cluster));
  const named = distinct(unanswered.map(({ pod }) => pod && cluster.get(pod)));
  const guessed = unanswered.some((each) => each.source.chosen && !affectedBy(each))
    ? soleHeldWorkload(stage, cluster)
    : [];
  const held = distinct([...named.filter(stage.holds), ...(named.length > 0 ? [] : guessed), ...alsoHeld]);
  return workloadIncidents(
    cluster,
    seen,
    held.map((pod) => ({ pod })),
  ).map((stall) => {
    if (stall.shown.length > 0) return stall;
    const gotFurther = (each: Observation): boolean =>
      isPassed(each, stage, cluster) || (each.pod !== undefined && isElsewhere(each.pod, stage, cluster));
    const stated = statedByController(stall, cluster);
    if (stated) return { ...stall, status: stated };
    return stall.seen.every(gotFurther)
      ? { ...stall, status: 'recovered' }
      : { ...stall, status: stall.status ?? controllerStatus(stall, cluster) };
  });
}

function isElsewhere(pod: Entity, stage: PodStage, cluster: Cluster): boolean {
  const resource = cluster.get(pod);
  if (!resource) return pod.namespace !== undefined && cluster.hasList('pods', pod.namespace);
  return (
    (resource.string('status', 'phase') !== undefined || containersOf(resource).length > 0) && !stage.holds(resource)
  );
}

function soleHeldWorkload(stage: PodStage, cluster: Cluster): Resource[] {
  const held = cluster.all('Pod').filter((pod) => pod.source.chosen && stage.holds(pod));
  return distinct(held.map((pod) => cluster.workloadOf(pod).name)).length === 1 ? held : [];
}

export function isPassed(observation: Observation, { passedBy }: PodStage, cluster: Cluster): boolean {
  if (observation.source.medium === 'state') return false;
  const affected = affectedBy(observation);
  const events = affected ? cluster.events(affected) : cluster.derive(pastedEventsOfNoObject);
  const reasons = !affected || affected.kind === 'Pod' ? passedBy : /^SuccessfulCreate$/;
  return events.some((event) => reasons.test(event.reason) && comesAfter(event, observation));
}

function pastedEventsOfNoObject(cluster: Cluster): ClusterEvent[] {
  return cluster.events().filter(({ about, source }) => source.chosen && !about.name);
}

// Two events may both be "5m" old; the order of their lines then decides.
function comesAfter(event: ClusterEvent, { end, last, count }: Observation): boolean {
  const gap = elapsed(end, event.end);
  if (gap !== undefined && gap !== 0) return gap > 0;
  const [{ file, line }] = last.evidence;
  return event.count === 1 && (count === 1 || gap === 0) && event.source.file === file && event.cite().line > line;
}

/** The latest of these. What an object says now is later than any event. */
export function latestOf<T extends Observation>(seen: readonly T[]): T | undefined {
  const stated = seen.filter(({ source }) => source.medium === 'state');
  return maxBy((stated.length > 0 ? stated : seen).toReversed(), ({ end }) => end ?? -Infinity);
}

/** The FailedCreate events of each workload; use it through `cluster.derive`. */
export function failuresToCreate(cluster: Cluster): EntityIndex<ClusterEvent> {
  const index = new EntityIndex<ClusterEvent>();
  for (const event of cluster.events())
    if (event.reason === 'FailedCreate') index.add(cluster.workloadOf(event.about), event);
  return index;
}

/**
 * The status by the controller's own account. A Deployment has the condition ReplicaFailure for as long as its pods are
 * refused, and a newer FailedCreate event replaces an older one.
 */
function statedByController({ workload, pods, seen }: Incident, cluster: Cluster): Draft['status'] {
  const last = latestOf(seen);
  if (!workload || !last || pods.length > 0 || last.source.medium !== 'event') return undefined;
  const newest = maxBy(cluster.derive(failuresToCreate).get(workload), ({ end }) => end ?? -Infinity);
  if (!newest) return undefined;
  const gap = elapsed(last.end, newest.end) ?? 0;
  if (gap > (newest.message.includes(last.last.matched) ? minutes(1) : 0)) return 'recovered';
  const deployment = workload.kind === 'Deployment' ? cluster.get(workload) : undefined;
  if (!deployment?.condition('Available')) return undefined;
  const failure = deployment.condition('ReplicaFailure');
  if (failure?.status === 'True') return failure.message ? undefined : 'active';
  // A pasted description may be older than the events beside it.
  return deployment.source.chosen ? undefined : 'recovered';
}

/**
 * The status by the workload's counts of pods. A controller retries less and less often, so its silence proves little.
 */
function controllerStatus({ workload, pods, seen }: Incident, cluster: Cluster): Draft['status'] {
  const resource = workload && pods.length === 0 ? cluster.get(workload) : undefined;
  if (!resource || seen.some(({ source }) => source.medium === 'state')) return undefined;
  const wanted = resource.number('spec', 'replicas') ?? resource.number('status', 'desiredNumberScheduled');
  const made = resource.number('status', 'updatedReplicas') ?? resource.number('status', 'currentNumberScheduled');
  if (wanted === undefined || (made === undefined && resource.partial)) return undefined;
  return (made ?? 0) < wanted ? 'active' : 'recovered';
}

/** How long it has lasted, up to now if it still does. */
export function lengthOf(stall: Incident, cluster: Cluster): number | undefined {
  return stall.status === 'active' ? cluster.age(stall.start) || durationOf(stall.seen) : durationOf(stall.seen);
}

export function lasting(stall: Incident, cluster: Cluster): string {
  const length = lengthOf(stall, cluster);
  return length ? ` It ${isOver(stall) ? 'lasted' : 'has lasted'} ${formatDuration(length)}.` : '';
}

/** Sets aside a stall that ended by itself, since pods wait for one another all the time. */
export function harmlessOnceOver(stall: Incident, why: string): Draft['harmless'] {
  return isOver(stall) ? { why, unless: 'explained' } : undefined;
}

export function citeWaiting({ shown }: Incident): Evidence[] {
  return shown.slice(0, 1).map(({ pod }) => {
    const waiting = containersOf(pod).find(({ waitingReason }) => waitingReason);
    return waiting?.cite('state', 'waiting', 'reason') ?? pod.cite('status', 'phase');
  });
}
