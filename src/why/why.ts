// Answers a question about an object, a URL, a diagnosis or a finding.
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { checkFilter, filterFindings, type Filter } from '../engine/filter.ts';
import { pathsIn } from '../engine/paths.ts';
import { buildReport } from '../engine/report.ts';
import type { Answer } from '../model/answer.ts';
import { distinct } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import type { Report } from '../model/report.ts';
import { pathsNamed } from '../paths/subject.ts';
import { answerOnDiagnosis, type Described } from './diagnosis.ts';
import { answerOnFinding } from './finding.ts';
import { answerOnPaths } from './path.ts';

export interface Analysis {
  cluster: JoinedCluster;
  findings: readonly Judged[];
}

/** Findings have the keys that `analyze` gives them under the same `filter`. */
export function why(
  question: string,
  { cluster, findings: judged }: Analysis,
  inputs: string[],
  filter: Filter = {},
): { answer: Answer; report: Report } {
  const known = cluster.knowledge.subsystems.flatMap((each): Described[] => [
    ...each.diagnoses,
    ...(each.anomalies ?? []),
  ]);
  const diagnosis = known.find(({ id }) => id === question);
  checkFilter(filter, judged, cluster);
  // A path may leave the filter's namespace, so the findings that it leaves out are kept, under later keys.
  const report = diagnosis
    ? buildReport(cluster, judged, inputs, filter)
    : buildReport(cluster, distinct([...filterFindings(judged, filter, cluster), ...judged]), inputs, {});
  const { findings } = report;
  const head = { schemaVersion: 1 as const, inputs };
  const { problems } = report.coverage;
  if (diagnosis) {
    const wasFound = judged.some(({ id }) => id === question);
    const body = cluster.harvest.credentials.removeFrom(answerOnDiagnosis(diagnosis, cluster, report, wasFound));
    return { answer: { ...head, ...body, problems }, report };
  }
  if (/^f\d+$/.test(question)) return { answer: { ...head, ...answerOnFinding(question, findings), problems }, report };
  const paths = pathsNamed(question, {
    cluster,
    findings,
    pathOf: pathsIn(cluster, findings),
    namespace: filter.namespace,
    alsoKnown: question.includes('/') ? known.map(({ id }) => id) : [],
  });
  return { answer: { ...head, ...answerOnPaths(paths, findings), problems }, report };
}
