// Failed runs by their reason, with the history of each.
import { sumBy } from '../../model/collections.ts';
import { days, hours, type Time } from '../../model/time.ts';
import { resolveFilter } from '../filter.ts';
import { runKey, type CiRun, type RunOutcome } from '../run.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE, withQValues } from '../statistics/discoveries.ts';
import { shareOf } from '../statistics/fisher.ts';
import { findChangePoint, type ChangePoint } from '../statistics/history.ts';
import type { Store } from '../store/store.ts';
import { findConcentrations, type Concentration } from './concentrations.ts';
import { groupFailures, type Group } from './groups.ts';

export interface FailureGroup {
  /** Tells it from other groups. */
  id: string;
  /** A cause, or the template of a reason. */
  name: string;
  /** True of each of its runs; what differs between them is `#`. */
  title: string;
  /** A known cause whose messages it has. */
  resembles?: string;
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
  examples: CiRun[];
}

export interface Causes {
  /** Jobs that the filter matches. */
  jobs: number;
  /** Runs that passed or failed. */
  runs: number;
  failed: number;
  buckets: { start: Time; length: number; runs: number[]; failed: number[] };
  causes: FailureGroup[];
  clusters: FailureGroup[];
  /** Unexplained failures that resemble no other. */
  loners: number;
  /** Those, newest first, up to a limit. The title of one without a reason is its first error. */
  newestLoners: (CiRun & { resembles?: string })[];
}

/** A failed run, and its position among all that passed or failed. */
interface Failure extends RunOutcome {
  position: number;
}

const EXAMPLES = 3;
const MOST_LONERS = 50;
const MOST_BUCKETS = 31;

export async function findCauses(store: Store, filter?: string): Promise<Causes> {
  const { selection, jobs } = await resolveFilter(store, filter);
  const [failed, passTimes] = await Promise.all([
    store.outcomes({ ...selection, only: 'failed' }),
    store.finishTimes({ ...selection, only: 'passed' }),
  ]);
  const { times, failures } = interleave(failed, passTimes);
  const all = await groupFailures(store, selection, failures, passTimes.length);
  const members = all.filter(({ explained, runs }) => explained || runs.length > 1);
  const alone = new Map(
    all.flatMap((group) => (group.explained || group.runs.length > 1 ? [] : [[runKey(group.runs[0]!), group]])),
  );
  const loners = failures.filter((run) => alone.has(runKey(run)));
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
  const newestOf = (runs: Failure[], most: number): CiRun[] =>
    runs
      .slice(-most)
      .reverse()
      .flatMap((run) => examples.get(runKey(run)) ?? []);
  const groups = members.map(({ id, name, title, resembles, runs }, index): FailureGroup => ({
    id,
    name,
    title,
    resembles,
    runs: runs.length,
    firstSeen: runs[0]!.finished,
    lastSeen: runs.at(-1)!.finished,
    ...trends[index]!,
    counts: count(runs.map(({ finished }) => finished)),
    overRepresented: concentrations[index]!,
    examples: newestOf(runs, EXAMPLES),
  }));
  return {
    jobs: selection.jobs?.length ?? jobs.length,
    runs: times.length,
    failed: failures.length,
    buckets: { start, length, runs: count(times), failed: count(failures.map(({ finished }) => finished)) },
    causes: groups.filter((_, index) => members[index]!.explained),
    clusters: groups.filter((_, index) => !members[index]!.explained),
    loners: loners.length,
    newestLoners: newestOf(loners, MOST_LONERS).map((run) => {
      const { title, resembles } = alone.get(runKey(run))!;
      return { ...run, title, resembles };
    }),
  };
}

/** All the runs of one of the groups that `findCauses` gives, newest first. */
export async function runsOfGroup(store: Store, id: string, filter?: string): Promise<Group<RunOutcome> | undefined> {
  const { selection, jobs } = await resolveFilter(store, filter);
  const failed = await store.outcomes({ ...selection, only: 'failed' });
  const groups = await groupFailures(
    store,
    selection,
    failed,
    sumBy(jobs, ({ passed }) => passed),
  );
  const group = groups.find((each) => each.id === id);
  return group && { ...group, runs: group.runs.toReversed() };
}

function interleave(failed: RunOutcome[], passTimes: Time[]): { times: Time[]; failures: Failure[] } {
  const times = Array.from(new Float64Array(passTimes.concat(failed.map(({ finished }) => finished))).sort());
  let next = 0;
  const failures = failed.map((run) => {
    next = times.indexOf(run.finished, next) + 1;
    return Object.assign(run, { position: next - 1 });
  });
  return { times, failures };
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

function trendsOf(members: Group<Failure>[], times: Time[]): Pick<FailureGroup, 'trend' | 'change'>[] {
  const changes = members.map(({ runs }) => findChangePoint({ times, hits: runs.map(({ position }) => position) }));
  return withQValues(changes.map((change) => ({ change, p: change?.p ?? 1 }))).map(({ change, q }) => {
    if (!change || q > DEFAULT_FALSE_DISCOVERY_RATE) return { trend: 'steady' };
    if (shareOf(change.after) > shareOf(change.before)) return { trend: change.before.hits ? 'rising' : 'new', change };
    return { trend: change.after.hits ? 'falling' : 'stopped', change };
  });
}
