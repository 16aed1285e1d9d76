// Steps that a log's lines pass through. Each takes and yields batches, since a promise per line would be slow.
import { parseLogLine, type Level, type LogLine } from '../../formats/log-line.ts';
import { parseTime } from '../../formats/time.ts';
import { UsageError } from '../../model/errors.ts';
import { withYearOf, type Time } from '../../model/time.ts';
import type { Bundle } from '../store/bundle.ts';
import { textChunks } from '../store/file-content.ts';
import type { StoredFile } from '../store/source.ts';

export type Lines = AsyncIterable<string[]>;

export interface LineOptions {
  /** Milliseconds before the moment of gathering. */
  since?: number;
  sinceTime?: Time;
  /** The last so many lines; all if negative. */
  tail?: number;
  levels?: Level[];
}

const RUNTIME_LINE = /^(\d{4}-\S+) std(?:out|err) ([FP])(?: |$)/;
const KUBELET_STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) /;

export async function* linesOf(bundle: Bundle, file: StoredFile): Lines {
  for await (const chunk of textChunks(bundle, file)) yield chunk.replace(/\n$/, '').split('\n');
}

/** Turns the container runtime's own files into what `oc logs --timestamps` prints. */
export async function* withoutRuntimeFraming(lines: Lines): Lines {
  let unfinished = '';
  for await (const batch of lines) {
    yield batch.flatMap((line) => {
      const [prefix, stamp, tag] = RUNTIME_LINE.exec(line) ?? [];
      if (!prefix) return [line];
      const joined = (unfinished || `${stamp} `) + line.slice(prefix.length);
      unfinished = tag === 'P' ? joined : '';
      return unfinished ? [] : [joined];
    });
  }
  if (unfinished) yield [unfinished];
}

/** Parts of one log, oldest first, without the lines at the start of each that the part before it had. */
export async function* withoutOverlap(parts: Lines[]): Lines {
  // The newest time so far, and the lines that have it.
  let end = { time: -Infinity, texts: new Set<string>() };
  for (const part of parts) {
    let overlapping = true;
    const isNew = (line: string): boolean => {
      const time = parseTime(line);
      if (time === undefined) return true;
      const text = withoutStamp(line);
      overlapping &&= time < end.time || (time === end.time && end.texts.has(text));
      if (time > end.time) end = { time, texts: new Set() };
      if (time === end.time) end.texts.add(text);
      return !overlapping;
    };
    for await (const batch of part) yield batch.filter(isNew);
  }
}

export function withoutStamp(line: string): string {
  return line.replace(KUBELET_STAMP, '');
}

/** Keeps the lines that pass `test`. One for which it is undefined, such as a stack trace, goes with the line before. */
export async function* keepWhere(lines: Lines, test: (line: LogLine) => boolean | undefined): Lines {
  let keeping = false;
  for await (const batch of lines) yield batch.filter((line) => (keeping = test(parseLogLine(line)) ?? keeping));
}

export function narrowLines(bundle: Bundle, file: string, all: Lines, options: LineOptions): Lines {
  const { levels = [], tail = -1 } = options;
  const start = startTime(bundle, options);
  let lines = start === undefined ? all : since(bundle, file, all, start);
  if (levels.length > 0)
    lines = keepWhere(
      lines,
      ({ level }) => level && levels.includes(level === 'fatal' && levels.includes('error') ? 'error' : level),
    );
  return tail < 0 ? lines : lastLines(lines, tail);
}

function startTime(bundle: Bundle, options: LineOptions): Time | undefined {
  if (options.since === undefined) return options.sinceTime;
  if (options.sinceTime !== undefined) throw new UsageError('give either --since or --since-time, not both.');
  if (bundle.now === undefined)
    throw new UsageError(
      '--since counts from the moment of gathering, which this bundle does not tell. Use --since-time.',
    );
  return bundle.now - options.since;
}

async function* since(bundle: Bundle, file: string, lines: Lines, start: Time): Lines {
  let timed: boolean | undefined;
  yield* keepWhere(lines, ({ time }) => {
    timed ||= time !== undefined;
    return time === undefined ? undefined : withYearOf(time, start) >= start;
  });
  if (timed === false) bundle.warn({ file, reason: 'its lines have no times, so none is known to be recent enough' });
}

async function* lastLines(lines: Lines, count: number): Lines {
  let kept: string[] = [];
  for await (const batch of lines) kept = count === 0 ? [] : kept.concat(batch).slice(-count);
  yield kept;
}

export async function* asChunks(lines: Lines, show: (line: string) => string = (line) => line): AsyncGenerator<string> {
  for await (const batch of lines) if (batch.length > 0) yield `${batch.map(show).join('\n')}\n`;
}
