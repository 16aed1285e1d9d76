import { readAll } from '../../bundle/content.ts';
import type { Entry, ReadOptions } from '../../bundle/entry.ts';
import { messageOf } from '../../model/errors.ts';
import { DEFAULT_LIMITS, type Limits } from '../../model/limits.ts';
import type { Source } from '../../model/observation.ts';
import type { Knowledge } from '../knowledge.ts';
import { scanAuditLog } from './audit-file.ts';
import { keepingCiLog } from './ci-log.ts';
import { ExpectedLogs } from './collector.ts';
import type { ScanContext } from './context.ts';
import { scanDumpedLogs } from './dumped-logs.ts';
import { Harvest } from './harvest.ts';
import { scanJunit } from './junit-file.ts';
import { scanLogFile } from './log-file.ts';
import { scanLooseText } from './loose-text.ts';
import { matcherFor } from './matcher.ts';
import { scanObjectFile, WantedResources } from './object-file.ts';
import { ScanPool } from './pool.ts';
import { Retention } from './retention.ts';
import { settleLooseText } from './survey.ts';
import { sourceOf } from './writers.ts';

export interface ScanInput {
  name: string;
  entries(options: ReadOptions): AsyncIterable<Entry> | Iterable<Entry>;
}

export interface ScanProgress {
  input: string;
  files: number;
  bytes: number;
  /** The share of this input that has been read, where its size is known. */
  share?: number;
}

export interface ScanOptions {
  limits?: Limits;
  /** Threads besides the main one; by default as many as the input repays. */
  workers?: number;
  /** Keep the lines around each piece of evidence. */
  context?: boolean;
  onProgress?(progress: ScanProgress): void;
}

const MIN_CHUNK_BYTES = 2 * 1024 * 1024;
// The scanner reserves many times a chunk's size in its 32-bit memory.
const MAX_CHUNK_BYTES = 32 * 1024 * 1024;

/** Reads every input once. */
export async function scanInputs(
  inputs: readonly ScanInput[],
  knowledge: Knowledge,
  options: ScanOptions,
): Promise<Harvest> {
  const { limits = DEFAULT_LIMITS, workers } = options;
  const harvest = new Harvest();
  const matcher = matcherFor(knowledge.signals);
  const chunkBytes = Math.min(Math.max(MIN_CHUNK_BYTES, Math.ceil(limits.lineBytes / 8) * 16), MAX_CHUNK_BYTES);
  const pool = new ScanPool({ matcher, rules: knowledge.rules, chunkBytes, workers });
  const wanted = new WantedResources(knowledge);
  const expectedLogs = new ExpectedLogs();
  const progress: ScanProgress = { input: '', files: 0, bytes: 0 };
  const scan: ScanContext = {
    knowledge,
    matcher,
    pool,
    harvest,
    retention: new Retention(harvest.problems),
    limits,
    keepsContext: options.context ?? false,
    addBytes(count) {
      harvest.bytes += count;
      options.onProgress?.({
        input: progress.input,
        share: progress.share,
        files: harvest.files,
        bytes: harvest.bytes,
      });
    },
    problem: ({ file }, reason) => harvest.problems.push({ file, reason }),
  };
  const readOptions: ReadOptions = {
    limits,
    onProblem: (problem) => harvest.problems.push(problem),
    onProgress: (done, total) => (progress.share = total ? done / total : undefined),
    wanted: (origin) =>
      origin.content === 'other'
        ? (origin.audit ?? origin.tsdb) === true
        : origin.content !== 'objects' || wanted.includes(origin),
  };
  try {
    for (const [index, input] of inputs.entries()) {
      Object.assign(progress, { input: input.name, share: undefined });
      for await (const entry of input.entries(readOptions)) {
        if (!readOptions.wanted?.(entry.origin, entry.path)) continue;
        harvest.files++;
        harvest.layouts.add(entry.origin.layout);
        if (entry.origin.layout === 'cluster-info' && entry.origin.plural) harvest.dumps.add(index);
        const source = sourceOf(index, entry.path, entry.origin);
        expectedLogs.note(entry.origin, source);
        await scanEntry(entry, source, wanted, scan).catch((error: unknown) => scan.problem(source, messageOf(error)));
      }
    }
    await pool.drain();
    scan.retention.shed();
    expectedLogs.reportMissing(harvest);
    if (harvest.layouts.has('loose') || harvest.outputs.size > 0) settleLooseText(harvest);
  } finally {
    await pool.close();
  }
  return harvest;
}

async function scanEntry(entry: Entry, source: Source, wanted: WantedResources, scan: ScanContext): Promise<void> {
  if (entry.origin.audit) return scanAuditLog(entry, source, scan);
  if (entry.origin.tsdb) return (await import('./tsdb.ts')).scanTsdb(entry, source, scan);
  switch (entry.origin.content) {
    case 'log':
      if (entry.origin.layout === 'cluster-info') return scanDumpedLogs(entry, source, scan);
      return keepingCiLog(entry, source, scan, (log) => scanLogFile(log, source, scan));
    case 'objects':
    case 'document':
      return scanObjectFile(entry, source, wanted, scan);
    case 'junit': {
      const content = await readAll(entry, scan.limits.documentBytes);
      scan.addBytes(content.length);
      return scanJunit(content, source, scan);
    }
    default:
      return keepingCiLog(entry, source, scan, (text) => scanLooseText(text, source, scan));
  }
}
