import { printable } from '../model/words.ts';

export type Cell = string | number | boolean | null;

const MIN_WIDTH = 6;
const NOT_PLAIN = /[^ -~]/;

/** Aligns rows as `oc get` does. The first row is the header, if there is one. */
export function alignRows(rows: readonly (readonly Cell[])[], gap = 3): string {
  const texts = rows.map((row) => row.map(cellText));
  const widths = columnWidths(texts).map((width) => Math.max(width + gap, MIN_WIDTH));
  const blanks = ' '.repeat(Math.max(0, ...widths.slice(0, -1)));
  const pieces: string[] = [];
  for (const row of texts) {
    const last = row.length - 1;
    for (let column = 0; column < last; column++) {
      pieces.push(row[column]!, blanks.slice(0, widths[column]! - row[column]!.length));
    }
    pieces.push(row[last]!, '\n');
  }
  return pieces.join('');
}

/** The aligned rows one by one, without trailing blanks. */
export function alignedLines(rows: readonly (readonly Cell[])[], gap?: number): string[] {
  return alignRows(rows, gap)
    .split('\n')
    .slice(0, -1)
    .map((line) => line.trimEnd());
}

/** A table with borders, as `etcdctl -w table` draws it. */
export function boxRows(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const widths = columnWidths([header, ...rows.map((row) => row.map(cellText))]);
  const border = `+${widths.map((width) => '-'.repeat(width + 2)).join('+')}+`;
  const centred = (title: string, width: number): string => title.padStart((width + title.length) >> 1).padEnd(width);
  const aligned = (cell: Cell, width: number): string =>
    typeof cell === 'number' ? cellText(cell).padStart(width) : cellText(cell).padEnd(width);
  const titles = `| ${header.map((title, column) => centred(title, widths[column]!)).join(' | ')} |`;
  const body = rows.map((row) => `| ${row.map((cell, column) => aligned(cell, widths[column]!)).join(' | ')} |`);
  return `${[border, titles, border, ...body, border].join('\n')}\n`;
}

function columnWidths(rows: readonly (readonly string[])[]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (let column = 0; column < row.length; column++) {
      widths[column] = Math.max(widths[column] ?? 0, row[column]!.length);
    }
  }
  return widths;
}

/** Like `oc`, shows only the first line of a cell. */
function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? '' : String(cell);
  if (!NOT_PLAIN.test(cell)) return cell;
  return printable(cell.replace(/[\f\n\r].*/s, '...').replaceAll('\t', ' '));
}
