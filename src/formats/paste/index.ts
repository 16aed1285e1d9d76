// Reads whatever text a person has saved: a scrollback, a bug report, a log, manifests, or a mixture.
import { lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Statement } from '../../model/records.ts';
import { startsRecord, withoutPrefix } from './line-start.ts';
import { readFileName, type Output, type PastedObject } from './outputs.ts';
import { PasteReader, type PasteOptions } from './reader.ts';
import { isBlank, readRows, type Row } from './rows.ts';
import { isTranscript } from './scope.ts';
import { withoutBorders } from './tables/borders.ts';
import { holdsSavedOutputs, savedOutputs } from './unflatten.ts';
import { joinTerminalWraps } from './wraps.ts';

export { peelLinePrefix } from './line-start.ts';

export interface Paste {
  statements: Statement[];
  objects: PastedObject[];
  outputs: Output[];
  /** People's sentences. */
  remarks: Statement[];
}

export function readPaste(text: string, options: PasteOptions): Paste {
  const asSaved = readRows(text, options.firstLine);
  const physical = /\.csv$/i.test(options.fileName ?? '') ? asSaved.map(withoutCsvQuotes) : asSaved;
  const written = withoutBorders(holdsSavedOutputs(text) ? savedOutputs(physical) : physical);
  const isScripted = isTranscript(written);
  // Output that a script saved never passed through a terminal.
  const isSaved = readFileName(options.fileName ?? '').command !== undefined;
  const rows = (isSaved ? written : joinTerminalWraps(written, isScripted)).map((row) =>
    withoutPrefix(row, options.writerOfPath),
  );
  const reader = new PasteReader(options, {
    isLogFile: !isScripted && isMostlyRecords(rows),
    isTranscript: isScripted,
  });
  reader.readAll(rows);
  reader.reportUnread();
  const { statements, objects, outputs, remarks } = reader;
  return { statements, objects, outputs, remarks };
}

// A tracker's or a log viewer's export doubles the quotes in a message.
function withoutCsvQuotes(row: Row): Row {
  return { ...row, text: row.text.replaceAll('""', '"') };
}

// Half of the lines are enough if the first is a record. A file that opens with `Hi, we see this:` needs nearly all.
function isMostlyRecords(rows: readonly Row[]): boolean {
  const filled = rows.filter((row) => !isBlank(row));
  const records = filled.filter((row) => startsRecord(row.text)).length;
  return records >= 3 && records >= filled.length * (startsRecord(filled[0]!.text) ? 0.5 : 0.95);
}

// The second reading is for a short paste in which no line matches a signal. A known message may still be there, split
// over two lines or run into a sentence.

const MOST_STATEMENTS = 200;
const MOST_JOINED = 8;
const NARROWEST_WRAP = 20;
// What the writer has ruled out, or only supposes.
const NOT_SEEN =
  /\b(?:(?:do|did)(?: not|n't) (?:see|get|find)|no (?:longer|more|sign)|ruled? out|red herring|unrelated|unlike|(?:is|was)(?: not|n't) (?:the|a|about|that)|thought|used to|suspect|maybe|if (?:it|this|you|we))\b/i;

/** People's sentences as hearsay, and each run of adjoining lines as one statement. */
export function secondReading(statements: readonly Statement[], remarks: readonly Statement[]): Statement[] {
  if (statements.length + remarks.length > MOST_STATEMENTS) return [];
  const said = remarks.filter(({ text }) => !NOT_SEEN.test(text)).map((remark) => ({ ...remark, hearsay: true }));
  const inRemarks = new Set(remarks.flatMap(({ lines }) => lines.map(({ line }) => line)));
  const all = [...said, ...statements.filter((each) => !inRemarks.has(firstLine(each)))];
  const runs: NonEmpty<Statement>[] = [];
  for (const statement of all.sort((a, b) => firstLine(a) - firstLine(b))) {
    const run = runs.at(-1);
    if (run && run.length < MOST_JOINED && continues(lastOf(run), statement)) run.push(statement);
    else runs.push([statement]);
  }
  return runs.filter((run) => run.length > 1 || run[0].hearsay).map(joined);
}

function firstLine({ lines }: Statement): number {
  return lines[0]!.line;
}

function continues(last: Statement, next: Statement): boolean {
  const adjoins = firstLine(next) - last.lines.at(-1)!.line === 1;
  return adjoins && last.text.length >= NARROWEST_WRAP && last.command === next.command && !startsRecord(next.text);
}

function joined(run: NonEmpty<Statement>): Statement {
  return { ...run[0], text: run.map(({ text }) => text.trim()).join(' '), lines: run.flatMap(({ lines }) => lines) };
}
