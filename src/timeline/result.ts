// What the results of `timeline`, `trace` and `raft` have in common.
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { safeEvidence } from '../engine/report.ts';
import { UsageError } from '../model/errors.ts';
import type { Evidence, Problem } from '../model/evidence.ts';
import { didYouMean, listOf, nearest } from '../model/words.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';

export interface ResultHeader {
  schemaVersion: 1;
  inputs: string[];
  problems: Problem[];
}

/** Call it last: working out the facts can add problems. */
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
