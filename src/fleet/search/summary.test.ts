import { expect, test } from 'vitest';
import { jobSummary, overallSummary, predict } from './summary.ts';

test.each([
  [10, 1, 4, '10 runs, 10% failed, 400% of failures match = 40% impact'],
  [8, 0, 1, '8 runs, 0% failed, 13% of runs match'],
  [1200, 3, 1, '1200 runs, 0% failed, 33% of failures match = 0% impact'],
])("a job's line for %d runs, %d failed and %d matching", (runs, failed, matching, line) => {
  expect(jobSummary({ runs, failed, matching })).toBe(line);
});

test.each([
  [32, 3, 1, 'Found in 3.12% of runs (33.33% of failures) across 32 total runs and 2 jobs (9.38% failed)'],
  [5, 0, 1, 'Found in 20.00% of runs (+Inf% of failures) across 5 total runs and 2 jobs (0.00% failed)'],
  [5, 0, 0, 'Found in 0.00% of runs (NaN% of failures) across 5 total runs and 2 jobs (0.00% failed)'],
])('the overall line rounds as Go does: %d runs, %d failed, %d matching', (runs, failed, matching, line) => {
  expect(overallSummary({ runs, failed, matching }, 2)).toBe(line);
});

test('says so when there is no run on one side', () => {
  const [some, none] = [
    { hits: 4, total: 400 },
    { hits: 0, total: 0 },
  ];
  expect(predict(some, none).explanation).toContain('None of the runs searched passed');
  expect(predict(none, some).explanation).toContain('None of the runs searched failed');
});

test.each([
  [10, 12, 1, 61, 'predicts-failure'],
  [50, 100, 250, 1000, 'leans-to-failure'],
  [8, 12, 40, 61, 'does-not-predict'],
  [0, 100, 40, 300, 'does-not-predict'],
  [1, 12, 0, 61, 'too-few-runs'],
  [4, 4, 0, 0, 'too-few-runs'],
  [0, 12, 0, 61, 'no-matches'],
])('%d of %d failed and %d of %d passing runs: %s', (hits, total, passingHits, passingTotal, verdict) => {
  expect(predict({ hits, total }, { hits: passingHits, total: passingTotal }).verdict).toBe(verdict);
});
