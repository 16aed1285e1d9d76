// Failed runs by root cause, and those that nothing explains by what they print.
import { compareText, groupBy } from '../../model/collections.ts';
import { days, hours, type Time } from '../../model/time.ts';
import { resolveFilter } from '../filter.ts';
import { runKey, type Outcome, type Run } from '../run.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE, withQValues } from '../statistics/discoveries.ts';
import { shareOf } from '../statistics/fisher.ts';
import { findChangePoint, type ChangePoint } from '../statistics/history.ts';
import type { Store } from '../store/store.ts';
import { clusterFailures, type Cluster } from './clusters.ts';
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
  /** Those, newest first, up to a limit. */
  newestLoners: Run[];
}

/** A failed run, and its position among all that passed or failed. */
interface Failure extends Outcome {
  position: number;
}

interface Members {
  name: string;
  explained: boolean;
  /** Oldest first. */
  runs: Failure[];
}

const EXAMPLES = 3;
const MOST_LONERS = 50;
const MOST_BUCKETS = 31;

export async function findCauses(store: Store, filter?: string): Promise<Causes> {
  const { selection, jobs } = await resolveFilter(store, filter);
  const [traitCounts, failed, unexplained, passTimes] = await Promise.all([
    store.traitCounts(selection),
    store.outcomes({ ...selection, only: 'failed' }),
    store.holders('traits', { ...selection, only: 'unexplained' }),
    store.finishTimes({ ...selection, only: 'passed' }),
  ]);
  const { times, failures } = interleave(failed, passTimes);
  const clusters = clusterFailures(unexplained, traitCounts, { failed: failed.length, passed: passTimes.length });
  const members = membersOf(failures, clusters);
  const grouped = new Set(members.flatMap(({ runs }) => runs));
  const loners = failures.filter((run) => !grouped.has(run));
  const newest = await store.find([
    ...members.flatMap(({ runs }) => runs.slice(-EXAMPLES)),
    ...loners.slice(-MOST_LONERS),
  ]);

  const { start, length, count } = bucketsOf(times);
  const trends = trendsOf(members, times);
  const concentrations = findConcentrations(
    members.map(({ runs }) => runs),
    jobs,
  );
  const examples = new Map(newest.map((run) => [runKey(run), run]));
  const newestOf = (runs: Failure[], most: number): Run[] =>
    runs
      .slice(-most)
      .reverse()
      .flatMap((run) => examples.get(runKey(run)) ?? []);
  const groups = members.map(({ name, runs }, index): FailureGroup => ({
    name,
    runs: runs.length,
    firstSeen: runs[0]!.finished,
    lastSeen: runs.at(-1)!.finished,
    ...trends[index]!,
    counts: count(runs.map(({ finished }) => finished)),
    overRepresented: concentrations[index]!,
    examples: newestOf(runs, EXAMPLES),
  }));
  return {
    runs: times.length,
    failed: failures.length,
    buckets: { start, length, runs: count(times), failed: count(failures.map(({ finished }) => finished)) },
    causes: groups.filter((_, index) => members[index]!.explained),
    clusters: groups.filter((_, index) => !members[index]!.explained),
    loners: loners.length,
    newestLoners: newestOf(loners, MOST_LONERS),
  };
}

function interleave(failed: Outcome[], passTimes: Time[]): { times: Time[]; failures: Failure[] } {
  const times = Array.from(new Float64Array(passTimes.concat(failed.map(({ finished }) => finished))).sort());
  let next = 0;
  const failures = failed.map((run) => {
    next = times.indexOf(run.finished, next) + 1;
    return Object.assign(run, { position: next - 1 });
  });
  return { times, failures };
}

/** Largest first. */
function membersOf(failures: Failure[], clusters: Cluster[]): Members[] {
  const templateOf = new Map(clusters.flatMap(({ template, runs }) => runs.map((run) => [runKey(run), template])));
  const byCause = groupBy(failures, ({ cause }) => cause);
  const byTemplate = groupBy(byCause.get('') ?? [], (run) => templateOf.get(runKey(run)) ?? '');
  return [byCause, byTemplate]
    .flatMap((groups) => [...groups].map(([name, runs]) => ({ name, runs, explained: groups === byCause })))
    .filter(({ name }) => name !== '')
    .sort((a, b) => b.runs.length - a.runs.length || compareText(a.name, b.name));
}

function bucketsOf(times: Time[]): { start: Time; length: number; count: (some: Time[]) => number[] } {
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const fits = (length: number): boolean => (last - first) / length < MOST_BUCKETS - 1;
  const length = [hours(1), hours(6), days(1)].find(fits) ?? days(Math.ceil((last - first) / days(MOST_BUCKETS - 1)));
  const start = first - (first % Math.min(length, days(1)));
  const bucketOf = (time: Time): number => Math.floor((time - start) / length);
  const count = (some: Time[]): number[] => {
    const counts = Array.from({ length: bucketOf(last) + 1 }, () => 0);
    for (const time of some) counts[bucketOf(time)]!++;
    return counts;
  };
  return { start, length, count };
}

function trendsOf(members: Members[], times: Time[]): Pick<FailureGroup, 'trend' | 'change'>[] {
  const changes = members.map(({ runs }) => findChangePoint({ times, hits: runs.map(({ position }) => position) }));
  return withQValues(changes.map((change) => ({ change, p: change?.p ?? 1 }))).map(({ change, q }) => {
    if (!change || q > DEFAULT_FALSE_DISCOVERY_RATE) return { trend: 'steady' };
    if (shareOf(change.after) > shareOf(change.before)) return { trend: change.before.hits ? 'rising' : 'new', change };
    return { trend: change.after.hits ? 'falling' : 'stopped', change };
  });
}
