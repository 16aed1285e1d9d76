// Groups observations into incidents, and measures them.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, sumBy, type NonEmpty } from '../../model/collections.ts';
import type { Observation } from '../../model/observation.ts';
import { DEFAULT_QUIET_MS } from '../../model/signal.ts';
import { byStart, earliest, elapsed, latest, minutes, type Span, type Time } from '../../model/time.ts';

/**
 * Groups what many sources saw into incidents: one per key and stretch of time. Each usually becomes one finding. An
 * item with no comparable time joins the last incident of its key, and one from an object's state never ends.
 */
export function incidents<T extends Span & { source?: { medium: string } }>(
  items: readonly T[],
  keyOf: (item: T) => string | undefined = () => '',
  quietMs = DEFAULT_QUIET_MS,
): NonEmpty<T>[] {
  return [...groupBy(items, keyOf).values()].flatMap((alike) => {
    const runs: NonEmpty<T>[] = [];
    let end: Time | undefined;
    let stillOpen = false;
    for (const item of alike.sort(byStart)) {
      const run = runs.at(-1);
      if (run && (stillOpen || (elapsed(end, item.start) ?? 0) <= quietMs)) run.push(item);
      else runs.push([item]);
      end = latest([end, item.end ?? item.start]);
      stillOpen ||= item.source?.medium === 'state';
    }
    return runs;
  });
}

export function spanOf(items: readonly Span[]): Span {
  return { start: earliest(items.map(({ start }) => start)), end: latest(items.map(({ start, end }) => end ?? start)) };
}

/** From the first start to the last end. */
export function durationOf(items: readonly Span[]): number | undefined {
  const { start, end } = spanOf(items);
  return elapsed(start, end);
}

export function countOf(repeated: readonly { count: number }[]): number {
  return sumBy(repeated, ({ count }) => count);
}

/** For a measurement: to a tenth of a second. */
export function inSeconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : Math.round(ms / 100) / 10;
}

/** Whether its writer saw it, and is not quoting another program, as an operator's condition does. */
export function isFirstHand({ source }: Observation): boolean {
  return !source.quoted && !source.hearsay && source.about?.kind !== 'ClusterOperator';
}

/** Puts observations on the node that their message names, which need not be the one that wrote it. */
export function placed<T extends Observation<{ node?: string }>>(observations: readonly T[], cluster: Cluster): T[] {
  return observations.map((each) => (each.fields.node ? { ...each, node: cluster.nodeNamed(each.fields.node) } : each));
}

/**
 * One incident per node and stretch of time. What names no node goes with the only node that is named, if there is one.
 */
export function perNode<T extends Observation>(observations: readonly T[], quietMs = minutes(30)): NonEmpty<T>[] {
  const named = distinct(observations.map(({ node }) => node));
  const only = named.length === 1 ? named[0] : undefined;
  return incidents(
    observations.map((each) => (each.node ? each : { ...each, node: only })),
    ({ node }) => node,
    quietMs,
  );
}
