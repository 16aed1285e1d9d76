import { harmTo } from '../../graph/harm.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Confidence, Role, Verdict } from '../../model/report.ts';
import { byStart, elapsed } from '../../model/time.ts';
import { descendants } from './roles.ts';

const ROLE_ORDER: Record<Role, number> = { cause: 0, anomaly: 1, symptom: 2, benign: 3 };
const WEIGHT: Record<Confidence, number> = { high: 3, medium: 2, low: 1 };

/** Causes first: those not known to be over, then by the harm that they explain, then the latest to begin. */
export function rank(findings: readonly Judged[], cluster: Cluster): Judged[] {
  const scores = new Map(findings.map((finding) => [finding, scoreOf(finding, cluster)]));
  const isOver = ({ status }: Judged): number => Number(status === 'recovered');
  const byOnset = (a: Judged, b: Judged): number =>
    a.role === 'cause' && a.status === 'active' && b.status === 'active' ? (elapsed(a.start, b.start) ?? 0) : 0;
  return findings.toSorted(
    (a, b) =>
      ROLE_ORDER[a.role] - ROLE_ORDER[b.role] ||
      isOver(a) - isOver(b) ||
      scores.get(b)! - scores.get(a)! ||
      byOnset(a, b) ||
      byStart(a, b) ||
      compareText(a.id, b.id) ||
      compareText(a.title, b.title),
  );
}

// Three kinds of symptom count for more than thirty of one kind. Low confidence scores under 1, below all others.
function scoreOf(finding: Judged, cluster: Cluster): number {
  if (finding.role === 'benign') return 0;
  const isPresent = finding.status !== 'recovered';
  const effects = [...descendants(finding)].filter(({ status }) => !isPresent || status !== 'recovered');
  const felt = finding.role === 'cause' && isPresent ? countHurt([finding, ...effects], cluster) : 0;
  const harm = 1 + new Set(effects.map(({ id }) => id)).size + Math.log2(1 + effects.length) / 4 + Math.log2(1 + felt);
  if (finding.confidence === 'low') return 1 - 1 / (1 + harm);
  // What names the thing to change is the better answer.
  return harm * WEIGHT[finding.confidence] * (finding.defect ? 1.25 : 1);
}

/** How many of the workloads, nodes and operators that these name are hurt now. */
function countHurt(findings: readonly Judged[], cluster: Cluster): number {
  const harms = findings.flatMap(({ entities }) => entities.flatMap((each) => harmTo(each, cluster)[0] ?? []));
  return new Set(harms).size;
}

/** `isWhole` says that all of the input was read and every diagnosis ran; a part that was not could hide harm. */
export function verdictOf(findings: readonly Judged[], recognised: boolean, isWhole: boolean): Verdict {
  const harmful = findings.filter(({ role }) => role !== 'benign');
  const failsTest = (cause: Judged): boolean =>
    [cause, ...descendants(cause)].some(({ entities }) => entities.some(({ kind }) => kind === 'Test'));
  if (harmful.some((each) => each.role === 'cause' && (each.status !== 'recovered' || failsTest(each)))) return 'fault';
  if (harmful.some(({ status }) => status !== 'recovered')) return 'inconclusive';
  if (!isWhole) return 'inconclusive';
  if (harmful.length > 0) return 'recovered';
  return recognised || findings.length > 0 ? 'healthy' : 'no-evidence';
}
