import type { Json } from '../../model/json.ts';
import { exactNumber } from '../json/parse.ts';

const NUMBER = /^(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/**
 * An unquoted scalar by YAML 1.2's core schema. Go quotes every string that YAML 1.1 would misread, such as `yes`, so
 * its output means the same in both. Times stay text, as do `.inf` and `.nan`, which JSON cannot hold.
 */
export function plainValue(text: string): Json {
  if (text.charCodeAt(0) <= 0x39) return NUMBER.test(text) ? exactNumber(text) : text;
  if (text.length > 5) return text;
  if (text === 'true' || text === 'True' || text === 'TRUE') return true;
  if (text === 'false' || text === 'False' || text === 'FALSE') return false;
  return text === 'null' || text === '~' || text === 'Null' || text === 'NULL' ? null : text;
}

/** One line break becomes a space; of several, the first is dropped. */
export function unfold(text: string): string {
  if (!text.includes('\n')) return text;
  if (!/[ \t\n]\n|\t/.test(text)) return text.replace(/\n */g, ' ');
  return text.replace(/[ \t\n]+/g, foldBlanks);
}

function foldBlanks(blanks: string): string {
  const breaks = blanks.split('\n').length - 1;
  if (breaks === 0) return blanks;
  return breaks === 1 ? ' ' : '\n'.repeat(breaks - 1);
}

export function singleQuotedValue(inner: string): string {
  return unfold(inner).replaceAll("''", "'");
}

const ESCAPED = new Map(
  Object.entries({
    0: '\0',
    a: '\x07',
    b: '\b',
    t: '\t',
    n: '\n',
    v: '\v',
    f: '\f',
    r: '\r',
    e: '\x1b',
    ' ': ' ',
    '"': '"',
    '/': '/',
    '\\': '\\',
    N: '\x85',
    _: '\xa0',
    L: '\u2028',
    P: '\u2029',
  }),
);
const ESCAPE_OR_BLANKS = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|\n *(?![ \t\n])|[^])|[ \t\n]{2,}|\n/g;

/** Undefined if it has an escape that Go does not write. */
export function doubleQuotedValue(inner: string): string | undefined {
  if (!inner.includes('\\')) return unfold(inner);
  let known = true;
  const value = inner.replace(ESCAPE_OR_BLANKS, (written, offset: number) => {
    if (written[0] !== '\\') return foldBlanks(written);
    if (written[1] === '\n' && !/[ \t\n]/.test(inner.charAt(offset + written.length))) return '';
    if (written.length > 2) return String.fromCodePoint(Number.parseInt(written.slice(2), 16));
    const character = ESCAPED.get(written[1]!);
    known &&= character !== undefined;
    return character ?? '';
  });
  return known ? value : undefined;
}

/** A `|` block, given its lines with their line feeds. Undefined if one is indented too little. */
export function literalValue(body: string, indent: number, chomping: string): string | undefined {
  const lines = body.split('\n');
  const margin = ' '.repeat(indent);
  if (!lines.every((line) => line.startsWith(margin) || margin.startsWith(line))) return undefined;
  const text = lines.map((line) => line.slice(indent)).join('\n');
  if (chomping === '+') return text;
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, chomping === '-' || end === 0 ? end : end + 1);
}
