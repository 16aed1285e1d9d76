// From the calls that became slow to the few workloads or nodes that account for them all.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { formatMeasured } from '../../model/metrics.ts';
import type { Need } from '../../model/needs.ts';
import { earliest } from '../../model/time.ts';
import { chartOf, citeRise, describeRise, riseOf, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout } from '../shared/metrics/tracks.ts';
import { busySince } from './busy.ts';
import { calleeOf, CallGraph, delayOf, NOTICEABLE, slowCalls } from './slow-calls.ts';
import { bestSuspect, guessAmong, type Culprit } from './suspects.ts';
// A delay under this share of the worst one is more likely its side effect than a fault.
const MINOR = 0.15;
const MOST_CULPRITS = 3;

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
    const rise = busySince(at, graph.callsTo(at)[0]?.start ?? onset, cluster);
    const isDeepest = deepest.some((call) => sameEntity(calleeOf(call), at));
    const isMeasuredFine = graph.callsTo(at).length === 0 && tracksAbout(at, 'latency', cluster).length > 0;
    return rise && (rise.isNew || isDeepest) && !isMeasuredFine ? [{ at, rise }] : [];
  });
  const found: Culprit[] = [];
  let left = deepest;
  // A workload that is short of CPU also measures its own calls as slow, so it accounts for those too.
  for (const { at, rise } of busy.sort((a, b) => b.rise.after - a.rise.after).slice(0, MOST_CULPRITS)) {
    const isIts = (call: Rise): boolean =>
      [calleeOf(call), call.track.caller, ...(call.track.caller ? [] : graph.reachableFrom(calleeOf(call)))].some(
        (each) => each && sameEntity(each, at),
      );
    const [first, ...more] = distinct([...graph.callsTo(at), ...left.filter(isIts)]);
    if (first) found.push({ at, slow: [first, ...more], busy: rise, rivals: [] });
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

const MORE_ERRORS = { times: 3, by: 0.02 };

export function capabilityLostAt(at: Entity): Need {
  return { capability: at.kind === 'Node' ? 'proxies' : 'serves', of: at };
}

export function howSlow({ before, after, track: { unit } }: Rise): string {
  return `takes ${formatMeasured(after, unit)}${before === undefined ? '' : ` instead of ${formatMeasured(before, unit)}`}`;
}

export function slownessDraft(
  at: Entity,
  rises: readonly Rise[],
  cluster: Cluster,
): Omit<Draft, 'title' | 'confidence'> {
  const latency = rises.find(({ track }) => track.measure === 'latency');
  const errors = tracksAbout(at, 'errors', cluster)
    .flatMap((track) => riseOf(track, MORE_ERRORS) ?? [])
    .filter(({ end }) => end === undefined);
  const shown = [...rises, ...errors.slice(0, 1)];
  const inMs = (value: number | undefined): number | undefined => value && Math.round(value * 1000);
  return {
    explanation: shown.map(describeRise).join(' '),
    status: 'active',
    start: earliest(rises.map(({ start, before }) => (before === undefined ? undefined : start))),
    chosen: cluster.chosen,
    entities: [at],
    evidence: shown.flatMap(citeRise),
    charts: shown.flatMap(chartOf),
    measurements: { latencyBeforeMs: inMs(latency?.before), latencyAfterMs: inMs(latency?.after) },
    breaks: [capabilityLostAt(at)],
  };
}
