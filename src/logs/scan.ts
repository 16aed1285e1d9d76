// Turns the lines of a store into entries with a time and labels.
import { setImmediate } from 'node:timers/promises';
import { parseLogLine, type Level, type LogLine } from '../formats/log-line.ts';
import { LogClock, NO_STAMP, type LineTime } from './clock.ts';
import { addLabels, labelsOfLine, type StreamLabels } from './labels.ts';
import { prefilterFor, type Literal } from './prefilter.ts';
import { decodeLine, lineEnd, LogReader } from './reader.ts';
import type { LogFile, LogStore } from './store.ts';

/** One line of a log, as a collector would have sent it to Loki. */
export interface LogEntry extends LineTime {
  /** Without the kubelet's or the journal's prefix. */
  line: string;
  labels: StreamLabels;
  level: Level | undefined;
  file: LogFile;
  offset: number;
}

interface ScanOptions {
  /** Lines that hold none of these may be left out. */
  literals?: Literal[];
  signal?: AbortSignal;
}

const MS_BETWEEN_PAUSES = 30;
const BYTES_BETWEEN_LOOKS = 4096;

/** Visits the lines of `files` in the order in which they were written down. Empty lines are left out. */
export async function scanLogs(
  store: LogStore,
  files: LogFile[],
  { literals, signal }: ScanOptions,
  visit: (entry: LogEntry) => void,
): Promise<void> {
  const reader = new LogReader(store);
  const clock = new LogClock(store);
  const prefilter = prefilterFor(literals);
  let [sinceLook, nextPause] = [0, performance.now() + MS_BETWEEN_PAUSES];
  // A server must go on answering, and notice a client that has left. A line's cost depends on the query.
  const isDue = (bytes: number): boolean => {
    if ((sinceLook += bytes) < BYTES_BETWEEN_LOOKS) return false;
    sinceLook = 0;
    return performance.now() > nextPause;
  };
  const pause = async (): Promise<void> => {
    await setImmediate();
    signal?.throwIfAborted();
    nextPause = performance.now() + MS_BETWEEN_PAUSES;
  };
  for (const file of files) {
    const entries = new EntryMaker(store, file, clock);
    for (const { bytes, offset } of reader.chunks(file, literals ? file.searchFrom : 0)) {
      const nextLine = prefilter(bytes);
      for (let start = nextLine(0); start < bytes.length;) {
        const end = lineEnd(bytes, start);
        const entry = entries.make(decodeLine(bytes, start, end), offset + start, offset + end + 1);
        if (entry.line) visit(entry);
        if (isDue(end - start + 1)) await pause();
        start = nextLine(end + 1);
      }
      if (isDue(bytes.length)) await pause();
    }
  }
}

/** Makes entries of some of one file's lines, which it is given in order. */
class EntryMaker {
  readonly #store: LogStore;
  readonly #file: LogFile;
  readonly #clock: LogClock;
  #streams: Map<string, StreamLabels> | undefined;
  #stamp = NO_STAMP;
  #seenUpTo = 0;

  constructor(store: LogStore, file: LogFile, clock: LogClock) {
    this.#store = store;
    this.#file = file;
    this.#clock = clock;
  }

  make(raw: string, offset: number, nextOffset: number): LogEntry {
    const file = this.#file;
    const parsed = parseLogLine(raw);
    if (parsed.time !== undefined) this.#stamp = this.#clock.stamp(file, raw, parsed.time);
    else this.#stamp = this.#clock.lastStamp(file, this.#seenUpTo, offset) ?? this.#stamp;
    this.#seenUpTo = nextOffset;
    const { time, nanos } = this.#stamp;
    const labels = file.origin.pod ? file.labels : this.#streamOf(raw, parsed);
    return { time, nanos, line: parsed.packed ?? parsed.body, labels, level: parsed.level, file, offset };
  }

  // The lines of one stream share one labels object, so a query tests its selector once per stream and not once per
  // line.
  #streamOf(raw: string, parsed: LogLine): StreamLabels {
    const own = labelsOfLine(raw, parsed);
    if (!own) return this.#file.labels;
    const key = raw.startsWith('{') ? JSON.stringify(own) : `${parsed.host} ${parsed.program}`;
    this.#streams ??= new Map();
    if (!this.#streams.has(key)) {
      if (typeof own.host === 'string') own.host = this.#store.facts.nodeCalled(own.host);
      this.#streams.set(key, addLabels(new Map(this.#file.labels), own));
    }
    return this.#streams.get(key)!;
  }
}

/** The labels of every stream. Journals and loose files hold several each, so they are read to find them. */
export async function listStreams(store: LogStore): Promise<StreamLabels[]> {
  const streams = new Set(store.files.filter(({ origin }) => origin.pod).map(({ labels }) => labels));
  const mixed = store.files.filter(({ origin }) => !origin.pod);
  await scanLogs(store, mixed, {}, ({ labels }) => streams.add(labels));
  return [...streams];
}
