// Healthy clusters log failed requests all day. These helpers tell the ones that do harm from the noise.
import { podState } from '../../graph/state.ts';
import { isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { formatDuration, minutes } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { isPlatform, isTelemetry } from './components.ts';
import { countOf, durationOf, isFirstHand, spanOf } from './episodes.ts';
import { nodeEntity } from './nodes/state.ts';

const LASTING_MS = minutes(2);

/** Whether it is a failed probe. That quotes a dial error too, but concerns only the kubelet and one container. */
export function isProbe({ first }: Observation): boolean {
  return /probe (?:failed|error)|ProbeError|probe for .{1,200} failed/i.test(first.message);
}

export function isPasted(seen: readonly Observation[]): boolean {
  return seen.some(({ source }) => source.chosen);
}

/** Whether a person picked this object out, as opposed to saving a list of them beside a bundle. */
export function isAskedAbout({ source }: Resource, cluster: Cluster): boolean {
  return source.chosen && cluster.chosen;
}

/** Leaves out what only quotes another program, unless a paste has nothing else. */
export function firstHand<T extends Observation>(seen: readonly T[]): T[] {
  const own = seen.filter(isFirstHand);
  return own.length > 0 ? own : seen.filter(({ source }) => source.chosen);
}

/** As `firstHand`, plus operators' conditions, which are often all that shows a failed request. */
export function firstHandOrConditions<T extends Observation>(seen: readonly T[]): T[] {
  // Side conditions, such as those of Insights, keep the result of a check that runs once in hours.
  const isMainCondition = ({ source }: T): boolean =>
    !source.quoted && /^(?:Degraded|Available|Progressing)$/.test(source.condition ?? '');
  const direct = seen.filter((each) => isFirstHand(each) || isMainCondition(each));
  return direct.length > 0 ? direct : firstHand(seen);
}

/** The pods that report them. */
export function clientsOf(seen: readonly Observation[]): Entity[] {
  return uniqueEntities(seen.map(({ pod }) => pod));
}

/** Those pods, and the nodes whose own services report them. */
export function reportersOf(seen: readonly Observation[]): Entity[] {
  return uniqueEntities(seen.flatMap(({ pod, node, source }) => [pod, source.unit ? nodeEntity(node) : undefined]));
}

export function lasts(seen: readonly Observation[]): boolean {
  return (durationOf(seen) ?? 0) >= LASTING_MS && countOf(seen) > 3;
}

/** Whether the message still appears, and the pod or node that reports it is unwell. */
export function hurts(observation: Observation, cluster: Cluster): boolean {
  const { source, status, pod, node } = observation;
  if (status !== 'active' || source.quoted) return false;
  if (source.medium === 'state') return true;
  if (pod && isOnTheSide(observation)) return false;
  if (pod) return podState(pod, cluster) === 'unwell' && !cluster.get(pod)?.at('metadata', 'deletionTimestamp');
  if (source.medium === 'event') return lasts([observation]);
  const ready = node === undefined ? undefined : cluster.get(entity('Node', node))?.condition('Ready');
  return ready !== undefined && ready.status !== 'True';
}

/** A running program that only warns of a failure, or fails to send telemetry, is unwell for some other reason. */
function isOnTheSide({ source, fields, first, pod }: Observation): boolean {
  if (source.medium !== 'log' || isPlatform(pod?.namespace)) return false;
  return isTelemetry(String(fields.host ?? '')) || /\bWARN(?:ING)?\b/.test(first.evidence[0].text.slice(0, 100));
}

// A test that waits for a CRD logs "doesn't have a resource type" until it appears, so that is not why it failed.
function failsTest({ source, first }: Observation): boolean {
  return source.medium === 'test' && !source.flake && !source.quoted && !first.matched.includes('have a resource type');
}

const OWN_FAULT =
  /panic: runtime error|unknown (?:flag|command)|Segmentation fault|environment variable .{0,60}(?:not set|required)/;
const API_IS_BACK = /caches (?:are synced|populated)|successfully (?:acquired lease|registered node)|API v\S+ up/i;

/** Whether a pasted client failed only briefly and then shows that it got through to the API. */
export function gotThrough(seen: readonly Observation[], cluster: Cluster): boolean {
  return !lasts(seen) && isFollowedBy(seen, API_IS_BACK, cluster);
}

/**
 * The `harmless` of a draft made from these messages, if they are noise. Pasted ones seldom are: they are the question.
 */
export function asNoise(seen: readonly Observation[], cluster: Cluster): Draft['harmless'] {
  const isOver = seen.every(({ status }) => status === 'recovered');
  if (isPasted(seen)) {
    if (countOf(seen) <= 2 && isFollowedBy(seen, OWN_FAULT, cluster))
      return { why: 'The program went on, and then failed for a reason of its own.' };
    return isOver && !lasts(seen)
      ? { why: 'It stopped within minutes, and the log goes on.', unless: 'harm' }
      : undefined;
  }
  if (seen.some((each) => hurts(each, cluster) || failsTest(each))) return undefined;
  // An error that has lasted for minutes is no noise if the input does not show whether its pod is well.
  if (!isOver && seen.some((each) => each.status === 'active' && lasts([each]) && isOfUnknownPod(each, cluster)))
    return undefined;
  const why = isOver ? 'It has stopped, and nothing fails because of it.' : 'Nothing that reports it is failing.';
  // A line in the log of a running pod must not be blamed for whatever else goes wrong near it.
  const cameWithFailure = seen.some(({ source }) => source.previous || /event|termination/.test(source.medium));
  return { why, unless: cameWithFailure && isOver ? 'harm' : 'explained' };
}

function isOfUnknownPod({ pod }: Observation, cluster: Cluster): boolean {
  return pod !== undefined && podState(pod, cluster) === 'unknown';
}

/** Whether the input shows pods, nodes or operators, and all of them are well. */
export function showsOnlyHealth(cluster: Cluster): boolean {
  const [pods, nodes, operators] = [cluster.all('Pod'), cluster.all('Node'), cluster.all('ClusterOperator')];
  return (
    pods.length + nodes.length + operators.length > 0 &&
    !pods.some(isUnwell) &&
    nodes.every((node) => node.condition('Ready')?.status === 'True') &&
    operators.every(
      (each) => each.condition('Degraded')?.status !== 'True' && each.condition('Available')?.status !== 'False',
    )
  );
}

/** Whether the same writer of a paste goes on to a line that shows success. */
export function isFollowedBy(seen: readonly Observation[], success: RegExp, cluster: Cluster): boolean {
  const lines = cluster.pastes.flat().filter(({ text }) => success.test(text));
  return seen.every(({ source, last }) =>
    lines.some(
      (line) =>
        line.source.input === source.input &&
        line.source.file === source.file &&
        line.source.pod === source.pod &&
        line.cite().line > last.evidence[0].line,
    ),
  );
}

/**
 * The fields that `basis` would supply. A draft without a `basis` is not linked as the cause of messages that quote it.
 */
export function withoutBasis(
  seen: NonEmpty<Observation>,
): Pick<Draft, 'start' | 'end' | 'status' | 'evidence' | 'chosen' | 'measurements'> {
  const statuses = new Set(seen.map(({ status }) => status));
  return {
    ...spanOf(seen),
    status: (['active', 'unknown'] as const).find((status) => statuses.has(status)) ?? 'recovered',
    evidence: [...seen[0].first.evidence, ...lastOf(seen).last.evidence],
    chosen: isPasted(seen),
    measurements: { count: countOf(seen) },
  };
}

export function hostEntity(host: string | undefined): Entity | undefined {
  return host ? entity('Host', host) : undefined;
}

/** `12 times in 3 min, from 2 pods`. */
export function howOften(seen: readonly Observation[]): string {
  const [count, duration, clients] = [countOf(seen), durationOf(seen) ?? 0, clientsOf(seen)];
  const who = clients.length > 2 ? plural(clients.length, 'pod') : listOf(clients.map(({ name }) => name));
  return [
    count === 1 ? 'once' : plural(count, 'time'),
    duration >= 1000 ? ` in ${formatDuration(duration)}` : '',
    who && `, from ${who}`,
  ].join('');
}
