// When a rate changed, and whether a failure has stopped.
import type { Time } from '../../model/time.ts';
import { fisherGreater, shareOf, type Rate } from './fisher.ts';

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
  // The first failure only marks where the trouble began; counting it would overstate the rate.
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
