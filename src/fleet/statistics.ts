// Rates of failure: whether two differ, how exactly one is known, and when one changed.
import type { Time } from '../model/time.ts';

/** `hits` out of `total` trials. */
export interface Rate {
  hits: number;
  total: number;
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push(logFactorials[next - 1]! + Math.log(next));
  return logFactorials[n]!;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** The chance, with both margins fixed, that exactly `hits` of all the hits fall in `a`. */
function tableChance(a: Rate, b: Rate, hits: number): number {
  const all = a.hits + b.hits;
  return Math.exp(logChoose(a.total, hits) + logChoose(b.total, all - hits) - logChoose(a.total + b.total, all));
}

/** One-sided Fisher exact test: the p-value for "`a` has the higher rate". */
export function fisherGreater(a: Rate, b: Rate): number {
  const most = Math.min(a.total, a.hits + b.hits);
  let p = 0;
  for (let hits = a.hits; hits <= most; hits++) {
    const chance = tableChance(a, b, hits);
    // Past the mode the terms only shrink.
    if (chance < p * 1e-16) break;
    p += chance;
  }
  return Math.min(p, 1);
}

/** Two-sided Fisher exact test: the chance of all tables that are no likelier than this one, as in R and SciPy. */
export function fisherTwoSided(a: Rate, b: Rate): number {
  const all = a.hits + b.hits;
  // Rounding must not split tables that are equally likely.
  const observed = tableChance(a, b, a.hits) * (1 + 1e-7);
  let p = 0;
  for (let hits = Math.max(0, all - b.total); hits <= Math.min(a.total, all); hits++) {
    const chance = tableChance(a, b, hits);
    if (chance <= observed) p += chance;
  }
  return Math.min(p, 1);
}

export function shareOf({ hits, total }: Rate): number {
  return total === 0 ? 0 : hits / total;
}

/** A rate with its 95% confidence interval, as shares from 0 to 1. */
export interface Estimate extends Rate {
  low: number;
  high: number;
}

const Z_95 = 1.959964;

/** Wilson's score interval, which is still right at 0%, at 100% and on few runs. */
export function estimate(rate: Rate): Estimate {
  const { hits, total } = rate;
  if (total === 0) return { hits, total, low: 0, high: 1 };
  const share = shareOf(rate);
  const weight = Z_95 ** 2 / total;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4) / (1 + weight);
  return { hits, total, low: hits === 0 ? 0 : centre - margin, high: hits === total ? 1 : centre + margin };
}

/**
 * Gives each test its Benjamini-Hochberg q-value, keeping their order. Of those with `q` at most 0.05, no more than
 * 5% are expected to be chance.
 */
export function withQValues<T extends { p: number }>(tests: T[]): (T & { q: number })[] {
  const adjusted = tests.map((test) => ({ ...test, q: 1 }));
  let least = 1;
  adjusted
    .toSorted((a, b) => b.p - a.p)
    .forEach((test, index) => {
      least = Math.min(least, (test.p * tests.length) / (tests.length - index));
      test.q = least;
    });
  return adjusted;
}

// When a rate changed, and whether a failure has stopped.

/** Runs in order of time, and the ascending positions of those that showed the failure. */
export interface HitSeries {
  times: Time[];
  hits: number[];
}

export interface ChangePoint {
  /** The first run at the new rate. */
  at: Time;
  before: Rate;
  after: Rate;
  /** Corrected for the number of moments that were tried. */
  p: number;
}

/** The likeliest moment for one step in the rate. Whether there was a step at all is for `p` to say. */
export function findChangePoint({ times, hits }: HitSeries): ChangePoint | undefined {
  let best = { position: 0, hitsBefore: 0, fit: -Infinity };
  // The best cut always lies just before or just after a hit.
  for (let cut = 0; cut < 2 * hits.length; cut++) {
    const position = hits[cut >> 1]! + (cut & 1);
    const hitsBefore = (cut + 1) >> 1;
    if (position === 0 || position === times.length) continue;
    const fit = logLikelihood(hitsBefore, position) + logLikelihood(hits.length - hitsBefore, times.length - position);
    if (fit > best.fit) best = { position, hitsBefore, fit };
  }
  if (best.position === 0) return undefined;
  const before = { hits: best.hitsBefore, total: best.position };
  const after = { hits: hits.length - before.hits, total: times.length - before.total };
  const p = shareOf(after) > shareOf(before) ? fisherGreater(after, before) : fisherGreater(before, after);
  return { at: times[before.total]!, before, after, p: Math.min(1, p * 2 * hits.length) };
}

function logLikelihood(hits: number, total: number): number {
  if (hits === 0 || hits === total) return 0;
  return hits * Math.log(hits / total) + (total - hits) * Math.log(1 - hits / total);
}

export interface FixCheck {
  /** `unproven`: clean so far, but not for long enough. `unknown`: it was seen too seldom to have a rate. */
  verdict: 'fixed' | 'unproven' | 'still-failing' | 'unknown';
  lastSeen: Time;
  cleanRuns: number;
  /** Further clean runs until `fixed`; null where no number would do. */
  moreNeeded: number | null;
}

/** The chance of calling a failure fixed when its rate never changed. */
export const FIX_RISK = 0.01;
const MOST_CLEAN_RUNS = 200_000;

/** Judges the clean runs since `fixedAt`, or else since the last failure, against the rate while it was failing. */
export function checkFix({ times, hits }: HitSeries, risk: number, fixedAt?: Time): FixCheck | undefined {
  const [first, last] = [hits[0], hits.at(-1)];
  if (first === undefined || last === undefined) return undefined;
  const lastSeen = times[last]!;
  if (fixedAt !== undefined && lastSeen >= fixedAt) {
    return { verdict: 'still-failing', lastSeen, cleanRuns: times.length - last - 1, moreNeeded: null };
  }
  const cut = fixedAt === undefined ? last + 1 : times.findLastIndex((time) => time < fixedAt) + 1;
  const cleanRuns = times.length - cut;
  // The period starts at a failure by choice, so that one is not counted: fail, pass, pass, fail is a rate of 1 in 3.
  const needed = cleanRunsNeeded({ hits: hits.length - 1, total: cut - first - 1 }, risk);
  if (needed === undefined) return { verdict: 'unknown', lastSeen, cleanRuns, moreNeeded: null };
  const moreNeeded = Math.max(0, needed - cleanRuns);
  return { verdict: moreNeeded === 0 ? 'fixed' : 'unproven', lastSeen, cleanRuns, moreNeeded };
}

function cleanRunsNeeded({ hits, total }: Rate, risk: number): number | undefined {
  // Fisher's p against no hits at all is the chance that every hit falls in the earlier runs.
  let p = 1;
  for (let clean = 1; hits > 0 && clean <= MOST_CLEAN_RUNS; clean++) {
    p *= (total + clean - hits) / (total + clean);
    if (p <= risk) return clean;
  }
  return undefined;
}
