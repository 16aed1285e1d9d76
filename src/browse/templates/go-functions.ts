// The functions and value formatting of Go templates, as kubectl provides them.
import { compareText } from '../../model/collections.ts';
import { isObject, type Json } from '../../model/json.ts';
import { asText } from '../fields.ts';
import { compareScalars } from './path-steps.ts';

export type Value = Json | undefined;

/** A value as Go's `%v` prints it. */
export function goText(value: Value): string {
  if (value === undefined || value === null) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(goText).join(' ')}]`;
  if (!isObject(value)) return String(value);
  return `map[${membersOf(value)
    .map(([key, each]) => `${key}:${goText(each)}`)
    .join(' ')}]`;
}

/** What `range` visits: a list's items, or a map's entries by key. */
export function membersOf(value: Value): [key: string | number, value: Value][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value).sort(([a], [b]) => compareText(a, b)) : [];
}

export function isTruthy(value: Value): boolean {
  return typeof value === 'object' ? membersOf(value).length > 0 : Boolean(value);
}

export function memberOf(value: Value, key: Value): Value {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) && Object.hasOwn(value, asText(key)) ? value[asText(key)] : undefined;
}

function printf(format: Value, ...values: Value[]): string {
  let next = 0;
  return asText(format).replace(/%(-?)(0?)(\d{0,4})(?:\.(\d\d?))?([a-z%])/g, (_, ...groups: (string | undefined)[]) => {
    const [leftAligned, zero, width, precision, verb] = groups;
    if (verb === '%') return '%';
    const text = formatVerb(values[next++], verb, precision === undefined ? undefined : Number(precision));
    return leftAligned ? text.padEnd(Number(width)) : text.padStart(Number(width), zero || ' ');
  });
}

function formatVerb(value: Value, verb: string | undefined, precision: number | undefined): string {
  if (verb === 'f') return Number(value).toFixed(precision ?? 6);
  return verb === 'q' ? JSON.stringify(goText(value)) : goText(value).slice(0, precision);
}

// Go's `print` puts a space between operands only when neither is a string.
function print(...values: Value[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== 'string' && typeof values[index - 1] !== 'string';
  return values.map((value, index) => `${spaced(index) ? ' ' : ''}${goText(value)}`).join('');
}

export const GO_FUNCTIONS = new Map<string, (...values: Value[]) => Value>([
  ['and', (...values) => values.at(values.findIndex((value) => !isTruthy(value)))],
  ['or', (...values) => values.at(values.findIndex(isTruthy))],
  ['not', (value) => !isTruthy(value)],
  ['eq', (first, ...others) => others.includes(first)],
  ['ne', (a, b) => a !== b],
  ['lt', (a, b) => compareScalars(a, b) < 0],
  ['le', (a, b) => compareScalars(a, b) <= 0],
  ['gt', (a, b) => compareScalars(a, b) > 0],
  ['ge', (a, b) => compareScalars(a, b) >= 0],
  ['len', (value) => (typeof value === 'string' ? Buffer.byteLength(value) : membersOf(value).length)],
  ['index', (value, ...keys) => keys.reduce(memberOf, value)],
  ['exists', (value, ...keys) => keys.reduce(memberOf, value) !== undefined],
  [
    'slice',
    (value, from = 0, to = Infinity) => (Array.isArray(value) ? value : asText(value)).slice(Number(from), Number(to)),
  ],
  ['print', print],
  ['println', (...values) => `${values.map(goText).join(' ')}\n`],
  ['printf', printf],
  ['base64decode', (value) => Buffer.from(asText(value), 'base64').toString()],
]);
