// Audit logs show each request that the API server turned away, and who was sending most at the time.
import type { Cluster } from '../../model/cluster.ts';
import { sumBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { elapsed, minutes, overlap, type Span, type Time } from '../../model/time.ts';
import { formatCount, plural } from '../../model/words.ts';
import { rankClients } from '../shared/api-load.ts';
import { client } from '../shared/commands.ts';

// Priority and fairness turns a few requests away in any busy minute, and clients try again.
const MANY_A_MINUTE = 50;
const QUIET_MS = minutes(5);

/** Names the busiest client in each draft of overload, and adds a draft for each spell that only the audit logs show. */
export function withAuditedLoad(drafts: Draft[], cluster: Cluster): Draft[] {
  const spans = drafts.map(({ basis = [] }): Span => ({ start: basis[0]?.start, end: basis.at(-1)?.end }));
  const unseen = rejectionSpells(cluster).filter((spell) => !spans.some((span) => overlap(span, spell, QUIET_MS)));
  return [
    ...drafts.map((draft, index) => (draft.canBeRoot ? withBusiestClient(draft, spans[index]!, cluster) : draft)),
    ...unseen.map((spell) => withBusiestClient(spell, spell, cluster)),
  ];
}

function rejectionSpells(cluster: Cluster): Draft[] {
  const { rejections, clients } = cluster.audit;
  const spells: Time[][] = [];
  for (const [minute, { count }] of [...rejections].sort(([a], [b]) => a - b)) {
    if (count < MANY_A_MINUTE) continue;
    if (minute - (spells.at(-1)?.at(-1) ?? 0) > QUIET_MS) spells.push([]);
    spells.at(-1)!.push(minute);
  }
  return spells.map((spell) => {
    const seen = spell.map((minute) => rejections.get(minute)!);
    const [first, last] = [seen[0]!, seen.at(-1)!];
    const count = sumBy(seen, (each) => each.count);
    const isOver = [...clients.values()].some(({ byMinute }) =>
      [...byMinute.keys()].some((minute) => minute > last.time + QUIET_MS),
    );
    return {
      title: 'The API server rejects requests as too many',
      explanation: `Its audit log has ${formatCount(count)} answers of 429 in ${plural(spell.length, 'minute')}.`,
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
