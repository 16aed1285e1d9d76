// Reads just the YAML that Go's emitters write, several times faster than a general parser. On anything else it throws
// `Unusual` and never guesses.
import type { Json, JsonObject } from '../../model/json.ts';
import { endOfQuoted } from '../json/flow.ts';
import { isSkipped } from '../json/parse.ts';
import { matchEnd, tooDeep, type ReadSettings } from '../json/source.ts';
import { endOfEntry, endOfItem, endOfScalar } from './blocks.ts';
import { doubleQuotedValue, literalValue, plainValue, singleQuotedValue, unfold } from './scalars.ts';

export class Unusual extends Error {}

/** Reads the list, `depth` collections deep, that has only the item between these line starts. */
type ItemFallback = (start: number, end: number, depth: number) => Json;

const LINE_FEED = 0x0a;
const SPACE = 0x20;
const DOUBLE_QUOTE = 0x22;
const SINGLE_QUOTE = 0x27;
const DASH = 0x2d;
const COLON = 0x3a;
const QUESTION_MARK = 0x3f;
const BAR = 0x7c;

// Redaction leaves `***HIDDEN***` unquoted, though a star is not allowed to begin a scalar.
const PLAIN_START = String.raw`(?:[^\s\-?:,[\]{}#&*!|>'"%@\x60]|[-?:](?=\S)|\*(?=\*\*))`;
const PLAIN_LINE = String.raw`${PLAIN_START}[^\n\t:#]*(?:(?::(?![ \t\n])|(?<! )#)[^\n\t:#]*){0,999}(?<! )`;
const SIMPLE_KEY = /[a-z][\w./-]*(?=:[ \n])/y;
const PLAIN_KEY = new RegExp(String.raw`${PLAIN_LINE}(?=:[ \n])`, 'y');
const PLAIN_VALUE = new RegExp(String.raw`${PLAIN_LINE}(?=\n)`, 'y');
const NOT_IN_PLAIN = /:\s|\s#|\t/;
const LITERAL_HEADER = /\|([1-9]?)([+-]?)(?=\n+( *))/y;
// The items of a bare list and of a List are the deepest that fall back alone.
const ITEM_DEPTH = 2;

/** Reads the document between two line starts. `text` must end with a line feed, and hold no carriage return. */
export function parseGoYaml(
  text: string,
  start: number,
  end: number,
  depth: number,
  settings: ReadSettings,
  fallback?: ItemFallback,
): Json {
  const reader = new Reader(text, end, settings, fallback);
  reader.enterLine(start);
  if (reader.column < 0) return null;
  const value = reader.collection(depth + 1);
  if (value === undefined || reader.column >= 0) throw new Unusual();
  return value;
}

class Reader {
  /** The next character to read, and its column: -1 at the end. */
  at = 0;
  column = 0;
  private readonly text: string;
  private readonly end: number;
  private readonly settings: ReadSettings;
  private readonly fallback: ItemFallback | undefined;

  constructor(text: string, end: number, settings: ReadSettings, fallback: ItemFallback | undefined) {
    this.text = text;
    this.end = end;
    this.settings = settings;
    this.fallback = fallback;
  }

  /** Goes to the first character that is not blank, from the line that begins at `start`. */
  enterLine(start: number): void {
    const { text, end } = this;
    let lineStart = start;
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code === SPACE) continue;
      if (code !== LINE_FEED) {
        this.at = at;
        this.column = at - lineStart;
        return;
      }
      lineStart = at + 1;
    }
    this.at = end;
    this.column = -1;
  }

  /** The map or list that begins here, if one does. */
  collection(depth: number): Json | undefined {
    if (this.isAtDash()) return this.list(depth);
    const key = this.key();
    return key === undefined ? undefined : this.map(key, depth);
  }

  private isAtDash(): boolean {
    return this.text.charCodeAt(this.at) === DASH && this.text.charCodeAt(this.at + 1) === SPACE;
  }

  private map(firstKey: string, depth: number): JsonObject {
    const { column, settings } = this;
    if (depth > settings.limits.documentDepth) throw tooDeep(settings.limits);
    const map: JsonObject = {};
    for (let key: string | undefined = firstKey; key !== undefined; key = this.key()) {
      if (isSkipped(key, settings)) this.enterLine(endOfEntry(this.text, this.at, column));
      else map[key] = this.entryValue(column, depth + 1);
      if (this.column < column) return map;
      if (this.column > column) break;
    }
    throw new Unusual();
  }

  /** Reads a key and its colon, or stays where it is. */
  private key(): string | undefined {
    const { text, at } = this;
    SIMPLE_KEY.lastIndex = at;
    if (!SIMPLE_KEY.test(text)) return this.rareKey();
    const end = SIMPLE_KEY.lastIndex;
    this.at = end + 1;
    return text.slice(at, end);
  }

  private rareKey(): string | undefined {
    const { text, at } = this;
    const first = text.charCodeAt(at);
    if (first === QUESTION_MARK && text.charCodeAt(at + 1) === SPACE) return this.longKey();
    const isQuoted = first === DOUBLE_QUOTE || first === SINGLE_QUOTE;
    const end = isQuoted ? endOfQuoted(text, at) : matchEnd(PLAIN_KEY, text, at);
    if (end < 0 || text.charCodeAt(end) !== COLON) return undefined;
    const written = text.slice(at, end);
    if (written === '<<' || written.includes('\n')) throw new Unusual();
    this.at = end + 1;
    return isQuoted ? this.quoted(at, end) : String(plainValue(written) as string);
  }

  // A key of over 128 characters is written `? KEY`, with `: VALUE` on a later line.
  private longKey(): string {
    const { column } = this;
    this.at += 2;
    const key = this.scalar(column, 0);
    if (typeof key !== 'string' || this.column !== column || !this.text.startsWith(': ', this.at)) throw new Unusual();
    this.at++;
    return key;
  }

  private entryValue(column: number, depth: number): Json {
    const next = this.text.charCodeAt(this.at++);
    if (next === SPACE) return this.scalar(column, depth);
    if (next !== LINE_FEED) throw new Unusual();
    this.enterLine(this.at);
    if (this.column <= column) return this.column === column && this.isAtDash() ? this.list(depth) : null;
    const value = this.collection(depth);
    if (value === undefined) throw new Unusual();
    return value;
  }

  private list(depth: number): Json[] {
    const { column, settings } = this;
    if (depth > settings.limits.documentDepth) throw tooDeep(settings.limits);
    const list: Json[] = [];
    do {
      list.push(depth <= ITEM_DEPTH ? this.itemOrFallback(column, depth) : this.item(column, depth + 1));
    } while (this.column === column && this.isAtDash());
    if (this.column > column) throw new Unusual();
    return list;
  }

  private item(column: number, depth: number): Json {
    this.at += 2;
    this.column = column + 2;
    return this.collection(depth) ?? this.scalar(column, depth);
  }

  private itemOrFallback(column: number, depth: number): Json {
    const start = this.at - column;
    try {
      const item = this.item(column, depth + 1);
      if (this.column > column) throw new Unusual();
      return item;
    } catch (error) {
      const opensLine = this.text.slice(start, start + column).trim() === '';
      if (!(error instanceof Unusual) || !this.fallback || !opensLine) throw error;
      const end = Math.min(endOfItem(this.text, start, column), this.end);
      this.enterLine(end);
      return this.fallback(start, end, depth);
    }
  }

  /** Reads a value that begins on the line of its key or dash, which is at `column`. */
  private scalar(column: number, depth: number): Json {
    const { text, at } = this;
    PLAIN_VALUE.lastIndex = at;
    if (!PLAIN_VALUE.test(text)) return this.markedScalar(column, depth);
    const end = PLAIN_VALUE.lastIndex;
    this.enterLine(end + 1);
    return this.column > column ? this.foldedPlain(at, column) : plainValue(text.slice(at, end));
  }

  private foldedPlain(start: number, column: number): string {
    const end = Math.min(endOfScalar(this.text, start, column), this.end);
    const written = this.text.slice(start, end);
    if (NOT_IN_PLAIN.test(written) || /[^!-~]/.test(written.at(-2)!)) throw new Unusual();
    this.enterLine(end);
    return unfold(written.slice(0, -1));
  }

  private markedScalar(column: number, depth: number): Json {
    const { text, at, settings } = this;
    const first = text.charCodeAt(at);
    if (first === BAR) return this.literal(column);
    const isQuoted = first === DOUBLE_QUOTE || first === SINGLE_QUOTE;
    const end = isQuoted ? endOfQuoted(text, at) : at + 2;
    if (end < 0 || end >= this.end || text.charCodeAt(end) !== LINE_FEED) throw new Unusual();
    this.enterLine(end + 1);
    if (isQuoted) return this.quoted(at, end, column);
    if (depth > settings.limits.documentDepth) throw tooDeep(settings.limits);
    if (text.startsWith('{}', at)) return {};
    if (text.startsWith('[]', at)) return [];
    throw new Unusual();
  }

  private quoted(start: number, end: number, column = 0): string {
    const inner = this.text.slice(start + 1, end - 1);
    if (inner.includes('\n')) this.requireIndented(start, end, column);
    const value = this.text.charCodeAt(start) === SINGLE_QUOTE ? singleQuotedValue(inner) : doubleQuotedValue(inner);
    if (value === undefined) throw new Unusual();
    return value;
  }

  // A lost closing quote must not swallow the entries after it. Go puts only the quote itself at the margin.
  private requireIndented(start: number, end: number, column: number): void {
    if (endOfScalar(this.text, start, column) < end - 1) throw new Unusual();
  }

  private literal(column: number): string {
    const { text } = this;
    LITERAL_HEADER.lastIndex = this.at;
    const header = LITERAL_HEADER.exec(text);
    if (!header) throw new Unusual();
    const start = LITERAL_HEADER.lastIndex + 1;
    const end = Math.min(endOfScalar(text, start - 1, column), this.end);
    const body = text.slice(start, end);
    const indent = header[1] ? column + Number(header[1]) : header[3]!.length;
    const isPlainlyIndented = header[1] || (indent > column && /^\n* +[^ \n]/.test(body));
    const value = isPlainlyIndented ? literalValue(body, indent, header[2]!) : undefined;
    if (value === undefined) throw new Unusual();
    this.enterLine(end);
    return value;
  }
}
