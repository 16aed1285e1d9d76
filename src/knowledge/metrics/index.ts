import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Subsystem } from '../../model/diagnosis.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Interval } from '../../model/interval.ts';
import { formatMeasured } from '../../model/metrics.ts';
import { formatCount, shorten } from '../../model/words.ts';
import { unplacedSeries } from '../shared/metrics/tracks.ts';
import { callersSlow } from './callers-slow.ts';
import { cpuSaturated } from './cpu-saturated.ts';
import { networkSlow } from './network-slow.ts';
import { slowCalls } from './slow-calls.ts';

export const metrics: Subsystem = {
  diagnoses: [callersSlow, cpuSaturated, networkSlow],
  intervals: [slowIntervals],
  unread: countUnplaced,
};

function slowIntervals(cluster: Cluster): Interval[] {
  return cluster.derive(slowCalls).flatMap(({ track, start, before, after }): Interval[] => {
    const answering = (seconds: number, from: number) => ({
      lane: 'pods' as const,
      entity: track.of!,
      state: `answers ${track.caller ? `${track.caller.name} ` : ''}in ${formatMeasured(seconds, track.unit)}`,
      start: from,
      evidence: track.cite(from),
    });
    const slow: Interval = { ...answering(after, start), level: 'warning' };
    return before === undefined
      ? [slow]
      : [{ ...answering(before, track.points[0]!.time), end: start, level: 'info' }, slow];
  });
}

function countUnplaced(cluster: Cluster): Problem[] {
  return [...groupBy(unplacedSeries(cluster), ({ source }) => source.file)].map(([file, unplaced]) => ({
    file,
    reason: `${formatCount(unplaced.length)} of its series, such as ${shorten(unplaced[0].title ?? unplaced[0].name!, 60)}, name no known workload or node, or no known measure.`,
    hidesNothing: cluster.series.length > unplaced.length,
  }));
}
