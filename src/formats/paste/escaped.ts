// A termination message in double-quoted YAML, whose `\n`s hold the last lines of a container's log.
import { type Row, sliceRow } from './rows.ts';

/** The position of the quote that ends the string whose content starts at `from`, or the end of `text`. */
export function endOfQuoted(text: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return Math.min(at, text.length);
}

/** A row for each line in the string between `from` and `to`, decoded, citing its escaped form. */
export function escapedLines(row: Row, from: number, to: number): Row[] {
  const rows: Row[] = [];
  let start = from;
  for (let at = from; at <= to; at++) {
    const isEscape = at < to && row.text[at] === '\\';
    if (at === to || (isEscape && row.text[at + 1] === 'n')) {
      const piece = sliceRow(row, Math.min(start, at), at);
      // What a string holds is output, as surely as what a code block holds.
      rows.push({ ...piece, text: piece.text.replace(/\\(.)/g, decode), fenced: true });
      start = at + 2;
    }
    if (isEscape && at + 1 < to) at++;
  }
  return rows;
}

function decode(escape: string, character: string): string {
  if (character === 't') return '\t';
  return ' "\\/'.includes(character) ? character : escape;
}
