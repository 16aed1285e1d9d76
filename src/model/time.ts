/**
 * Milliseconds on one of three clocks, told apart by range so that a time stays a plain number:
 * - `absolute`: since the epoch, UTC.
 * - `yearless`: a klog or syslog stamp, placed in 1972 (a leap year) until its year is known.
 * - `relative`: negative; an age such as `5m`, counted back from a moment that may be unknown.
 */
export type Time = number;
export type Clock = 'absolute' | 'yearless' | 'relative';

export const PLACEHOLDER_YEAR = 1972;
// 1973 is kept for yearless logs that cross New Year.
const FIRST_ABSOLUTE = Date.UTC(PLACEHOLDER_YEAR + 2, 0);

export const seconds = (count: number): number => count * 1000;
export const minutes = (count: number): number => count * 60_000;
export const hours = (count: number): number => count * 3_600_000;
export const days = (count: number): number => count * 86_400_000;

export function clockOf(time: Time): Clock {
  if (time < 0) return 'relative';
  return time < FIRST_ABSOLUTE ? 'yearless' : 'absolute';
}

export function ago(ageMs: number): Time {
  return -Math.max(ageMs, 1);
}

/** `to - from`, or undefined where either is unknown or they are on different clocks. */
export function elapsed(from: Time | undefined, to: Time | undefined): number | undefined {
  if (from === undefined || to === undefined || clockOf(from) !== clockOf(to)) return undefined;
  return to - from;
}

export function earliest(times: Iterable<Time | undefined>): Time | undefined {
  return extreme(times, -1);
}

export function latest(times: Iterable<Time | undefined>): Time | undefined {
  return extreme(times, 1);
}

const PRECISION: Record<Clock, number> = { relative: 0, yearless: 1, absolute: 2 };

// Clocks cannot be compared, so only the times on the most precise one present count.
function extreme(times: Iterable<Time | undefined>, direction: 1 | -1): Time | undefined {
  let best: Time | undefined;
  for (const time of times) {
    if (time === undefined) continue;
    const gain = best === undefined ? 1 : PRECISION[clockOf(time)] - PRECISION[clockOf(best)];
    if (gain > 0 || (gain === 0 && (time - (best ?? time)) * direction > 0)) best = time;
  }
  return best;
}

/** Gives a yearless time the year that puts it nearest to `reference`. Other times are returned as they are. */
export function withYearOf(time: Time, reference: Time | undefined): Time {
  if (reference === undefined || clockOf(time) !== 'yearless' || clockOf(reference) === 'relative') return time;
  const year = new Date(reference).getUTCFullYear();
  const inYear = (candidate: number): Time => new Date(time).setUTCFullYear(candidate);
  const drift = inYear(year) - reference;
  if (drift > days(183)) return inYear(year - 1);
  return inYear(drift < -days(183) ? year + 1 : year);
}

/** RFC 3339 for an absolute time; null for any other, whose year or date would have to be made up. */
export function toIso(time: Time | undefined): string | null {
  return time !== undefined && clockOf(time) === 'absolute' ? new Date(time).toISOString() : null;
}

const MONTH_NAMES = 'JanFebMarAprMayJunJulAugSepOctNovDec';

/** For sentences: `06:23:01`, or `5 min ago`. With `withDate`, as much of the date as is known comes first. */
export function formatTime(time: Time, withDate = false): string {
  const clock = clockOf(time);
  if (clock === 'relative') return `${formatDuration(-time)} ago`;
  const iso = new Date(time).toISOString();
  if (!withDate) return iso.slice(11, 19);
  const month = (Number(iso.slice(5, 7)) - 1) * 3;
  const date = clock === 'absolute' ? iso.slice(0, 10) : `${MONTH_NAMES.slice(month, month + 3)} ${iso.slice(8, 10)}`;
  return `${date} ${iso.slice(11, 19)}`;
}

/** `850 ms`, `13 s`, `23 min 56 s`, `2 h 30 min`, `3 d 4 h`. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${Math.round(ms)} ms`;
  const total = Math.round(ms / 1000);
  if (total < 120) return `${total} s`;
  if (total < 3600) return twoUnits(total, 60, 'min', 's');
  if (total < 48 * 3600) return twoUnits(Math.round(total / 60), 60, 'h', 'min');
  return twoUnits(Math.round(total / 3600), 24, 'd', 'h');
}

function twoUnits(small: number, ratio: number, bigUnit: string, smallUnit: string): string {
  const big = `${Math.floor(small / ratio)} ${bigUnit}`;
  return small % ratio === 0 ? big : `${big} ${small % ratio} ${smallUnit}`;
}

/** From first to last. Either may be unknown. */
export interface Span {
  start?: Time;
  end?: Time;
}

/** Whether two spans come within `slackMs` of each other; undefined where their times cannot be compared. */
export function overlap(a: Span, b: Span, slackMs = 0): boolean | undefined {
  const gapAfterA = elapsed(a.end ?? a.start, b.start ?? b.end);
  const gapAfterB = elapsed(b.end ?? b.start, a.start ?? a.end);
  if (gapAfterA === undefined || gapAfterB === undefined) return undefined;
  return gapAfterA <= slackMs && gapAfterB <= slackMs;
}

/** Sorts by start; what has none comes last. */
export function byStart(a: Span, b: Span): number {
  return (a.start ?? Number.MAX_SAFE_INTEGER) - (b.start ?? Number.MAX_SAFE_INTEGER);
}

export function covers(spans: readonly Span[], time: Time | undefined): boolean {
  return spans.some(({ start, end }) => (elapsed(start, time) ?? -1) >= 0 && (elapsed(time, end) ?? -1) >= 0);
}
