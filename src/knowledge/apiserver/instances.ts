// When each kube-apiserver instance was ready, from the events that it writes as it stops and starts.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Activity, Interval } from '../../model/interval.ts';
import type { ClusterEvent } from '../../model/resource.ts';
import { byStart, earliest, elapsed, hours, latest, minutes, type Time } from '../../model/time.ts';
import { nodeEntity } from '../shared/nodes/state.ts';

const INSTANCE = /^kube-apiserver-(?!operator-|guard-|startup-monitor-)/;
const STOPS = /^(?:ShutdownInitiated|TerminationStart)$/;
const READY = 'KubeAPIReadyz';
const USUAL_RESTART_MS = minutes(6);

/** From a graceful shutdown until the instance is ready again. */
interface Restart {
  start: Time;
  end?: Time;
  evidence: NonEmpty<Evidence>;
}

interface Instance {
  pod: Entity;
  /** Set where it is known not to have existed before. */
  firstReady?: Time;
  restarts: Restart[];
}

export interface InstanceOutage extends Restart {
  pods: Entity[];
}

function isInstance({ kind, name }: Entity): boolean {
  return kind === 'Pod' && INSTANCE.test(name);
}

export function instancesOf(cluster: Cluster): Instance[] {
  const steps = cluster
    .events()
    .filter(({ reason, about, start }) => (reason === READY || STOPS.test(reason)) && isInstance(about) && start);
  const byPod = groupBy(steps, ({ about }) => about.name);
  const silent = cluster.all('Pod').filter((pod) => isInstance(pod) && !byPod.has(pod.name));
  return [
    ...[...byPod.values()].map((events) => follow(events, cluster)),
    ...silent.map(({ name, namespace }) => ({ pod: entity('Pod', name, namespace), restarts: [] })),
  ];
}

function follow(events: NonEmpty<ClusterEvent>, cluster: Cluster): Instance {
  const [{ about: pod, reason, start: firstTime }] = events;
  const restarts = events.flatMap((event, index): Restart[] => {
    if (event.reason === READY) return [];
    const start = event.start!;
    const next = events[index + 1];
    if (next?.reason === READY) return [{ start, end: next.start, evidence: [event.cite(), next.cite()] }];
    return [{ start, end: presumedEnd(pod, start, next?.start, cluster), evidence: [event.cite()] }];
  });
  const node = nodeEntity(cluster.nodeOf(pod));
  const nodeAge = elapsed(node && cluster.get(node)?.createdAt, firstTime);
  return { pod, restarts, firstReady: reason === READY && (nodeAge ?? Infinity) < hours(2) ? firstTime : undefined };
}

/** Older versions do not announce that they are ready, but a later shutdown or the pod's state shows that they were. */
function presumedEnd(pod: Entity, start: Time, nextStop: Time | undefined, cluster: Cluster): Time | undefined {
  const ready = cluster.get(pod)?.condition('Ready');
  const readyAgain = ready?.status === 'True' && (elapsed(start, ready.since) ?? 0) > 0 ? ready.since : undefined;
  const stillSeemsUp = ready?.status === 'True' && (cluster.age(start) ?? 0) > USUAL_RESTART_MS;
  if (nextStop === undefined && readyAgain === undefined && !stillSeemsUp) return undefined;
  const usualEnd = start < 0 ? Math.min(start + USUAL_RESTART_MS, -1) : start + USUAL_RESTART_MS;
  return earliest([nextStop, readyAgain, usualEnd]);
}

/** The periods in which no instance was ready. */
export function outagesOf(cluster: Cluster): InstanceOutage[] {
  const instances = cluster.derive(instancesOf);
  // A paste shows the events of some instances and says nothing of the others.
  if (instances.length < 2 && !cluster.hasList('pods', instances[0]?.pod.namespace)) return [];
  const outages = instances.flatMap(({ restarts }) =>
    restarts.flatMap(({ start, evidence }): InstanceOutage[] => {
      const absences = instances.map((instance) => absenceAt(start, instance));
      if (absences.includes(undefined)) return [];
      const end = earliest(absences.map((absence) => absence?.end));
      const others = absences.flatMap((absence) => absence?.evidence ?? []);
      const pods = instances.filter((_, index) => absences[index]?.evidence).map(({ pod }) => pod);
      return [{ start, end, evidence: [evidence[0], ...others], pods }];
    }),
  );
  return [...groupBy(outages.sort(byStart), ({ start }) => start).values()].map(([first]) => first);
}

function absenceAt(time: Time, { firstReady, restarts }: Instance): Partial<Restart> | undefined {
  if (firstReady !== undefined && time < firstReady) return { end: firstReady };
  return restarts.find(({ start, end }) => start <= time && time < (end ?? Infinity));
}

export function restartActivities(cluster: Cluster): Activity[] {
  return cluster.derive(instancesOf).flatMap(({ pod, restarts }) =>
    restarts.map((restart) => {
      const node = cluster.nodeOf(pod);
      return {
        ...restart,
        kind: 'apiserver-restart',
        description: `a graceful restart of the API server on ${node ?? pod.name}`,
        entities: node ? [pod, entity('Node', node)] : [pod],
        controlPlane: true,
        usualMs: USUAL_RESTART_MS,
      };
    }),
  );
}

export function instanceIntervals(cluster: Cluster): Interval[] {
  return cluster.derive(instancesOf).flatMap(({ pod, firstReady, restarts }) => {
    const row = { lane: 'apiserver', entity: pod } as const;
    const readyPeriods = [firstReady, ...restarts.map(({ end }) => end)].flatMap((start, index): Interval[] =>
      start === undefined
        ? []
        : [
            {
              ...row,
              state: 'ready',
              level: 'info',
              start,
              end: restarts[index] && latest([start, restarts[index].start]),
            },
          ],
    );
    const unreadyPeriods = restarts.map(({ start, end, evidence }): Interval => ({
      ...row,
      state: 'not ready',
      level: 'warning',
      start,
      end,
      evidence: evidence[0],
    }));
    return [...readyPeriods, ...unreadyPeriods].sort(byStart);
  });
}
