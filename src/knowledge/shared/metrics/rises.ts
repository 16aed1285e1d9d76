// Finds when a track rose. It uses medians, so that noise and single spikes do not count.
import { percentile, sumBy, thinned } from '../../../model/collections.ts';
import { qualifiedName } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import { formatMeasured, MEASURES, UNDATED, type Chart } from '../../../model/metrics.ts';
import { formatTime, toIso, type Time } from '../../../model/time.ts';
import type { Point, Track } from './tracks.ts';

/** A rise matters if it multiplies the usual level by `times` and adds `by` to it. */
export interface Bar {
  times: number;
  by: number;
}

export interface Rise {
  track: Track;
  /** Undefined where the track was high from its first point. */
  before?: number;
  after: number;
  start: Time;
  /** Undefined while it lasts. */
  end?: Time;
}

const FEWEST_POINTS = 3;
// In standard deviations, as the median absolute deviation estimates them.
const BEYOND_NOISE = 5 * 1.4826;
const MOST_CHARTED = 60;

export function median(points: readonly Point[]): number {
  return (
    percentile(
      points.map(({ value }) => value),
      50,
    ) ?? 0
  );
}

/** Undefined where the track has no point in that time. */
export function meanOf({ points }: Track, from = -Infinity, to = Infinity): number | undefined {
  const within = points.filter(({ time }) => time >= from && time < to);
  return within.length > 0 ? sumBy(within, ({ value }) => value) / within.length : undefined;
}

/** The means before and after a moment, such as the one at which another track rose. */
export function levelsAround(track: Track, start: Time): Rise {
  return { track, start, before: meanOf(track, -Infinity, start), after: meanOf(track, start) ?? 0 };
}

export function clears(after: number, before: number, { times, by }: Bar): boolean {
  return after >= before * times && after - before >= by;
}

/** The last rise above the track's own past. */
export function riseOf(track: Track, bar: Bar): Rise | undefined {
  const { points } = track;
  // The lower quartile, unless the rise takes up nearly all of the track.
  const usual = Math.min(
    percentile(
      points.map(({ value }) => value),
      25,
    )!,
    median(points.slice(0, 5)),
  );
  const run = lastRun(track, Math.max(usual * bar.times, usual + bar.by));
  if (!run) return undefined;
  const past = points.filter(({ time }) => time < run.start);
  if (past.length < FEWEST_POINTS) return undefined;
  // Earlier rises are left out, as long as they are the exception.
  const calm = past.filter(({ value }) => value < (usual + run.after) / 2);
  if (calm.length < past.length * 0.6) return undefined;
  const before = median(calm);
  const noise = median(calm.map(({ time, value }) => ({ time, value: Math.abs(value - before) })));
  return clears(run.after, before, bar) && run.after - before >= BEYOND_NOISE * noise ? { ...run, before } : undefined;
}

/** The last time that the track stayed above a level: for three points, or for all that it has. */
export function lastRun(track: Track, level: number): Rise | undefined {
  const { points } = track;
  const isHigh = (index: number): boolean => (points[index]?.value ?? -Infinity) >= level;
  // One low point between two high ones does not end a run, nor does a last one that is still being filled.
  const isInRun = (index: number): boolean =>
    isHigh(index) || (isHigh(index - 1) && (isHigh(index + 1) || index === points.length - 1));
  for (let last = points.length - 1; last >= 0; last--) {
    if (!isInRun(last)) continue;
    let first = last;
    while (isInRun(first - 1)) first--;
    const high = points.slice(first, last + 1).filter(({ value }) => value >= level);
    const lasts = last === points.length - 1 && track.isCurrent;
    if (high.length >= Math.min(FEWEST_POINTS, points.length))
      return { track, after: median(high), start: points[first]!.time, end: lasts ? undefined : points[last]!.time };
    last = first;
  }
  return undefined;
}

export function labelOf({ measure, of, caller }: Track): string {
  const subject = of ? ` ${of.kind === 'Node' ? 'on' : 'of'} ${qualifiedName(of)}` : '';
  return `${MEASURES[measure].words}${subject}${caller ? ` as ${caller.name} sees it` : ''}`;
}

export function describeRise({ track, before, after, start, end }: Rise): string {
  const [from, to] = [before, after].map((value) => value !== undefined && formatMeasured(value, track.unit));
  if (!from) return `The ${labelOf(track)} ${end === undefined ? 'is' : 'was'} ${to}.`;
  return `The ${labelOf(track)} rose from ${from} to ${to} at ${formatTime(start)}.`;
}

/** A sample from after the change, then one from before it. */
export function citeRise({ track, before, after, start, end = Infinity }: Rise): Evidence[] {
  const typical = track.points.find(({ time, value }) => time >= start && time <= end && value >= after);
  const earlier =
    before === undefined ? undefined : track.points.findLast(({ time, value }) => time < start && value <= before);
  return [track.cite(typical?.time ?? start), ...(earlier ? [track.cite(earlier.time)] : [])];
}

export function chartOf({ track, before, after, start }: Rise): Chart[] {
  const { points, unit } = track;
  if (points.length < FEWEST_POINTS || start === UNDATED) return [];
  const rounded = (value: number): number => Number(value.toPrecision(4));
  return [
    {
      label: labelOf(track),
      ...(unit && { unit }),
      ...(before !== undefined && { before: rounded(before), changedAt: toIso(start)! }),
      after: rounded(after),
      points: thinned(points, MOST_CHARTED).map(({ time, value }) => [toIso(time)!, rounded(value)]),
    },
  ];
}
