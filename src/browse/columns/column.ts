import { alignRows, type Cell } from '../../formats/table.ts';
import type { JsonObject, Path } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { countAt, joinOrNone, nameOf, NONE, objectsAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';

export interface Column {
  /** As an API server names it; `oc` prints it in capitals. */
  name: string;
  /** Shown only with `-o wide`. */
  wide?: boolean;
  cell: (object: JsonObject, now: Time | undefined) => Cell;
}

/** The columns of each kind, by `resourceId`. */
export type ColumnSets = Record<string, Column[]>;

export function tabulate(columns: Column[], objects: JsonObject[], now: Time | undefined, noHeaders = false): string {
  const rows = objects.map((object) => columns.map(({ cell }) => cell(object, now)));
  return alignRows(noHeaders ? rows : [columns.map(({ name }) => name.toUpperCase()), ...rows]);
}

export function column(name: string, cell: Column['cell']): Column {
  return { name, cell };
}

export function textColumn(name: string, ...path: Path): Column {
  return column(name, (object) => textAt(object, ...path));
}

/** Shows `fallback` where the field is absent or empty. */
export function textOr(fallback: string, name: string, ...path: Path): Column {
  return column(name, (object) => textAt(object, ...path) || fallback);
}

export function optionalColumn(name: string, ...path: Path): Column {
  return textOr(NONE, name, ...path);
}

export function countColumn(name: string, ...path: Path): Column {
  return column(name, (object) => countAt(object, ...path));
}

export function ageColumn(name: string, ...path: Path): Column {
  return column(name, (object, now) => ageOf(timeAt(object, ...path), now));
}

/** One field of each item of a list, joined by commas. */
export function eachColumn(name: string, list: Path, ...field: Path): Column {
  return column(name, (object) => joinOrNone(objectsAt(object, ...list).map((item) => textAt(item, ...field))));
}

export function wide(...columns: Column[]): Column[] {
  return columns.map((each) => ({ ...each, wide: true }));
}

export const NAME = column('Name', nameOf);
export const AGE = ageColumn('Age', 'metadata', 'creationTimestamp');

/** `a,b,c + 2 more...`. */
export function firstFew(items: string[], most = 3): string {
  return items.slice(0, most).join(',') + (items.length > most ? ` + ${items.length - most} more...` : '');
}
