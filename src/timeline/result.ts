// What the results of `timeline`, `trace` and `raft` have in common.
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { safeEvidence } from '../engine/report.ts';
import { UsageError } from '../model/errors.ts';
import type { Evidence, Problem } from '../model/evidence.ts';
import { ago, clockOf, PLACEHOLDER_YEAR, type Time } from '../model/time.ts';
import { didYouMean, listOf, nearest } from '../model/words.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';

export interface ResultHeader {
  schemaVersion: 1;
  inputs: string[];
  problems: Problem[];
}

/** Call it after the rest of the result is made, since making that can add to `cluster.problems`. */
export function resultOf(inputs: readonly string[], cluster: JoinedCluster): ResultHeader {
  const problems = cluster.problems.map(({ file, reason }) => ({ file, reason: cutBeforeCredential(reason) }));
  return { schemaVersion: 1, inputs: [...inputs], problems };
}

export function citation(evidence: Evidence | undefined): Evidence | null {
  return evidence ? safeEvidence(evidence) : null;
}

export function unknownName(noun: string, name: string, known: readonly string[]): UsageError {
  const others = known.length > 0 ? `It has ${listOf(known, 5)}.` : 'It names none.';
  const hint = didYouMean(nearest(name, known)) ?? others;
  return new UsageError(`the input has no ${noun} ${name}. ${hint}`);
}

// Times in results. A paste may give no year, or only an age, and the rest must not be made up.

/** ISO 8601: `2025-03-04T10:00:00.000Z`, `--03-04T10:00:00.000Z` without a year, or `-PT300S` for an age. */
export type Stamp = string;

export function stampOf(time: Time): Stamp;
export function stampOf(time: Time | undefined): Stamp | null;
export function stampOf(time: Time | undefined): Stamp | null {
  if (time === undefined) return null;
  const clock = clockOf(time);
  if (clock === 'relative') return `-PT${Math.round(-time / 1000)}S`;
  const iso = new Date(time).toISOString();
  return clock === 'absolute' ? iso : `-${iso.slice(4)}`;
}

export function timeOf(stamp: Stamp): Time {
  if (stamp.startsWith('-PT')) return ago(Number(stamp.slice(3, -1)) * 1000);
  return Date.parse(stamp.startsWith('--') ? `${PLACEHOLDER_YEAR}${stamp.slice(1)}` : stamp);
}

export function secondsOf(ms: number | undefined): number | null {
  return ms === undefined ? null : Math.round(ms) / 1000;
}
