// Failed runs by root cause, and those that nothing explains by what they print.
import { compareText, groupBy } from '../../model/collections.ts';
import { days, hours, type Time } from '../../model/time.ts';
import { resolveFilter } from '../filter.ts';
import { hasFailed, runKey, type Run } from '../run.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE, withQValues } from '../statistics/discoveries.ts';
import { shareOf } from '../statistics/fisher.ts';
import { findChangePoint, type ChangePoint } from '../statistics/history.ts';
import { oldestFirst } from '../store/columns.ts';
import type { Store } from '../store/store.ts';
import { clusterFailures } from './clusters.ts';
import { findConcentrations, type Concentration } from './concentrations.ts';

export interface FailureGroup {
  /** A cause, or the template of a cluster. */
  name: string;
  runs: number;
  firstSeen: Time;
  lastSeen: Time;
  trend: 'new' | 'rising' | 'falling' | 'stopped' | 'steady';
  /** Unless the trend is steady. */
  change?: ChangePoint;
  /** Runs in each of the fleet's buckets. */
  counts: number[];
  overRepresented: Concentration[];
  /** The newest few. */
  examples: Run[];
}

export interface Causes {
  /** Runs that passed or failed. */
  runs: number;
  failed: number;
  buckets: { start: Time; length: number; runs: number[]; failed: number[] };
  causes: FailureGroup[];
  clusters: FailureGroup[];
  /** Unexplained failures that resemble no other. */
  loners: number;
}

interface Members {
  name: string;
  explained: boolean;
  /** Ascending positions among the outcomes. */
  hits: number[];
}

const EXAMPLES = 3;
const MOST_BUCKETS = 31;

export async function findCauses(store: Store, filter?: string): Promise<Causes> {
  const { selection, jobs } = await resolveFilter(store, filter);
  const [all, unexplained, traitCounts] = await Promise.all([
    store.outcomes(selection),
    store.holders('traits', { ...selection, unexplained: true }),
    store.traitCounts(selection),
  ]);
  const outcomes = all.filter(({ state }) => state !== 'aborted');
  const failures = outcomes.flatMap((run, position) => (hasFailed(run) ? position : []));
  const fleet = { failed: failures.length, passed: outcomes.length - failures.length };
  const byCause = groupBy(failures, (position) => outcomes[position]!.cause);
  const positions = new Map(byCause.get('')?.map((position) => [runKey(outcomes[position]!), position]));
  // An ingest may have added runs between the queries.
  const known = unexplained.filter((run) => positions.has(runKey(run)));
  const members: Members[] = [
    ...[...byCause].filter(([name]) => name).map(([name, hits]) => ({ name, explained: true, hits })),
    ...clusterFailures(known, traitCounts, fleet).map(({ template, runs }) => ({
      name: template,
      explained: false,
      hits: runs.map((run) => positions.get(runKey(run))!).sort((a, b) => a - b),
    })),
  ].sort((a, b) => b.hits.length - a.hits.length || compareText(a.name, b.name));

  const times = outcomes.map(({ finished }) => finished);
  const { start, length, count } = bucketsOf(times);
  const newest = members.map(({ hits }) => hits.slice(-EXAMPLES).map((position) => outcomes[position]!));
  const examples = new Map((await store.find(newest.flat())).map((run) => [runKey(run), run]));
  const trends = trendsOf(members, times);
  const concentrations = findConcentrations(
    members.map(({ hits }) => hits.map((position) => outcomes[position]!)),
    outcomes,
    jobs,
  );
  const groups = members.map(({ name, hits }, index): FailureGroup => ({
    name,
    runs: hits.length,
    firstSeen: times[hits[0]!]!,
    lastSeen: times[hits.at(-1)!]!,
    ...trends[index]!,
    counts: count(hits),
    overRepresented: concentrations[index]!,
    examples: newest[index]!.flatMap((run) => examples.get(runKey(run)) ?? [])
      .sort(oldestFirst)
      .reverse(),
  }));
  return {
    runs: outcomes.length,
    failed: failures.length,
    buckets: { start, length, runs: count(times.keys()), failed: count(failures) },
    causes: groups.filter((_, index) => members[index]!.explained),
    clusters: groups.filter((_, index) => !members[index]!.explained),
    loners: members.reduce((left, { hits }) => left - hits.length, failures.length),
  };
}

function bucketsOf(times: Time[]): { start: Time; length: number; count: (positions: Iterable<number>) => number[] } {
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const fits = (length: number): boolean => (last - first) / length < MOST_BUCKETS - 1;
  const length = [hours(1), hours(6), days(1)].find(fits) ?? days(Math.ceil((last - first) / days(MOST_BUCKETS - 1)));
  const start = first - (first % Math.min(length, days(1)));
  const bucketOf = (time: Time): number => Math.floor((time - start) / length);
  const count = (positions: Iterable<number>): number[] => {
    const counts = Array.from({ length: bucketOf(last) + 1 }, () => 0);
    for (const position of positions) counts[bucketOf(times[position]!)]!++;
    return counts;
  };
  return { start, length, count };
}

function trendsOf(members: Members[], times: Time[]): Pick<FailureGroup, 'trend' | 'change'>[] {
  const changes = members.map(({ hits }) => findChangePoint({ times, hits }));
  return withQValues(changes.map((change) => ({ change, p: change?.p ?? 1 }))).map(({ change, q }) => {
    if (!change || q > DEFAULT_FALSE_DISCOVERY_RATE) return { trend: 'steady' };
    if (shareOf(change.after) > shareOf(change.before)) return { trend: change.before.hits ? 'rising' : 'new', change };
    return { trend: change.after.hits ? 'falling' : 'stopped', change };
  });
}
