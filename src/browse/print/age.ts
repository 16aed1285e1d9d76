import type { Time } from '../../model/time.ts';

const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86_400, 365 * 86_400];
const SUFFIX: Record<number, string> = { 1: 's', [MINUTE]: 'm', [HOUR]: 'h', [DAY]: 'd', [YEAR]: 'y' };
const STEPS: { under: number; unit: number; smaller?: number }[] = [
  { under: 2 * MINUTE, unit: 1 },
  { under: 10 * MINUTE, unit: MINUTE, smaller: 1 },
  { under: 3 * HOUR, unit: MINUTE },
  { under: 8 * HOUR, unit: HOUR, smaller: MINUTE },
  { under: 2 * DAY, unit: HOUR },
  { under: 8 * DAY, unit: DAY, smaller: HOUR },
  { under: 2 * YEAR, unit: DAY },
  { under: 8 * YEAR, unit: YEAR, smaller: DAY },
];

/** A duration as `oc` writes it: `90s`, `5m3s`, `170m`, `3d4h`. */
export function shortDuration(ms: number): string {
  // A gather takes minutes, so an object can be younger than its `timestamp`.
  const total = Math.max(Math.floor(ms / 1000), 0);
  const step = STEPS.find(({ under }) => total < under);
  const unit = step?.unit ?? YEAR;
  const whole = `${Math.floor(total / unit)}${SUFFIX[unit]}`;
  const rest = step?.smaller ? Math.floor((total % unit) / step.smaller) : 0;
  return step?.smaller && rest > 0 ? `${whole}${rest}${SUFFIX[step.smaller]}` : whole;
}

export function ageOf(time: Time | undefined, now: Time | undefined): string {
  return time === undefined || now === undefined ? '<unknown>' : shortDuration(now - time);
}

/** `2024-10-24T13:05:00Z`, as the API writes times. */
export function apiTime(time: Time | undefined): string {
  return time === undefined ? '<unknown>' : new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** `Thu, 24 Oct 2024 13:05:00 +0000`, as `oc describe` writes times. */
export function longTime(time: Time | undefined): string {
  return time === undefined ? '<unset>' : new Date(time).toUTCString().replace('GMT', '+0000');
}
