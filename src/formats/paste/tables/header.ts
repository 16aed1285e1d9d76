// Recognises a table's header, and the kind that it lists.
import { maxBy } from '../../../model/collections.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { LAYOUTS, type HeaderColumn, type TableLayout } from './layouts.ts';
import { flag, intOrString, type Table } from './table.ts';

export interface Header {
  columns: HeaderColumn[];
  /** Where each column starts, if the header has kept its alignment. */
  starts?: number[];
  kind?: string;
  table?: Table;
  /** How many lines a mail program made of it, and so of each row. */
  lines?: number;
}

const HEADER = /^\s*(?:(?:EVENT\s+)?NAME(?:SPACE)?|LAST ?SEEN|FIRST ?SEEN)(?:\s+[A-Z(%][A-Z\d()/%_.:-]*){1,40}\s*$/;
const DESCRIBE_HEADER =
  /^\s*(?:Type\s+Reason\s+Age\s+From|FirstSeen\s+LastSeen\s+Count\s+From\s+Sub[oO]bjectPath\s+Type\s+Reason)\s+Message\s*$/;
const SPACED_NAMES = [...new Set(LAYOUTS.flatMap(({ columns }) => columns.map(({ name }) => name)))].filter((name) =>
  name.includes(' '),
);
// Older versions wrote ACCESSMODES, MIN-AVAILABLE and NODE-SELECTOR.
const RESPELLED = new Map(
  SPACED_NAMES.flatMap((name) => [name.replace(' ', '-'), name.replace(' ', '')].map((old) => [old, name] as const)),
);
const COLLAPSED_NAME = new RegExp(String.raw`(?:${SPACED_NAMES.join('|')})(?!\S)|\S+`, 'g');
const ADDED_BY_FLAGS = /^(?:NAMESPACE|LABELS|EVENT)$/;
const ALIGNED_NAME = /\S+(?: \S+)*/g;
// A header with fewer known columns than this, as `NAME READY AGE`, is shared with custom resources.
const TELLING_COLUMNS = 4;

export function isHeader(text: string): boolean {
  return HEADER.test(text) || DESCRIBE_HEADER.test(text);
}

/** `asked` are the kinds that the command named. */
export function readHeader(text: string, asked: readonly string[]): Header | undefined {
  if (!isHeader(text)) return undefined;
  const isAligned = /\S {2}/.test(text.trimEnd()) && !text.includes('\t');
  const found = [...text.toUpperCase().matchAll(isAligned ? ALIGNED_NAME : COLLAPSED_NAME)];
  const shown = found.map(([name]) => name);
  if (new Set(shown).size < shown.length) return undefined;
  const starts = isAligned ? found.map(({ index }) => index) : undefined;
  const layout = layoutOf(shown, asked);
  const kind = layout?.table.kind ?? (asked.length === 1 ? asked[0] : undefined);
  return { columns: columnsOf(shown, layout), starts, kind, table: layout?.table };
}

/** The header that begins with `lines[0]` and goes on in the next ones, if it does. */
export function readWrappedHeader(lines: readonly string[], asked: readonly string[]): Header | undefined {
  const end = lines.findIndex((line, at) => at > 0 && (!/^[A-Z][A-Z()\s/-]+$/.test(line.trim()) || isHeader(line)));
  const own = end < 0 ? lines : lines.slice(0, end);
  const header = own.length > 1 ? readHeader(own.join(' ').replace(/\s+/g, ' '), asked) : undefined;
  // A terminal breaks in mid-word, and leaves pieces that are no columns.
  const isKnown = ({ name }: HeaderColumn): boolean =>
    ADDED_BY_FLAGS.test(name) || LAYOUTS.some((layout) => find(layout, name));
  return header?.table && header.columns.every(isKnown) ? { ...header, lines: own.length } : undefined;
}

function layoutOf(shown: string[], asked: readonly string[]): TableLayout | undefined {
  const fitting = LAYOUTS.filter((layout) => fits(layout, shown));
  const best = (layouts: TableLayout[]): TableLayout | undefined => maxBy(layouts, (layout) => likeness(layout, shown));
  const ofAsked = best(fitting.filter(({ table }) => asked.includes(table.kind)));
  const layout = ofAsked ?? best(fitting);
  if (!layout || ofAsked) return layout;
  const known = knownColumns(layout, shown);
  const unknown = shown.filter((name) => !ADDED_BY_FLAGS.test(name)).length - known;
  if (asked.length === 1)
    return layout.table.isDistinctive && known > TELLING_COLUMNS && unknown === 0 ? layout : undefined;
  return unknown === 0 || (known > TELLING_COLUMNS && unknown <= 3) ? layout : undefined;
}

// Most known columns first; then the layout that insists on more of them; then the one that has fewer others.
function likeness(layout: TableLayout, shown: string[]): number {
  const required = layout.columns.filter(({ isOptional }) => !isOptional).length;
  return knownColumns(layout, shown) * 10_000 + required * 100 - layout.columns.length;
}

function find(layout: TableLayout | undefined, shown: string): HeaderColumn | undefined {
  return layout?.columns.find(({ name }) => name === shown || name === RESPELLED.get(shown));
}

function fits(layout: TableLayout, shown: string[]): boolean {
  const present = new Set(shown.map((name) => find(layout, name)));
  return layout.columns.every((column) => column.isOptional || present.has(column));
}

function knownColumns(layout: TableLayout, shown: string[]): number {
  return shown.filter((name) => find(layout, name)).length;
}

function columnsOf(shown: string[], layout: TableLayout | undefined): HeaderColumn[] {
  return shown.map((name) => find(layout, name) ?? { name, isOptional: false });
}

// `-o custom-columns=NAME:.metadata.name,…`, whose command tells where in the object each cell came from.

const PLAIN_PATH = /^(?:\.[A-Za-z]\w*(?:\[(?:0|\*)\])?)+$/;

/** The header that `text` is, if it is the one that the command asked for. */
export function customHeader(text: string, output: string | undefined, kind: string | undefined): Header | undefined {
  if (!kind || !output?.startsWith('custom-columns=')) return undefined;
  const specs = output.slice('custom-columns='.length).replace(/['"]/g, '').split(',');
  const asked = specs.map((spec) => ({
    title: spec.slice(0, spec.indexOf(':')),
    path: `.${spec.slice(spec.indexOf(':') + 1).replace(/^\{?\.?|\}$/g, '')}`,
  }));
  if (asked.map(({ title }) => title).join(' ') !== text.trim().replace(/\s+/g, ' ')) return undefined;
  const OWN: Record<string, string> = { '.metadata.name': 'NAME', '.metadata.namespace': 'NAMESPACE' };
  const columns = asked.map(({ path }) => ({ name: OWN[path] ?? path, isOptional: false }));
  const table: Table = {
    kind,
    layouts: [],
    isPartlyKnown: true,
    build(cells) {
      const fields: JsonObject = {};
      for (const { path } of asked) if (cells[path] && PLAIN_PATH.test(path)) place(fields, path, cells[path]);
      return fields;
    },
  };
  const starts = [...text.matchAll(/(?<=^|\s{2})\S/g)].map(({ index }) => index);
  return { columns, starts: starts.length === columns.length ? starts : undefined, kind, table };
}

// The values of `[*]` skip the items that have none, so they cannot be matched with those of another column.
function place(fields: JsonObject, path: string, cell: string): void {
  if (path.includes('*') && cell.includes(',')) return;
  const steps = path.match(/\w+(?:\[.\])?/g)!;
  let holder = fields;
  for (const [at, step] of steps.entries()) {
    const [key = '', index] = step.split('[');
    const held = Object.hasOwn(holder, key) ? holder[key] : undefined;
    const existing = Array.isArray(held) ? held[0] : held;
    const inner: JsonObject = isObject(existing) ? existing : {};
    const value: Json =
      at < steps.length - 1 ? inner : ((/^[a-z]/.test(cell) ? flag(cell) : undefined) ?? intOrString(cell)!);
    holder[key] = index ? [value] : value;
    holder = inner;
  }
}
