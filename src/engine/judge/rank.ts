import { compareText } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Confidence, Role, Verdict } from '../../model/report.ts';
import { byStart } from '../../model/time.ts';
import { descendants } from './roles.ts';

const ROLE_ORDER: Record<Role, number> = { cause: 0, anomaly: 1, symptom: 2, benign: 3 };
const WEIGHT: Record<Confidence, number> = { high: 3, medium: 2, low: 1 };

/** Causes first: those not known to be over, then by harm explained and confidence. */
export function rank(findings: readonly Judged[]): Judged[] {
  const scores = new Map(findings.map((finding) => [finding, scoreOf(finding)]));
  const isOver = ({ status }: Judged): number => Number(status === 'recovered');
  return findings.toSorted(
    (a, b) =>
      ROLE_ORDER[a.role] - ROLE_ORDER[b.role] ||
      isOver(a) - isOver(b) ||
      scores.get(b)! - scores.get(a)! ||
      byStart(a, b) ||
      compareText(a.id, b.id) ||
      compareText(a.title, b.title),
  );
}

// Kinds of harm count for more than repeats of one kind, and a doubtful finding cannot win on breadth alone.
function scoreOf(finding: Judged): number {
  if (finding.role === 'benign') return 0;
  const effects = [...descendants(finding)];
  const harm = 1 + new Set(effects.map(({ id }) => id)).size + Math.log2(1 + effects.length) / 4;
  return finding.confidence === 'low' ? 1 - 1 / (1 + harm) : harm * WEIGHT[finding.confidence];
}

export function verdictOf(findings: readonly Judged[], recognised: boolean): Verdict {
  const harmful = findings.filter(({ role }) => role !== 'benign');
  const failsTest = (cause: Judged): boolean =>
    [cause, ...descendants(cause)].some(({ entities }) => entities.some(({ kind }) => kind === 'Test'));
  if (harmful.some((each) => each.role === 'cause' && (each.status !== 'recovered' || failsTest(each)))) return 'fault';
  if (harmful.some(({ status }) => status !== 'recovered')) return 'inconclusive';
  if (harmful.length > 0) return 'recovered';
  return recognised || findings.length > 0 ? 'healthy' : 'no-evidence';
}
