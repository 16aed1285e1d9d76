// search.ci's summary lines, to the digit, and what they leave out.
import { estimate, fisherGreater, shareOf, type Estimate, type Rate } from '../statistics.ts';

/** As search.ci counts: `matching` is runs of any result, so it can exceed `failed`. */
export interface Counts {
  runs: number;
  failed: number;
  matching: number;
}

export function jobSummary({ runs, failed, matching }: Counts): string {
  const percent = (part: number, whole: number): string => `${Math.round((part / whole) * 100)}%`;
  const start = `${runs} runs, ${percent(failed, runs)} failed`;
  if (failed === 0) return `${start}, ${percent(matching, runs)} of runs match`;
  return `${start}, ${percent(matching, failed)} of failures match = ${percent(matching, runs)} impact`;
}

export function overallSummary({ runs, failed, matching }: Counts, jobs: number): string {
  if (runs === 0) return `${matching} runs matched`;
  const percent = (part: number, whole: number): string => `${goFixed((part / whole) * 100)}%`;
  return (
    `Found in ${percent(matching, runs)} of runs (${percent(matching, failed)} of failures) ` +
    `across ${runs} total runs and ${jobs} jobs (${percent(failed, runs)} failed)`
  );
}

/** Go's `%.2f`, which rounds an exact tie to the even digit where JavaScript rounds it up. */
function goFixed(value: number): string {
  if (value === Infinity) return '+Inf';
  const isTie = (value * 8) % 2 === 1;
  return (isTie ? (2 * Math.round(value * 50)) / 100 : value).toFixed(2);
}

export interface Prediction {
  inFailed: Estimate;
  inPassing: Estimate;
  /** One-sided Fisher exact test that failed runs match more often. */
  p: number;
  verdict: 'predicts-failure' | 'leans-to-failure' | 'does-not-predict' | 'too-few-runs' | 'no-matches';
  explanation: string;
}

const SIGNIFICANT = 0.01;
const STRONG_RATIO = 4;

export function predict(failed: Rate, passing: Rate): Prediction {
  const rates = { inFailed: estimate(failed), inPassing: estimate(passing), p: fisherGreater(failed, passing) };
  const verdict = verdictOf(rates.inFailed, rates.inPassing, rates.p);
  const passed = `${passing.hits} of the ${passing.hits + failed.hits} runs that have it passed`;
  const absent = passing.total === 0 ? 'passed' : failed.total === 0 && 'failed';
  const explanation = {
    'no-matches': 'No run that failed or passed has it.',
    'predicts-failure': `It predicts failure: ${passing.hits === 0 ? 'no run that has it passed' : `only ${passed}`}.`,
    'leans-to-failure': `It is commoner in failed runs, but does not decide the result: ${passed}.`,
    'does-not-predict': `It does not predict failure: ${passed}.`,
    'too-few-runs': absent
      ? `None of the runs searched ${absent}, so they cannot tell whether it predicts failure.`
      : `There are too few runs to tell whether it predicts failure: ${passed}.`,
  }[verdict];
  return { ...rates, verdict, explanation };
}

function verdictOf(failed: Estimate, passing: Estimate, p: number): Prediction['verdict'] {
  if (failed.hits + passing.hits === 0) return 'no-matches';
  if (p < SIGNIFICANT) {
    const strong = shareOf(failed) >= STRONG_RATIO * shareOf(passing) && failed.hits > passing.hits;
    return strong ? 'predicts-failure' : 'leans-to-failure';
  }
  // With 1 of 2 failed runs and 1 of 3 passing ones, no link shows, but there may be one. `does-not-predict` needs
  // intervals narrow enough to rule a strong link out.
  return failed.high < STRONG_RATIO * passing.low ? 'does-not-predict' : 'too-few-runs';
}
