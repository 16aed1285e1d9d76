import { printable } from '../../model/words.ts';
import { print } from '../output.ts';

export function printAs<T>(format: string, value: T, asLines: (value: T) => string[]): Promise<void> {
  return print(`${format === 'json' ? JSON.stringify(value, null, 2) : printable(asLines(value).join('\n'))}\n`);
}

/** Pads every column but the last to its widest cell. */
export function columns(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}
