// Whether a workload is short of CPU.
import type { Cluster } from '../../model/cluster.ts';
import { maxBy } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Measure } from '../../model/metrics.ts';
import type { Time } from '../../model/time.ts';
import { clears, levelsAround, meanOf, riseOf, type Rise } from '../shared/metrics/rises.ts';
import { limitOf, NEAR_LIMIT, tracksAbout, type Track } from '../shared/metrics/tracks.ts';

const THROTTLED = { times: 2, by: 0.2 };
// Bursty runtimes are throttled in a quarter of their periods without harm, so the bar is far above that.
export const ALWAYS_THROTTLED = 0.6;
const MORE_CPU_PER_REQUEST = 2.5;

/** The rise that shows it to be short of CPU since `start`. `isNew` says that it was not short before. */
export function busySince(workload: Entity, start: Time, cluster: Cluster): (Rise & { isNew: boolean }) | undefined {
  const levels = (track: Track): Rise => levelsAround(track, start);
  const current = (measure: Measure): Track[] =>
    tracksAbout(workload, measure, cluster, 'container').filter(({ isCurrent }) => isCurrent);

  const throttled = maxBy(current('throttling').map(levels), ({ after }) => after);
  // Lowering a limit replaces the pods, so the usual level is taken from the whole workload.
  const [whole] = tracksAbout(workload, 'throttling', cluster);
  const usual = whole && (riseOf(whole, THROTTLED)?.before ?? meanOf(whole, -Infinity, start));
  if (throttled && clears(throttled.after, usual ?? 0, THROTTLED)) return { ...throttled, before: usual, isNew: true };

  const [cpu] = tracksAbout(workload, 'cpu', cluster).map(levels);
  const load = tracksAbout(workload, 'requests', cluster)
    .filter(({ caller }) => !caller)
    .map(levels)[0];
  const growthOfLoad = load?.before ? Math.max(load.after / load.before, 1) : 1;
  const costsMore =
    cpu?.before !== undefined &&
    clears(cpu.after, cpu.before, { times: MORE_CPU_PER_REQUEST * growthOfLoad, by: cpu.track.unit ? 0.1 : 0 });
  if (costsMore && cpu.after > 0) return { ...cpu, isNew: true };

  const atLimit = current('cpu')
    .map(levels)
    .find(
      ({ track, after }) => track.unit && after >= NEAR_LIMIT * (limitOf(track, 'cpu', cluster)?.amount ?? Infinity),
    );
  const standing = throttled && throttled.after >= ALWAYS_THROTTLED ? throttled : atLimit;
  return standing && { ...standing, before: undefined, isNew: false };
}
