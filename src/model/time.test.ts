import { expect, test } from 'vitest';
import { ago, clockOf, earliest, elapsed, formatDuration, formatTime, latest, toIso, withYearOf } from './time.ts';

const ABSOLUTE = Date.parse('2025-01-01T00:05:00Z');
const YEARLESS = Date.parse('1972-12-31T23:59:00Z');
const RELATIVE = ago(300_000);

test('a time tells its clock, and only an absolute one has an ISO form', () => {
  expect([ABSOLUTE, YEARLESS, RELATIVE, ago(0)].map(clockOf)).toEqual(['absolute', 'yearless', 'relative', 'relative']);
  expect([ABSOLUTE, YEARLESS, RELATIVE].map(toIso)).toEqual(['2025-01-01T00:05:00.000Z', null, null]);
});

test('times on different clocks are never compared', () => {
  expect(elapsed(ABSOLUTE, ABSOLUTE + 5)).toBe(5);
  expect(elapsed(YEARLESS, ABSOLUTE)).toBeUndefined();
  expect(earliest([RELATIVE, ABSOLUTE + 1, undefined, YEARLESS, ABSOLUTE])).toBe(ABSOLUTE);
  expect(latest([RELATIVE, ago(1000)])).toBe(-1000);
  expect(latest([undefined])).toBeUndefined();
});

test.each([
  ['1972-12-31T23:59Z', '2025-01-01T00:05Z', '2024-12-31T23:59Z'],
  ['1972-01-01T00:01Z', '2024-12-31T23:00Z', '2025-01-01T00:01Z'],
  ['1972-02-29T10:00Z', '2024-03-01T00:00Z', '2024-02-29T10:00Z'],
  ['2020-06-01T00:00Z', '2024-03-01T00:00Z', '2020-06-01T00:00Z'],
])('%s near %s is %s', (time, reference, expected) => {
  expect(withYearOf(Date.parse(time), Date.parse(reference))).toBe(Date.parse(expected));
});

test('a time is shown with no more than is known of it', () => {
  const shown = [ABSOLUTE, YEARLESS, RELATIVE].map((time) => formatTime(time, true));
  expect(shown).toEqual(['2025-01-01 00:05:00', 'Dec 31 23:59:00', '5 min ago']);
  expect(formatTime(ABSOLUTE)).toBe('00:05:00');
});

test.each([
  [0, '0 s'],
  [850, '850 ms'],
  [119_000, '119 s'],
  [1_436_000, '23 min 56 s'],
  [3_599_600, '1 h'],
  [9_000_000, '2 h 30 min'],
  [273_600_000, '3 d 4 h'],
])('%i ms is %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});
