// Physical lines, freed of what terminals, mail and trackers put around them.
import type { Writer } from '../../model/origin.ts';
import type { Line } from '../../model/records.ts';

export interface Row {
  text: string;
  /** Where `text` stands, verbatim. Empty only for a row that marks a fence. */
  lines: Line[];
  /** From a prefix on the row itself. */
  writer?: Writer;
  /** The text as it was with that prefix on. */
  prefixed?: string;
  /** Inside a Markdown or Jira code block. */
  fenced?: boolean;
  /** Cut out of a longer line. */
  inline?: boolean;
}

const ESCAPES =
  /\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\][^\x07\x1b]{0,300}(?:\x07|\x1b\\)|[(=>]B?)|(?:\^\[|␛)\[[\d;]{0,20}[mK]|[\u200b\ufeff]/g;
const UNUSUAL = /[\x1b\u00a0-\uffff]|\^\[\[/;
const QUOTE_MARKS = /^(?:> ?)+/;
const FENCE = String.raw`\x60{3,4}|\{(?:code|noformat)(?::[^}]{0,80})?\}|<\/?pre>`;
const LONE_FENCE = /^ {0,3}(?:`{3,}|~~~)[\w-]{0,20}$/;
const LEADING_FENCE = new RegExp(`^ {0,3}(?:${FENCE})`);
const TRAILING_FENCE = new RegExp(`(?:${FENCE})$`);
const MARKUP = /^\s*(?:\{quote\}|<\/?details>|<summary>.*<\/summary>)$/;
const IN_BACKTICKS = /^`[^`]+`$/;

export function readRows(text: string): Row[] {
  const rows: Row[] = [];
  let fenced = false;
  const passFence = (): void => {
    fenced = !fenced;
    rows.push({ text: '', lines: [] });
  };
  for (const line of physicalLines(text)) {
    let row = cleanRow(line);
    if (LONE_FENCE.test(row.text.trimEnd())) {
      passFence();
      continue;
    }
    const opening = LEADING_FENCE.exec(row.text);
    if (opening) {
      passFence();
      row = sliceRow(row, opening[0].length);
      if (isBlank(row)) continue;
    }
    const closing = fenced ? TRAILING_FENCE.exec(row.text.trimEnd().slice(-12)) : null;
    if (closing) row = sliceRow(row, 0, row.text.trimEnd().length - closing[0].length);
    row.fenced = fenced;
    rows.push(row);
    if (closing) passFence();
  }
  return rows;
}

// A lone CR, from a progress bar or an old Mac, starts a new row but not a new line.
function physicalLines(text: string): Line[] {
  const lines: Line[] = [];
  for (const [index, physical] of text.split('\n').entries()) {
    const pieces = physical.includes('\r') ? physical.split('\r') : [physical];
    while (pieces.length > 1 && pieces.at(-1) === '') pieces.pop();
    for (const piece of pieces) lines.push({ line: index + 1, text: piece });
  }
  return lines;
}

function cleanRow(line: Line): Row {
  const row: Row = { text: plainText(line.text), lines: [line], writer: undefined, fenced: false };
  const quoted = QUOTE_MARKS.exec(row.text);
  const unquoted = quoted ? sliceRow(row, quoted[0].length) : row;
  if (MARKUP.test(unquoted.text)) return sliceRow(unquoted, 0, 0);
  return IN_BACKTICKS.test(unquoted.text) ? sliceRow(unquoted, 1, unquoted.text.length - 1) : unquoted;
}

function plainText(piece: string): string {
  if (!UNUSUAL.test(piece)) return piece;
  return piece
    .replace(ESCAPES, '')
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .replace(/[“”„]/g, '"')
    .replace(/[‘’]/g, "'");
}

/** A part of a row, citing only its own piece of the line. */
export function sliceRow(row: Row, from: number, to = row.text.length): Row {
  const text = row.text.slice(from, to);
  const [only] = row.lines;
  if (!only || row.lines.length > 1) return { ...row, text };
  const offsets = only.text.length === row.text.length ? undefined : offsetsIn(only);
  // Decoded text no longer lines up with its piece, which is then cited whole.
  if (offsets && offsets.length !== row.text.length + 1) return { ...row, text };
  const piece = offsets ? only.text.slice(offsets[from], offsets[to]) : only.text.slice(from, to);
  return { ...row, text, lines: [{ line: only.line, text: piece }] };
}

const knownOffsets = new WeakMap<Line, number[]>();

// Where each character of the plain text stands among the colour codes. Kept, as one line may be cut many times.
function offsetsIn(line: Line): number[] {
  let offsets = knownOffsets.get(line);
  if (offsets) return offsets;
  offsets = [];
  let at = 0;
  for (const escape of line.text.matchAll(ESCAPES)) {
    while (at < escape.index) offsets.push(at++);
    at += escape[0].length;
  }
  while (at <= line.text.length) offsets.push(at++);
  knownOffsets.set(line, offsets);
  return offsets;
}

export function isBlank(row: Row): boolean {
  return !/\S/.test(row.text);
}

export function isFence(row: Row): boolean {
  return row.lines.length === 0;
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

/** What people put where they left lines out, and what grep puts between groups. */
export function isElision(text: string): boolean {
  return text.length < 60 && /^(?:---?|[[(<]?(?:\.{3,}|…|-* ?snip+(?:ed)? ?-*)[\])>]?)$/i.test(text.trim());
}

/** The pieces to cite for these rows, without blank ones unless there is nothing else. */
export function linesOf(rows: readonly Row[]): Line[] {
  const only = rows.length === 1 && rows[0]!.lines.length === 1 ? rows[0]!.lines[0] : undefined;
  if (only) return [{ line: only.line, text: only.text.trim() }];
  const lines = rows.flatMap((row) => row.lines).map(({ line, text }) => ({ line, text: text.trim() }));
  const filled = lines.filter(({ text }) => text !== '');
  return filled.length > 0 ? filled : lines.slice(0, 1);
}
