// Values as Go prints them, and strings as Go's source writes them.
import { compareText } from '../model/collections.ts';
import { isObject, type Json } from '../model/json.ts';

export type GoValue = Json | undefined;

/** A value as Go's `%v` prints it. */
export function goText(value: GoValue): string {
  if (value === undefined || value === null) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(goText).join(' ')}]`;
  if (!isObject(value)) return String(value);
  return `map[${membersOf(value)
    .map(([key, each]) => `${key}:${goText(each)}`)
    .join(' ')}]`;
}

/** What `range` visits: a list's items, or a map's entries by key. */
export function membersOf(value: GoValue): [key: string | number, value: GoValue][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value).sort(([a], [b]) => compareText(a, b)) : [];
}

const ESCAPE = /(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+|\\u[\da-fA-F]{4}|\\U(?:000[\da-fA-F]|0010)[\da-fA-F]{4}|\\./gs;
const ESCAPED = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\', '"': '"' }),
);

/** The text of a string literal. An escape that Go lacks, such as `\d`, is an error if `strict`, and otherwise `d`. */
export function unquote(quoted: string, strict = true): string {
  const text = quoted.slice(1, -1);
  return quoted.startsWith('`') ? text : text.replace(ESCAPE, (escape) => unescape(escape, strict));
}

function unescape(escape: string, strict: boolean): string {
  if (escape.length === 2) {
    const character = ESCAPED.get(escape[1]!);
    if (character === undefined && strict)
      throw new Error(`${escape} is no escape; write \\${escape}, or use backticks`);
    return character ?? escape[1]!;
  }
  if (/^\\u/i.test(escape)) return String.fromCodePoint(parseInt(escape.slice(2), 16));
  const codes = escape.split('\\').slice(1);
  const bytes = codes.map((code) => (code.startsWith('x') ? parseInt(code.slice(1), 16) : parseInt(code, 8)));
  return Buffer.from(bytes).toString();
}

export function parseNumber(text: string): number | undefined {
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : undefined;
}
