// What the findings so far have shown, which decides whether an anomaly adds anything.
import type { Cluster } from '../../model/cluster.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { PastedLine } from '../../model/observation.ts';
import { complains } from './failure-words.ts';

export function hasFirmCause(findings: readonly Judged[]): boolean {
  return findings.some(({ role, confidence }) => role === 'cause' && confidence === 'high');
}

/** As `hasFirmCause`, but a crash loop counts only if it cites the container's last error. */
export function hasFirmReason(findings: readonly Judged[]): boolean {
  const isBare = ({ id, evidence }: Judged): boolean => id === 'workload/crash-loop' && evidence.length === 1;
  return hasFirmCause(findings.filter((finding) => !isBare(finding)));
}

export function showsHarm(findings: readonly Judged[]): boolean {
  return findings.some(({ role, status }) => role !== 'benign' && status !== 'recovered');
}

const PLANNED_WORK = /^(?:node\/planned-reboot|upgrade\/in-progress|operator\/(?:rollout-in|degraded-during))/;

/** While nodes reboot or pods are replaced, unready pods and warnings are to be expected. */
export function showsPlannedWork(findings: readonly Judged[]): boolean {
  return findings.some(({ id, role }) => role === 'benign' && PLANNED_WORK.test(id));
}

/** Tells whether some finding already rests on a line. */
export function accountedFor(findings: readonly Judged[]): (evidence: Evidence) => boolean {
  const keyOf = ({ input, file, line }: Evidence): string => `${input}/${file}:${line}`;
  const lines = (): Evidence[] =>
    findings.flatMap(({ evidence, basis }) => [
      ...evidence,
      ...basis.flatMap(({ first, last }) => [...first.evidence, ...last.evidence]),
    ]);
  // Built on first use: citing every observation of a gather is costly, and only pastes ask.
  let keys: Set<string> | undefined;
  return (evidence) => (keys ??= new Set(lines().map(keyOf))).has(keyOf(evidence));
}

export function isPaste(cluster: Cluster): boolean {
  return cluster.layouts.has('loose');
}

/** The sentences in which the person who pasted says that something is wrong. */
export function complaintsIn(cluster: Cluster): PastedLine[] {
  return cluster.derive(findComplaints);
}

function findComplaints({ remarks }: Cluster): PastedLine[] {
  return remarks.filter(({ text }) => complains(text));
}
