// Picks the workload or node that best accounts for calls which lose time on the way.
import { isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, sumBy, type NonEmpty } from '../../model/collections.ts';
import { entity, entityKey, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { earliest, type Time } from '../../model/time.ts';
import { clears, levelsAround, meanOf, type Bar, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout, tracksOf, type Track } from '../shared/metrics/tracks.ts';
import { calleeOf, CallGraph, growthOf, partsOf, slowCalls, SLOWER } from './slow-calls.ts';

const LOSSY: Bar = { times: 2.5, by: 0.025 };

export interface Culprit {
  /** A workload or a node. */
  at: Entity;
  /** The slow calls that nothing further down explains, and that it does. */
  slow: NonEmpty<Rise>;
  busy?: Rise;
  /** Others that would explain those calls as well. */
  rivals: Entity[];
  /** No call graph is known, so it is only the earliest and largest change. */
  isGuess?: boolean;
}

// For a call that slowed more than two samples after the first.
const LATECOMER_WEIGHT = 0.25;

/**
 * For when no call graph is known. The same 100 ms is added to every caller above, so it multiplies the latency of the
 * deepest service most.
 */
export function guessAmong(slow: NonEmpty<Rise>, cluster: Cluster): Culprit {
  const onset = earliest(slow.map(({ start }) => start))!;
  const stepOf = ({ track: { points } }: Rise): number => (points.at(-1)!.time - points[0]!.time) / points.length;
  const first = maxBy(slow, (call) => growthOf(call) * (call.start - onset <= 2 * stepOf(call) ? 1 : LATECOMER_WEIGHT));
  const nodes = slow.map((call) => nodesOf(calleeOf(call), cluster));
  const shared = nodes[0]!.filter((node) => nodes.every((each) => each.includes(node)));
  const isNode = slow.length > 2 && shared.length === 1 && cluster.all('Node').length > 2;
  return {
    at: isNode ? entity('Node', shared[0]!) : calleeOf(first),
    slow: isNode ? slow : [first],
    rivals: [],
    isGuess: slow.length > 1,
  };
}

function nodesOf(workload: Entity, cluster: Cluster): string[] {
  const pods = workload.kind === 'Pod' ? [workload] : cluster.podsOf(workload).filter((pod) => !isFinished(pod));
  return distinct(pods.map((pod) => cluster.nodeOf(pod)));
}

// A suspect scores 1 for each slow call that passes through it. These weights decide between those that are close.
const WEIGHTS = {
  /** For each sender there that loses more packets than before. */
  packetLoss: 0.3,
  isCallee: 0.2,
  isCaller: 0.1,
  /** A workload is a narrower answer than its node. */
  isWorkload: 0.05,
  /** Against it, for each call through it that stayed fast. Together they take at most half of its slow calls. */
  fastCall: 0.4,
  /** Against a node, for each slow call between two of its pods that lost no time on the way. */
  undelayedWithin: 0.05,
  /** Against a node, for each slow call whose ends also have pods elsewhere. */
  partlyElsewhere: 0.01,
};
const MOST_UNDELAYED_COUNTED = 4;
// How far behind the best a suspect may score and still be named beside it.
const RIVAL_MARGIN = { sameKind: 0.3, otherKind: 0.04 };
// A call that grew by less than this stayed fast.
const A_LITTLE_SLOWER: Bar = { times: 1.5, by: SLOWER.by / 2 };

/**
 * The workload or node that most slow calls pass through, and the fewest fast ones. `hints` are calls that lost a
 * little time on the way: they add to a suspect, but cannot make one.
 */
export function bestSuspect(slow: NonEmpty<Rise>, hints: readonly Rise[], graph: CallGraph, cluster: Cluster): Culprit {
  const start = earliest(slow.map((call) => call.start))!;
  const fastCalls = groupBy(
    fastSince(start, cluster).flatMap((track) => passedByFastCall(track, graph, cluster)),
    entityKey,
  );
  const pairs = [...slow, ...hints].flatMap((call) => suspectsOf(call, graph, cluster).map((at) => ({ at, call })));
  const scored = [...groupBy(pairs, ({ at }) => entityKey(at))].flatMap(([key, all]) => {
    const [{ at }] = all;
    const calls = all.map(({ call }) => call) as NonEmpty<Rise>;
    const callees = uniqueEntities(calls.map(calleeOf));
    // A caller or a node is a suspect only if calls to several workloads have it in common.
    const isPlausible = callees.length > 1 || callees.some((each) => sameEntity(each, at));
    if (!isPlausible || !slow.includes(calls[0])) return [];
    const suspect = {
      at,
      calls,
      fastCalls: fastCalls.get(key)?.length ?? 0,
      losses: lossesAt(at, start, cluster).length,
    };
    return [{ at, slow: calls, score: scoreOf(suspect, graph, cluster), growth: sumBy(calls, growthOf) }];
  });
  const [best, ...others] = scored.sort((a, b) => b.score - a.score || b.growth - a.growth);
  const rivals = others.filter(({ at, score, slow: calls }) => {
    const margin = at.kind === best!.at.kind ? RIVAL_MARGIN.sameKind : RIVAL_MARGIN.otherKind;
    return best!.score - score < margin && calls.some((call) => best!.slow.includes(call));
  });
  return { at: best!.at, slow: best!.slow, rivals: rivals.map(({ at }) => at) };
}

/** The workloads and nodes that a slow call passes through. */
function suspectsOf(call: Rise, graph: CallGraph, cluster: Cluster): Entity[] {
  const { of, caller } = call.track;
  const slowParts = partsOf(call.track, cluster).filter((part) => graph.isDelayed(call, part));
  const [only, second] = slowParts.map(({ node }) => node!);
  const reporters = slowParts.length > 0 ? [second ? undefined : only] : nodesOf(caller ?? of!, cluster);
  // A service that times only itself may be waiting for a callee that is not timed at all.
  const untimed = caller ? [] : graph.untimedCalleesOf(of!);
  const farEnds = (caller ? [of!] : untimed).flatMap((each) => nodesOf(each, cluster));
  const nodes = distinct([...reporters, ...farEnds]).map((name) => entity('Node', name));
  return uniqueEntities([of, caller, ...untimed, ...nodes]);
}

function fastSince(start: Time, cluster: Cluster): Track[] {
  const isSlower = (track: Track): boolean =>
    clears(meanOf(track, start) ?? Infinity, meanOf(track, -Infinity, start) ?? 0, A_LITTLE_SLOWER);
  return tracksOf('latency', cluster, 'node').filter(
    (track) => track.isCurrent && track.of!.kind !== 'Node' && !isSlower(track),
  );
}

function scoreOf(
  { at, calls, fastCalls, losses }: { at: Entity; calls: readonly Rise[]; fastCalls: number; losses: number },
  graph: CallGraph,
  cluster: Cluster,
): number {
  const isNode = at.kind === 'Node';
  const isCallee = calls.some((call) => sameEntity(calleeOf(call), at));
  const isCaller = calls.some(({ track }) => track.caller && sameEntity(track.caller, at));
  const closeness =
    WEIGHTS.isCallee * Number(isCallee) + WEIGHTS.isCaller * Number(isCaller) + WEIGHTS.isWorkload * Number(!isNode);
  const doubt = Math.min(WEIGHTS.fastCall * fastCalls, calls.length / 2);
  // A node that has every pod of a caller or callee carries all of its calls, and not just some.
  const holdsAnEnd = ({ track: { of, caller } }: Rise): boolean =>
    [of, ...(caller ? [caller] : graph.untimedCalleesOf(of!))].some(
      (end) => end && nodesOf(end, cluster).join() === at.name,
    );
  const elsewhere = isNode ? calls.filter((call) => !holdsAnEnd(call)).length : 0;
  const undelayed = isNode ? Math.min(undelayedWithin(at.name, graph, cluster), MOST_UNDELAYED_COUNTED) : 0;
  return (
    calls.length -
    WEIGHTS.partlyElsewhere * elsewhere -
    WEIGHTS.undelayedWithin * undelayed -
    doubt +
    closeness +
    WEIGHTS.packetLoss * losses
  );
}

/** How many slow calls between two pods of this node lose no time on the way. */
function undelayedWithin(node: string, graph: CallGraph, cluster: Cluster): number {
  const toIt = cluster
    .derive(slowCalls)
    .filter(({ track }) => track.caller && nodesOf(track.of!, cluster).join() === node);
  return toIt.filter((call) =>
    partsOf(call.track, cluster).some((part) => part.node === node && !graph.isDelayed(call, part)),
  ).length;
}

/** What a call that stayed fast has passed through. Traffic between two pods of one node does not leave it. */
function passedByFastCall({ of, caller, node }: Track, graph: CallGraph, cluster: Cluster): Entity[] {
  if (!caller) return graph.untimedCalleesOf(of!);
  const nodes = nodesOf(of!, cluster);
  const crossed = node && !nodes.includes(node) ? [node, ...nodes] : [];
  return [of!, caller, ...crossed.map((name) => entity('Node', name))];
}

/** The senders there that have lost more packets since `start`. */
export function lossesAt(at: Entity, start: Time, cluster: Cluster): Rise[] {
  const tracks =
    at.kind === 'Node'
      ? tracksOf('loss', cluster, 'node').filter(({ node }) => node === at.name)
      : tracksAbout(at, 'loss', cluster);
  return tracks
    .map((track) => levelsAround(track, start))
    .filter(({ before, after }) => clears(after, before ?? Infinity, LOSSY));
}
