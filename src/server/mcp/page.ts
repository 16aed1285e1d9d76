// Every result has to fit a model's context, whatever the input holds.
import { z } from 'zod';
import { isObject } from '../../model/json.ts';
import { cutBeforeCredential } from '../../redact/credentials.ts';

export const PAGE_CHARACTERS = 30_000;
export const MOST_STRING_CHARACTERS = 2000;
const MOST_INNER_ITEMS = 20;
// A citation must stay whole, and a folder's name can look as random as a token.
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
