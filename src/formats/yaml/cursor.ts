// The fast reader's position, and the parts of Go's YAML that hold no other part: keys and scalars.
import type { Json } from '../../model/json.ts';
import { endOfQuoted } from '../json/flow.ts';
import { matchEnd } from '../json/source.ts';
import { endOfScalar } from './blocks.ts';
import { doubleQuotedValue, literalValue, plainValue, singleQuotedValue, unfold } from './scalars.ts';

/** The text is not as Go writes it, though it may be valid. */
export class Unusual extends Error {}

const LINE_FEED = 0x0a;
const SPACE = 0x20;
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;

// Redaction leaves `***HIDDEN***` unquoted, though a star is not allowed to begin a scalar.
const PLAIN_START = String.raw`(?:[^\s\-?:,[\]{}#&*!|>'"%@\x60]|[-?:](?=\S)|\*(?=\*\*))`;
const PLAIN_LINE = String.raw`${PLAIN_START}[^\n\t:#]*(?:(?::(?![ \t\n])|(?<! )#)[^\n\t:#]*){0,999}(?<! )`;
const QUOTED_KEY = String.raw`'(?:[^'\n]|''){0,999}'|"(?:[^"\\\n]|\\.){0,999}"`;
const LABEL = new RegExp(String.raw`(?:${PLAIN_LINE}|${QUOTED_KEY}):[ \n]`, 'y');
const NOT_IN_PLAIN = /:\s|\s#|\t|\s\n$/;
const LITERAL_HEADER = /\|([1-9]?)([+-]?)(?=\n+( *))/y;

/** The first line of a plain scalar, or one in double quotes that has no escape. */
export const SIMPLE_SCALAR = new RegExp(String.raw`(?:${PLAIN_LINE}|"[^"\\\n]*")\n`, 'y');

export class Cursor {
  /** The next character to read, and its column: -1 at the end. */
  at = 0;
  column = 0;
  readonly text: string;
  readonly end: number;

  constructor(text: string, end: number) {
    this.text = text;
    this.end = end;
  }

  /** Goes to the first character that is not blank, from the line that begins at `start`. */
  enterLine(start: number): void {
    const { text, end } = this;
    let lineStart = start;
    let at = start;
    for (; at < end; at++) {
      const code = text.charCodeAt(at);
      const next = at + 1;
      if (code === LINE_FEED) lineStart = next;
      else if (code !== SPACE) break;
    }
    this.at = at;
    this.column = at < end ? at - lineStart : -1;
  }

  /** The key here as it is written, with its colon and the space or line feed after that. */
  label(): string | undefined {
    const end = matchEnd(LABEL, this.text, this.at);
    return end < 0 ? undefined : this.text.slice(this.at, end);
  }

  /** A key of over 128 characters is written `? KEY`, with `: VALUE` on a later line. Stops at the value. */
  longKey(): string {
    const { column } = this;
    const key = this.scalar(this.at + 2, column);
    if (typeof key !== 'string' || this.column !== column || !this.text.startsWith(': ', this.at)) throw new Unusual();
    this.at += 2;
    return key;
  }

  /** Reads a value that begins on the line of its key or dash, which is at `column`. */
  scalar(start: number, column: number): Json {
    const { text } = this;
    const first = text.charCodeAt(start);
    if (first === DOUBLE_QUOTE || first === SINGLE_QUOTE) return this.quoted(start, column);
    const end = Math.min(endOfScalar(text, start, column), this.end);
    this.enterLine(end);
    if (text[start] === '|') return literal(text, start, end, column);
    const written = text.slice(start, end);
    if (written === '{}\n') return {};
    if (written === '[]\n') return [];
    if (matchEnd(SIMPLE_SCALAR, text, start) < 0 || NOT_IN_PLAIN.test(written)) throw new Unusual();
    return plainValue(unfold(written.slice(0, -1)));
  }

  private quoted(start: number, column: number): string {
    const { text } = this;
    const end = endOfQuoted(text, start);
    if (end < 0 || end >= this.end || text.charCodeAt(end) !== LINE_FEED) throw new Unusual();
    // A lost closing quote must not swallow the entries after it. Go puts only the quote itself at the margin.
    if (endOfScalar(text, start, column) < end - 1) throw new Unusual();
    this.enterLine(end + 1);
    return unquote(text.slice(start, end));
  }
}

export function keyOf(label: string): string {
  const written = label.slice(0, -2);
  if (written === '<<') throw new Unusual();
  const first = written.charCodeAt(0);
  return first === DOUBLE_QUOTE || first === SINGLE_QUOTE ? unquote(written) : String(plainValue(written) as string);
}

function unquote(written: string): string {
  const inner = written.slice(1, -1);
  const value = written.charCodeAt(0) === SINGLE_QUOTE ? singleQuotedValue(inner) : doubleQuotedValue(inner);
  if (value === undefined) throw new Unusual();
  return value;
}

function literal(text: string, start: number, end: number, column: number): string {
  LITERAL_HEADER.lastIndex = start;
  const header = LITERAL_HEADER.exec(text);
  if (!header) throw new Unusual();
  const body = text.slice(LITERAL_HEADER.lastIndex + 1, end);
  const indent = header[1] ? column + Number(header[1]) : header[3]!.length;
  const isPlainlyIndented = header[1] || (indent > column && /^\n* +[^ \n]/.test(body));
  const value = isPlainlyIndented ? literalValue(body, indent, header[2]!) : undefined;
  if (value === undefined) throw new Unusual();
  return value;
}
