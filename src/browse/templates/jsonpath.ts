// kubectl's JSONPath templates: text with `{path}`, `{"text"}` and `{range path}…{end}` in it.
import { unquote } from '../../formats/go-values.ts';
import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { isObject, type Json } from '../../model/json.ts';
import { asText } from '../fields.ts';
import { toJson } from '../print/serialise.ts';

type Part = string | { find: Finder; body?: Part[] };

export function compileJsonPath(template: string): (root: Json) => string {
  const parts = parseParts(template);
  return (root) => render(parts, root);
}

/** The values that each `{path}` of the template finds, for `-o jsonpath-as-json`. */
export function findJsonPath(template: string, root: Json): Json[] {
  return parseParts(template).flatMap((part) => (typeof part === 'string' ? [] : part.find(root)));
}

/** A path as `--sort-by` and custom columns take it: the braces and the first dot are optional. */
export function compileField(field: string): Finder {
  const path = field.trim().replace(/^\{(.*)\}$/s, '$1');
  return compilePath(/^[.$[]/.test(path) ? path : `.${path}`);
}

function parseParts(template: string): Part[] {
  const top: Part[] = [];
  const open = [top];
  for (let index = 0; index < template.length;) {
    const parts = open.at(-1) ?? top;
    const start = template.indexOf('{', index);
    parts.push(template.slice(index, start < 0 ? undefined : start));
    if (start < 0) break;
    index = closingIndex(template, start, '}') + 1;
    const action = template.slice(start + 1, index - 1).trim();
    if (action === 'end') {
      if (open.pop() === top) throw badTemplate('{end} has no {range}');
    } else if (/^range\b/.test(action)) {
      const body: Part[] = [];
      parts.push({ find: compilePath(action.slice('range'.length)), body });
      open.push(body);
    } else {
      parts.push({ find: compileOperand(action) });
    }
  }
  return top;
}

function render(parts: Part[], current: Json): string {
  return parts
    .map((part) => {
      if (typeof part === 'string') return part;
      const { find, body } = part;
      if (body)
        return find(current)
          .map((item) => render(body, item))
          .join('');
      return find(current).map(show).join(' ');
    })
    .join('');
}

function show(value: Json): string {
  return typeof value === 'object' ? toJson(value) : String(value);
}

// The path expressions of kubectl's JSONPath dialect: `.a.b`, `..a`, `[*]`, `[1:3]`, `['a','b']`, `[?(@.a=="b")]`.

export type Finder = (root: Json) => Json[];

const FIELD = /^(?:\\.|[^\s.,[\]$@{}\\])+/;
const STRING = /^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')$/s;
const SLICE = /^(-?\d+)?(?:(:)(-?\d+)?(?::(\d+)?)?)?$/;
const COMPARISON = /^([^!<>=]+)(==|!=|<=?|>=?)(.+)$/s;

export function badTemplate(reason: string): UsageError {
  return new UsageError(`cannot read the template: ${reason}.`);
}

/** The index of the `close` that ends the bracket opened at `start`, looking past quoted text. */
function closingIndex(source: string, start: number, close: string): number {
  let depth = 0;
  let quote = '';
  for (let index = start; index < source.length; index++) {
    const character = source[index];
    if (character === '\\') index++;
    else if (quote) quote = character === quote ? '' : quote;
    else if (character === '"' || character === "'") quote = character;
    else if (character === source[start]) depth++;
    else if (character === close && --depth === 0) return index;
  }
  throw badTemplate(`no ${close} closes ${source.slice(start)}`);
}

function compilePath(source: string): Finder {
  const steps: Finder[] = [];
  let rest = source.trim().replace(/^[$@]/, '');
  while (rest) {
    if (rest.startsWith('[')) {
      const end = closingIndex(rest, 0, ']');
      steps.push(bracketStep(rest.slice(1, end).trim()));
      rest = rest.slice(end + 1);
      continue;
    }
    const dots = /^\.{0,2}/.exec(rest)![0];
    const field = FIELD.exec(rest.slice(dots.length))?.[0] ?? '';
    if (!dots) throw badTemplate(`"${rest}" should start with a dot`);
    if (dots === '..') steps.push(descendants);
    if (field) steps.push(field === '*' ? children : fieldStep(field.replace(/\\(.)/g, '$1')));
    rest = rest.slice(dots.length + field.length);
  }
  return (root) => steps.reduce((values, step) => values.flatMap(step), [root]);
}

function fieldStep(name: string): Finder {
  return (value) => (isObject(value) && Object.hasOwn(value, name) ? [value[name] ?? null] : []);
}

function children(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  return isObject(value) ? Object.values(value).map((child) => child ?? null) : [];
}

function descendants(value: Json): Json[] {
  return typeof value === 'object' && value !== null ? [value, ...children(value).flatMap(descendants)] : [];
}

function bracketStep(inside: string): Finder {
  if (inside.startsWith('?(') && inside.endsWith(')')) return filterStep(inside.slice(2, -1));
  const members = inside.split(',').map((member) => memberStep(member.trim()));
  return (value) => members.flatMap((member) => member(value));
}

function memberStep(member: string): Finder {
  if (member === '*') return children;
  if (STRING.test(member)) {
    // kubectl reads ['a.b'] as .a.b, so that a dot in a key must be escaped. A key that is there unescaped works too.
    const key = member.slice(1, -1);
    const whole = fieldStep(key.replaceAll('\\.', '.'));
    const nested = FIELD.test(key) && !/\s/.test(key) ? compilePath(`.${key}`) : whole;
    return (value) => (whole(value).length > 0 ? whole(value) : nested(value));
  }
  const slice = SLICE.exec(member);
  if (!slice) throw badTemplate(`[${member}] is no index, range or quoted key`);
  const [, from = '0', colon, to, stride = '1'] = slice;
  return (value) => {
    if (!Array.isArray(value)) return [];
    if (!colon) return value.slice(Number(from), Number(from) + 1 || undefined);
    return value.slice(Number(from), to ? Number(to) : undefined).filter((_, index) => index % Number(stride) === 0);
  };
}

function filterStep(condition: string): Finder {
  const [, leftSource = condition, operator, rightSource = ''] = COMPARISON.exec(condition) ?? [];
  const left = compileOperand(leftSource);
  if (!operator) return (value) => children(value).filter((item) => left(item).length > 0);
  const right = compileOperand(rightSource);
  return (value) => children(value).filter((item) => holds(left(item)[0], operator, right(item)[0]));
}

/** A path, a quoted string, a number or a boolean. */
function compileOperand(written: string): Finder {
  const source = written.trim();
  const text = STRING.test(source) ? unquote(source, false) : undefined;
  if (text !== undefined) return () => [text];
  if (/^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false)$/.test(source)) return () => [JSON.parse(source) as Json];
  return compilePath(source);
}

function holds(left: Json | undefined, operator: string, right: Json | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  const order = compareScalars(left, right);
  if (operator === '!=') return order !== 0;
  if (order === 0) return operator.endsWith('=');
  return operator.startsWith(order < 0 ? '<' : '>');
}

export function compareScalars(left: Json | undefined, right: Json | undefined): number {
  return typeof left === 'number' && typeof right === 'number'
    ? left - right
    : compareText(asText(left), asText(right));
}
