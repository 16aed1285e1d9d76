// Decodes and matches the lines of a log that the scanner marked.
import { parseLogLine } from '../../formats/log-line.ts';
import { withoutControls } from '../../formats/text.ts';
import { MAX_EVIDENCE_LENGTH, type Evidence } from '../../model/evidence.ts';
import type { Episode, Source } from '../../model/observation.ts';
import type { Span, Time } from '../../model/time.ts';
import { CONTEXT_LINES } from './citations.ts';
import { EpisodeCollector } from './episodes.ts';
import type { LinePosition, Run } from './line-scanner.ts';
import { occurrenceOf, type ErrorTemplate } from './log-line.ts';
import { isKnown, type Matcher } from './matcher.ts';
import type { WrittenLine } from './sighting.ts';
import { joinLines, type WaitingLines } from './waiting-lines.ts';

export interface ChunkJob {
  source: Source;
  context: boolean;
}

/** Line numbers in it count from the chunk's start. */
export interface ChunkResult extends Span {
  episodes: Episode[];
  errors: ErrorTemplate[];
  waiting: WaitingLines | undefined;
  lines: number;
}

const NEWLINE = 10;
const ESCAPE = 27;
const MAX_TEMPLATES = 300;
const ERROR_BYTES = 1000;
// Enough of a line to hold its time.
const HEAD_BYTES = 120;
const STARTS_WITH_TIME = /^(?:\d|[IWEF]\d|[A-Z][a-z]{2} +\d)/;
// How far a line without a time, such as part of a stack trace, looks for one.
const MAX_LINES_TO_A_TIME = 150;

export function scanLogChunk(bytes: Buffer, job: ChunkJob, matcher: Matcher): ChunkResult {
  if (!bytes.includes(ESCAPE) && !bytes.includes(0)) return new ChunkScan(bytes, job, matcher).run();
  // Colour codes may stand in the middle of a message, so a copy without them is scanned.
  const written = bytes.toString('latin1');
  return new ChunkScan(Buffer.from(withoutControls(written), 'latin1'), job, matcher, written.split('\n')).run();
}

class ChunkScan {
  private readonly collector = new EpisodeCollector();
  private span: Span = {};

  constructor(
    private readonly bytes: Buffer,
    private readonly job: ChunkJob,
    private readonly matcher: Matcher,
    /** The lines to cite, a byte to a character, where `bytes` is a cleaned copy. */
    private readonly originals?: string[],
  ) {}

  run(): ChunkResult {
    this.span = { start: this.timeFrom(0), end: this.timeBefore(this.bytes.length) };
    const { runs, lines } = this.matcher.scanner.scan(this.bytes);
    const templates = new Map<number, Run>();
    const knownTemplates = new Set<Run>();
    const waiting: LinePosition[] = [];
    for (const run of runs) {
      if (run.count === 1 && run.severity === undefined && this.matcher.canWait(run.anchors)) {
        waiting.push(run.first);
        continue;
      }
      const known = run.anchors.length > 0 && this.matchRun(run);
      if (run.severity === undefined || (known && run.severity !== 'fatal')) continue;
      const template = templates.get(run.template);
      if (template) template.count += run.count;
      else if (templates.size < MAX_TEMPLATES || run.severity === 'fatal') templates.set(run.template, run);
      if (known) knownTemplates.add(run);
      if (template && run.last.line > template.last.line) template.last = run.last;
    }
    const errors = [...templates.values()].map((template) =>
      this.errorTemplate(template, knownTemplates.has(template)),
    );
    return {
      episodes: this.collector.finish(),
      errors,
      waiting: this.waitingLines(waiting),
      lines,
      start: this.span.start,
      end: this.span.end,
    };
  }

  private matchRun({ first, last, count, anchors }: Run): boolean {
    const { source } = this.job;
    const { occurrence } = occurrenceOf(this.written(first), source);
    const matches = this.matcher.match(occurrence.message, anchors);
    if (matches.length === 0) return false;
    occurrence.time ??= this.inheritedTime(first);
    occurrence.count = count;
    if (count > 1) {
      occurrence.until = this.timeOfLine(last.start, last.end) ?? this.inheritedTime(last);
      occurrence.lastRepeat = () => occurrenceOf(this.written(last), source).occurrence;
    }
    this.collector.add(occurrence, matches);
    return matches.some(isKnown);
  }

  private errorTemplate({ first, last, count, severity }: Run, known: boolean): ErrorTemplate {
    const { line, start, end } = first;
    const written = this.written({ line, start, end: Math.min(end, start + ERROR_BYTES) });
    return {
      first: written,
      lastHead: count > 1 ? this.textOf(last.start, Math.min(last.end, last.start + HEAD_BYTES)) : '',
      inheritedTime: STARTS_WITH_TIME.test(written.text) ? undefined : this.inheritedTime(first),
      count,
      fatal: severity === 'fatal',
      known,
    };
  }

  private waitingLines(positions: LinePosition[]): WaitingLines | undefined {
    if (positions.length === 0) return undefined;
    const bytesOf = (position: LinePosition): Uint8Array =>
      this.originals ? Buffer.from(this.written(position).text) : this.bytes.subarray(position.start, position.end);
    return {
      bytes: joinLines(positions.map(bytesOf)),
      numbers: positions.map(({ line }) => line),
      contexts: this.job.context ? positions.map((position) => this.contextOf(position)) : undefined,
    };
  }

  private written(position: LinePosition): WrittenLine {
    const original = this.originals?.[position.line - 1]?.replace(/^\0+/, '');
    const text = original
      ? Buffer.from(original, 'latin1')
          .toString()
          .replace(/\r\0?$/, '')
      : this.textOf(position.start, position.end);
    return { line: position.line, text, context: this.job.context ? this.contextOf(position) : undefined };
  }

  private contextOf({ start }: LinePosition): Evidence['context'] {
    const end = this.endOfLine(start);
    const shown = (from: number, to: number): string => this.textOf(from, Math.min(to, from + MAX_EVIDENCE_LENGTH));
    const context = { before: [] as string[], after: [] as string[] };
    for (let at = start; at > 0 && context.before.length < CONTEXT_LINES; at = this.startOfLine(at - 1)) {
      context.before.unshift(shown(this.startOfLine(at - 1), at - 1));
    }
    for (
      let at = end + 1;
      at < this.bytes.length && context.after.length < CONTEXT_LINES;
      at = this.endOfLine(at) + 1
    ) {
      context.after.push(shown(at, this.endOfLine(at)));
    }
    return context;
  }

  /** That of the record which a line continues. A log with no time at either end is not searched for each line. */
  private inheritedTime({ start }: LinePosition): Time | undefined {
    return (this.span.start ?? this.span.end) === undefined ? undefined : this.timeBefore(start);
  }

  /** The time of the first line from `start` on that has one. */
  private timeFrom(start: number): Time | undefined {
    let time: Time | undefined;
    for (
      let at = start, tried = 0;
      time === undefined && at < this.bytes.length && tried < MAX_LINES_TO_A_TIME;
      tried++
    ) {
      time = this.timeOfLine(at, this.endOfLine(at));
      at = this.endOfLine(at) + 1;
    }
    return time;
  }

  /** The time of the last line before `position` that has one. */
  private timeBefore(position: number): Time | undefined {
    let time: Time | undefined;
    for (let at = position, tried = 0; time === undefined && at > 0 && tried < MAX_LINES_TO_A_TIME; tried++) {
      const start = this.startOfLine(at - 1);
      time = this.timeOfLine(start, at - 1);
      at = start;
    }
    return time;
  }

  private timeOfLine(start: number, end: number): Time | undefined {
    return parseLogLine(this.textOf(start, Math.min(end, start + HEAD_BYTES))).time;
  }

  private textOf(start: number, end: number): string {
    return this.bytes.toString('utf8', start, this.bytes[end - 1] === 13 ? end - 1 : end);
  }

  private endOfLine(position: number): number {
    const end = this.bytes.indexOf(NEWLINE, position);
    return end < 0 ? this.bytes.length : end;
  }

  /** Of the line that ends at `position`. */
  private startOfLine(position: number): number {
    return position === 0 ? 0 : this.bytes.lastIndexOf(NEWLINE, position - 1) + 1;
  }
}
