// Which workload a Service, or a name that leads to none, was meant for.
import { serviceStem } from '../../../kube/names.ts';
import { isFinished, isReady, isTerminating } from '../../../kube/pod.ts';
import { labelValue, meets, type Requirement } from '../../../kube/selector.ts';
import { declaredPorts, ownContainersOf, portsOf, selectorOf } from '../../../kube/service.ts';
import { podLabelsOf } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { append, distinct, groupBy, maxBy, type NonEmpty } from '../../../model/collections.ts';
import { entityKey, type Entity } from '../../../model/entity.ts';
import type { Resource } from '../../../model/resource.ts';
import { nearest } from '../../../model/words.ts';
import { callersOf } from './clients.ts';
import { failingCallsTo } from './failed-calls.ts';

/** A workload that has pods, and one of them. */
export interface RunningWorkload {
  workload: Entity;
  pod: Resource;
}

// A label that more workloads than this share names their application, and cannot tell which one is meant.
const MOST_COMPARED = 60;

function workloadsByKey(cluster: Cluster): Map<string, NonEmpty<RunningWorkload>> {
  const index = new Map<string, NonEmpty<RunningWorkload>>();
  const pods = cluster.all('Pod').filter((pod) => !isFinished(pod) && !isTerminating(pod));
  for (const fellows of groupBy(pods, (pod) => entityKey(cluster.workloadOf(pod))).values()) {
    const pod = maxBy(fellows, (each) => 2 * Number(podLabelsOf(each) !== undefined) + Number(isReady(each)));
    const workload = cluster.workloadOf(pod);
    const names = [workload.name.replace(/-(?:deployment|deploy|v?\d+)$/, ''), workload.name].map(serviceStem);
    const labels = Object.entries(podLabelsOf(pod) ?? {}).map(([key, value]) => `${key}=${labelValue(value)}`);
    for (const key of new Set(['', ...names, ...labels]))
      append(index, `${pod.namespace ?? ''}/${key}`, { workload, pod });
  }
  return index;
}

function workloadsUnder(key: string, namespace: string | undefined, cluster: Cluster): RunningWorkload[] {
  const index = cluster.derive(workloadsByKey);
  return index.get(`${namespace ?? ''}/${key}`) ?? index.get(`/${key}`) ?? [];
}

/** The workload that has this Service's name, or carries it as its `app` label. */
export function namesakeOf({ name, namespace }: Entity, cluster: Cluster): RunningWorkload | undefined {
  return [serviceStem(name), `app=${name}`, `app.kubernetes.io/name=${name}`]
    .map((key) => workloadsUnder(key, namespace, cluster))
    .find((workloads) => workloads.length > 0)?.[0];
}

export function servicesOf(pod: Resource, cluster: Cluster): Resource[] {
  return cluster.graph
    .to(pod, 'selects')
    .flatMap(({ from }) => (from.kind === 'Service' ? (cluster.get(from) ?? []) : []));
}

export interface NearMiss extends RunningWorkload {
  /** The parts of the selector that its labels fail. */
  unmet: Requirement[];
}

export function nearMissOf(service: Resource, cluster: Cluster): NearMiss | undefined {
  const selector = selectorOf(service);
  const namesake = namesakeOf(service, cluster);
  const few = (key: string): RunningWorkload[] => {
    const workloads = workloadsUnder(key, service.namespace, cluster);
    return workloads.length <= MOST_COMPARED ? workloads : [];
  };
  const sharing = selector.map(({ key, values }) => few(`${key}=${values[0]}`));
  const candidates = new Set([...(namesake ? [namesake] : []), ...sharing.flat(), ...few('')]);
  const scored = [...candidates].flatMap(({ workload, pod }) => {
    const labels = podLabelsOf(pod);
    const unmet = selector.filter((requirement) => labels && !meets(requirement, labels));
    if (!labels || unmet.length === 0) return [];
    const isMistyped = ({ key, values: [value = ''] }: Requirement): boolean =>
      isTypoOf(value, labelValue(labels[key]) ?? '') || Object.values(labels).includes(value);
    const isSingledOut = sharing.some((workloads) => workloads.length === 1 && workloads[0]!.pod === pod);
    const isAlonePasted = pod.source.chosen && candidates.size === 1;
    const likeness =
      4 * Number(pod === namesake?.pod) + 2 * Number(unmet.every(isMistyped)) + Number(isSingledOut || isAlonePasted);
    return likeness > 0 ? [{ workload, pod, unmet, score: likeness + Number(offersTarget(pod, service)) / 2 }] : [];
  });
  return maxBy(scored, ({ score }) => score);
}

/** `crat` or `cart-v2` for `cart`. */
export function isTypoOf(found: string, meant: string): boolean {
  if (Math.min(found.length, meant.length) < 2) return false;
  const [short = '', long = ''] = [found, meant].sort((a, b) => a.length - b.length);
  const isExtended = long.startsWith(`${short}-`) || long.endsWith(`-${short}`);
  const isClose = short.length > 3 && long.length - short.length <= 2 && differingPart(short, long) <= 4;
  return isExtended || (isClose && nearest(found, [meant]).length > 0);
}

/**
 * How many characters of the longer lie between the start and end that they share. `cartservice` is no typo of
 * `adservice`.
 */
function differingPart(short: string, long: string): number {
  let start = 0;
  let end = 0;
  while (start < short.length && short[start] === long[start]) start++;
  while (start + end < short.length && short.at(-1 - end) === long.at(-1 - end)) end++;
  return start === 0 && long.length - end > 2 ? Infinity : long.length - start - end;
}

function offersTarget(pod: Resource, service: Resource): boolean {
  const declared = declaredPorts(ownContainersOf(pod));
  return portsOf(service).some(({ target }) => declared.some(({ name, port }) => target === port || target === name));
}

/** Whether an absent Service should be created, as opposed to its name being corrected in the client. */
export function isMissingService(service: Entity, cluster: Cluster): boolean {
  if (namesakeWithoutService(service, cluster) ?? wasRefused(service, cluster)) return true;
  const places = distinct(
    callersOf(service, cluster).map(({ call, from }) => (call ? entityKey(call.setting.at.holder) : from.kind)),
  );
  return places.length > 1 || (places.length === 0 && failingCallsTo(service, cluster).length > 0);
}

/** The workload of that name, if it has no Service. */
export function namesakeWithoutService(service: Entity, cluster: Cluster): RunningWorkload | undefined {
  const namesake = namesakeOf(service, cluster);
  return namesake && servicesOf(namesake.pod, cluster).length === 0 ? namesake : undefined;
}

function wasRefused(service: Entity, cluster: Cluster): boolean {
  return cluster.events(service).length > 0;
}
