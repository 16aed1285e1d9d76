import { readAll } from '../../bundle/content.ts';
import type { Entry } from '../../bundle/entry.ts';
import { collectorErrorIn } from '../../formats/collector-error.ts';
import { decodeText, looksBinary } from '../../formats/text.ts';
import { AMBIGUOUS_ZONES } from '../../formats/time.ts';
import { groupBy } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Limits } from '../../model/limits.ts';
import type { Episode, Sighting, Source } from '../../model/observation.ts';
import { formatCount, printable } from '../../model/words.ts';
import { citeLine } from './citations.ts';
import type { ScanContext } from './context.ts';
import { appendChunk } from './episodes.ts';
import type { ChunkResult } from './log-chunk.ts';
import type { ErrorTemplate } from './log-line.ts';
import type { Sheddable } from './retention.ts';
import { FoundSighting, type SightingData, type WrittenLine } from './sighting.ts';
import type { WaitingLines } from './waiting-lines.ts';

const NEWLINE = 10;
const MOST_EPISODES = 4000;
const TAIL_BYTES = 3000;
// A container that fails at once writes little; keeping every log's tail would make memory follow the input.
const SHORT_LOG_BYTES = 64 * 1024;

/** Reads a log in chunks that end at line ends. The cuts depend on the file alone, so results do not vary with threads. */
export async function scanLogFile(
  entry: Pick<Entry, 'read'>,
  source: Source,
  scan: ScanContext,
  linesBefore = 0,
): Promise<void> {
  const { pool, harvest, limits } = scan;
  let log: LogAssembly | undefined;
  let carried: Uint8Array = new Uint8Array();
  let insideLongLine = false;
  for (let ended = false; !ended;) {
    const space = pool.space();
    space.set(carried);
    const read = await entry.read(space.subarray(carried.length));
    let filled = carried.length + read;
    ended = filled < space.length;
    if (!log && filled === 0) return;
    // A log that was emptied while its program still wrote begins with a hole.
    if (!log && !ended && space[0] === 0 && space.every((byte) => byte === 0)) continue;
    if (!log && !startsAsLog(space.subarray(0, filled), source, scan)) return;
    if (!log && hasByteOrderMark(space.subarray(0, filled)))
      return scanLogFile(await withoutMark(entry, space.subarray(0, filled), limits), source, scan);
    scan.addBytes(read);
    if (!log) harvest.logs.push((log = new LogAssembly(source, scan, linesBefore)));

    if (insideLongLine) {
      const rest = space.subarray(0, filled).indexOf(NEWLINE) + 1;
      insideLongLine = rest === 0;
      filled = insideLongLine ? 0 : space.copy(space, 0, rest, filled);
    }
    let length = ended || filled === 0 ? filled : space.lastIndexOf(NEWLINE, filled - 1) + 1;
    carried = Uint8Array.prototype.slice.call(space, length, filled);
    if (length === 0 && filled === space.length) {
      [length, carried, insideLongLine] = [Math.min(limits.lineBytes, filled), new Uint8Array(), true];
      scan.problem(source, `a line is longer than ${length} bytes; only its start was read (--limit lineBytes)`);
    }
    if (length === 0) continue;
    const keepsTail = source.previous || source.loose || (log.isEmpty && length <= SHORT_LOG_BYTES);
    if (keepsTail) log.keepTail(space.subarray(0, length));
    pool.submit(length, { source, context: scan.keepsContext }, log.nextReceiver());
  }
  log?.close();
}

export const NOT_TEXT = 'the file is not text, and was not read.';
const AMBIGUOUS_STAMP = new RegExp(
  String.raw`^(?:\S{1,4} |\[)?\d{4}-[\d-]{5} [\d:.,]{8,18} (?:[AP]M )?(${AMBIGUOUS_ZONES})\b`,
  'm',
);

/** Reports what the start of a log tells: that it is binary, or only the error of whoever asked for it. */
function startsAsLog(head: Buffer, source: Source, scan: ScanContext): boolean {
  if (looksBinary(head)) {
    scan.problem(source, NOT_TEXT);
    return false;
  }
  const opening = head.toString('utf8', 0, 300);
  noteAmbiguousZone(opening, source, scan);
  const error =
    source.pod && head.length < TAIL_BYTES && !head.subarray(0, -1).includes(NEWLINE)
      ? collectorErrorIn(opening)
      : undefined;
  if (error === 'denied' || error === 'failed')
    scan.problem(source, `the log was not collected: ${printable(opening.trim())}`);
  return error === undefined || error === 'failed';
}

export function noteAmbiguousZone(text: string, { file }: Source, { harvest }: ScanContext): void {
  const zone = AMBIGUOUS_STAMP.exec(text)?.[1];
  const reason = `its times are in ${zone}, which is the name of several zones; they are shown as written, not in UTC.`;
  if (zone) harvest.problems.push({ file, reason, hidesNothing: true });
}

/** A reader that gives `head` again before the rest of `entry`. */
export function rewound(entry: Pick<Entry, 'read'>, head: Buffer): Pick<Entry, 'read'> {
  let position = 0;
  return {
    async read(target) {
      const copied = position < head.length ? head.copy(target, 0, position) : 0;
      position += copied;
      return copied + (copied < target.length ? await entry.read(target.subarray(copied)) : 0);
    },
  };
}

function hasByteOrderMark([first, second, third]: Buffer): boolean {
  return first === 0xef ? second === 0xbb && third === 0xbf : first! >= 0xfe && second === (first! ^ 1);
}

// Windows tools write these marks. UTF-16 is rare enough to be converted whole.
async function withoutMark(entry: Pick<Entry, 'read'>, head: Buffer, limits: Limits): Promise<Pick<Entry, 'read'>> {
  if (head[0] === 0xef) return rewound(entry, Buffer.from(head.subarray(3)));
  const whole = Buffer.concat([head, await readAll(entry, limits.documentBytes)]);
  return rewound(entry, Buffer.from(decodeText(whole)));
}

/** Joins the results of a log's chunks, which may come back in any order. */
class LogAssembly implements Sheddable {
  readonly continuous = true;
  episodes: Episode[] = [];
  errors: ErrorTemplate[] = [];
  waiting: WaitingLines[] = [];
  start: number | undefined;
  end: number | undefined;
  tailBytes: Buffer | undefined;
  private submitted = 0;
  private joined = 0;
  private closed = false;
  // Let go once the last chunk is in, since a bundle can have half a million logs.
  private work: { early: Map<number, ChunkResult>; latestByKey: Map<string, Episode> } | undefined = {
    early: new Map(),
    latestByKey: new Map(),
  };

  constructor(
    readonly source: Source,
    private readonly scan: ScanContext,
    public lines: number,
  ) {}

  get lastLine(): number {
    return this.lines;
  }

  get isEmpty(): boolean {
    return this.submitted === 0;
  }

  nextReceiver(): (result: ChunkResult) => void {
    const index = this.submitted++;
    return (result) => {
      const { early } = this.work!;
      early.set(index, result);
      for (let next; (next = early.get(this.joined)); early.delete(this.joined++)) this.join(next);
      this.finishIfWhole();
    };
  }

  /** No more chunks will be submitted. */
  close(): void {
    this.closed = true;
    this.finishIfWhole();
  }

  private finishIfWhole(): void {
    if (!this.closed || this.joined < this.submitted) return;
    this.work = undefined;
    this.scan.retention.add(this);
  }

  keepTail(chunk: Buffer): void {
    const from = chunk.length > TAIL_BYTES ? chunk.lastIndexOf(NEWLINE, chunk.length - TAIL_BYTES) + 1 : 0;
    this.tailBytes = Buffer.from(chunk.subarray(Math.max(from, chunk.length - 2 * TAIL_BYTES)));
  }

  tail(): Evidence[] {
    const lines = (this.tailBytes?.toString() ?? '').replace(/\r?\n$/, '').split(/\r?\n/);
    const first = this.lines - lines.length + 1;
    return lines.map((text, index) => citeLine(this.source, { line: first + index, text })).filter(({ text }) => text);
  }

  private join(result: ChunkResult): void {
    for (const episode of result.episodes) {
      const { first, last, peak } = episode;
      episode.first = this.adopt(first);
      episode.last = last === first ? episode.first : this.adopt(last);
      episode.peak = peak && this.adopt(peak);
      appendChunk(this.episodes, this.work!.latestByKey, episode, this.scan.knowledge.signals.get(episode.signal)!);
    }
    for (const error of result.errors) {
      error.first = this.renumbered(error.first);
      this.errors.push(error);
    }
    if (result.waiting) {
      result.waiting.numbers = result.waiting.numbers.map((line) => line + this.lines);
      this.waiting.push(result.waiting);
    }
    if (this.episodes.length > 2 * MOST_EPISODES) this.thin();
    this.lines += result.lines;
    this.start ??= result.start;
    this.end = result.end ?? this.end;
  }

  /** Keeps each signal's first and last episodes, so that memory does not follow a log that never settles. */
  private thin(): void {
    const bySignal = [...groupBy(this.episodes, ({ signal }) => signal).values()];
    const dropped = new Set(bySignal.flatMap((episodes) => episodes.slice(MOST_EPISODES / 2, -MOST_EPISODES / 2)));
    if (dropped.size === 0) return;
    this.episodes = this.episodes.filter((episode) => !dropped.has(episode));
    for (const episode of dropped)
      if (this.work!.latestByKey.get(episode.key) === episode) this.work!.latestByKey.delete(episode.key);
    this.scan.problem(
      this.source,
      `a known message has over ${formatCount(MOST_EPISODES)} episodes; only the first and last were kept`,
    );
  }

  // One that comes from a worker is plain data.
  private adopt(sighting: Sighting): Sighting {
    if (this.lines === 0 && sighting instanceof FoundSighting) return sighting;
    const { time, fields, message, matched, written } = sighting as unknown as SightingData;
    const line = this.renumbered(written as WrittenLine);
    return new FoundSighting({ time, fields, message, matched, written: line, place: this.source });
  }

  private renumbered(written: WrittenLine): WrittenLine {
    return this.lines === 0
      ? written
      : { line: written.line + this.lines, text: written.text, context: written.context };
  }
}
