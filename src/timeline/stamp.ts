// Times in results. A paste may give no year, or only an age, and the rest must not be made up.
import { ago, clockOf, PLACEHOLDER_YEAR, type Time } from '../model/time.ts';

/** ISO 8601: `2025-03-04T10:00:00.000Z`, `--03-04T10:00:00.000Z` without a year, or `-PT300S` for an age. */
export type Stamp = string;

export function stampOf(time: Time): Stamp;
export function stampOf(time: Time | undefined): Stamp | null;
export function stampOf(time: Time | undefined): Stamp | null {
  if (time === undefined) return null;
  const clock = clockOf(time);
  if (clock === 'relative') return `-PT${Math.round(-time / 1000)}S`;
  const iso = new Date(time).toISOString();
  return clock === 'absolute' ? iso : `-${iso.slice(4)}`;
}

export function timeOf(stamp: Stamp): Time {
  if (stamp.startsWith('-PT')) return ago(Number(stamp.slice(3, -1)) * 1000);
  return Date.parse(stamp.startsWith('--') ? `${PLACEHOLDER_YEAR}${stamp.slice(1)}` : stamp);
}

export function secondsOf(ms: number | undefined): number | null {
  return ms === undefined ? null : Math.round(ms) / 1000;
}
