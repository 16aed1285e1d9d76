// What every store does. Stores filter, count and match text; all statistics are computed above them.
import { setMaxListeners } from 'node:events';
import type { Literals } from '../../formats/user-regex.ts';
import { UsageError } from '../../model/errors.ts';
import { formatDuration, type Time } from '../../model/time.ts';
import type { Bug, BugRecord, CiRun, RunId, RunOutcome, RunRecord, Variants } from '../run.ts';

export const STORE_FORMAT = 1;

/** The store failed, whatever was asked of it. */
export class StoreError extends UsageError {}

export function refuseNewerFormat(store: string, format: number): void {
  if (format <= STORE_FORMAT) return;
  throw new StoreError(
    `${store} has format ${format}, and this faultline knows up to ${STORE_FORMAT}. It was left as it is; upgrade faultline.`,
  );
}

/** Runs that finished from `since` up to, but not at, `until`. What is left out does not restrict. */
export interface Selection {
  since?: Time;
  until?: Time;
  jobs?: string[];
  /** As `JOB/BUILD`. */
  runs?: string[];
  /** `unexplained`: failed, and without a cause. */
  only?: 'passed' | 'failed' | 'unexplained';
}

export interface JobTotals {
  job: string;
  variants: Variants;
  runs: number;
  failed: number;
  passed: number;
  oldest: Time;
  newest: Time;
}

export type ListName = 'passedTests' | 'failedTests' | 'flakedTests' | 'traits';

export interface Holder extends RunId {
  values: string[];
}

/** How many runs have a trait: failed ones, those of them without a cause, and runs in which it did no harm. */
export interface TraitCount {
  trait: string;
  failed: number;
  unexplained: number;
  harmless: number;
}

export interface LineQuery {
  /** In RE2's syntax, with its flags inside. */
  regex: string;
  /** Whether a text that matches in one line is sure to match as a whole, which is far quicker to test. */
  matchesWhole: boolean;
  /** What every matching line holds, in any case. */
  literals: Literals;
  /** Matching lines per text. */
  maxMatches: number;
  context: number;
}

/** The numbers of a text's first matching lines, and its lines from `context` before the first to as many after the last. */
export interface LineHits {
  numbers: number[];
  window: string;
}

/** A Store method may call this again for one text, when it had to start over. */
export type OnHit<T> = (source: T, hits: LineHits, column: string) => void;

export type RunText = 'junit' | 'buildLog';

export interface Store {
  /** For messages; without any password. */
  readonly name: string;
  /** The same store, whose reads fail once `signal` aborts. */
  until(signal: AbortSignal): Store;
  close(): Promise<void>;

  /** Adds the runs that are new, each whole or not at all, and returns their number. */
  addRuns(runs: RunRecord[]): Promise<number>;
  /** Puts these in the place of the stored runs with their ids, which must have finished at the same times. */
  replaceRuns(runs: RunRecord[]): Promise<void>;
  /** Adds or replaces bugs, and returns how many that changed. */
  addBugs(bugs: BugRecord[]): Promise<number>;
  /** Merges small files, and removes what an interrupted writer left behind. */
  tidy(): Promise<void>;
  /** Removes the runs that finished before `time`, and returns their number. */
  prune(time: Time): Promise<number>;

  /** Those of `ids` that are stored, with their metadata. */
  find(ids: RunId[]): Promise<CiRun[]>;
  report(id: RunId): Promise<string | undefined>;
  /** All that is kept of a run. */
  record(id: RunId): Promise<RunRecord | undefined>;
  /** The runs that name their payload. */
  payloads(): Promise<(RunId & { payload: string })[]>;
  jobs(selection: Selection): Promise<JobTotals[]>;
  /** Oldest first. */
  outcomes(selection: Selection): Promise<RunOutcome[]>;
  /** When each run finished, in no order. */
  finishTimes(selection: Selection): Promise<Time[]>;
  /** Newest first. */
  runs(selection: Selection, most: number): Promise<CiRun[]>;
  /** The number of runs that have each value in that list. */
  tally(list: ListName, selection: Selection): Promise<Map<string, number>>;
  /** The runs that have any of `values` in that list, with those that they have; without `values`, whole lists. */
  holders(list: ListName, selection: Selection, values?: string[]): Promise<Holder[]>;
  /** Of `traits`; without them, of every trait that an unexplained failure has. */
  traitCounts(selection: Selection, traits?: string[]): Promise<TraitCount[]>;
  bugs(): Promise<Bug[]>;
  grepRuns(texts: RunText[], query: LineQuery, selection: Selection, onHit: OnHit<CiRun>): Promise<void>;
  grepBugs(query: LineQuery, onHit: OnHit<Bug>): Promise<void>;
}

export class TimeLimitError extends UsageError {}

/** Runs `work` on a view of the store whose queries are stopped after `ms`, or once `abandoned` aborts. */
export async function withTimeLimit<T>(
  store: Store,
  ms: number,
  work: (limited: Store) => Promise<T>,
  abandoned?: AbortSignal,
): Promise<T> {
  const control = new AbortController();
  // Each request to each shard listens to it.
  setMaxListeners(0, control.signal);
  const message = `the query took more than ${formatDuration(ms)} and was stopped; narrow it to fewer jobs or days.`;
  const stop = (): void => control.abort(new TimeLimitError(message));
  const timer = setTimeout(stop, Math.min(ms, 2 ** 31 - 1));
  abandoned?.addEventListener('abort', stop);
  try {
    return await work(store.until(control.signal));
  } finally {
    clearTimeout(timer);
    abandoned?.removeEventListener('abort', stop);
  }
}
