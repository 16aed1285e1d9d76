// An object under construction, whose values remember the rows that they were read from.
import type { Json, JsonObject, Path } from '../../../model/json.ts';
import type { Line } from '../../../model/records.ts';
import { NONE, orNone } from '../partial.ts';
import { linesOf, type Row } from '../rows.ts';
import { flag, integer, isPlaceholder, timeOf } from '../tables/table.ts';
import { flattened, lineOf, type Field } from './fields.ts';

class Cited {
  readonly value: DraftValue;
  readonly rows: Row[];

  constructor(value: DraftValue, rows: Row[]) {
    this.value = value;
    this.rows = rows;
  }
}

export type DraftValue = Json | undefined | Cited | DraftValue[] | DraftObject;
export interface DraftObject {
  [key: string]: DraftValue;
}

export function cited(value: DraftValue, ...fields: (Field | undefined)[]): DraftValue {
  return citedAll(
    value,
    fields.flatMap((field) => field ?? []),
  );
}

export function citedAll(value: DraftValue, fields: readonly Field[]): DraftValue {
  return value === undefined || fields.length === 0
    ? undefined
    : new Cited(
        value,
        fields.flatMap(({ rows }) => rows),
      );
}

/** What `read` makes of a field's value, whether or not that is `<none>` or blank. */
export function shownAs(field: Field | undefined, read: (value: string) => DraftValue): DraftValue {
  return field && cited(read(field.value), field);
}

/** What `read` makes of a field's value, unless there is none. */
export function parsed(field: Field | undefined, read: (value: string) => DraftValue): DraftValue {
  return field && !isPlaceholder(field.value) ? cited(read(field.value), field) : undefined;
}

export const textOf = (field: Field | undefined): DraftValue => parsed(field, (value) => value);
export const numberOf = (field: Field | undefined): DraftValue => parsed(field, integer);
export const flagOf = (field: Field | undefined): DraftValue => parsed(field, flag);
export const dateOf = (field: Field | undefined): DraftValue => parsed(field, timeOf);

/** A value that goes on in the lines below it, as labels and taints do: each line's text, with its field. */
export function entriesOf(field: Field | undefined): [text: string, field: Field][] {
  if (!field) return [];
  const below = flattened(field.children).map((child): [string, Field] => [lineOf(child), child]);
  return isPlaceholder(field.value) ? below : [[field.value, field], ...below];
}

/** The `name: quantity` lines below a field, as a map. */
export function mapOf(field: Field | undefined): DraftValue {
  return cited(orNone(Object.fromEntries(field?.children.map((child) => [child.key, textOf(child)]) ?? [])), field);
}

/** Another object that a description tells of, as a Deployment's does of its ReplicaSets. */
export interface Related {
  kind: string;
  /** These two are the described object's, unless given. */
  name?: string;
  namespace?: string;
  draft: DraftObject;
  at: Field;
}

export interface Finished {
  value: JsonObject;
  linesAt(path: Path): Line[] | undefined;
  used: Set<Row>;
}

export function finish(draft: DraftObject): Finished {
  const places = new Map<string, Row[]>();
  const used = new Set<Row>();
  const settle = (part: DraftValue, path: Path): Json | undefined => {
    if (part instanceof Cited) {
      places.set(path.join('\0'), part.rows);
      for (const row of part.rows) used.add(row);
      return settle(part.value, path);
    }
    if (typeof part !== 'object' || part === null) return part;
    if (part === NONE) return NONE;
    if (Array.isArray(part))
      return part.filter((item) => item !== undefined).map((item, at) => settle(item, [...path, at]) ?? null);
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, settle(inner, [...path, key])]));
  };
  const linesAt = (path: Path): Line[] | undefined => {
    const rows = places.get(path.join('\0'));
    if (rows) return linesOf(rows);
    return path.length > 0 ? linesAt(path.slice(0, -1)) : undefined;
  };
  return { value: settle(draft, []) as JsonObject, linesAt, used };
}
