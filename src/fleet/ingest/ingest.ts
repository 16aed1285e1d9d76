import { isRemote } from '../../bundle/remote/index.ts';
import { compareText } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { seconds } from '../../model/time.ts';
import { runKey, type RunRecord } from '../run.ts';
import type { Store } from '../store/store.ts';
import { discoverRuns, type RunSource } from './discover.ts';
import { UnfinishedRun } from './metadata.ts';
import { readRun } from './read-run.ts';

export interface IngestTotals {
  found: number;
  added: number;
  known: number;
  unfinished: number;
  broken: number;
}

export interface IngestOptions {
  /** Runs downloaded at once. */
  concurrency: number;
  keepDamaged?: boolean;
  onSkip(location: string, reason: string): void;
  onProgress?(done: number, totals: IngestTotals): void;
}

// A batch is what a search must decompress to look at one run, and the most that a killed ingest has to read again.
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
      found.push(await discoverRuns(input, mostPerJob, ({ file, reason }) => onProblem(`${file}: ${reason}.`)));
    } catch (error) {
      if (!(error instanceof UsageError) || inputs.length === 1) throw error;
      onProblem(error.message);
    }
  }
  return found.flat().sort((a, b) => a.buildId.length - b.buildId.length || compareText(a.buildId, b.buildId));
}

export async function ingest(store: Store, sources: RunSource[], options: IngestOptions): Promise<IngestTotals> {
  const totals: IngestTotals = { found: sources.length, added: 0, known: 0, unfinished: 0, broken: 0 };
  const batch = new Batch(store, totals);
  const pending = notYetStored(store, sources, totals);
  const work = async (): Promise<void> => {
    for await (const source of pending) {
      const run = await readRun(source, options.keepDamaged).catch((error: unknown) => {
        totals[error instanceof UnfinishedRun ? 'unfinished' : 'broken']++;
        options.onSkip(source.location, messageOf(error));
      });
      if (run) await batch.add(run);
      options.onProgress?.(totals.added + totals.known + totals.unfinished + totals.broken + batch.runs.length, totals);
    }
  };
  // Reading from a disk is all computing, which one at a time does as quickly.
  const workers = sources.some(({ location }) => isRemote(location)) ? options.concurrency : 1;
  const results = await Promise.allSettled(Array.from({ length: workers }, work));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  await batch.commit();
  await store.tidy();
  return totals;
}

async function* notYetStored(store: Store, sources: RunSource[], totals: IngestTotals): AsyncGenerator<RunSource> {
  for (let start = 0; start < sources.length; start += LOOKUP_RUNS) {
    const some = sources.slice(start, start + LOOKUP_RUNS);
    const stored = new Set((await store.find(some)).map(runKey));
    for (const source of some) {
      if (stored.has(runKey(source))) totals.known++;
      else yield source;
    }
  }
}

class Batch {
  runs: RunRecord[] = [];
  private bytes = 0;
  private began = Date.now();

  constructor(
    private readonly store: Store,
    private readonly totals: IngestTotals,
  ) {}

  async add(run: RunRecord): Promise<void> {
    this.runs.push(run);
    this.bytes += run.junit.length + run.buildLog.length + run.report.length;
    if (this.bytes >= BATCH_BYTES || this.runs.length >= BATCH_RUNS || Date.now() - this.began >= BATCH_MS)
      await this.commit();
  }

  async commit(): Promise<void> {
    const { runs } = this;
    [this.runs, this.bytes, this.began] = [[], 0, Date.now()];
    if (runs.length === 0) return;
    const added = await this.store.addRuns(runs);
    this.totals.added += added;
    this.totals.known += runs.length - added;
  }
}
