// From the calls that became slow to the few workloads or nodes that account for them all.
import { isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, sumBy, type NonEmpty } from '../../model/collections.ts';
import { entity, entityKey, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { earliest, type Time } from '../../model/time.ts';
import { isPlatform } from '../shared/components.ts';
import { clears, levelsAround, meanOf, riseOf, type Bar, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout, tracksOf, type Track } from '../shared/metrics/tracks.ts';
import { calledBy, workloadsBehind } from '../shared/traffic/clients.ts';
import { busySince } from './busy.ts';

export const SLOWER: Bar = { times: 2.5, by: 0.02 };
const SLOWER_THAN_SIBLINGS: Bar = { times: 4, by: 0.05 };
// A caller's delay is its callee's, unless this much of it is left over.
const LEFT_OVER = 0.35;
// Less than that needs no culprit, but speaks for one that lies on its way.
const NOTICEABLE = 0.05;
const LOSSY: Bar = { times: 2.5, by: 0.025 };
// Beside the worst delay, one of this share is more likely the stir that it causes than a fault.
const MINOR = 0.15;
const MOST_CULPRITS = 3;
const MOST_WALKED = 200;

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

const calleeOf = ({ track }: Rise): Entity => track.of!;
export const delayOf = ({ before = 0, after }: Rise): number => after - before;

/** The latencies that have risen and stay so, against their own past or beside their siblings on other nodes. */
export function slowCalls(cluster: Cluster): Rise[] {
  return tracksOf('latency', cluster).flatMap((whole) => {
    if (whole.of!.kind === 'Node' || isPlatform(whole.of!.namespace)) return [];
    const parts = partsOf(whole, cluster);
    const rises = [whole, ...parts].flatMap((track) => riseOf(track, SLOWER) ?? []);
    return rises.find(({ end }) => end === undefined) ?? oddOneOut(parts) ?? [];
  });
}

function partsOf({ of, caller }: Track, cluster: Cluster): Track[] {
  const keyOf = (each: Entity | undefined): string | undefined => each && entityKey(each);
  return tracksAbout(of!, 'latency', cluster, 'node').filter(
    (part) => part.node && part.isCurrent && keyOf(part.caller) === keyOf(caller),
  );
}

function oddOneOut(parts: readonly Track[]): Rise | undefined {
  const levels = parts.map((track) => ({
    track,
    after: Math.min(...track.points.slice(-5).map(({ value }) => value)),
  }));
  const [worst, next] = levels.sort((a, b) => b.after - a.after);
  if (!worst || !next || parts.length < 3) return undefined;
  const usual = meanOf(next.track)!;
  return clears(worst.after, usual, SLOWER_THAN_SIBLINGS)
    ? { ...worst, start: worst.track.points[0]!.time }
    : undefined;
}

export function culprits(cluster: Cluster): Culprit[] {
  const slow = cluster.derive(slowCalls);
  if (slow.length === 0) return [];
  const onset = earliest(slow.map(({ start }) => start))!;
  const graph = new CallGraph(slow, cluster);
  const unexplained = slow.filter((call) => graph.isUnexplained(call));
  const worst = Math.max(...unexplained.map(delayOf));
  const deepest = unexplained.filter((call) => delayOf(call) >= MINOR * worst);

  const involved = uniqueEntities(
    slow.flatMap((call) => [calleeOf(call), call.track.caller, ...graph.calleesOf(calleeOf(call))]),
  );
  const busy = involved.flatMap((at) => {
    const sign = busySince(at, graph.callsTo(at)[0]?.start ?? onset, cluster);
    const isDeepest = deepest.some((call) => sameEntity(calleeOf(call), at));
    const isMeasuredFine = graph.callsTo(at).length === 0 && tracksAbout(at, 'latency', cluster).length > 0;
    return sign && (sign.isNew || isDeepest) && !isMeasuredFine ? [{ at, sign }] : [];
  });
  const found: Culprit[] = [];
  let left = deepest;
  // One that is short of CPU also times its own calls too long.
  for (const { at, sign } of busy.sort((a, b) => b.sign.after - a.sign.after).slice(0, MOST_CULPRITS)) {
    const isIts = (call: Rise): boolean =>
      [calleeOf(call), call.track.caller, ...(call.track.caller ? [] : graph.reachableFrom(calleeOf(call)))].some(
        (each) => each && sameEntity(each, at),
      );
    const [first, ...more] = distinct([...graph.callsTo(at), ...left.filter(isIts)]);
    if (first) found.push({ at, slow: [first, ...more], busy: sign, rivals: [] });
    left = left.filter((call) => !isIts(call));
  }
  if (graph.isEmpty) return found.length > 0 ? found.slice(0, 1) : [guessAmong(left as NonEmpty<Rise>, cluster)];
  const hints = slow.filter(
    (call) =>
      !deepest.includes(call) && delayOf(call) >= MINOR * worst && (graph.shareOnTheWay(call) ?? 0) >= NOTICEABLE,
  );
  while (left.length > 0 && found.length < MOST_CULPRITS) {
    const best = bestSuspect(left as NonEmpty<Rise>, hints, graph, cluster);
    found.push(best);
    left = left.filter((call) => !best.slow.includes(call));
  }
  return found;
}

class CallGraph {
  readonly isEmpty: boolean;
  private readonly slowByCallee: Map<string, Rise[]>;
  private readonly measuredByCaller: Map<string | undefined, Track[]>;

  constructor(
    slow: readonly Rise[],
    private readonly cluster: Cluster,
  ) {
    this.slowByCallee = groupBy(slow, (call) => entityKey(calleeOf(call)));
    this.measuredByCaller = groupBy(tracksOf('latency', cluster), ({ caller }) => caller && entityKey(caller));
    this.isEmpty = slow.every((call) => !call.track.caller && this.calleesOf(calleeOf(call)).length === 0);
  }

  callsTo(callee: Entity): Rise[] {
    return this.slowByCallee.get(entityKey(callee)) ?? [];
  }

  /** By its metrics, and by its settings. */
  calleesOf(caller: Entity): Entity[] {
    const configured = calledBy(caller, this.cluster).flatMap((service) => workloadsBehind(service, this.cluster));
    const measured = this.measuredByCaller.get(entityKey(caller))?.map(({ of }) => of) ?? [];
    return uniqueEntities([...measured, ...configured]).filter((each) => !sameEntity(each, caller));
  }

  /** Those whose calls from this workload nobody times. One that times itself may still be slow to reach. */
  untimedCalleesOf(caller: Entity): Entity[] {
    const timed = this.measuredByCaller.get(entityKey(caller)) ?? [];
    return this.calleesOf(caller).filter((callee) => !timed.some(({ of }) => sameEntity(of!, callee)));
  }

  reachableFrom(caller: Entity): Entity[] {
    const found = new Map([[entityKey(caller), caller]]);
    for (const each of found.values())
      if (found.size < MOST_WALKED) for (const callee of this.calleesOf(each)) found.set(entityKey(callee), callee);
    return [...found.values()].slice(1);
  }

  /** The share of a caller's delay that its callee did not spend, where both time the call. */
  shareOnTheWay(call: Rise): number | undefined {
    const callee = calleeOf(call);
    const timesItself = tracksAbout(callee, 'latency', this.cluster).find(({ caller }) => !caller);
    if (!call.track.caller || !timesItself) return undefined;
    const own = this.callsTo(callee).find(({ track }) => !track.caller);
    const inside = own
      ? delayOf(own)
      : (meanOf(timesItself, call.start) ?? 0) - (meanOf(timesItself, -Infinity, call.start) ?? 0);
    const onTheWay = delayOf(call) - inside;
    return onTheWay < SLOWER.by ? 0 : onTheWay / delayOf(call);
  }

  /** Whether the pods on one node have the delay, beyond what the callee itself has. */
  isDelayed(call: Rise, part: Track): boolean {
    const after = meanOf(part, call.start) ?? 0;
    return clears(after, call.before ?? 0, SLOWER) && (this.shareOnTheWay({ ...call, after }) ?? 1) >= NOTICEABLE;
  }

  isUnexplained(call: Rise): boolean {
    const callee = calleeOf(call);
    const share = this.shareOnTheWay(call);
    if (share !== undefined) return share >= LEFT_OVER;
    // In a cycle of calls, the one that slowed most is the deepest.
    return !this.reachableFrom(callee).some((deeper) =>
      this.callsTo(deeper).some((other) => {
        const isOnItsWay =
          !other.track.caller ||
          sameEntity(other.track.caller, callee) ||
          !this.measuredByCaller.has(entityKey(callee));
        const isCycle = (): boolean => this.reachableFrom(deeper).some((each) => sameEntity(each, callee));
        return isOnItsWay && (growthOf(other) > growthOf(call) || !isCycle());
      }),
    );
  }
}

function growthOf({ before, after }: Rise): number {
  return after / Math.max(before ?? after, 0.001);
}

/** A delay is passed up undiminished, so it multiplies the latency of the deepest service most. */
function guessAmong(slow: NonEmpty<Rise>, cluster: Cluster): Culprit {
  const onset = earliest(slow.map(({ start }) => start))!;
  const stepOf = ({ track: { points } }: Rise): number => (points.at(-1)!.time - points[0]!.time) / points.length;
  const first = maxBy(slow, (call) => growthOf(call) * (call.start - onset <= 2 * stepOf(call) ? 1 : 0.25));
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

/** The one that lies on the way of most slow calls, and of the fewest that stayed fast. */
function bestSuspect(slow: NonEmpty<Rise>, hints: readonly Rise[], graph: CallGraph, cluster: Cluster): Culprit {
  const start = earliest(slow.map((call) => call.start))!;
  const suspectsOf = (call: Rise): Entity[] => {
    const { of, caller } = call.track;
    const slowParts = partsOf(call.track, cluster).filter((part) => graph.isDelayed(call, part));
    const [only, second] = slowParts.map(({ node }) => node!);
    const reporters = slowParts.length > 0 ? [second ? undefined : only] : nodesOf(caller ?? of!, cluster);
    // A service that times only itself may be waiting for a callee that is not timed at all.
    const untimed = caller ? [] : graph.untimedCalleesOf(of!);
    const farEnds = (caller ? [of!] : untimed).flatMap((each) => nodesOf(each, cluster));
    const nodes = distinct([...reporters, ...farEnds]).map((name) => entity('Node', name));
    return uniqueEntities([of, caller, ...untimed, ...nodes]);
  };
  const fast = tracksOf('latency', cluster, 'node').filter(
    (track) =>
      track.isCurrent &&
      track.of!.kind !== 'Node' &&
      !clears(meanOf(track, start) ?? Infinity, meanOf(track, -Infinity, start) ?? 0, {
        times: 1.5,
        by: SLOWER.by / 2,
      }),
  );
  const alibis = groupBy(
    fast.flatMap((track) => alibisOf(track, graph, cluster)),
    entityKey,
  );
  const pairs = [...slow, ...hints].flatMap((call) => suspectsOf(call).map((at) => ({ at, call })));
  const scored = [...groupBy(pairs, ({ at }) => entityKey(at))].flatMap(([key, all]) => {
    const [{ at }] = all;
    const calls = all.map(({ call }) => call) as NonEmpty<Rise>;
    const callees = uniqueEntities(calls.map(calleeOf));
    const isCallee = callees.some((each) => sameEntity(each, at));
    const isCaller = calls.some(({ track }) => track.caller && sameEntity(track.caller, at));
    if ((!isCallee && callees.length < 2) || !slow.includes(calls[0])) return [];
    const doubt = Math.min((alibis.get(key)?.length ?? 0) * 0.4, calls.length / 2);
    const closeness = (isCallee ? 0.2 : 0) + (isCaller ? 0.1 : 0) + (at.kind === 'Node' ? 0 : 0.05);
    // A node that holds every pod of a caller or callee lies on the way of all its calls and not just of some.
    const holdsAnEnd = ({ track: { of, caller } }: Rise): boolean =>
      [of, ...(caller ? [caller] : graph.untimedCalleesOf(of!))].some(
        (end) => end && nodesOf(end, cluster).join() === at.name,
      );
    const partly = at.kind === 'Node' ? 0.01 * calls.filter((call) => !holdsAnEnd(call)).length : 0;
    const inside = at.kind === 'Node' ? 0.05 * Math.min(undelayedWithin(at.name, graph, cluster), 4) : 0;
    const score = calls.length - partly - inside - doubt + closeness + 0.3 * lossesAt(at, start, cluster).length;
    return [{ at, slow: calls, score, size: sumBy(calls, growthOf) }];
  });
  const [best, ...others] = scored.sort((a, b) => b.score - a.score || b.size - a.size);
  const rivals = others.filter(
    ({ at, score, slow: calls }) =>
      best!.score - score < (at.kind === best!.at.kind ? 0.3 : 0.04) && calls.some((call) => best!.slow.includes(call)),
  );
  return { at: best!.at, slow: best!.slow, rivals: rivals.map(({ at }) => at) };
}

/** Slow calls between pods of this node that lose no time on the way. They speak a little for the node. */
function undelayedWithin(node: string, graph: CallGraph, cluster: Cluster): number {
  const toIt = cluster
    .derive(slowCalls)
    .filter(({ track }) => track.caller && nodesOf(track.of!, cluster).join() === node);
  return toIt.filter((call) =>
    partsOf(call.track, cluster).some((part) => part.node === node && !graph.isDelayed(call, part)),
  ).length;
}

/** What a call that stayed fast has passed through. Traffic between two pods of one node does not leave it. */
function alibisOf({ of, caller, node }: Track, graph: CallGraph, cluster: Cluster): Entity[] {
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
