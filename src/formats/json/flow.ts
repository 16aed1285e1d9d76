// Finds where things are in JSON and in YAML's flow style, without building them. It accepts any text.
import type { Child, ValueSpan } from './located.ts';
import { endOfLine, matchEnd } from './source.ts';

const BACKSLASH = 0x5c;
const STRUCTURE = /["'#[\]{}]/g;
const BLANKS = /\s*/y;
const WORD = /[^,[\]{}:#]*/y;

/** After the quote that closes the one at `start`, or -1. */
export function endOfQuoted(text: string, start: number): number {
  const quote = text[start]!;
  for (let at = text.indexOf(quote, start + 1); at >= 0; at = text.indexOf(quote, at + 1)) {
    if (quote === "'") {
      if (text[at + 1] !== "'") return at + 1;
      at++;
      continue;
    }
    let escapes = 0;
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at + 1;
  }
  return -1;
}

/** After white space and comments. */
export function skipBlanks(text: string, from: number): number {
  let at = matchEnd(BLANKS, text, Math.min(from, text.length));
  while (text[at] === '#') at = matchEnd(BLANKS, text, endOfLine(text, at));
  return at;
}

/** After the value that begins at `start`; `limit` if it does not end before that. */
export function endOfValue(text: string, start: number, limit: number): number {
  const first = text[start];
  if (first === '{' || first === '[') return endOfCollection(text, start, limit);
  const end = first === '"' || first === "'" ? endOfQuoted(text, start) : endOfPlain(text, start);
  return end < 0 ? limit : Math.min(end, limit);
}

function endOfCollection(text: string, start: number, limit: number): number {
  let depth = 0;
  for (let at = start + 1; at > 0 && at <= limit; at = matchEnd(STRUCTURE, text, at)) {
    const mark = text[at - 1];
    if (mark === '{' || mark === '[') depth++;
    else if (mark === '}' || mark === ']') {
      if (--depth === 0) return at;
    } else if (mark === '#') {
      if (/\s/.test(text[at - 2]!)) at = endOfLine(text, at);
    } else if (opensValue(text, at - 1)) {
      at = endOfQuoted(text, at - 1);
      if (at < 0) break;
    }
  }
  return limit;
}

// A quote in the middle of an unquoted scalar, as in `it's`, opens nothing.
function opensValue(text: string, quote: number): boolean {
  let before = quote - 1;
  while (text[before] === ' ') before--;
  return '\n\t:,[{'.includes(text[before]!);
}

function endOfPlain(text: string, start: number): number {
  let end = matchEnd(WORD, text, start);
  while (/^(?:.:[^\s,[\]{}]|\S#)/s.test(text.slice(end - 1, end + 2))) end = matchEnd(WORD, text, end + 1);
  return start + text.slice(start, end).trimEnd().length;
}

const PROPERTY = /[&!][^\s,[\]{}]*/y;

/** After white space, comments, and YAML's anchors and tags. */
export function startOfValue(text: string, from: number): number {
  let at = skipBlanks(text, from);
  while (text[at] === '&' || text[at] === '!') at = skipBlanks(text, matchEnd(PROPERTY, text, at));
  return at;
}

export function flowChildren(text: string, parent: ValueSpan, findEnd = endOfValue): Child[] | undefined {
  const opening = text[parent.valueStart];
  if (opening !== '{' && opening !== '[') return undefined;
  const children: Child[] = [];
  let start = startOfValue(text, parent.valueStart + 1);
  while (start < parent.end && text[start] !== '}' && text[start] !== ']') {
    let valueStart = start;
    let end = findEnd(text, start, parent.end);
    const key = opening === '[' ? children.length : keyText(text.slice(start, end));
    let next = skipBlanks(text, end);
    if (text[next] === ':' && next < parent.end) {
      valueStart = startOfValue(text, next + 1);
      end = findEnd(text, valueStart, parent.end);
      next = skipBlanks(text, end);
    }
    children.push({ key, start, valueStart, end, flow: true });
    start = startOfValue(text, text[next] === ',' ? next + 1 : Math.max(next, start + 1));
  }
  return children;
}

/** A key as written, without its quotes and escapes. */
export function keyText(written: string): string {
  if (written.startsWith("'")) return written.slice(1, -1).replaceAll("''", "'");
  if (!written.startsWith('"')) return written;
  try {
    return written.includes('\\') ? (JSON.parse(written) as string) : written.slice(1, -1);
  } catch {
    return written.slice(1, -1);
  }
}
