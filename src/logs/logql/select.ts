// Runs a log query: its selector over files and streams, then its pipeline over their lines.
import type { Origin } from '../../model/origin.ts';
import type { Time } from '../../model/time.ts';
import type { LineTime } from '../clock.ts';
import { JOURNAL_LABELS, POD_LABELS, type StreamLabels } from '../labels.ts';
import type { Literal } from '../prefilter.ts';
import { scanLogs, type LogEntry } from '../scan.ts';
import type { LogStore } from '../store.ts';
import { mostSelective } from './regex.ts';
import type { LabelMatcher, LogQuery, PipelineLine, PipelineStage } from './syntax.ts';

export interface LineSelectOptions {
  /** Adds `detected_level`, as Loki 3 does. */
  detectsLevel?: boolean;
  /** The time of lines that have none and follow none. */
  untimedAt?: Time;
  signal?: AbortSignal;
}

/**
 * A query copied from CI names its job in `invoker`. Logs that have no such label pass, so that it also runs on a
 * must-gather from that job.
 */
function passes({ label, test }: LabelMatcher, labels: StreamLabels): boolean {
  return test(labels.get(label) ?? '') || (label === 'invoker' && !labels.has(label));
}

export function selects(selector: LabelMatcher[], labels: StreamLabels): boolean {
  return selector.every((matcher) => passes(matcher, labels));
}

/** Whether a file with these labels can hold a selected stream, once its pod and its lines have added theirs. */
export function maySelect(selector: LabelMatcher[], labels: StreamLabels, origin: Origin, knowsPods: boolean): boolean {
  const mayGain = (label: string): boolean => {
    if (origin.pod) return !knowsPods && POD_LABELS.includes(label);
    return origin.content === 'text' || JOURNAL_LABELS.includes(label);
  };
  return selector.every((matcher) => passes(matcher, labels) || (!labels.has(matcher.label) && mayGain(matcher.label)));
}

/** Visits the lines that pass `query`, as its stages left them. `wanted` is asked first, since it costs less. */
export async function selectEntries(
  store: LogStore,
  { selector, stages }: LogQuery,
  options: LineSelectOptions & { wanted(entry: LogEntry): boolean },
  visit: (entry: LogEntry) => void,
): Promise<void> {
  const files = store.files.filter(
    (file) => file.searchFrom < file.size && maySelect(selector, file.labels, file.origin, true),
  );
  const selected = new Map<StreamLabels, boolean>();
  await scanLogs(store, files, { literals: literalsOf(stages), signal: options.signal }, (entry) => {
    const stream = entry.labels;
    if (!selected.has(stream)) selected.set(stream, selects(selector, stream));
    entry.time ??= options.untimedAt;
    if (!selected.get(stream) || !options.wanted(entry)) return;
    const row: PipelineLine = { line: entry.line, stream, labels: stream };
    if (options.detectsLevel) row.labels = new Map(stream).set('detected_level', levelName(entry));
    if (!stages.every((stage) => stage.apply(row))) return;
    entry.line = row.line;
    entry.labels = row.labels;
    visit(entry);
  });
}

function levelName({ level }: LogEntry): string {
  return level === 'warning' ? 'warn' : (level ?? 'unknown');
}

/** A line of a file can pass `stages` only if it holds one of these. */
export function literalsOf(stages: PipelineStage[]): Literal[] | undefined {
  const rewrite = stages.findIndex(({ rewritesLine }) => rewritesLine);
  return mostSelective(stages.slice(0, rewrite < 0 ? undefined : rewrite).map(({ literals }) => literals));
}

interface LineOptions extends LineSelectOptions {
  /** Included. With either bound, lines without a time are left out. */
  from?: LineTime;
  /** Not included. */
  to?: LineTime;
  limit: number;
  /** The newest lines, newest first. */
  backward?: boolean;
  /** Go on from this line of an earlier answer. */
  after?: LogEntry;
}

interface Lines {
  entries: LogEntry[];
  /** Whether the limit left any out. */
  more: boolean;
}

// Lines without a time come first, as a file's header does.
function compareStamps(a: LineTime, b: LineTime): number {
  return (a.time ?? 0) - (b.time ?? 0) || a.nanos - b.nanos;
}

function compareEntries(a: LogEntry, b: LogEntry): number {
  return compareStamps(a, b) || a.file.index - b.file.index || a.offset - b.offset;
}

/** The first `limit` lines of all streams in time order. A log need not be in order itself. */
export async function queryLines(store: LogStore, query: LogQuery, options: LineOptions): Promise<Lines> {
  const { from, to, limit, after } = options;
  const compare = options.backward ? (a: LogEntry, b: LogEntry) => compareEntries(b, a) : compareEntries;
  const entries: LogEntry[] = [];
  let firstLeftOut: LogEntry | undefined;
  const trim = (): void => {
    firstLeftOut = entries.sort(compare).splice(limit)[0] ?? firstLeftOut;
  };
  const wanted = (entry: LogEntry): boolean =>
    (entry.time !== undefined || (!from && !to)) &&
    (!from || compareStamps(entry, from) >= 0) &&
    (!to || compareStamps(entry, to) < 0) &&
    (!after || compare(entry, after) > 0) &&
    (!firstLeftOut || compare(entry, firstLeftOut) < 0);

  await selectEntries(store, query, { ...options, wanted }, (entry) => {
    if (entries.push(entry) > limit * 1.5 + 1000) trim();
  });
  trim();
  return { entries, more: firstLeftOut !== undefined };
}
