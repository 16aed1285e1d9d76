// Physical lines, without what terminals, chat programs, mail and trackers put around and inside them.
import type { Writer } from '../../model/origin.ts';
import type { Line } from '../../model/records.ts';
import type { Time } from '../../model/time.ts';
import { CONTROLS } from '../text.ts';
import { parseTime } from '../time.ts';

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
  /** When a CI runner printed it, which may be long after it was written. */
  printedAt?: Time;
  /** Cut out of a longer line. */
  inline?: boolean;
}

const QUOTE_MARKS = /^(?:> ?)+/;
const FENCE = String.raw`\x60{3,4}|\{(?:code|noformat)(?::[^}]{0,80})?\}|<\/?pre>`;
const LONE_FENCE = /^ {0,3}(?:`{3,}|~~~)[\w-]{0,20}$/;
const LEADING_FENCE = new RegExp(`^ {0,3}(?:${FENCE})`);
const TRAILING_FENCE = new RegExp(`(?:${FENCE})$`);
const MARKUP = /^\s*(?:\{quote\}|<\/?details>|<summary>.*<\/summary>)$/;
const IN_BACKTICKS = /^`[^`]+`$/;

export function readRows(text: string, firstLine = 1): Row[] {
  const rows: Row[] = [];
  let fenced = false;
  const passFence = (): void => {
    fenced = !fenced;
    rows.push({ text: '', lines: [] });
  };
  const plain = physicalLines(text, firstLine).map((line): Row => ({
    text: plainText(line.text),
    lines: [line],
    writer: undefined,
    fenced: false,
  }));
  for (const each of withoutRunnerPrefixes(plain)) {
    let row = cleanRow(each);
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
function physicalLines(text: string, firstLine: number): Line[] {
  const lines: Line[] = [];
  for (const [index, physical] of text.split('\n').entries()) {
    const pieces = physical.includes('\r') ? physical.split('\r') : [physical];
    while (pieces.length > 1 && /^\0*$/.test(pieces.at(-1)!)) pieces.pop();
    for (const piece of pieces) lines.push({ line: index + firstLine, text: piece });
  }
  return lines;
}

// GitHub Actions and Azure, also as `gh run view --log` prints it; GitLab; Jenkins; Tekton.
const RUNNER_PREFIX =
  /^(?:(?:[^\t]{1,200}\t[^\t]{1,200}\t)?(\d{4}-[\d-]{5}T[\d:]{8}\.\d{7}Z)|(\d{4}-[\d-]{5}T[\d:]{8}\.\d{6}Z) \d\d[OE]\+?|\[(\d{4}-[\d-]{5}T[\d:]{8}\.\d{3}Z)\]|\d\d:\d\d:\d\d ?|\[[a-z][\w-]{0,62} : [\w-]{1,63}\])(?: |$)/;
const ANY_STAMP = /^\[?(\d{4}-[\d-]{5}[T ][\d:]{8}(?:\.\d+)?(?:Z|[+-][\d:]{4,5})?)\]?(?: |$)/;
const STAMPED_OUTPUT = /^\S+(?: [\d:.]+\]?)? (?:(?:NAME(?:SPACE)?|LAST SEEN) {2,}[A-Z]|Name: {2})/;

/** Takes off what a CI runner put before every line. Other stamps are a log's own, unless a table stands behind them. */
function withoutRunnerPrefixes(rows: Row[]): Row[] {
  const isOnMost = (prefix: RegExp): boolean => {
    let spare = rows.filter((row) => !isBlank(row)).length / 2;
    return rows.every((row) => prefix.test(row.text) || isBlank(row) || --spare > 0);
  };
  const isStamped = (): boolean => isOnMost(ANY_STAMP) && rows.some(({ text }) => STAMPED_OUTPUT.test(text));
  const prefix = isOnMost(RUNNER_PREFIX) ? RUNNER_PREFIX : isStamped() && ANY_STAMP;
  if (!prefix) return rows;
  return rows.map((row) => {
    const [found = '', ...stamps] = prefix.exec(row.text) ?? [];
    return { ...sliceRow(row, found.length), printedAt: parseTime(stamps.find(Boolean) ?? '') };
  });
}

function cleanRow(row: Row): Row {
  const quoted = QUOTE_MARKS.exec(row.text);
  const unquoted = quoted ? sliceRow(row, quoted[0].length) : row;
  if (MARKUP.test(unquoted.text)) return sliceRow(unquoted, 0, 0);
  return IN_BACKTICKS.test(unquoted.text) ? sliceRow(unquoted, 1, unquoted.text.length - 1) : unquoted;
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

const URL = String.raw`(?:https?://|mailto:)[^\s<>|\])]{1,500}`;
const LABEL = String.raw`[^\s<>|[\]]{1,253}`;
const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  amp: '&',
  quot: '"',
  '#34': '"',
  '#39': "'",
  '#x27': "'",
  nbsp: ' ',
};

/** The two ends of `OPEN text CLOSE`, each found only where the other is too. */
function around(open: string, text: string, close: string): string {
  return `${open}(?=${text}${close})|${close}(?<=${open}${text}${close})`;
}

const MARKS = new RegExp(
  [
    CONTROLS,
    String.raw`(?:\^\[|␛)\[[\d;]{0,20}[mK]|[\u200b\ufeff]`,
    `&(${Object.keys(ENTITIES).join('|')});`,
    String.raw`\{color(?::[#\w]{1,20})?\}|</?(?:b|strong|em|code|tt|mark|span|font|br)(?: [^<>]{0,200})?/?>|</a>|<a href=[^<>]{1,600}>`,
    around(String.raw`\*\*`, String.raw`\w(?:[^*]{0,2000}[^\s*])?`, String.raw`\*\*`),
    around(String.raw`\{\{`, String.raw`[\w$][^{}]{0,2000}`, String.raw`\}\}`),
    // A host's name that Markdown, Jira, Slack or Outlook made a link of.
    around(String.raw`\[`, LABEL, String.raw`\]\(${URL}\)`),
    around(String.raw`\[`, LABEL, String.raw`\|${URL}\]`),
    around(String.raw`<${URL}\|`, LABEL, '>'),
    String.raw`<${URL}>(?<=\w<${URL}>)`,
  ].join('|'),
  'g',
);
const MAY_BE_MARKED = /[\0\x1b\u00a0-\uffff]|\^\[\[|&[#a-z]|\{[{c]|<[/a-t]|\*\*|\]\(|\|(?:http|mailto)/;

export function plainText(piece: string): string {
  if (!MAY_BE_MARKED.test(piece)) return piece;
  return piece
    .replaceAll('\0', '')
    .replace(MARKS, (_, entity: string | undefined) => (entity ? ENTITIES[entity]! : ''))
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .replace(/[“”„]/g, '"')
    .replace(/[‘’]/g, "'");
}

const knownOffsets = new WeakMap<Line, number[]>();

/** Where each character of the plain text stands among the marks. Kept, as one line may be cut many times. */
function offsetsIn(line: Line): number[] {
  let offsets = knownOffsets.get(line);
  if (offsets) return offsets;
  offsets = [];
  let at = 0;
  for (const mark of line.text.matchAll(MARKS)) {
    while (at < mark.index) offsets.push(at++);
    if (mark[1]) offsets.push(at);
    at += mark[0].length;
  }
  while (at <= line.text.length) offsets.push(at++);
  knownOffsets.set(line, offsets);
  return offsets;
}
