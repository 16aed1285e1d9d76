import { hours, minutes, type Time } from '../model/time.ts';
import { monthNumber, parseTime } from './time.ts';

// `date` prints only the zone's abbreviation; those that stand for several zones (IST, CST, BST) are left out.
const ZONE_HOURS: Record<string, number> = {
  UTC: 0,
  GMT: 0,
  WET: 0,
  WEST: 1,
  CET: 1,
  CEST: 2,
  EET: 2,
  EEST: 3,
  MSK: 3,
  JST: 9,
  KST: 9,
  AEST: 10,
  AEDT: 11,
  NZST: 12,
  NZDT: 13,
  EDT: -4,
  EST: -5,
  CDT: -5,
  MDT: -6,
  MST: -7,
  PDT: -7,
  PST: -8,
};

/** Reads the output of `date` or `timedatectl`. */
export function readHostDate(text: string): { zoneMs: number; time: Time | undefined } {
  const [, sign, zoneHours, zoneMinutes = '0'] = /[ (]([+-])(\d\d)(\d\d)?\b/.exec(text) ?? [];
  const named = ZONE_HOURS[/ (?![AP]M\b)([A-Z]{3,4})\b/.exec(text)?.[1] ?? ''] ?? 0;
  const zoneMs = sign ? Number(`${sign}1`) * (hours(Number(zoneHours)) + minutes(Number(zoneMinutes))) : hours(named);
  const universal = /Universal time: \w+ (.+)/.exec(text)?.[1];
  if (universal) return { zoneMs, time: parseTime(universal) };
  const [, month = '', day, clock, half, year] =
    /(\w{3}) +(\d+) (\d\d:\d\d:\d\d)( [AP]M)? \S+ (\d{4})/.exec(text) ?? [];
  const local = monthNumber(month) ? parseTime(`${day} ${month} ${year} ${clock}`) : undefined;
  const halfDays = half ? Number(half === ' PM') - Number(clock?.startsWith('12')) : 0;
  return { zoneMs, time: local === undefined ? undefined : local + hours(12 * halfDays) - zoneMs };
}
