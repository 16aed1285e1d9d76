import { distinct } from '../model/collections.ts';
import type { Finding, Report, Verdict } from '../model/report.ts';
import type { Injection, Measurements, Objective } from './scenario.ts';

export interface TrialDiagnosis {
  verdict: Verdict;
  /** In rank order. */
  causes: Pick<Finding, 'id' | 'title'>[];
  matches: boolean;
  /** How it differs from what was injected. */
  mismatch?: string;
}

export function meets({ measurement, atMost }: Objective, measurements: Measurements): boolean {
  return (measurements[measurement] ?? Infinity) <= atMost;
}

export function judge(
  { verdict, findings }: Pick<Report, 'verdict' | 'findings'>,
  injected: Injection,
): TrialDiagnosis {
  const causes = findings.filter(({ role }) => role === 'cause');
  const mismatch = mismatchOf(causes, injected);
  return { verdict, causes: causes.map(({ id, title }) => ({ id, title })), matches: !mismatch, mismatch };
}

function mismatchOf(causes: Finding[], { cause, alsoTrue = [], victim }: Injection): string | undefined {
  const [top] = causes;
  if (top?.id !== cause) return `expected ${cause ?? 'no cause'}`;
  if (victim && !top?.entities.some(({ name }) => name === victim)) return `expected it to name ${victim}`;
  const untrue = distinct(causes.map(({ id }) => id)).filter((id) => id !== cause && !alsoTrue.includes(id));
  return untrue.length > 0 ? `did not expect ${untrue.join(', ')}` : undefined;
}
