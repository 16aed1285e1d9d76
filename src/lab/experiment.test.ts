import { expect, test } from 'vitest';
import { distributionOf } from './experiment.ts';

test.each([
  { values: [10, 9, 8, 7, 6, 5, 4, 3, 2, 100], is: { min: 2, median: 6, p90: 10, max: 100, never: 0 } },
  { values: [null, 4], is: { min: 4, median: 4, p90: 4, max: 4, never: 1 } },
  { values: [null], is: { min: null, median: null, p90: null, max: null, never: 1 } },
])('the distribution of $values', ({ values, is }) => {
  expect(distributionOf(values)).toEqual(is);
});
