import { expect, test } from 'vitest';
import { readHostDate } from './host-date.ts';

test.each([
  ['Tue Mar  4 13:00:00 CET 2025', 1],
  ['Tue Mar  4 07:00:00 AM EST 2025', -5],
  ['Tue Mar  4 12:00:00 PM UTC 2025', 0],
  ['Tue Mar  4 09:00:00 -03 2025', -3],
  [
    'Local time: Tue 2025-03-04 17:30:00 IST\nUniversal time: Tue 2025-03-04 12:00:00 UTC\nTime zone: Asia/Kolkata (IST, +0530)',
    5.5,
  ],
])('%s is noon UTC, %d hours off', (text, zoneHours) => {
  expect(readHostDate(text)).toEqual({ zoneMs: zoneHours * 3_600_000, time: Date.UTC(2025, 2, 4, 12) });
});
