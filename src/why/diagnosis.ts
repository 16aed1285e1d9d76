// Says what became of one diagnosis: found, over, set aside, ruled out, or not checked.
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { safeEvidence } from '../engine/report.ts';
import { isPlainKubernetes } from '../knowledge/shared/commands.ts';
import type { AnswerBody, DiagnosisAnswer } from '../model/answer.ts';
import { distinct, sumBy } from '../model/collections.ts';
import type { Diagnosis } from '../model/diagnosis.ts';
import type { Finding, Report } from '../model/report.ts';
import { listOf, plural } from '../model/words.ts';
import { groundsOf } from './grounds.ts';

export type Described = Pick<Diagnosis, 'id' | 'summary' | 'details'> & Partial<Pick<Diagnosis, 'signals'>>;
type Verdict = Pick<DiagnosisAnswer, 'outcome' | 'answer'>;

const MOST_NEAR_MISSES = 3;
// Any cluster can be drained, bootstrapped by kubeadm, or given machines by Cluster API or Karpenter.
const OPENSHIFT_ONLY =
  /^(?:mco(?!\/drain)|upgrade|machine(?=\/(?:firstboot|ignition))|operator(?!\/leader|\/olm))\/|^image\/registry-storage/;

/** `wasFound` holds also where the report's filter leaves its findings out. */
export function answerOnDiagnosis(
  { id, summary, details, signals = [] }: Described,
  cluster: JoinedCluster,
  report: Report,
  wasFound: boolean,
): AnswerBody<DiagnosisAnswer> {
  const findings = report.findings.filter((finding) => finding.id === id);
  const absence = wasFound ? undefined : absenceOfSubject(id, cluster, report);
  const grounds = absence ? [] : groundsOf(id, cluster);
  const seen = wasFound ? [] : signals.flatMap((signal) => cluster.observations(signal));
  const nearMisses = seen.slice(0, MOST_NEAR_MISSES).map(({ first }) => safeEvidence(first.evidence[0]));
  const lacking = grounds.filter(({ collect }) => collect).map(({ what }) => what);
  const unread = cluster.problems.some(({ hidesNothing }) => !hidesNothing);
  const lines = sumBy(seen, ({ count }) => count);
  let reason = signals.length > 0 ? 'None of its messages appears, and no object shows it.' : 'No object shows it.';
  if (lines > 0)
    reason = `${plural(lines, 'line has', 'lines have')} a message that it looks at, and that does not amount to it.`;
  if (wasFound) reason = 'It was found only outside the namespace, node or time that was asked for.';

  let verdict: Verdict = {
    outcome: 'ruled-out',
    answer: `${id} is ruled out${absence ? '' : ' in what was read'}. ${absence ?? reason}`,
  };
  if (!absence && (lacking.length > 0 || unread)) {
    const gap = lacking.length > 0 ? `the input lacks ${listOf(lacking)}` : 'some of the input could not be read';
    verdict = { outcome: 'unchecked', answer: `${id} could not be checked: ${gap}. What there is does not show it.` };
  }
  if (findings.length > 0) verdict = verdictOn(id, findings);
  return { type: 'diagnosis', id, summary, ...verdict, details, grounds, nearMisses, findings };
}

/** Why this cluster cannot have the fault at all. */
function absenceOfSubject(id: string, cluster: JoinedCluster, report: Report): string | undefined {
  const { networkType } = report.cluster;
  if (/^(?:ovn|ovsdb)\//.test(id) && networkType && !/ovn/i.test(networkType))
    return `The cluster's network is ${networkType}, which has no OVN.`;
  const isPlain = cluster.hasList('pods', 'kube-system') && cluster.derive(isPlainKubernetes);
  return isPlain && OPENSHIFT_ONLY.test(id) ? 'It is a fault of OpenShift, and this is plain Kubernetes.' : undefined;
}

function verdictOn(id: string, findings: readonly Finding[]): Verdict {
  const keys = (some: readonly Finding[]): string => listOf(some.map(({ key }) => key));
  const harmful = findings.filter(({ role }) => role !== 'benign');
  const present = harmful.filter(({ status }) => status !== 'recovered');
  if (present.length > 0) {
    const causes = distinct(present.flatMap(({ causedBy }) => causedBy));
    const isRoot = present.some(({ causedBy }) => causedBy.length === 0);
    const why = isRoot ? '' : ` It is not the cause, as it follows from ${listOf(causes)}.`;
    return { outcome: 'found', answer: `${id} was found: ${keys(present)}.${why}` };
  }
  if (harmful.length > 0) return { outcome: 'over', answer: `${id} was found, and is over: ${keys(harmful)}.` };
  const reasons = distinct(findings.map(({ benignBecause }) => benignBecause));
  const why = reasons.length === 1 ? ` ${reasons[0]}` : '';
  return { outcome: 'set-aside', answer: `${id} was seen, and set aside: ${keys(findings)}.${why}` };
}
