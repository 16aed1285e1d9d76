import type { Cluster } from '../model/cluster.ts';
import type { Judged } from '../model/diagnosis.ts';
import type { Entity } from '../model/entity.ts';
import { elapsed, type Span, type Time } from '../model/time.ts';
import { descendants } from './judge/roles.ts';

export interface Filter {
  since?: Time;
  until?: Time;
  node?: string;
  namespace?: string;
}

/** The findings in the filter's time and scope, with whatever caused them, since that may lie outside it. */
export function filterFindings(findings: readonly Judged[], filter: Filter, cluster: Cluster): Judged[] {
  const selected = findings.filter((finding) => {
    const span = {
      start: finding.start,
      end: finding.status === 'active' ? undefined : (finding.end ?? finding.start),
    };
    return inTime(span, filter) && inScope([...finding.entities, ...finding.related], filter, cluster);
  });
  const kept = new Set(selected.flatMap((finding) => [finding, ...descendants(finding, 'causes')]));
  return findings.filter((finding) => kept.has(finding));
}

/** A span without an end still lasts; one whose times cannot be compared is kept. */
export function inTime({ start, end }: Span, { since, until }: Filter): boolean {
  return (elapsed(since, end) ?? 0) >= 0 && (elapsed(start, until) ?? 0) >= 0;
}

export function inScope(entities: readonly Entity[], { node, namespace }: Filter, cluster: Cluster): boolean {
  const onNode = !node || entities.some((each) => cluster.nodeOf(each) === cluster.nodeNamed(node));
  const isIn = (each: Entity): boolean => (each.kind === 'Namespace' ? each.name : each.namespace) === namespace;
  return onNode && (!namespace || entities.some(isIn));
}
