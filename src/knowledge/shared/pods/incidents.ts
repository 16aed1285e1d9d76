// Joins what messages and objects say about a workload's pods into incidents: one per workload and stretch of time.
import { podState } from '../../../graph/state.ts';
import { generatorOf } from '../../../kube/names.ts';
import { unwellSince } from '../../../kube/pod.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../../model/collections.ts';
import type { Draft } from '../../../model/diagnosis.ts';
import { entity, entityKey, qualifiedName, uniqueEntities, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Observation } from '../../../model/observation.ts';
import type { Status } from '../../../model/report.ts';
import type { Resource } from '../../../model/resource.ts';
import type { Fields } from '../../../model/signal.ts';
import { earliest, elapsed, minutes, type Time } from '../../../model/time.ts';
import { incidents, spanOf } from '../episodes.ts';

/** A pod whose state shows the fault now. */
export interface AffectedPod {
  pod: Resource;
}

/** One workload's fault over one stretch of time: the messages `seen`, and the pods whose state has `shown` it. */
export interface Incident<F extends Fields = Fields, S extends AffectedPod = AffectedPod> {
  /** Undefined where a paste does not say whose lines they are. */
  workload?: Entity;
  pods: Entity[];
  seen: Observation<F>[];
  shown: S[];
  /** Undefined where only the messages' own times can tell. */
  status?: Status;
  start?: Time;
  end?: Time;
  chosen: boolean;
}

// Longer than the API server holds back a repeating event.
const QUIET_MS = minutes(12);

export function workloadIncidents<F extends Fields, S extends AffectedPod>(
  cluster: Cluster,
  seen: readonly Observation<F>[],
  shown: readonly S[] = [],
): Incident<F, S>[] {
  const owners = new Owners(cluster, [...shown.map(({ pod }) => pod), ...distinct(seen.map(affectedBy))]);
  const seenBy = groupBy(seen, (each) => owners.keyOf(affectedBy(each), each.source.chosen));
  const shownBy = groupBy(shown, ({ pod }) => owners.keyOf(pod, pod.source.chosen));
  return distinct([...shownBy.keys(), ...seenBy.keys()]).flatMap((key) => {
    const affected = shownBy.get(key) ?? [];
    const { all, past } = withoutPast(seenBy.get(key) ?? [], affected, cluster);
    // An excerpt has gaps wherever its author left lines out.
    const runs: Observation<F>[][] = incidents(all, undefined, all[0]?.source.chosen ? Infinity : QUIET_MS);
    if (affected.length > 0 && !reachesNow(runs.at(-1), affected, cluster)) runs.push([]);
    const workload = owners.byKey.get(key);
    return [
      ...incidents(past, undefined, QUIET_MS).map((run): Incident<F, S> => ({
        ...toIncident<F, S>(workload, run, [], cluster),
        status: 'recovered',
      })),
      ...runs.map((run, index) => toIncident(workload, run, index === runs.length - 1 ? affected : [], cluster)),
    ];
  });
}

/**
 * Splits off the messages of an earlier fault: events outlive their pods, so some are of another revision, or of an
 * earlier pod with the same name.
 */
function withoutPast<F extends Fields>(
  seen: readonly Observation<F>[],
  affected: readonly AffectedPod[],
  cluster: Cluster,
): { all: Observation<F>[]; past: Observation<F>[] } {
  const shown = new Set(affected.map(({ pod }) => pod.name));
  const unwell = distinct(seen.map(({ pod }) => pod)).filter((pod) => podState(pod, cluster) === 'unwell');
  const makers = new Set([...shown, ...unwell.map(({ name }) => name)].map(generatorOf));
  const isPast = ({ pod, end, source }: Observation): boolean => {
    if (!pod || source.medium === 'state') return false;
    const resource = cluster.get(pod);
    // A table's ages are rounded, so a pod may be half as old again as it seems.
    const slack = resource?.partial ? minutes(1) + (cluster.age(resource.createdAt) ?? 0) / 2 : 0;
    if (source.medium === 'event' && (elapsed(end, resource?.createdAt) ?? 0) > slack) return true;
    const isOfOtherRevision = makers.size > 0 && !makers.has(generatorOf(pod.name));
    return isOfOtherRevision && /^(?:well|finished|gone)$/.test(podState(pod, cluster));
  };
  const byTense = groupBy(seen, isPast);
  return { all: byTense.get(false) ?? [], past: byTense.get(true) ?? [] };
}

/** The pod or controller that a message is about, or else the pod that wrote it. */
export function affectedBy({ pod, source: { about } }: Observation): Entity | undefined {
  return pod ?? (about && CONTROLLER.test(about.kind) ? about : undefined);
}

const CONTROLLER =
  /^(?:ReplicaSet|Deployment|StatefulSet|DaemonSet|Job|CronJob|ReplicationController|DeploymentConfig)$/;

/** Finds the workload of each message. A paste may name one with its namespace, without it, or not at all. */
class Owners {
  readonly byKey = new Map<string, Entity>();
  private readonly byName: Map<string, NonEmpty<Entity>>;

  constructor(
    private readonly cluster: Cluster,
    affected: readonly Entity[],
  ) {
    const workloads = uniqueEntities(affected.map((affected) => cluster.workloadOf(affected)));
    this.byName = groupBy(workloads, ({ kind, name }) => `${kind}/${name}`);
    for (const workload of workloads) this.byKey.set(entityKey(this.placed(workload)), this.placed(workload));
  }

  keyOf(affected: Entity | undefined, chosen: boolean): string {
    if (affected) return entityKey(this.placed(this.cluster.workloadOf(affected)));
    return chosen && this.byKey.size === 1 ? [...this.byKey.keys()][0]! : '';
  }

  private placed(workload: Entity): Entity {
    if (workload.namespace) return workload;
    const homes = distinct(
      this.byName.get(`${workload.kind}/${workload.name}`)?.map(({ namespace }) => namespace) ?? [],
    );
    return homes.length === 1 ? entity(workload.kind, workload.name, homes[0]) : workload;
  }
}

function reachesNow(run: Observation[] | undefined, affected: readonly AffectedPod[], cluster: Cluster): boolean {
  if (!run) return false;
  if (run.some(({ status }) => status !== 'recovered')) return true;
  const { end } = spanOf(run);
  const unreadySince = earliest(affected.map(({ pod }) => unwellSince(pod)));
  return (cluster.age(end) ?? 0) <= Math.max(QUIET_MS, cluster.age(unreadySince) ?? 0);
}

function toIncident<F extends Fields, S extends AffectedPod>(
  workload: Entity | undefined,
  seen: Observation<F>[],
  shown: S[],
  cluster: Cluster,
): Incident<F, S> {
  // Pods that are gone are left out of an incident that goes on.
  const mentioned = distinct(seen.map(({ pod }) => pod)).filter(
    (pod) => shown.length === 0 || podState(pod, cluster) !== 'gone',
  );
  const named = [...shown.map(({ pod }) => pod), ...mentioned];
  const pods = uniqueEntities(
    named.map(({ name, namespace }) => entity('Pod', name, namespace ?? workload?.namespace)),
  );
  const span = spanOf(seen);
  // Pasted events that name no pod are about one of the pods pasted with them.
  const isUnnamed = !workload && seen.every(({ source }) => source.chosen && source.medium === 'event');
  const suspects = isUnnamed ? cluster.all('Pod') : pods;
  const noneFails =
    suspects.length > 0 && suspects.every((pod) => /^(?:well|finished|gone)$/.test(podState(pod, cluster)));
  const statusWithoutPods = noneFails ? 'recovered' : undefined;
  return {
    workload,
    pods,
    seen,
    shown,
    status: shown.length > 0 ? 'active' : statusWithoutPods,
    start: span.start ?? earliest(shown.map(({ pod }) => unwellSince(pod))),
    end: span.end,
    chosen: [...seen, ...shown.map(({ pod }) => pod)].every(({ source }) => source.chosen),
  };
}

export function isOver({ status, seen }: Incident): boolean {
  return status ? status === 'recovered' : seen.every((each) => each.status === 'recovered');
}

/** `shop/cart-0` for one pod, `3 pods of shop/cart` for several. */
export function whoOf({ workload, pods }: Pick<Incident, 'workload' | 'pods'>): string {
  if (pods.length === 1) return pods[0]!.name ? qualifiedName(pods[0]!) : 'a pod';
  if (!workload?.name) return pods.length > 1 ? `${pods.length} pods` : 'a pod';
  return pods.length > 1 ? `${pods.length} pods of ${qualifiedName(workload)}` : qualifiedName(workload);
}

/** The fields of a draft that follow from its incident. */
export function draftOf(incident: Incident): Pick<Draft, 'basis' | 'status' | 'start' | 'end' | 'chosen' | 'entities'> {
  const { seen, status, start, end, chosen, pods, workload } = incident;
  return { basis: seen, status, start, end, chosen, entities: [...pods, workload] };
}

/** Where the first and the latest of these messages stand. */
export function citeSeen(seen: readonly Observation[]): Evidence[] {
  return [...(seen[0]?.first.evidence ?? []), ...(seen.at(-1)?.last.evidence ?? [])];
}

/** Whether a message comes from the kubelet or a controller, and not from an operator that retells it. */
export function isDirect({ source }: Observation): boolean {
  const { about, quoted, pod, chosen } = source;
  if (quoted) return false;
  if (about && about.kind !== 'Test') return about.kind === 'Pod' || CONTROLLER.test(about.kind) || !about.name;
  return chosen || !pod;
}

/** Whether a workload whose pod failed has others that run, and none that is unwell. */
export function isReplaced(workload: Entity, cluster: Cluster): boolean {
  const states = cluster.podsOf(workload).map((pod) => podState(pod, cluster));
  return states.includes('well') && !states.includes('unwell');
}
