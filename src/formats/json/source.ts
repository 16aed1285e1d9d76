// What the JSON and YAML readers share: the text with its line numbers, and what to do about damage.
import type { Limits } from '../../model/limits.ts';
import { formatCount } from '../../model/words.ts';

export interface ReadSettings {
  limits: Limits;
  /** Map keys that are left out. */
  skipKeys: ReadonlySet<string>;
  /** Keys that are left out only directly below one of these other keys. */
  skipBelow?: ReadonlyMap<string, readonly string[]>;
  /** Values that aliases may still add. It is shared by a file's documents, so that many small ones cannot add up. */
  aliasBudget: number;
  onDamage(line: number, what: string): void;
}

/** Text that cannot be read, `offset` characters into the source. */
export class Damage extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** The document is refused whole; no other way of reading it is tried. */
export class LimitExceeded extends Error {}

/** What `read` gives for the document at `start`; past a limit, nothing but a report of that. */
export function withinLimits<T>(
  source: SourceText,
  start: number,
  settings: ReadSettings,
  read: () => T,
): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    settings.onDamage(source.lineAt(start).line, error.message);
    return undefined;
  }
}

export function tooDeep({ documentDepth }: Limits): LimitExceeded {
  return new LimitExceeded(`nested deeper than the limit of ${formatCount(documentDepth)} levels (documentDepth)`);
}

export function tooLarge({ documentBytes }: Limits): string {
  return `larger than the limit of ${formatCount(documentBytes)} bytes (documentBytes)`;
}

/** Text whose lines are counted only as far as somebody asks. */
export class SourceText {
  readonly text: string;
  readonly firstLine: number;
  private readonly lineStarts = [0];

  constructor(text: string, firstLine: number) {
    this.text = text;
    this.firstLine = firstLine;
  }

  /** The line that holds `offset`; `end` is at its line feed. */
  lineAt(offset: number): { line: number; start: number; end: number } {
    const { text, lineStarts } = this;
    const target = Math.min(offset, text.length);
    for (let last = lineStarts.at(-1)!; last <= target; lineStarts.push(last)) last = endOfLine(text, last) + 1;
    let low = 0;
    let high = lineStarts.length - 1;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (lineStarts[middle]! <= target) low = middle;
      else high = middle;
    }
    return { line: this.firstLine + low, start: lineStarts[low]!, end: lineStarts[high]! - 1 };
  }
}

export function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** Where a sticky or global `pattern` ends when tried at `from`, or -1. */
export function matchEnd(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : -1;
}
