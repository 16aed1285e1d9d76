// Which failed runs belong together: by their reason, and where the store has none, by what they print.
import { createHash } from 'node:crypto';
import { append, compareText, distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { runKey, type RunOutcome } from '../run.ts';
import type { Holder, Selection, Store, TraitCount } from '../store/store.ts';
import { groupByReason, isNoise, isTestTrait, REASON_TRAIT, type FleetSize } from './reasons.ts';

export interface Group<T> {
  id: string;
  /** A cause, or a template. */
  name: string;
  title: string;
  explained: boolean;
  resembles?: string;
  /** In their given order. */
  runs: T[];
}

const TELLING_MESSAGES = 3;

/** Largest first. Every run is in one group, if need be alone. */
export async function groupFailures<T extends RunOutcome>(
  store: Store,
  selection: Selection,
  failed: T[],
  passed: number,
): Promise<Group<T>[]> {
  const [counts, unexplained] = await Promise.all([
    store.traitCounts(selection),
    store.holders('traits', { ...selection, only: 'unexplained' }),
  ]);
  const fleet = { failed: failed.length, passed };
  const traits = new Map(unexplained.map((run) => [runKey(run), run.values]));
  const noise = new Set(counts.filter((count) => isNoise(count, fleet)).map(({ trait }) => trait));
  const messagesOf = (run: T): string[] =>
    (traits.get(runKey(run)) ?? [])
      .filter((trait) => !isTestTrait(trait) && !trait.startsWith(REASON_TRAIT) && !noise.has(trait))
      .slice(0, TELLING_MESSAGES);

  const untold = new Map(failed.filter(({ cause, title }) => !cause && !title).map((run) => [runKey(run), run]));
  const clusters = clusterFailures(
    unexplained.filter((run) => untold.has(runKey(run))),
    counts,
    fleet,
  );
  const templates = new Map(clusters.flatMap(({ template, runs }) => runs.map((run) => [runKey(run), template])));
  const byReason = groupByReason(
    failed.filter((run) => !untold.has(runKey(run))),
    (run) => traits.get(runKey(run)) ?? [],
  );
  const byPrinted = groupBy(untold.values(), (run) => templates.get(runKey(run)) ?? runKey(run));
  const groups: Group<T>[] = [
    ...byReason.map(({ cause, template, title, runs }) => {
      return { id: idOf(`${cause}\n${template}`), name: cause || template, title, explained: cause !== '', runs };
    }),
    ...[...byPrinted].map(([name, runs]) => {
      return {
        id: idOf(name),
        name,
        title: runs.length > 1 ? name : (messagesOf(runs[0])[0] ?? ''),
        explained: false,
        runs,
      };
    }),
  ];

  const inKnown = new Set(counts.filter((count) => count.failed > count.unexplained).map(({ trait }) => trait));
  const sought = new Map(
    groups.map((group) => [group, messagesOf(group.runs[0]!).filter((trait) => inKnown.has(trait))]),
  );
  const causes = await causesWith(distinct([...sought.values()].flat()), store, selection, failed);
  for (const [group, own] of sought) group.resembles = own.map((trait) => causes.get(trait)).find(Boolean);
  return groups.sort(
    (a, b) => b.runs.length - a.runs.length || compareText(a.name, b.name) || compareText(a.title, b.title),
  );
}

/** The cause of each message that runs of only one known cause print. */
async function causesWith(
  messages: string[],
  store: Store,
  selection: Selection,
  failed: RunOutcome[],
): Promise<Map<string, string>> {
  if (messages.length === 0) return new Map();
  const causes = new Map(failed.map((run) => [runKey(run), run.cause]));
  const holders = await store.holders('traits', { ...selection, only: 'failed' }, messages);
  const pairs = holders.flatMap((run) =>
    run.values.map((message) => ({ message, cause: causes.get(runKey(run)) || undefined })),
  );
  return new Map(
    [...groupBy(pairs, ({ message }) => message)].flatMap(([message, own]) => {
      const [only, other] = distinct(own.map(({ cause }) => cause));
      return only && !other ? [[message, only]] : [];
    }),
  );
}

function idOf(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 12);
}

interface Cluster {
  /** The trait that gathered these runs. */
  template: string;
  runs: Holder[];
}

/**
 * Groups unexplained failures. The runs with the commonest trait are the first group, the commonest trait among the rest
 * makes the second, and so on. Messages go before tests, since one test can fail for several reasons.
 */
function clusterFailures(runs: Holder[], counts: TraitCount[], fleet: FleetSize): Cluster[] {
  const telling = new Set(counts.filter((count) => isTelling(count, fleet)).map(({ trait }) => trait));
  const holders = new Map<string, NonEmpty<Holder>>();
  for (const run of runs) {
    for (const trait of run.values) if (telling.has(trait)) append(holders, trait, run);
  }
  // A run lists its most telling traits first, so that order settles ties.
  const place = (trait: string, own: Holder[]): number =>
    Math.min(...own.slice(0, 20).map(({ values }) => values.indexOf(trait)));
  const candidates = [...holders]
    .filter(([, own]) => own.length > 1)
    .map(([template, own]) => ({ template, runs: own, place: place(template, own) }))
    .sort((a, b) => a.place - b.place || compareText(a.template, b.template));
  const taken = new Set<Holder>();
  return [
    ...takeGreedily(
      candidates.filter(({ template }) => !isTestTrait(template)),
      taken,
    ),
    ...takeGreedily(
      candidates.filter(({ template }) => isTestTrait(template)),
      taken,
    ),
  ];
}

/** A message that explained failures print too, such as `test suite failed`, does not tell why a run failed. */
function isTelling(count: TraitCount, fleet: FleetSize): boolean {
  return !isNoise(count, fleet) && count.unexplained >= 2 * (count.failed - count.unexplained);
}

function takeGreedily(candidates: Cluster[], taken: Set<Holder>): Cluster[] {
  const clusters: Cluster[] = [];
  for (let left = candidates; ;) {
    left = left
      .map(({ template, runs }) => ({ template, runs: runs.filter((run) => !taken.has(run)) }))
      .filter(({ runs }) => runs.length > 1);
    const largest = maxBy(left, ({ runs }) => runs.length);
    if (!largest) return clusters;
    clusters.push(largest);
    for (const run of largest.runs) taken.add(run);
  }
}
