// The hot path: one pass over the bytes of a log, decoding only the lines that an anchor or an error level marks.
import { parseLogLine, type LogLine } from '../../formats/log-line.ts';
import { peelLinePrefix } from '../../formats/paste/index.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { MAX_EVIDENCE_LENGTH, type Evidence } from '../../model/evidence.ts';
import type { Episode, Source } from '../../model/observation.ts';
import type { Span, Time } from '../../model/time.ts';
import { citeText, CONTEXT_LINES } from './citations.ts';
import { EpisodeCollector, type Occurrence } from './episodes.ts';
import { bodyStart, errorLineMatch, startsWithError, templateHash } from './error-lines.ts';
import { unescapeQuotes, type Matcher } from './matcher.ts';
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

interface Position {
  line: number;
  start: number;
  end: number;
}

interface ErrorTemplate {
  first: Position;
  last: Position;
  count: number;
  known: boolean;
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
  private readonly templates = new Map<number, ErrorTemplate>();

  constructor(
    private readonly bytes: Buffer,
    private readonly job: ChunkJob,
    private readonly matcher: Matcher,
  ) {}

  run(): ChunkResult {
    const { bytes, matcher } = this;
    const hits = matcher.prefilter.find(bytes);
    let nextHit = 0;
    let line = 0;
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      end = this.endOfLine(start);
      line++;
      const body = bodyStart(bytes, start, end);
      let isError = startsWithError(bytes, body);
      let known = false;
      if (nextHit < hits.length && hits[nextHit]! < end) {
        const anchors: number[] = [];
        for (; nextHit < hits.length && hits[nextHit]! < end; nextHit += 2) {
          if (matcher.isLevelAnchor(hits[nextHit + 1]!)) isError = true;
          else anchors.push(hits[nextHit + 1]!);
        }
        known = anchors.length > 0 && this.matchLine({ line, start, end }, anchors);
      }
      // `F` and `p` start klog's fatal lines and Go's panics.
      if (isError && (!known || bytes[body] === 70 || bytes[body] === 112)) {
        this.countError(templateHash(bytes, body, end), { line, start, end }, known);
      }
    }
    for (const template of this.templates.values()) this.addTemplate(template);
    return {
      episodes: this.collector.finish(),
      lines: line,
      start: this.timeFrom(0),
      end: this.timeBefore(bytes.length),
    };
  }

  private matchLine(position: Position, anchors: number[]): boolean {
    const { occurrence } = this.read(position);
    const matches = this.matcher.match(occurrence.message, anchors);
    if (matches.length === 0) return false;
    occurrence.time ??= this.timeBefore(position.start);
    this.collector.add(occurrence, matches);
    return true;
  }

  private countError(hash: number, position: Position, known: boolean): void {
    const template = this.templates.get(hash);
    if (template) {
      template.last = position;
      template.count++;
    } else if (this.templates.size < MAX_TEMPLATES) {
      this.templates.set(hash, { first: position, last: position, count: 1, known });
    }
  }

  private addTemplate({ first, last, count, known }: ErrorTemplate): void {
    const { occurrence, parsed } = this.read(first);
    occurrence.time ??= this.timeBefore(first.start);
    occurrence.count = count;
    if (count > 1) occurrence.until = this.timeBefore(last.end + 1);
    this.collector.add(occurrence, [errorLineMatch(occurrence.message, parsed.level === 'fatal', known)]);
  }

  private read(position: Position): { occurrence: Occurrence; parsed: LogLine } {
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
      cite: (matched) => this.cite(position, text, matched),
    };
    return { occurrence, parsed };
  }

  private cite(position: Position, text: string, matched: string): NonEmpty<Evidence> {
    const cited = citeText(this.job.source, [{ line: position.line, text }], matched);
    if (this.job.context) cited[0].context = this.contextOf(position);
    return cited;
  }

  private contextOf({ start, end }: Position): Evidence['context'] {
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
    return parseLogLine(this.textOf(start, Math.min(end, start + 2000))).time;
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
