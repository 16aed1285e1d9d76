import { expect, test } from 'vitest';
import { monthNumber, parseDuration, parseTime, toTime } from './time.ts';

const NOON = Date.UTC(2024, 1, 29, 12);

test.each([
  ['2024-02-29T12:00:00Z', NOON],
  ['2024-02-29T12:00:00.123987654Z and more', NOON + 123],
  ['2024-02-29T12:00:00,5', NOON + 500],
  ['2024-02-29T17:30:00+05:30', NOON],
  ['2024-02-29T07:00:00-0500', NOON],
  ['2024-02-29 14:00:00.016 +0200 CEST m=+0.38', NOON + 16],
  ['2024/02/29 12:00', NOON],
  ['Thu, 29 Feb 2024 13:00:00 +0100', NOON],
  ['2024-02-29', Date.UTC(2024, 1, 29)],
  ['0001-01-01T00:00:00Z', undefined],
  ['1970-01-01T00:00:00Z', undefined],
  ['2023-02-29T12:00:00Z', undefined],
  ['2024-13-01T12:00:00Z', undefined],
  ['2024-02-29T25:00:00Z', undefined],
  ['', undefined],
])('parseTime(%j) is %s', (text, time) => {
  expect(parseTime(text)).toBe(time);
});

test('toTime takes text or a time, and nothing else', () => {
  expect([NOON, '2024-02-29T12:00:00Z', null, {}].map(toTime)).toEqual([NOON, NOON, undefined, undefined]);
});

test('monthNumber knows only whole names', () => {
  expect(['Jan', 'Dec', 'anF', 'Ja', 'xyz'].map(monthNumber)).toEqual([1, 12, 0, 0, 0]);
});

test.each([
  ['1m2.5s', 62_500],
  ['250µs', 0.25],
  ['101.5ms', 101.5],
  ['3d4h', 273_600_000],
  ['5', undefined],
  ['5m ago', undefined],
  ['<unknown>', undefined],
  ['', undefined],
])('parseDuration(%j) is %s', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});
