// The output formats of `query`.
import { maxBy } from '../../model/collections.ts';
import { printable } from '../../model/words.ts';
import { formatLabels } from '../labels.ts';
import { writerOf, type QueryResult, type ResultLine, type ResultSeries } from './result.ts';

export type Format = 'text' | 'raw' | 'json' | 'jsonl';

interface Style {
  colour: boolean;
  cite: boolean;
}

interface Formatter {
  /** Called for each page of the result. */
  format(result: QueryResult): Iterable<string>;
  end(): string;
}

const LEVEL_COLOURS: Record<string, number> = { warning: 33, error: 31, fatal: 31 };

export function createFormatter(format: Format, style: Style): Formatter {
  if (format === 'json') return jsonFormatter();
  const formatLine = {
    text: (line: ResultLine) => textLine(line, style),
    raw: ({ text }: ResultLine) => printable(text),
    // The shape of `logcli -o jsonl`, which `analyze` and `query` read back.
    jsonl: ({ labels, text, time }: ResultLine) => toJson({ labels, line: text, timestamp: time }),
  }[format];
  return {
    *format(result) {
      if (result.type === 'lines') for (const line of result.lines) yield `${formatLine(line)}\n`;
      else if (format === 'jsonl') for (const series of result.series) yield `${toJson(series)}\n`;
      else yield* seriesTable(result.series);
    },
    end: () => '',
  };
}

// JSON leaves some characters that a terminal obeys as they are.
function toJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escape);
}

function jsonFormatter(): Formatter {
  let started = false;
  let separator = '';
  return {
    *format(result) {
      if (!started) yield `{"schemaVersion":1,"${result.type}":[`;
      started = true;
      for (const item of result.type === 'lines' ? result.lines : result.series) {
        yield `${separator}\n${toJson(item)}`;
        separator = ',';
      }
    },
    end: () => '\n]}\n',
  };
}

function textLine(line: ResultLine, { colour, cite }: Style): string {
  const paint = (code: number | undefined, text: string): string =>
    colour && code && text ? `\x1b[${code}m${printable(text)}\x1b[0m` : printable(text);
  const source = cite ? `${line.file}:${line.line}` : writerOf(line);
  const cells = [paint(2, line.timeText), paint(36, source), paint(LEVEL_COLOURS[line.level ?? ''], line.text)];
  return cells.filter(Boolean).join('  ');
}

/** A row per value: by time, and the greatest first. */
function* seriesTable(series: ResultSeries[]): Generator<string> {
  const rows = series.flatMap(({ labels, points }) => {
    const name = printable(formatLabels(Object.entries(labels)));
    return points.map((point) => ({ ...point, name, shown: String(Number(point.value.toFixed(6))) }));
  });
  rows.sort((a, b) => Number(a.timeText > b.timeText) - Number(a.timeText < b.timeText) || b.value - a.value);
  const width = maxBy(rows, ({ shown }) => shown.length)?.shown.length ?? 0;
  for (const { timeText, shown, name } of rows) yield `${timeText}  ${shown.padStart(width)}  ${name}\n`;
}
