// The pieces that the text of `timeline`, `trace` and `raft` is made of.
import { alignedLines } from '../formats/table.ts';
import type { Evidence } from '../model/evidence.ts';
import { clockOf, formatDuration, formatTime } from '../model/time.ts';
import { shortenPath, type Screen, type Style } from '../report/text-layout.ts';
import { timeOf, type Stamp } from './result.ts';

export interface TextRow {
  cells: string[];
  style?: Style;
  /** Shown under the row. */
  below?: (string | null | undefined)[];
}

/** With tenths of a second while they matter. */
export function showSeconds(seconds: number | null): string {
  if (seconds === null) return '';
  if (seconds > 0 && seconds < 1) return formatDuration(seconds * 1000);
  return seconds < 60 ? `${Number(seconds.toFixed(1))} s` : formatDuration(seconds * 1000);
}

export function showTime(stamp: Stamp | null, withDate = true): string {
  return stamp === null ? '' : formatTime(timeOf(stamp), withDate);
}

/** The date that all the times share, or undefined. */
export function sharedDate(stamps: readonly (Stamp | null)[]): string | undefined {
  const dated = stamps.filter((stamp) => stamp !== null && clockOf(timeOf(stamp)) !== 'relative');
  const dates = new Set(dated.map((stamp) => showTime(stamp).slice(0, -9)));
  return dates.size === 1 ? [...dates][0] : undefined;
}

export function showCitation(evidence: Evidence | null, most = 60): string {
  return evidence ? `${shortenPath(evidence.file, most)}:${evidence.line}` : '';
}

export function table(screen: Screen, header: string[], rows: readonly TextRow[], indent = ''): string[] {
  const [title = '', ...lines] = alignedLines([header, ...rows.map(({ cells }) => cells)]);
  const body = rows.flatMap(({ style, below = [] }, index) => [
    screen.paint(lines[index]!, style),
    ...below
      .flatMap((text) => screen.wrap(text ?? '', 4 + indent.length, 3))
      .map((line) => `    ${screen.paint(line, 'dim')}`),
  ]);
  return [screen.paint(title, 'dim'), ...body].map((line) => indent + line);
}

/** A table after a blank line, or nothing where it has no rows. */
export function section(screen: Screen, header: string[], rows: readonly TextRow[], indent = ''): string[] {
  return rows.length > 0 ? ['', ...table(screen, header, rows, indent)] : [];
}
