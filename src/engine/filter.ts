import type { Cluster } from '../model/cluster.ts';
import { distinct } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import type { Entity } from '../model/entity.ts';
import { UsageError } from '../model/errors.ts';
import { elapsed, type Span, type Time } from '../model/time.ts';
import { listOf, nearest } from '../model/words.ts';
import { descendants } from './judge/roles.ts';

export interface Filter {
  since?: Time;
  until?: Time;
  node?: string;
  namespace?: string;
}

/** A mistyped name would select nothing, which would read as a clean bill of health. */
export function checkFilter({ node, namespace }: Filter, findings: readonly Judged[], cluster: Cluster): void {
  if (!node && !namespace) return;
  const named = [
    ...findings.flatMap(({ entities, related }) => [...entities, ...related]),
    ...['Node', 'Machine', 'Namespace', 'Pod'].flatMap((kind) => cluster.all(kind)),
  ];
  const refuseUnknown = (what: string, name: string | undefined, known: string[]): void => {
    if (!name || known.includes(name)) return;
    const near = nearest(name, known);
    throw new UsageError(`the input has no ${what} ${name}.${near.length > 0 ? ` Near it: ${listOf(near)}.` : ''}`);
  };
  refuseUnknown(
    'node',
    node && cluster.nodeNamed(node),
    distinct([...named.map((each) => cluster.nodeOf(each)), ...cluster.logs.map((log) => log.node)]),
  );
  refuseUnknown(
    'namespace',
    namespace,
    distinct([...named.map(namespaceOf), ...cluster.logs.map(({ source }) => source.namespace)]),
  );
}

function namespaceOf({ kind, name, namespace }: Entity): string | undefined {
  return kind === 'Namespace' ? name : namespace;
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
  return onNode && (!namespace || entities.some((each) => namespaceOf(each) === namespace));
}
