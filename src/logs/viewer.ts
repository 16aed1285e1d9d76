// Lists the logs, and reads a page of one, for the served report and for MCP.
import { parseLogLine } from '../formats/log-line.ts';
import { toIso } from '../model/time.ts';
import { LogClock } from './clock.ts';
import { labelRecord } from './labels.ts';
import { LogReader } from './reader.ts';
import type { LogFile, LogStore } from './store.ts';
import type { FilePage, FileSummary } from './viewer-types.ts';

export function listFiles({ files }: LogStore): FileSummary[] {
  return files.map(({ input, path, size, labels }) => ({ input, path, size, labels: labelRecord(labels) }));
}

/** `count` lines from the one numbered `first`. */
export function readPage(store: LogStore, file: LogFile, first: number, count: number): FilePage {
  const reader = new LogReader(store);
  let [total, from, to] = [0, file.size, file.size];
  for (const offset of reader.lineStarts(file)) {
    total++;
    if (total === first) from = offset;
    if (total === first + count) to = offset;
  }
  const clock = new LogClock(store);
  const lines = [...reader.lines(file, from, to)].map(({ text }, index) => {
    const { level = null, time } = parseLogLine(text);
    return {
      number: first + index,
      text,
      level,
      time: time === undefined ? null : toIso(clock.stamp(file, text, time).time),
    };
  });
  return { lines, total };
}
