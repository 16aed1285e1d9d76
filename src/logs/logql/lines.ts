import type { LineTime } from '../clock.ts';
import type { LogEntry } from '../scan.ts';
import type { LogStore } from '../store.ts';
import { selectEntries, type LineSelectOptions } from './select.ts';
import type { LogQuery } from './syntax.ts';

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
