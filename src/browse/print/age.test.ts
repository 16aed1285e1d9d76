import { expect, test } from 'vitest';
import { parseDuration } from '../../formats/time.ts';
import { shortDuration } from './age.ts';

test.each([
  ['119s', '119s'],
  ['120s', '2m'],
  ['9m59s', '9m59s'],
  ['10m59s', '10m'],
  ['179m', '179m'],
  ['7h59m', '7h59m'],
  ['8h59m', '8h'],
  ['47h', '47h'],
  ['48h', '2d'],
  ['7d23h', '7d23h'],
  ['729d', '729d'],
  ['731d', '2y1d'],
  ['8y20d', '8y'],
])('%s is written %s', (duration, written) => {
  expect(shortDuration(parseDuration(duration)!)).toBe(written);
});

test('an object made during the gather is 0s old', () => {
  expect(shortDuration(-30_000)).toBe('0s');
});
