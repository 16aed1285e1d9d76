// Cuts a row into cells: at the header's columns while alignment survives, else by what each cell may hold.
import type { Header } from './header.ts';
import { cellPattern, LAYOUTS, rowSource, wholly, type HeaderColumn, type TableLayout } from './layouts.ts';
import { isPlaceholder, type Table } from './table.ts';

export interface Cut {
  kind?: string;
  table?: Table;
  /** Every cell that is not blank, as shown. */
  columns: Record<string, string>;
}

// Every row that can stand without a header has an age or a status in it. This spares the rest the layouts' patterns.
const MAY_BE_ROW =
  /(?:^|\s)(?:\d+[smhdy](?:\d+[smhd])?|True|False|Unknown|<unknown>|<invalid>|true|false|Normal|Warning)(?:\s|$)/;
const LONGEST_ROW = 20_000;

export function cutUnderHeader(text: string, header: Header): Cut | undefined {
  const { kind, table } = header;
  const columns =
    cutAligned(text, header) ?? (table && cutByPatterns(text, table, header.columns)) ?? cutEvenly(text, header);
  if (columns) return { kind, table, columns };
  // Blank cells can leave a row in the shape of another layout of the same kind.
  return table && cutWithoutHeader(text, [table.kind]);
}

const MARK_BEFORE = /^\s*(?:-+>|=+>|[-+*!•→👉]{1,3})\s+(?=\S)/u;
const EMPHASIS = /(?<!\S)([*_`])(\w(?:.{0,300}?\S)?)\1(?!\S)/g;
const NAME_CELLS = [/^\s*(\S+)/, /^\s*(\S+(?: \S+){1,3})(?= {2})/, /^\s*(\S+)\s+(\S+)/];

/**
 * A second try, for a row that a person has marked or whose names they have masked. A name is then whatever stands in
 * the name's column, so the other cells have to tell that it is a row.
 */
export function cutEdited(text: string, cut: (text: string) => Cut | undefined): Cut | undefined {
  if (!MAY_BE_ROW.test(text)) return undefined;
  const unmarked = text.replace(MARK_BEFORE, '').replace(EMPHASIS, '$2');
  const plain = unmarked === text ? undefined : cut(unmarked);
  if (plain) return plain;
  for (const pattern of NAME_CELLS) {
    const [whole, ...names] = pattern.exec(unmarked) ?? [];
    if (!whole || names.every((name) => /^[a-z\d][a-z\d.-]*$/.test(name))) continue;
    const standIns = names.map((name, at) => 'xy'[at]!.repeat(Math.min(name.length, 60)));
    const found = cut(
      names.reduce((head, name, at) => head.replace(name, standIns[at]!), whole) + unmarked.slice(whole.length),
    );
    const { NAMESPACE: namespace, NAME: name } = found?.columns ?? {};
    if (!found?.table || !standIns.every((each) => each === name || each === namespace)) continue;
    for (const column of ['NAMESPACE', 'NAME']) {
      const shown = names[standIns.indexOf(found.columns[column] ?? '')];
      if (shown) found.columns[column] = shown;
    }
    return found;
  }
  return undefined;
}

function cutAligned(text: string, { starts, columns, table }: Header): Record<string, string> | undefined {
  if (!starts || text.includes('\t') || /\S/.test(text.slice(0, starts[0]))) return undefined;
  const cells = starts.map((start, index) => text.slice(start, starts[index + 1]));
  const isAligned = cells.every((cell, index) => {
    const endsInGap = index === cells.length - 1 || cells[index + 1] === '' || cell.endsWith('  ');
    return endsInGap && (cell.trim() === '' || !cell.startsWith(' '));
  });
  const values = cells.map((cell) => cell.trim().replace(/^([*_`])(\w.*)\1$/, '$2'));
  const isValid = ({ name }: HeaderColumn, index: number): boolean =>
    isPlaceholder(values[index]!) || wholly(cellPattern(table, name)).test(values[index]!);
  if (!isAligned || values[0] === '' || !isValid(columns[0]!, 0)) return undefined;
  // Some cells may be in a form that no pattern foresaw, but a line of other output would break most of them.
  const filled = columns.filter((_, index) => values[index] !== '');
  const valid = columns.filter((column, index) => values[index] !== '' && isValid(column, index));
  const isLoneName = filled.length === 1 && table?.kind !== 'ClusterOperator';
  return isLoneName || (table && valid.length < filled.length * 0.7) ? undefined : named(columns, values);
}

function cutEvenly(text: string, { columns, table }: Header): Record<string, string> | undefined {
  const candidates = [text.trim().split(/\s{2,}|\t/), text.trim().split(/\s+/)];
  const values = candidates.find((cells) => cells.length === columns.length);
  const invalid = columns.filter(({ name }, index) => {
    const value = values?.[index] ?? '';
    return !wholly(cellPattern(table, name)).test(table ? value : value.replaceAll(' ', '_'));
  });
  // People mask addresses and hosts.
  const isValid = invalid.every(({ name }) => table && /^(?:NODE|(?:\w+-)?IP|LABELS|SELECTOR)$/.test(name));
  return values && isValid ? named(columns, values) : undefined;
}

function cutByPatterns(text: string, table: Table, columns: HeaderColumn[]): Record<string, string> | undefined {
  const match = text.length <= LONGEST_ROW && wholly(rowSource(table, columns)).exec(collapsed(text));
  return match ? named(columns, match.slice(1)) : undefined;
}

function collapsed(text: string): string {
  return `${text.trim().replace(/\s+/g, ' ')} `;
}

function named(columns: readonly HeaderColumn[], values: readonly (string | undefined)[]): Record<string, string> {
  return Object.fromEntries(columns.flatMap(({ name }, index) => (values[index] ? [[name, values[index]]] : [])));
}

const NAMESPACE: HeaderColumn = { name: 'NAMESPACE', isOptional: true };
const LABELS: HeaderColumn = { name: 'LABELS', isOptional: true };

/** The layouts as their rows look with `-A` and `--show-labels`, or without. */
const HEADLESS: TableLayout[] = LAYOUTS.map(({ table, columns }) => ({
  table,
  columns: [NAMESPACE, ...columns, LABELS],
}));
const DISTINCTIVE = HEADLESS.filter(({ table }) => table.isDistinctive);
// NAMESPACE is matched lazily, so the first cell is read as the name wherever the row fits without a namespace.
const headlessSources = new Map(
  HEADLESS.map((layout) => [layout, rowSource(layout.table, layout.columns).replace(' )?', ' )??')]),
);

/** A row after `| grep` or `--no-headers`. `asked` are the kinds that the command or the row itself named. */
export function cutWithoutHeader(text: string, asked: readonly string[]): Cut | undefined {
  if (text.length > LONGEST_ROW || (asked.length === 0 && !MAY_BE_ROW.test(text))) return undefined;
  const row = collapsed(text);
  const ofAsked = HEADLESS.filter(({ table }) => asked.includes(table.kind));
  for (const layout of asked.length > 0 ? [...ofAsked, ...DISTINCTIVE] : DISTINCTIVE) {
    const match = wholly(headlessSources.get(layout)!).exec(row);
    const columns = match && named(layout.columns, match.slice(1));
    if (columns && isConvincing(columns, layout.table, asked))
      return { kind: layout.table.kind, table: layout.table, columns };
  }
  return undefined;
}

function isConvincing(columns: Record<string, string>, table: Table, asked: readonly string[]): boolean {
  // These three are often pasted below the output of a command that listed something else.
  const mayAppear = asked.length === 0 || [...asked, 'Event', 'Pod', 'Node'].includes(table.kind);
  return mayAppear && (table.confirms?.(columns) ?? true);
}
