// `describe` text as a tree of `Key: value` lines.
import type { NonEmpty } from '../../../model/collections.ts';
import { readPrompt } from '../command.ts';
import { indentOf, isBlank, isElision, isFence, type Row } from '../rows.ts';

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
// So is a probe's script.
const SCRIPTED_PROBE = /^\s*(?:Liveness|Readiness|Startup):\s+exec \[(?!.*\] delay=)/;
const MOST_MESSAGE_ROWS = 200;

export function keyOf(text: string): string {
  return KEYED.exec(text.trimStart())?.[1] ?? '';
}

/** How many rows the field at `start` takes. */
export function rowsOfField(rows: readonly Row[], start: number): number {
  const { text } = rows[start]!;
  if (opensData(rows, start)) return rowsOfData(rows, start);
  if (SCRIPTED_PROBE.test(text)) {
    const script = rows.slice(start, start + MOST_MESSAGE_ROWS);
    return (
      Math.max(
        script.findIndex((row) => /\] delay=\d+s timeout=/.test(row.text)),
        0,
      ) + 1
    );
  }
  if (!/^\s*(?:Error )?Message:/.test(text)) return 1;
  for (let at = start + 1; at < Math.min(rows.length, start + MOST_MESSAGE_ROWS); at++) {
    const later = rows[at]!.text;
    if (indentOf(later) === indentOf(text) && AFTER_MESSAGE.test(later.trimStart())) return at - start;
    if (/^\s*(?:Message|Events|Name|IP|Last Transition Time):/.test(later) || rows[at]!.lines.length === 0) break;
  }
  return 1;
}

export function opensData(rows: readonly Row[], at: number): boolean {
  return rows[at + 1]?.text.trim() === '====' && /^\s*(?:Binary)?Data\s*$/.test(rows[at]!.text);
}

// A ConfigMap's values are printed as they are, and a script among them may hold `$ oc get pods`. So the section ends at
// `BinaryData` or `Events:`, and at the first prompt only where neither follows.
function rowsOfData(rows: readonly Row[], start: number): number {
  const margin = indentOf(rows[start]!.text);
  const holdsValues = rows[start + 3]?.text.trim() === '----';
  let firstBreak: number | undefined;
  let at = start + 2;
  for (; at < rows.length; at++) {
    const { text } = rows[at]!;
    if (!holdsValues && !/^\s*[\w.-]+:\s+\S+(?: bytes)?\s*$/.test(text)) return at - start;
    if (opensData(rows, at) || (indentOf(text) === margin && /^\s*Events:(?:\s+<none>)?\s*$/.test(text)))
      return at - start;
    if (/^\s*Name:\s{2}/.test(text) && keyOf(rows[at + 1]?.text ?? '') !== '') break;
    if (isFence(rows[at]!) || readPrompt(text)) firstBreak ??= at;
  }
  return (firstBreak ?? at) - start;
}

export function parseFields(rows: readonly Row[]): Field[] {
  const root: Field = { key: '', value: '', rows: [], children: [] };
  const open = [{ field: root, indent: -1 }];
  for (let at = 0; at < rows.length;) {
    const own = rows.slice(at, (at += rowsOfField(rows, at)));
    const { text } = own[0]!;
    const indent = indentOf(text);
    if (isBlank(own[0]!) || (isElision(text) && !open.some((each) => holdsWord(each, indent)))) continue;
    const key = keyOf(text);
    const first = text.trim().slice(key ? key.length + 1 : 0);
    const value = [first, ...own.slice(1).map((row) => row.text)].join('\n').trim();
    const field = { key, value, rows: own, children: [] };
    while (open.at(-1)!.indent >= indent) open.pop();
    open.at(-1)!.field.children.push(field);
    if (open.length < DEEPEST) open.push({ field, indent });
  }
  return root.children;
}

const DEEPEST = 30;

// `--` is an argument, not a mark for lines left out.
function holdsWord(holder: { field: Field; indent: number }, indent: number): boolean {
  return (holder.field.key === 'Command' || holder.field.key === 'Args') && indent > holder.indent;
}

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

/** The fields cut into runs, each of which opens with one that `opens`. What comes before the first is left out. */
export function runsOf(fields: readonly Field[] | undefined, opens: (field: Field) => boolean): NonEmpty<Field>[] {
  const runs: NonEmpty<Field>[] = [];
  for (const field of fields ?? []) {
    if (opens(field)) runs.push([field]);
    else runs.at(-1)?.push(field);
  }
  return runs;
}

/** The rows of a table below its line of dashes, each with its cells. */
export function tableRows(fields: readonly Field[] | undefined): [cells: string[], field: Field][] {
  const all = flattened(fields);
  const below = all.slice(all.findIndex((field) => /^-{3,}\s[-\s]+$/.test(lineOf(field))) + 1);
  return below.map((field) => [lineOf(field).split(/\s{2,}|\t+/), field]);
}
