// Puts back together the lines that a terminal, a mail program or the journal broke.
import { maxBy } from '../../model/collections.ts';
import { opensMessage, speaksOfTrouble, voiceOf } from './prose.ts';
import { readPrompt } from './command.ts';
import { startsJournalRecord, startsRecord } from './line-start.ts';
import { indentOf, isBlank, type Row } from './rows.ts';
import { cutWithoutHeader } from './tables/cut.ts';
import { isHeader, readWrappedHeader } from './tables/header.ts';

const NARROWEST = 60;
const WIDEST_TERMINAL = 320;
const WIDEST_MAIL = 125;
const USUAL_TERMINALS = [80, 100, 120, 132];
const JOURNAL_INDENT = 16;
const STARTS_ANEW =
  /^(?:(?:apiVersion|kind|metadata|status|[A-Z][a-z]+(?: [A-Za-z]+){0,2}):(?:\s|$)|NAME|LAST SEEN|==|[#~|]|\+-|\.{3}$|--$)/;

function joinRows(rows: readonly Row[], text: string): Row {
  return { ...rows[0], text, lines: rows.flatMap((row) => row.lines) };
}

/** For each row, the length of the longest row in its run of non-blank rows, not counting rows that could not be broken. */
export function paragraphWidths(rows: readonly Row[]): number[] {
  const widths = rows.map(() => 0);
  let start = 0;
  let width = 0;
  for (let at = 0; at <= rows.length; at++) {
    const row = rows[at];
    if (row && !isBlank(row)) {
      if (row.text.length > width && row.text.includes(' ')) width = row.text.length;
      continue;
    }
    widths.fill(width, start, at);
    [start, width] = [at + 1, 0];
  }
  return widths;
}

/** A terminal breaks every long line at one column, in mid-word. `isOneTerminal`: no part came from elsewhere. */
export function joinTerminalWraps(rows: Row[], isOneTerminal = false): Row[] {
  const widths = paragraphWidths(rows);
  if (isOneTerminal) widths.fill(maxBy(widths, (width) => width) ?? 0);
  const isBroken = rows.map((row, at) => row.text.length === widths[at] && mayRunOn(row, rows[at + 1]));
  const proven = isBroken.includes(true) ? provenWidths(rows, widths, isBroken) : new Set();
  if (proven.size === 0) return rows;
  const joined: Row[] = [];
  for (let at = 0; at < rows.length; at++) {
    const first = at;
    const width = widths[at]!;
    // Copying drops a space in the last column.
    const lostSpace = (): boolean => rows[at]!.text.length === width - 1 && mayRunOn(rows[at]!, rows[at + 1]);
    while (proven.has(width) && (isBroken[at] || lostSpace())) at++;
    const parts = rows.slice(first, at + 1);
    const text = parts.map((part, index) => (first + index < at ? part.text.padEnd(width) : part.text)).join('');
    joined.push(at === first ? rows[at]! : joinRows(parts, text));
  }
  return joined;
}

function mayRunOn({ text }: Row, next: Row | undefined): boolean {
  if (!next || text.length < NARROWEST || text.length > WIDEST_TERMINAL || isBlank(next) || next.writer) return false;
  if (startsRecord(next.text) || /^(?:\||\+-)/.test(next.text) || readPrompt(next.text)) return false;
  if (isHeader(text) && readWrappedHeader([text, next.text], [])) return false;
  return !sharesColumns(text, next.text) && !cutWithoutHeader(next.text, []);
}

function sharesColumns(text: string, next: string): boolean {
  const starts = [...text.matchAll(/ {2}(?=\S)/g)].map((gap) => gap.index + 2);
  const shared = starts.filter(
    (start) => next[start - 1] === ' ' && next[start - 2] === ' ' && /\S/.test(next[start] ?? ''),
  );
  return shared.length >= Math.min(starts.length, 2) && shared.length > 0;
}

// The widths at which a terminal broke lines. A full line is a vote for its width. A line that ends short because the
// next word did not fit counts twice against it: mail programs do that, and terminals never do.
function provenWidths(rows: readonly Row[], widths: readonly number[], isBroken: readonly boolean[]): Set<number> {
  const votes = new Map<number, number>();
  for (const [at, { text }] of rows.entries()) {
    const width = widths[at]!;
    const next = rows[at + 1];
    if (width > WIDEST_TERMINAL || text.length < NARROWEST || (next && startsRecord(next.text))) continue;
    const isOutput = startsRecord(text) || /\S {2,}\S/.test(text) || opensMessage(text);
    if (!next || !isOutput || /^\s{2}/.test(next.text)) continue;
    const isWordWrap = text.length < width - 1 && wouldOverflow(text, next.text, width) && mayRunOn(rows[at]!, next);
    if (isBroken[at] || isWordWrap) votes.set(width, (votes.get(width) ?? 0) + (isWordWrap ? -2 : 1));
  }
  const isProven = ([width, count]: [number, number]): boolean => count >= (USUAL_TERMINALS.includes(width) ? 1 : 2);
  return new Set([...votes].filter(isProven).map(([width]) => width));
}

function wouldOverflow(text: string, next: string, width: number): boolean {
  return text.length + 1 + /^\S*/.exec(next.trimStart())![0].length > width - 2;
}

/** The row at `start` with those that continue it, and how many rows that makes. */
export function takeWrapped(rows: readonly Row[], start: number, width: number): { row: Row; count: number } {
  const first = rows[start]!;
  const isJournal = startsJournalRecord(first.text);
  const mayBeMailed = width >= NARROWEST && width <= WIDEST_MAIL && !first.inline && isFlowing(first.text);
  let text = first.text.trimEnd();
  let end = start + 1;
  for (; end < rows.length && !isBlank(rows[end]!) && !rows[end]!.writer; end++) {
    const [last, next] = [rows[end - 1]!.text.trimEnd(), rows[end]!.text];
    const isIndented = isJournal && indentOf(next) >= JOURNAL_INDENT + indentOf(first.text);
    if (!isIndented && !(mayBeMailed && isWordWrapped(first.text, last, next, width))) break;
    // Bugzilla breaks a long host name or path after a dot, a dash or a slash.
    const isMidWord = /\S{25}[./-]$/.test(last.slice(-26)) && /^[a-z\d]/.test(next);
    text += (isMidWord ? '' : ' ') + next.trim();
  }
  return { row: end === start + 1 ? first : joinRows(rows.slice(start, end), text), count: end - start };
}

function isFlowing(text: string): boolean {
  const trimmed = text.trimStart();
  return opensMessage(trimmed)
    ? !/^(?:\+|goroutine|-- )/.test(trimmed)
    : voiceOf(text) !== 'program' || /^\S.*[a-z]: [a-z]+ [a-z]/.test(text) || isLongMessage(trimmed);
}

function isLongMessage(text: string): boolean {
  return speaksOfTrouble(text) && !/\S {3,}\S|\t/.test(text) && text.split(' ').length > 4;
}

const FOLDED_FIELD = /^\s*(?:- )?\w*(?:[Mm]essage|[Rr]eason|[Ee]rror): [^|>]/;

/** Rows of YAML that is no object, with each message that the emitter folded on one row again. */
export function withMessagesUnfolded(rows: readonly Row[]): Row[] {
  const unfolded: Row[] = [];
  for (let at = 0; at < rows.length;) {
    const first = rows[at]!;
    const margin = FOLDED_FIELD.test(first.text) ? first.text.search(/\w/) : Infinity;
    const start = at++;
    while (at < rows.length && indentOf(rows[at]!.text) > margin) at++;
    const parts = rows.slice(start, at);
    const text = parts.map((part) => part.text.trim()).join(' ');
    unfolded.push(parts.length > 1 ? joinRows(parts, text.replaceAll("''", "'")) : first);
  }
  return unfolded;
}

function isWordWrapped(first: string, last: string, next: string, width: number): boolean {
  if (!wouldOverflow(last, next, width) || opensMessage(next.trimStart()) || readPrompt(next)) return false;
  if (indentOf(next) > indentOf(first) + 1 || /\S {3,}\S/.test(next) || /^(?:[-*]|\d+[.)]) /.test(next)) return false;
  if (/^\s+at \S/.test(next) || STARTS_ANEW.test(next.trimStart()) || cutWithoutHeader(next, [])) return false;
  // Lines that begin alike are a program's records in a format of its own.
  if (next.slice(0, 8).replace(/\d/g, '0') === first.slice(0, 8).replace(/\d/g, '0')) return false;
  // A paragraph's longest line always looks full. If it is wider than mail and the next starts `Then `, that is a new line.
  if (width > USUAL_TERMINALS[0]! && last.length >= width - 1 && /^[A-Z][a-z]+ /.test(next)) return false;
  // A person's remark below a log line, or a message below the sentence that announces it.
  if (/^[A-Z]/.test(next) && voiceOf(next) === 'person' && opensMessage(first)) return false;
  // Few programs wrap this wide, so there `tar: …` is more likely another program's message.
  if (startsRecord(first.trimStart()))
    return width <= USUAL_TERMINALS[1]! || /[:,]$/.test(last) || !/^[a-z]+: /.test(next);
  if (last.endsWith(':')) return voiceOf(first) === 'program';
  // Among lines without times, `nginx: …` begins another program's message, unless the last was left hanging.
  return !/^[a-z/][\w./:-]*: /.test(next) || /\b(?:tcp|udp|lookup|to|for|from|on|in|of|with|the)$/.test(last);
}
