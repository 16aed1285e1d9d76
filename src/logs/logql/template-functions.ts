// The functions of `line_format` and `label_format`. A piped value arrives as the last argument.
import { compileUserRegex, type UserRegex } from '../../formats/user-regex.ts';

export type Value = string | number | boolean;

const MAX_WIDTH = 10_000;
const width = (value: Value): number => Math.min(Math.max(whole(value), 0), MAX_WIDTH);
const whole = (value: Value): number => Math.trunc(Number(value)) || 0;
const real = (value: Value): number => Number(value) || 0;
const lower = (text: Value): string => String(text).toLowerCase();
const upper = (text: Value): string => String(text).toUpperCase();
const trim = (text: Value): string => String(text).trim();

/** One whose `length` is 0 takes any number of arguments. */
export const TEMPLATE_FUNCTIONS = new Map<string, (...values: Value[]) => Value>(
  Object.entries({
    lower,
    upper,
    trim,
    ToLower: lower,
    ToUpper: upper,
    TrimSpace: trim,
    trimPrefix: (prefix, text) =>
      String(text).slice(String(text).startsWith(String(prefix)) ? String(prefix).length : 0),
    trimSuffix,
    replace: (from, to, text) => String(text).replaceAll(String(from), () => String(to)),
    regexReplaceAll,
    trunc: (count, text) => (whole(count) < 0 ? String(text).slice(whole(count)) : String(text).slice(0, whole(count))),
    substr: (start, end, text) =>
      String(text).slice(Math.max(whole(start), 0), whole(end) < 0 ? undefined : whole(end)),
    alignLeft: (count, text) => String(text).slice(0, width(count)).padEnd(width(count)),
    alignRight: (count, text) =>
      String(text)
        .slice(Math.max(String(text).length - width(count), 0))
        .padStart(width(count)),
    default: (fallback, value) => value || fallback,
    contains: (part, text) => String(text).includes(String(part)),
    hasPrefix: (prefix, text) => String(text).startsWith(String(prefix)),
    hasSuffix: (suffix, text) => String(text).endsWith(String(suffix)),
    len: (text) => Buffer.byteLength(String(text)),
    printf,
    int: whole,
    float64: real,
    add: (...terms) => terms.reduce<number>((sum, term) => sum + whole(term), 0),
    sub: (left, right) => whole(left) - whole(right),
    mul: (...factors) => factors.reduce<number>((product, factor) => product * whole(factor), 1),
    div: (left, right) => Math.trunc(whole(left) / whole(right)),
    divf: (left, right) => real(left) / real(right),
    eq: (...values) => values.slice(1).includes(values[0]!),
    ne: (left, right) => left !== right,
    lt: (left, right) => left < right,
    le: (left, right) => left <= right,
    gt: (left, right) => left > right,
    ge: (left, right) => left >= right,
    not: (value) => !value,
    and: (...values) => values.reduce((left, right) => left && right),
    or: (...values) => values.reduce((left, right) => left || right),
  } satisfies Record<string, (...values: Value[]) => Value>),
);

function trimSuffix(suffix: Value, value: Value): string {
  const text = String(value);
  return text.endsWith(String(suffix)) ? text.slice(0, text.length - String(suffix).length) : text;
}

let lastRegex: UserRegex | undefined;

function regexReplaceAll(source: Value, text: Value, replacement: Value): string {
  if (lastRegex?.pattern() !== source) lastRegex = compileUserRegex(String(source));
  const match = lastRegex.matcher(String(text));
  const group = (name: string): string => match.group(/^\d+$/.test(name) ? Number(name) : name) ?? '';
  let result = '';
  let copied = 0;
  while (match.find()) {
    result += String(text).slice(copied, match.start());
    result += String(replacement).replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) =>
      group(braced ?? bare!),
    );
    copied = match.end();
  }
  return result + String(text).slice(copied);
}

function printf(...values: Value[]): string {
  const [format, ...rest] = values;
  return String(format).replace(
    /%([-0]?)(\d*)(?:\.(\d+))?(.)/g,
    (_, flag: string, size: string, precision: string | undefined, verb: string) => {
      if (verb === '%') return verb;
      const text = formatValue(rest.shift() ?? '', verb, precision === undefined ? undefined : Number(precision));
      return flag === '-' ? text.padEnd(width(size)) : text.padStart(width(size), flag || ' ');
    },
  );
}

function formatValue(value: Value, verb: string, precision: number | undefined): string {
  if (verb === 'f') return real(value).toFixed(precision ?? 6);
  if (verb === 'q') return JSON.stringify(String(value).slice(0, precision));
  if ('svdt'.includes(verb)) return String(value).slice(0, precision);
  throw new Error(`%${verb} is not supported`);
}
