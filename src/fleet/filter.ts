// A filter picks runs by period, variant and job: `2026-05-01..2026-05-08,platform=aws,job=-serial$`.
import { parseDuration, parseTime } from '../formats/time.ts';
import { distinct } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import type { Time } from '../model/time.ts';
import { listOf } from '../model/words.ts';
import { DIMENSIONS, runKey, type Dimension } from './run.ts';
import type { JobTotals, Selection, Store } from './store/store.ts';

interface Scope {
  selection: Selection;
  jobs: JobTotals[];
}

const KEYS = [...DIMENSIONS, 'job', 'last', 'payload'];
// A job's pattern may itself hold commas, as in `{1,2}`.
const SEPARATOR = /,\s*(?=[a-z]+!?=|\d{4}-|\.\.)/;

export async function resolveFilter(store: Store, filter = ''): Promise<Scope> {
  const { selection, jobs } = await narrow(store, await store.jobs({}), filter);
  const picksRuns = selection.since !== undefined || selection.until !== undefined || selection.runs !== undefined;
  return { selection, jobs: picksRuns ? await store.jobs(selection) : jobs };
}

/** Applies `filter` to `all` the jobs of a store. Their totals stay those of the whole store. */
export async function narrow(store: Store, all: JobTotals[], filter: string): Promise<Scope> {
  const selection: Selection = {};
  let jobs = all;
  for (const term of filter.trim().split(SEPARATOR).filter(Boolean)) {
    const [, key, negated, value = ''] = /^(\w+)(!?)=(.*)$/s.exec(term) ?? [];
    if (key === undefined || key === 'last') {
      const { since, until } = key ? lastPeriod(value, Boolean(negated), all) : parsePeriod(term);
      if (since !== undefined) selection.since = Math.max(since, selection.since ?? since);
      if (until !== undefined) selection.until = Math.min(until, selection.until ?? until);
    } else if (key === 'payload') {
      const named = await runsOfPayloads(store, value.split('|'));
      const among = selection.runs ?? (negated ? (await store.outcomes({})).map(runKey) : [...named]);
      selection.runs = among.filter((run) => named.has(run) !== Boolean(negated));
    } else {
      const matches = await jobTest(key, value, all);
      jobs = jobs.filter((job) => matches(job) !== Boolean(negated));
    }
  }
  if (jobs.length < all.length) selection.jobs = jobs.map(({ job }) => job).sort();
  return { selection, jobs };
}

async function runsOfPayloads(store: Store, tags: string[]): Promise<Set<string>> {
  const tagged = await store.payloads();
  const missing = tags.find((tag) => !tagged.some(({ payload }) => payload === tag));
  if (missing !== undefined) throw noSuchPayload(missing, tagged);
  return new Set(tagged.filter(({ payload }) => tags.includes(payload)).map(runKey));
}

export function noSuchPayload(tag: string, tagged: readonly { payload: string }[]): UsageError {
  const known = distinct(tagged.map(({ payload }) => payload))
    .sort()
    .reverse();
  const hint =
    known.length > 0
      ? `The store has ${listOf(known, 5)}.`
      : 'No stored run names its payload: ingest with --reanalyze, and with --payload TAG if their files do not tell.';
  return new UsageError(`no stored run is of payload ${tag}. ${hint}`);
}

export function newestOf(jobs: JobTotals[]): Time {
  return jobs.reduce((newest, job) => Math.max(newest, job.newest), 0);
}

function lastPeriod(text: string, negated: boolean, jobs: JobTotals[]): Selection {
  const length = parseDuration(text);
  if (length === undefined) throw new UsageError(`last=${text}: give a duration such as 48h or 7d.`);
  const start = Math.max(newestOf(jobs) + 1 - length, 0);
  return negated ? { until: start } : { since: start };
}

function parsePeriod(term: string): Selection {
  const ends = term.split('..');
  const [since, until] = ends.map((end) => parseTime(end));
  if (ends.length !== 2 || (ends[0] && since === undefined) || (ends[1] && until === undefined)) {
    throw new UsageError(`${term} is neither a period such as 2026-05-01..2026-05-08 nor a term such as platform=aws.`);
  }
  return { since, until };
}

async function jobTest(key: string, value: string, all: JobTotals[]): Promise<(job: JobTotals) => boolean> {
  if (!KEYS.includes(key)) throw new UsageError(`a filter has no ${key}; it has ${listOf(KEYS, KEYS.length)}.`);
  if (key === 'job') {
    const pattern = (await import('./search/pattern.ts')).compileRegex(value, 'job');
    return ({ job }) => pattern.test(job);
  }
  const valueOf = ({ variants }: JobTotals): string => variants[key as Dimension];
  const known = distinct(all.map(valueOf)).sort();
  const wanted = value.toLowerCase().split('|');
  const missing = wanted.find((each) => !known.includes(each));
  if (missing !== undefined) {
    throw new UsageError(
      `no stored run has ${key}=${missing}${known.length > 0 ? `; they have ${listOf(known, 20)}` : ''}.`,
    );
  }
  return (job) => wanted.includes(valueOf(job));
}
