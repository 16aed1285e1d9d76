// The calls that became slow, and which of them only wait for a slow call further down.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { entityKey, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { isPlatform } from '../shared/components.ts';
import { clears, meanOf, riseOf, type Bar, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout, tracksOf, type Track } from '../shared/metrics/tracks.ts';
import { calledBy, workloadsBehind } from '../shared/traffic/clients.ts';

export const SLOWER: Bar = { times: 2.5, by: 0.02 };
const SLOWER_THAN_SIBLINGS: Bar = { times: 4, by: 0.05 };
// A call's delay is put down to its callee, unless this share of it was spent on the way.
const LEFT_OVER = 0.35;
// A share this small needs no culprit, but counts against a suspect that lies on the call's way.
export const NOTICEABLE = 0.05;

const MOST_WALKED = 200;

export const calleeOf = ({ track }: Rise): Entity => track.of!;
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

export function partsOf({ of, caller }: Track, cluster: Cluster): Track[] {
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

export class CallGraph {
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

  /** The callees whose calls from this workload are not timed. One that times itself may still be slow to reach. */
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

export function growthOf({ before, after }: Rise): number {
  return after / Math.max(before ?? after, 0.001);
}
