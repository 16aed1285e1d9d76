// Failed runs by their reason, each with its history and the variants in which it is commonest.
import { groupBy, sumBy } from '../../model/collections.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE } from '../../model/limits.ts';
import { days, hours, type Time } from '../../model/time.ts';
import { resolveFilter } from '../filter.ts';
import { DIMENSIONS, runKey, UNKNOWN, type CiRun, type RunOutcome } from '../run.ts';
import { findChangePoint, fisherGreater, shareOf, withQValues, type ChangePoint, type Rate } from '../statistics.ts';
import type { JobTotals, Store } from '../store/store.ts';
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

export interface Concentration {
  /** `platform=aws`. */
  variant: string;
  inside: Rate;
  outside: Rate;
  q: number;
}

/** The runs of all jobs that have the same variants. */
interface Cell extends Rate {
  variants: string[];
}

const LEAST_RATIO = 2;

/** For each group of runs, the variants in which it is at least twice as common as elsewhere, beyond chance. */
function findConcentrations(groups: RunOutcome[][], jobs: JobTotals[]): Concentration[][] {
  const cellOf = new Map(
    jobs.map(({ job, variants }) => {
      const known = DIMENSIONS.filter((key) => variants[key] !== UNKNOWN);
      return [job, known.map((key) => `${key}=${variants[key]}`).join(' ')];
    }),
  );
  const byCell = (runs: RunOutcome[]): Map<string, RunOutcome[]> => groupBy(runs, ({ job }) => cellOf.get(job) ?? '');
  const totals = [...groupBy(jobs, ({ job }) => cellOf.get(job)!)].map(([key, own]) => ({
    key,
    variants: key.split(' '),
    total: sumBy(own, ({ passed, failed }) => passed + failed),
  }));
  const tables = groups.map(byCell).map((own) =>
    totals.map(({ key, variants, total }) => {
      // An ingest may have added runs since the totals were taken.
      return { variants, total, hits: Math.min(own.get(key)?.length ?? 0, total) };
    }),
  );
  const variants = [...new Set(totals.flatMap((cell) => cell.variants))].filter(Boolean).sort();
  const tests = tables.flatMap((cells) => variants.map((variant) => ({ cells, variant, ...contrast(cells, variant) })));
  const significant = withQValues(tests.filter(({ outside }) => outside.total > 0))
    .filter(({ q }) => q <= DEFAULT_FALSE_DISCOVERY_RATE)
    .sort((a, b) => a.p - b.p);

  return tables.map((cells) => {
    const kept: Concentration[] = [];
    for (const { variant, inside, outside, q } of significant.filter((test) => test.cells === cells)) {
      if (kept.every((stronger) => addsTo(cells, variant, stronger.variant)))
        kept.push({ variant, inside, outside, q });
    }
    return kept;
  });
}

function contrast(cells: Cell[], variant: string): { inside: Rate; outside: Rate; p: number } {
  const rateOf = (own: Cell[]): Rate => ({
    hits: sumBy(own, ({ hits }) => hits),
    total: sumBy(own, ({ total }) => total),
  });
  const [inside, outside] = split(cells, variant).map(rateOf) as [Rate, Rate];
  const isHigher = inside.hits > 0 && shareOf(inside) >= LEAST_RATIO * shareOf(outside);
  return { inside, outside, p: isHigher ? fisherGreater(inside, outside) : 1 };
}

/** If all GCP jobs are amd64, a fault of GCP is commoner on amd64 too. That says nothing unless it holds with GCP fixed. */
function addsTo(cells: Cell[], variant: string, stronger: string): boolean {
  return split(cells, stronger).some((part) => contrast(part, variant).p <= 0.01);
}

function split(cells: Cell[], variant: string): [Cell[], Cell[]] {
  return [
    cells.filter(({ variants }) => variants.includes(variant)),
    cells.filter(({ variants }) => !variants.includes(variant)),
  ];
}
