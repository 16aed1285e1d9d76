// Decodes and matches the lines of a log that the scanner marked.
import { parseLogLine, type LogLine } from '../../formats/log-line.ts';
import { peelLinePrefix } from '../../formats/paste/index.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { MAX_EVIDENCE_LENGTH, type Evidence } from '../../model/evidence.ts';
import type { Episode, Source } from '../../model/observation.ts';
import type { Span, Time } from '../../model/time.ts';
import { citeText, CONTEXT_LINES } from './citations.ts';
import { EpisodeCollector, type Occurrence } from './episodes.ts';
import type { LinePosition, Run } from './line-scanner.ts';
import { errorLineMatch, unescapeQuotes, type Matcher } from './matcher.ts';
import { withJournalWriter, writerOfPath } from './writers.ts';

export interface ChunkJob {
  source: Source;
  context: boolean;
}

/** Line numbers in it count from the chunk's start. */
export interface ChunkResult extends Span {
  episodes: Episode[];
  lines: number;
}

const NEWLINE = 10;
const MAX_TEMPLATES = 300;
// How far a line without a time, such as part of a stack trace, looks for one.
const MAX_LINES_TO_A_TIME = 30;

export function scanLogChunk(bytes: Buffer, job: ChunkJob, matcher: Matcher): ChunkResult {
  return new ChunkScan(bytes, job, matcher).run();
}

class ChunkScan {
  private readonly collector = new EpisodeCollector();

  constructor(
    private readonly bytes: Buffer,
    private readonly job: ChunkJob,
    private readonly matcher: Matcher,
  ) {}

  run(): ChunkResult {
    const { runs, lines } = this.matcher.scanner.scan(this.bytes);
    const templates = new Map<number, Run & { known: boolean }>();
    for (const run of runs) {
      const known = run.anchors.length > 0 && this.matchRun(run);
      if (run.severity === undefined || (known && run.severity !== 'fatal')) continue;
      const template = templates.get(run.template);
      if (template) template.count += run.count;
      else if (templates.size < MAX_TEMPLATES) templates.set(run.template, { ...run, known });
      if (template && run.last.line > template.last.line) template.last = run.last;
    }
    for (const template of templates.values()) {
      const { occurrence, parsed } = this.read(template.first);
      const isFatal = template.severity === 'fatal' || parsed.level === 'fatal';
      this.collector.add(this.timed(occurrence, template), [
        errorLineMatch(occurrence.message, isFatal, template.known),
      ]);
    }
    return {
      episodes: this.collector.finish(),
      lines,
      start: this.timeFrom(0),
      end: this.timeBefore(this.bytes.length),
    };
  }

  private matchRun(run: Run): boolean {
    const { occurrence } = this.read(run.first);
    const matches = this.matcher.match(occurrence.message, run.anchors);
    if (matches.length === 0) return false;
    if (run.count > 1) occurrence.lastRepeat = () => this.read(run.last).occurrence;
    this.collector.add(this.timed(occurrence, run), matches);
    return true;
  }

  private timed(occurrence: Occurrence, { first, last, count }: Run): Occurrence {
    occurrence.time ??= this.timeBefore(first.start);
    occurrence.count = count;
    if (count > 1) occurrence.until = this.timeOfLine(last.start, last.end) ?? this.timeBefore(last.start);
    return occurrence;
  }

  private read(position: LinePosition): { occurrence: Occurrence; parsed: LogLine } {
    const text = this.textOf(position.start, position.end);
    const { source } = this.job;
    const peeled = source.excerpt ? peelLinePrefix(text, writerOfPath) : undefined;
    const parsed = parseLogLine(peeled?.text ?? text);
    const occurrence: Occurrence = {
      message: unescapeQuotes(parsed.body.slice(parsed.messageStart)),
      source: withJournalWriter(peeled?.writer ? { ...source, ...peeled.writer } : source, parsed),
      time: parsed.time,
      until: parsed.until,
      count: undefined,
      lastRepeat: undefined,
      cite: (matched) => this.cite(position, text, matched),
    };
    return { occurrence, parsed };
  }

  private cite(position: LinePosition, text: string, matched: string): NonEmpty<Evidence> {
    const cited = citeText(this.job.source, [{ line: position.line, text }], matched);
    if (this.job.context) cited[0].context = this.contextOf(position);
    return cited;
  }

  private contextOf({ start, end }: LinePosition): Evidence['context'] {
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
    return parseLogLine(this.textOf(start, Math.min(end, start + 200))).time;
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
