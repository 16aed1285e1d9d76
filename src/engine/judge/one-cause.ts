// One fault is one cause, however many findings show it.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import { entityKey, EntityIndex, type Entity } from '../../model/entity.ts';
import { isPodLike } from './places.ts';

/** Takes the causes in rank order, and makes a symptom of each that only repeats a better one. */
export function joinRepeats(ranked: readonly Judged[], cluster: Cluster): void {
  const causes = ranked.filter(({ role, status }) => role === 'cause' && status !== 'recovered');
  const named = causes.filter(({ defect }) => defect);
  // A full quota stops five workloads, and is one thing to change. A full table that logs in bursts is one fault too.
  const activeFirst = causes.toSorted((a, b) => Number(a.status !== 'active') - Number(b.status !== 'active'));
  for (const [first, ...rest] of groupBy(activeFirst, faultOf).values())
    for (const repeat of rest) demote(repeat, first);

  // Two faults seldom hit one workload at once. Beside its missing Secret, an unexplained crash loop is a symptom.
  const byWorkload = new EntityIndex<Judged>();
  for (const cause of named.filter(({ role, confidence }) => role === 'cause' && confidence !== 'low'))
    for (const workload of workloadsOf(cause, cluster)) byWorkload.add(workload, cause);
  for (const doubtful of causes.filter(({ defect, confidence }) => !defect && confidence !== 'high')) {
    const better = workloadsOf(doubtful, cluster).map((workload) => byWorkload.get(workload)[0]);
    if (better[0] && better.every(Boolean)) demote(doubtful, better[0]);
  }
}

function faultOf({ defect, id, title, entities }: Judged): string {
  return defect
    ? `${defect.type} ${entityKey(defect.object)}`
    : [id, title, ...entities.slice(0, 1).map(entityKey)].join(' ');
}

function workloadsOf({ entities }: Judged, cluster: Cluster): Entity[] {
  return entities.filter((each) => isPodLike(each) && each.name).map((each) => cluster.workloadOf(each));
}

function demote(finding: Judged, cause: Judged): void {
  finding.role = 'symptom';
  finding.causes.push(cause);
  cause.effects.push(finding);
}

/**
 * A paste is usually about one fault, so unrelated causes of several kinds mean that a link may have been missed. Each
 * that explains nothing loses a step of confidence.
 */
export function doubtRivals(findings: readonly Judged[]): void {
  const rivals = findings.filter((each) => each.role === 'cause' && each.chosen && each.status !== 'recovered');
  const credible = rivals.filter(({ confidence }) => confidence !== 'low');
  if (new Set(credible.map(({ id }) => id)).size < 2) return;
  for (const rival of credible)
    if (rival.effects.length === 0) rival.confidence = rival.confidence === 'high' ? 'medium' : 'low';
}
