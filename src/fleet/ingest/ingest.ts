import { isRemote } from '../../bundle/remote/index.ts';
import { compareText } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { Report } from '../../model/report.ts';
import { seconds } from '../../model/time.ts';
import { runKey, type RunRecord } from '../run.ts';
import type { Store } from '../store/store.ts';
import { reasonTrait } from '../triage/reasons.ts';
import { childLocation, withChildReasons } from './children.ts';
import { discoverRuns, parentsLast, type RunSource } from './discover.ts';
import { UnfinishedRun } from './metadata.ts';
import { readRun, reanalyzed } from './record.ts';

export interface IngestTotals {
  found: number;
  added: number;
  known: number;
  /** Stored before, and analysed again. */
  updated: number;
  unfinished: number;
  broken: number;
}

export interface IngestOptions {
  /** Runs downloaded at once. */
  concurrency: number;
  keepDamaged?: boolean;
  /** Read the runs that are stored already too, and replace them. */
  reanalyze?: boolean;
  /** For runs whose files do not name theirs. */
  payload?: string;
  onSkip(location: string, reason: string): void;
  onProgress?(done: number, totals: IngestTotals): void;
}

// Batches are small, since a search decompresses a whole batch to look at one run, and an ingest that is killed loses
// the batch that it was filling.
const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_RUNS = 200;
const BATCH_MS = seconds(15);
const LOOKUP_RUNS = 1000;

/** The runs in `inputs`, oldest first, so that a batch covers a short time. An input that fails does not stop the rest. */
export async function findRuns(
  inputs: string[],
  mostPerJob: number,
  onProblem: (message: string) => void,
): Promise<RunSource[]> {
  const found: RunSource[][] = [];
  for (const input of inputs) {
    try {
      const { runs, problems } = await discoverRuns(input, mostPerJob);
      found.push(runs);
      for (const { file, reason } of problems) onProblem(`${file}: ${reason}.`);
    } catch (error) {
      if (!(error instanceof UsageError) || inputs.length === 1) throw error;
      onProblem(error.message);
    }
  }
  return parentsLast(
    found.flat().sort((a, b) => a.buildId.length - b.buildId.length || compareText(a.buildId, b.buildId)),
  );
}

export async function ingest(store: Store, sources: RunSource[], options: IngestOptions): Promise<IngestTotals> {
  const ingestion = new Ingestion(store, options);
  await ingestion.read(sources);
  return ingestion.finish();
}

/** Analyses every stored run again, from what the store kept of it. */
export async function reanalyzeStored(store: Store, options: IngestOptions): Promise<IngestTotals> {
  const ingestion = new Ingestion(store, { ...options, reanalyze: true });
  const runs = parentsLast(
    (await store.outcomes({})).map(({ job, buildId }) => ({ job, buildId, location: runKey({ job, buildId }) })),
  );
  ingestion.totals.found = runs.length;
  for (const source of runs) {
    await ingestion.take(source, async () => {
      const record = await store.record(source);
      if (!record) throw new UsageError('it has been pruned');
      return reanalyzed(record);
    });
  }
  return ingestion.finish();
}

class Ingestion {
  readonly totals: IngestTotals = { found: 0, added: 0, known: 0, updated: 0, unfinished: 0, broken: 0 };
  private readonly seen = new Set<string>();
  private batch: RunRecord[] = [];
  private bytes = 0;
  private began = Date.now();

  constructor(
    private readonly store: Store,
    private readonly options: IngestOptions,
  ) {}

  async read(sources: RunSource[]): Promise<void> {
    const { keepDamaged, concurrency } = this.options;
    this.totals.found += sources.length;
    for (const source of sources) this.seen.add(runKey(source));
    const pending = this.toRead(sources);
    const work = async (): Promise<void> => {
      for await (const source of pending) await this.take(source, () => readRun(source, keepDamaged));
    };
    // Local runs wait for no download, so reading several at once would be no faster.
    const workers = sources.some(({ location }) => isRemote(location)) ? concurrency : 1;
    const results = await Promise.allSettled(Array.from({ length: workers }, work));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async take({ location }: RunSource, read: () => Promise<RunRecord>): Promise<void> {
    const { totals, options } = this;
    const run = await read().catch((error: unknown) => {
      totals[error instanceof UnfinishedRun ? 'unfinished' : 'broken']++;
      options.onSkip(location, messageOf(error));
    });
    if (run) await this.add(await this.withChildren({ ...run, payload: run.payload ?? options.payload }, location));
    const { added, known, updated, unfinished, broken } = totals;
    options.onProgress?.(added + known + updated + unfinished + broken + this.batch.length, totals);
  }

  async finish(): Promise<IngestTotals> {
    await this.commit();
    await this.store.tidy();
    return this.totals;
  }

  private async *toRead(sources: RunSource[]): AsyncGenerator<RunSource> {
    for (let start = 0; start < sources.length; start += LOOKUP_RUNS) {
      const some = sources.slice(start, start + LOOKUP_RUNS);
      const stored = new Set(this.options.reanalyze ? [] : (await this.store.find(some)).map(runKey));
      for (const source of some) {
        if (stored.has(runKey(source))) this.totals.known++;
        else yield source;
      }
    }
  }

  /** Stores the children of an aggregated job that is read from a URL, and takes its reason from those in the store. */
  private async withChildren(run: RunRecord, location: string): Promise<RunRecord> {
    if (!run.report.includes('"children":')) return run;
    const own = JSON.parse(run.report) as Report;
    const unread = isRemote(location)
      ? own.cluster.job?.children?.filter((child) => !this.seen.has(runKey(child)))
      : [];
    await this.read((unread ?? []).map((child) => ({ ...child, location: childLocation(location, child) })));
    await this.commit();
    const { report, reason } = await withChildReasons(own, async (child) => (await this.store.find([child]))[0]);
    const traits = reason ? [reasonTrait(reason.title), ...run.traits] : run.traits;
    return { ...run, ...reason, traits, report: JSON.stringify(report) };
  }

  private async add(run: RunRecord): Promise<void> {
    this.batch.push(run);
    this.bytes += run.junit.length + run.buildLog.length + run.report.length;
    const isFull = this.bytes >= BATCH_BYTES || this.batch.length >= BATCH_RUNS;
    if (isFull || Date.now() - this.began >= BATCH_MS) await this.commit();
  }

  private async commit(): Promise<void> {
    const { batch, store, totals } = this;
    [this.batch, this.bytes, this.began] = [[], 0, Date.now()];
    if (batch.length === 0) return;
    const runs = new Map(batch.map((run) => [runKey(run), run]));
    const stored = this.options.reanalyze ? await store.find(batch) : [];
    if (stored.length > 0)
      await store.replaceRuns(stored.map((old) => ({ ...runs.get(runKey(old))!, finished: old.finished })));
    const added = await store.addRuns(batch);
    totals.added += added;
    totals.updated += stored.length;
    totals.known += batch.length - added - stored.length;
  }
}
