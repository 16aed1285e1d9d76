// Where the API server's load comes from, by its audit logs and by a must-gather's dumps of priority and fairness.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, maxBy, sumBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import type { Evidence } from '../../model/evidence.ts';
import { stringAt, type Json } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, minutes, overlap, type Span, type Time } from '../../model/time.ts';
import { formatCount, listOf, plural } from '../../model/words.ts';
import { rankClients } from '../shared/api-load.ts';
import { client } from '../shared/commands.ts';

// Priority and fairness turns a few requests away in any busy minute, and clients try again.
const MANY_A_MINUTE = 50;
const QUIET_MS = minutes(5);

/**
 * Names the busiest client in each draft of overload, and adds a draft for each period that only the audit logs show.
 */
export function withAuditedLoad(drafts: Draft[], cluster: Cluster): Draft[] {
  const spans = drafts.map(({ basis = [] }): Span => ({ start: basis[0]?.start, end: basis.at(-1)?.end }));
  const unseen = rejectionPeriods(cluster).filter((period) => !spans.some((span) => overlap(span, period, QUIET_MS)));
  return [
    ...drafts.map((draft, index) => (draft.canBeRoot ? withBusiestClient(draft, spans[index]!, cluster) : draft)),
    ...unseen.map((period) => withBusiestClient(period, period, cluster)),
  ];
}

function rejectionPeriods(cluster: Cluster): Draft[] {
  const { rejections, clients } = cluster.audit;
  const periods: Time[][] = [];
  for (const [minute, { count }] of [...rejections].sort(([a], [b]) => a - b)) {
    if (count < MANY_A_MINUTE) continue;
    if (minute - (periods.at(-1)?.at(-1) ?? 0) > QUIET_MS) periods.push([]);
    periods.at(-1)!.push(minute);
  }
  return periods.map((period) => {
    const seen = period.map((minute) => rejections.get(minute)!);
    const [first, last] = [seen[0]!, seen.at(-1)!];
    const count = sumBy(seen, (each) => each.count);
    const isOver = [...clients.values()].some(({ byMinute }) =>
      [...byMinute.keys()].some((minute) => minute > last.time + QUIET_MS),
    );
    return {
      title: 'The API server rejects requests as too many',
      explanation: `Its audit log has ${formatCount(count)} answers of 429 in ${plural(period.length, 'minute')}.`,
      confidence: 'high',
      variant: 'rejecting',
      status: isOver ? 'recovered' : 'active',
      start: first.time,
      end: last.time,
      measurements: { count },
      evidence: [first.evidence],
      next: [{ command: `${client(cluster)} get flowschemas`, why: 'shows which priority level each client is given' }],
    };
  });
}

function withBusiestClient(draft: Draft, { start, end = start }: Span, cluster: Cluster): Draft {
  const isWithin = (minute: Time): boolean =>
    (elapsed(start, minute) ?? -Infinity) > -minutes(1) && (elapsed(minute, end) ?? -1) >= 0;
  const [busiest] = rankClients(cluster, isWithin);
  if (!busiest) return draft;
  const { name, sharePercent, peakPerMinute, mostly } = busiest.client;
  const sentence = `The busiest client then was ${name}, with ${sharePercent}% of the requests and up to ${formatCount(peakPerMinute)} a minute, mostly ${mostly}.`;
  const evidence = draft.evidence ?? draft.basis?.slice(0, 2).flatMap(({ first }) => first.evidence) ?? [];
  return {
    ...draft,
    explanation: `${draft.explanation} ${sentence}`,
    evidence: [...evidence, busiest.load.first.evidence],
  };
}

interface Row {
  cells: Json;
  cite(): Evidence;
}

/** What the dumps say of the level that suffers most; nothing where they were not gathered. */
export function priorityLevels(cluster: Cluster): { sentence: string; evidence: Evidence[] } | undefined {
  const rows = cluster.all('PriorityLevels').flatMap(rowsOf);
  if (rows.length === 0) return undefined;
  const levels = [...groupBy(rows, ({ cells }) => stringAt(cells, 'PriorityLevelName'))].map(([name, own]) => ({
    name,
    own,
    // Counted since each server's start. Older servers print only what waits.
    rejected: sumBy(own, (row) => numberIn(row, 'RejectedRequests')),
    waiting: sumBy(own, (row) => numberIn(row, 'WaitingRequests')),
  }));
  const { name, own, rejected, waiting } = levels.sort((a, b) => b.waiting - a.waiting || b.rejected - a.rejected)[0]!;
  if (rejected + waiting === 0) return { sentence: 'When gathered, no priority level had a queue.', evidence: [] };
  const figures = [
    ...(waiting > 0 ? [`${plural(waiting, 'request')} waiting`] : []),
    ...(rejected > 0 ? [`rejected ${formatCount(rejected)} since the servers started`] : []),
  ];
  const worst = maxBy(own, (row) => numberIn(row, 'WaitingRequests') + numberIn(row, 'RejectedRequests'));
  const flow = busiestFlow(name, cluster);
  return {
    sentence: `When gathered, the priority level ${name} had ${listOf(figures)}.${flow ? ` ${flow.sentence}` : ''}`,
    evidence: [worst.cite(), ...(flow ? [flow.evidence] : [])],
  };
}

/** A flow is one user's or one namespace's requests. One that holds most of a level's is what floods it. */
function busiestFlow(
  level: string | undefined,
  cluster: Cluster,
): { sentence: string; evidence: Evidence } | undefined {
  const requests = cluster
    .all('PriorityRequests')
    .flatMap(rowsOf)
    .filter(({ cells }) => stringAt(cells, 'PriorityLevelName') === level);
  // The heading is misspelt in the API server.
  const flows = groupBy(
    requests,
    ({ cells }) => stringAt(cells, 'FlowDistingsher') || stringAt(cells, 'FlowSchemaName'),
  );
  const [flow, own] = [...flows].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  // The gather's own request for the dump is always among them.
  if (!flow || !own || own.length < 3 || own.length * 2 <= requests.length) return undefined;
  return { sentence: `Of the ${requests.length} in hand, ${own.length} came from ${flow}.`, evidence: own[0].cite() };
}

function rowsOf(dump: Resource): Row[] {
  return dump.array().map((cells, index) => ({ cells, cite: () => dump.cite(index) }));
}

function numberIn({ cells }: Row, column: string): number {
  return Number(stringAt(cells, column)) || 0;
}
