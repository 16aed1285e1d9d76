// `describe` text as a tree of `Key: value` lines.
import { indentOf, isBlank, isElision, type Row } from '../rows.ts';

export interface Field {
  /** Empty for a line that has none, such as a label or an argument. */
  key: string;
  value: string;
  /** Its own row, then the further rows of a message. */
  rows: Row[];
  children: Field[];
}

const KEYED = /^([^\s:][^:]{0,200}):(?:\s|$)/;
// A message is printed with its line breaks and no indentation, so only the field that follows it tells its end.
const AFTER_MESSAGE = /^(?:Exit Code|Reason|Status|Type|Phase|Observed Generation|Severity|Error Reason|Last Updated):/;
const MOST_MESSAGE_ROWS = 200;

export function keyOf(text: string): string {
  return KEYED.exec(text.trimStart())?.[1] ?? '';
}

/** How many rows the field at `start` takes. */
export function rowsOfField(rows: readonly Row[], start: number): number {
  const { text } = rows[start]!;
  if (!/^\s*(?:Error )?Message:/.test(text)) return 1;
  for (let at = start + 1; at < Math.min(rows.length, start + MOST_MESSAGE_ROWS); at++) {
    const later = rows[at]!.text;
    if (indentOf(later) === indentOf(text) && AFTER_MESSAGE.test(later.trimStart())) return at - start;
    if (/^\s*(?:Message|Events|Name|IP|Last Transition Time):/.test(later) || rows[at]!.lines.length === 0) break;
  }
  return 1;
}

export function parseFields(rows: readonly Row[]): Field[] {
  const root: Field = { key: '', value: '', rows: [], children: [] };
  const open = [{ field: root, indent: -1 }];
  for (let at = 0; at < rows.length;) {
    const own = rows.slice(at, (at += rowsOfField(rows, at)));
    const { text } = own[0]!;
    if (isBlank(own[0]!) || isElision(text)) continue;
    const key = keyOf(text);
    const first = text.trim().slice(key ? key.length + 1 : 0);
    const value = [first, ...own.slice(1).map((row) => row.text)].join('\n').trim();
    const field = { key, value, rows: own, children: [] };
    const indent = indentOf(text);
    while (open.at(-1)!.indent >= indent) open.pop();
    open.at(-1)!.field.children.push(field);
    if (open.length < DEEPEST) open.push({ field, indent });
  }
  return root.children;
}

const DEEPEST = 30;

export function find(fields: readonly Field[] | undefined, ...keys: string[]): Field | undefined {
  return fields?.find(({ key }) => keys.includes(key));
}

/** The fields and all below them, in the order of their lines. */
export function flattened(fields: readonly Field[] | undefined): Field[] {
  return fields?.flatMap((field) => [field, ...flattened(field.children)]) ?? [];
}

export function lineOf(field: Field): string {
  return field.rows[0]!.text.trim();
}
