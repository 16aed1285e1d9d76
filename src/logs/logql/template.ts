// Loki's dialect of Go templates, for `line_format` and `label_format`: labels, pipelines of functions, and if/else.
import { MOST_PADDING } from '../../formats/go-printf.ts';
import {
  COMMON_FUNCTIONS,
  compileGoTemplate,
  type TemplateExpression,
  type TemplateFunction,
} from '../../formats/go-template.ts';
import { compileUserRegex, type UserRegex } from '../../formats/user-regex.ts';
import { nearest } from '../../model/words.ts';
import type { PipelineLine } from './syntax.ts';

export type Template = (row: PipelineLine) => string;

const UNSUPPORTED_ACTIONS = ['range', 'with', 'define', 'template', 'block'];

/** Adds the labels that the template reads to `labelNames`. */
export function compileTemplate(source: string, labelNames: Set<string>): Template {
  return compileGoTemplate(source, {
    functions: FUNCTIONS,
    blocks: ['if'],
    strict: true,
    reference: (word) => reference(word, labelNames),
    error: (reason) => new Error(`${reason} in the template`),
  });
}

function reference(word: string, labelNames: Set<string>): TemplateExpression<PipelineLine> {
  if (word === '__line__') return ({ data }) => data.line;
  const label = /^\.(\w+)$/.exec(word)?.[1];
  if (label === undefined) {
    const [meant] = UNSUPPORTED_ACTIONS.includes(word) ? [] : nearest(word, FUNCTIONS.keys());
    throw new Error(`${word} is not supported in a template${meant ? `. Did you mean ${meant}?` : ''}`);
  }
  labelNames.add(label);
  return ({ data }) => data.labels.get(label) ?? '';
}

/** Labels and literals are all that a template has, so there are no lists or maps. */
type Value = string | number | boolean;

const width = (value: Value): number => Math.min(Math.max(whole(value), 0), MOST_PADDING);
const whole = (value: Value): number => Math.trunc(Number(value)) || 0;
const real = (value: Value): number => Number(value) || 0;
const lower = (text: Value): string => String(text).toLowerCase();
const upper = (text: Value): string => String(text).toUpperCase();
const trim = (text: Value): string => String(text).trim();

/** One whose `length` is 0 takes any number of arguments. */
const OWN_FUNCTIONS: Record<string, (...values: Value[]) => Value> = {
  lower,
  upper,
  trim,
  ToLower: lower,
  ToUpper: upper,
  TrimSpace: trim,
  trimPrefix: (prefix, text) => String(text).slice(String(text).startsWith(String(prefix)) ? String(prefix).length : 0),
  trimSuffix,
  replace: (from, to, text) => String(text).replaceAll(String(from), () => String(to)),
  regexReplaceAll,
  trunc: (count, text) => (whole(count) < 0 ? String(text).slice(whole(count)) : String(text).slice(0, whole(count))),
  substr: (start, end, text) => String(text).slice(Math.max(whole(start), 0), whole(end) < 0 ? undefined : whole(end)),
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
  int: whole,
  float64: real,
  add: (...terms) => terms.reduce<number>((sum, term) => sum + whole(term), 0),
  sub: (left, right) => whole(left) - whole(right),
  mul: (...factors) => factors.reduce<number>((product, factor) => product * whole(factor), 1),
  div: (left, right) => Math.trunc(whole(left) / whole(right)),
  divf: (left, right) => real(left) / real(right),
  lt: (left, right) => left < right,
  le: (left, right) => left <= right,
  gt: (left, right) => left > right,
  ge: (left, right) => left >= right,
};

const FUNCTIONS = new Map(
  Object.entries({ ...(OWN_FUNCTIONS as Record<string, TemplateFunction>), ...COMMON_FUNCTIONS }),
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
