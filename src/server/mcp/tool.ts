// What every tool is made of: its definition, the limits on its result, and the common parts of its schemas.
import { z } from 'zod';
import { parseTime } from '../../formats/time.ts';
import { UsageError } from '../../model/errors.ts';
import { isObject } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { cutBeforeCredential } from '../../redact/credentials.ts';

export interface Tool<Context> {
  name: string;
  description: string;
  input: z.ZodRawShape;
  output: z.ZodRawShape;
  /** `given` has passed the input schema. `signal` aborts when the client gives up. */
  run(given: never, context: Context, signal: AbortSignal): Promise<object>;
}

interface Definition<Context, Input extends z.ZodRawShape> extends Tool<Context> {
  input: Input;
  run(given: z.output<z.ZodObject<Input>>, context: Context, signal: AbortSignal): Promise<object>;
}

/** Gives `run` the type of its arguments. */
export function defineTool<Context, Input extends z.ZodRawShape>(tool: Definition<Context, Input>): Tool<Context> {
  return tool;
}

// Every result has to fit a model's context, whatever the input holds.

export const PAGE_CHARACTERS = 30_000;
export const MOST_STRING_CHARACTERS = 2000;
const MOST_INNER_ITEMS = 20;
// These fields are neither cut nor searched for credentials: a citation needs its whole path, and a folder's name can
// look like a token.
const PATH_FIELDS = new Set(['file', 'inputs']);

export interface Paging {
  offset: number;
  limit: number;
}

export function pagingInput(usual: number, most: number): Record<keyof Paging, z.ZodDefault<z.ZodNumber>> {
  return {
    offset: z.number().int().min(0).default(0).describe('How many to skip: the nextOffset of the page before.'),
    limit: z.number().int().min(1).max(most).default(usual).describe('Fewer come if they are large.'),
  };
}

export const nextOffset = z.number().nullable().describe('The offset of the next page; null on the last.');
export const pagingOutput = { total: z.number(), nextOffset };

/** As many items from `offset` on as `limit` and the page's size allow, and always one if there is one. */
export function pageOf<Item>(
  all: readonly Item[],
  { offset, limit }: Paging,
): { items: Item[]; total: number; nextOffset: number | null } {
  const items: Item[] = [];
  let room = PAGE_CHARACTERS;
  for (const item of all.slice(offset, offset + limit).map(bounded)) {
    room -= JSON.stringify(item).length;
    if (room < 0 && items.length > 0) break;
    items.push(item);
  }
  const end = offset + items.length;
  return { items, total: all.length, nextOffset: end < all.length ? end : null };
}

/** A copy with short strings, short lists and no credentials. */
export function bounded<Value>(value: Value): Value {
  if (typeof value === 'string') {
    const text = cutBeforeCredential(value).slice(0, MOST_STRING_CHARACTERS);
    return (text === value ? text : `${text}…`) as Value;
  }
  if (Array.isArray(value)) return value.slice(0, MOST_INNER_ITEMS).map(bounded) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, PATH_FIELDS.has(key) ? inner : bounded(inner)]),
  ) as Value;
}

// The parts that several tools' schemas share. Objects are loose, since fields may be added to results.

export const word = z.string().min(1).max(4096);

export const inputs = z
  .array(word)
  .max(20)
  .optional()
  .describe('Files or folders inside the served paths, read as one incident. Default: all of the served paths.');

export const period = {
  since: word.optional().describe('A UTC time such as 2024-10-24T13:05:00Z.'),
  until: word.optional().describe('A UTC time.'),
};

export const scope = { node: word.optional(), namespace: word.optional() };

export const entity = z.looseObject({ kind: z.string(), name: z.string(), namespace: z.string().optional() });

export const place = z.looseObject({
  input: z.number().describe('An index into inputs.'),
  file: z.string().describe('Relative to that input.'),
  line: z.number().describe('From 1, after decompression.'),
});

export const evidence = place.extend({ text: z.string() });

export const reading = {
  inputs: z.array(z.string()),
  problems: z.array(z.looseObject({ file: z.string(), reason: z.string() })).describe('What could not be read.'),
};

export function periodOf(given: { since?: string; until?: string }): { since?: Time; until?: Time } {
  const [since, until] = [timeOf(given.since), timeOf(given.until)];
  if (since !== undefined && until !== undefined && since > until) throw new UsageError('since is after until.');
  return { since, until };
}

function timeOf(text: string | undefined): Time | undefined {
  if (text === undefined) return undefined;
  const time = parseTime(text);
  if (time === undefined) throw new UsageError(`${text} is no time. Give one such as 2024-10-24T13:05:00Z.`);
  return time;
}
