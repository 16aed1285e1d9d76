// Walks through a paste's rows, handing each to the reader that knows it.
import { objectAt, stringAt } from '../../model/json.ts';
import type { Line, Statement } from '../../model/records.ts';
import { parseLogLine } from '../log-line.ts';
import { readBlock, type BlockOptions } from './blocks.ts';
import { readPrompt, type Prompted } from './command.ts';
import { readDescription } from './describe/read.ts';
import {
  readHeading,
  startsRecord,
  withoutLineNumber,
  withoutPrefix,
  writerMentioned,
  type WriterOfPath,
} from './line-start.ts';
import { noteLine, outputOfCommand, readFileName, type Output, type PastedObject } from './outputs.ts';
import { isComment, leadInOf, opensError, quotationsIn, saysExpectation } from './prose.ts';
import { indentOf, isBlank, isElision, isFence, linesOf, sliceRow, type Row } from './rows.ts';
import { endOfLog, isRule, treatmentOf, unitShown, writerChosen, writerOf, type PasteScope } from './scope.ts';
import { Session } from './session.ts';
import { customHeader, isHeader, readHeader, readWrappedHeader } from './tables/header.ts';
import { askedKinds, describeUnread, looksLikeRow, looksLikeUnwellRow, readTableRow } from './tables/read.ts';
import { unflatten } from './unflatten.ts';
import { paragraphWidths, takeWrapped, withMessagesUnfolded } from './wraps.ts';

export interface PasteOptions extends BlockOptions {
  writerOfPath: WriterOfPath;
  /** For a part of a file. */
  firstLine?: number;
  /** Without its folder. */
  fileName?: string;
}

export interface PasteForm {
  /** Nearly all of it is log records. */
  isLogFile: boolean;
  /** It is many commands with their output. */
  isTranscript: boolean;
}

const EVENTS_HEADING = /^Events:(?:\s+<none>)?$|^No events\.$/;
const MASKED = /[^a-z\d.:-]|xxx|redacted|masked/;
const QUALIFIED_ROW = /^\s*(?:\S+\s+)?[a-z.\d]+\/\S/;
const REPEATS_STATUS = / (?:Normal|Warning|True|False) .{10,2000}? (?:Normal|Warning|True|False) /;

/** Each `read…` method returns the number of rows that it took; none if they are not its sort. */
export class PasteReader {
  readonly statements: Statement[] = [];
  readonly remarks: Statement[] = [];
  readonly objects: PastedObject[] = [];
  readonly outputs: Output[] = [];
  private readonly options: PasteOptions;
  private readonly session: Session;
  private readonly isLogFile: boolean;
  private readonly isTranscript: boolean;
  /** The kind that the file is named after. */
  private readonly namedKind: string | undefined;
  private readonly unread: Row[] = [];
  private scope: PasteScope = {};
  /** Under a report's heading for what should have happened. */
  private isInExpectation = false;

  constructor(options: PasteOptions, { isLogFile, isTranscript }: PasteForm) {
    this.options = options;
    this.session = new Session(options.writerOfPath);
    this.isLogFile = isLogFile;
    this.isTranscript = isTranscript;
    const { command, kind } = readFileName(options.fileName ?? '');
    this.namedKind = kind;
    if (command) this.run({ command }, { line: 1, text: '' }, true);
  }

  readAll(rows: Row[]): void {
    const widths = paragraphWidths(rows);
    for (let at = 0; at < rows.length;) at += this.readAt(rows, at, widths[at]!);
  }

  reportUnread(): void {
    if (this.unread.length > 0) this.options.onProblem(describeUnread(this.unread));
  }

  private readAt(rows: Row[], at: number, width: number): number {
    const logged = this.readWriterChosen(rows[at]!) || this.readLog(rows, at);
    if (logged) return logged;
    if (startsRecord(rows[at]!.text.trimStart())) return this.readRecord(rows, at, width);
    if (this.scope.shown?.isNumbered || this.scope.heading) dropLineNumbers(rows, at);
    const row = rows[at]!;
    if (isBlank(row)) this.passBlank(row);
    if (isElision(row.text) && this.scope.output && !/^-+$/.test(row.text.trim())) this.scope.output.isCut = true;
    if (isBlank(row) || isElision(row.text)) return 1;
    this.isInExpectation = saysExpectation(row.text) ?? this.isInExpectation;
    this.noteUnit(row, rows[at + 1]);
    this.noteLine(row);
    return (
      this.readCommand(rows, at) ||
      this.readHeading(rows, at) ||
      this.readDescription(rows, at) ||
      this.readData(rows, at) ||
      this.readTable(rows, at) ||
      this.readFlattened(row) ||
      this.readText(rows, at, width)
    );
  }

  private readWriterChosen({ text }: Row): number {
    const { shown } = this.scope;
    const chosen = shown?.isLog && writerChosen(text);
    if (!chosen) return 0;
    shown.writer = { ...shown.writer, ...chosen };
    return 1;
  }

  private readLog(rows: Row[], at: number): number {
    const { awaitsLog, shown } = this.scope;
    if (!awaitsLog || isBlank(rows[at]!)) return 0;
    if (isRule(rows[at]!.text)) return 1;
    this.scope.awaitsLog = undefined;
    const log = rows.slice(at, endOfLog(rows, at, awaitsLog === 'dump'));
    for (const row of log) {
      // Unless a tool was asked for prefixes, what looks like a file's name before a line is the program's own.
      if (!isBlank(row))
        this.addOutput(row.writer?.pod || shown?.isFiltered ? row : { ...row, writer: undefined }, false, true);
    }
    if (log.length > 0) this.scope = {};
    return log.length;
  }

  private noteUnit({ text }: Row, next: Row | undefined): void {
    const unit = unitShown(text, next?.text ?? '');
    if (!unit) return;
    const { shown, heading } = this.scope;
    const node = (heading ?? shown?.writer)?.node;
    this.scope = { shown, heading: { ...(node && { node }), unit } };
  }

  private noteLine(row: Row): void {
    if (!this.scope.output && this.namedKind && row.lines[0]!.line <= 2 && row.text.startsWith('No resources found'))
      this.open({ at: linesOf([row])[0]!, lists: [this.namedKind] });
    // Where the command is known from the file's name, as with `oc_get_pods.txt`, the first line is cited for it.
    if (this.scope.output?.at.text === '') this.scope.output.at = linesOf([row])[0]!;
    noteLine(this.scope.output, row.text.trim());
  }

  private open(output: Output | undefined): void {
    this.scope.output = output;
    if (output) this.outputs.push(output);
  }

  private run(prompted: Prompted, at: Line, isAlone: boolean): void {
    const shown = this.session.run(prompted);
    this.scope = { shown, awaitsLog: shown.isLog && isAlone ? 'command' : undefined };
    this.open(outputOfCommand(shown, at));
  }

  private passBlank(row: Row): void {
    if (isFence(row)) this.endOutput();
    this.scope.isInterrupted ||= this.scope.hasOutput || (isFence(row) && this.scope.shown !== undefined);
  }

  // A command that has had no output yet stays in force: `$ oc get pods`, then `which gives`, then the table.
  private endOutput(): void {
    if (this.scope.hasOutput) this.scope = { described: this.scope.header ? undefined : this.scope.described };
  }

  private readRecord(rows: Row[], at: number, width: number): number {
    const { text } = rows[at]!;
    const isAlone = ![rows[at - 1], rows[at + 1]].some((row) => row && startsRecord(row.text));
    // Old event tables start with a date, and an object on one line starts like a JSON record.
    const isListed = this.scope.header !== undefined || this.scope.shown?.verb === 'get';
    const taken =
      (text.startsWith('{') && this.readData(rows, at)) ||
      (isListed && this.readTable(rows, at)) ||
      ((isAlone || !this.isLogFile) && this.readFlattened(rows[at]!));
    if (taken) return taken;
    const { row, count } = takeWrapped(rows, at, width);
    this.addOutput(indentOf(text) > 0 ? { ...row, text: row.text.trimStart() } : row);
    return count;
  }

  private readCommand(rows: Row[], at: number): number {
    const prompted = readPrompt(rows[at]!.text);
    if (!prompted) return 0;
    if (this.readFlattened(rows[at]!)) return 1;
    const parts = [prompted.command];
    while (/[\\|]$/.test(parts.at(-1)!) && rows[at + parts.length]) parts.push(rows[at + parts.length]!.text.trim());
    const command = parts.map((part) => part.replace(/ ?\\$/, '')).join(' ');
    if (command === '') this.scope = {};
    else this.run({ ...prompted, command }, linesOf([rows[at]!])[0]!, this.isTranscript && !rows[at]!.inline);
    return parts.length;
  }

  private readHeading(rows: Row[], at: number): number {
    const text = rows[at]!.text.trim();
    if (EVENTS_HEADING.test(text)) {
      // Each description has one such section.
      if (this.scope.header || text !== 'Events:')
        this.scope = { ...this.scope, header: undefined, described: undefined };
      return 1;
    }
    const next = rows.slice(at + 1, at + 3).find((row) => !isBlank(row));
    const heading = readHeading(text, next?.prefixed ?? next?.text ?? '', this.options.writerOfPath);
    if (!heading) return 0;
    this.scope = { shown: rows[at]!.inline ? undefined : this.scope.shown, heading };
    if (text.startsWith('==== START') && !rows[at]!.inline) this.scope.awaitsLog = 'dump';
    return 1;
  }

  private readDescription(rows: Row[], at: number): number {
    const description = readDescription(rows, at, this.scope);
    if (!description) return 0;
    const { output } = this.scope;
    if (output && rows.slice(at, at + description.count).some(({ text }) => indentOf(text) === 0 && isElision(text)))
      output.isCut = true;
    this.addBlock(description.objects, description.leftOver);
    this.scope = { ...this.scope, header: undefined, described: description.subject };
    return description.count;
  }

  private readData(rows: Row[], at: number): number {
    if (this.isLogged(rows, at)) return 0;
    const block = readBlock(rows, at, this.scope.shown, this.options);
    if (!block) return 0;
    const output = this.scope.output?.isBare ? undefined : this.scope.output;
    if (output) Object.assign(output, block.lists.length > 0 ? { isEmpty: true } : { isCut: true });
    else this.outputs.push(...block.lists);
    const isRead = block.objects.length + block.lists.length > 0;
    this.addBlock(block.objects, isRead ? [] : rows.slice(at, at + block.count));
    return block.count;
  }

  // A manifest or a status that a program logged is how things stood then, not an object of the cluster.
  private isLogged(rows: Row[], at: number): boolean {
    const { shown, isInterrupted } = this.scope;
    const isInLog = shown?.isLog === true ? !isInterrupted : this.isLogFile;
    const before = rows[at - 1];
    return isInLog && before !== undefined && this.statements.at(-1)?.lines.at(-1)?.line === before.lines.at(-1)?.line;
  }

  private readTable(rows: Row[], at: number): number {
    const { scope } = this;
    const row = rows[at]!;
    const asked = askedKinds(scope);
    const header =
      customHeader(row.text, scope.shown?.output, asked.length === 1 ? asked[0] : undefined) ??
      (isHeader(row.text)
        ? readWrappedHeader(
            rows.slice(at, at + 4).map(({ text }) => text),
            asked,
          )
        : undefined) ??
      readHeader(row.text, asked);
    if (header) {
      if (!scope.shown && this.objects.length === 0) header.kind ??= this.namedKind;
      if (!scope.output || scope.output.isBare) this.open({ at: linesOf([row])[0]!, lists: [], isBare: true });
      scope.header = header;
      scope.isInterrupted = scope.hasOutput = false;
      if (header.kind === undefined && !QUALIFIED_ROW.test(rows[at + 1]?.text ?? '')) this.addOutput(row);
      return header.lines ?? 1;
    }
    if (scope.header?.kind === 'Event' && /^[\s-]+$/.test(row.text)) return 1;
    const listed = readTableRow(rows, at, scope);
    if (!listed) return 0;
    if (this.holdsSeveralRows(row)) return this.readFlattened(row);
    this.addListed(listed.object);
    if (!listed.isUnderstood) this.addUnread(row);
    return listed.count;
  }

  // Where two events were joined into one line, the second would be read as the end of the first one's message.
  private holdsSeveralRows(row: Row): boolean {
    const pieces = REPEATS_STATUS.test(row.text) ? (unflatten(row) ?? []) : [];
    return pieces.filter((_, at) => readTableRow(pieces, at, this.scope)).length > 1;
  }

  private readFlattened(row: Row): number {
    const pieces = unflatten(row);
    if (!pieces) return 0;
    const before = this.scope;
    this.readAll(
      pieces.map((piece) => withoutPrefix(sliceRow(piece, indentOf(piece.text)), this.options.writerOfPath)),
    );
    // A command in a joined line has all of its output in that line.
    if (this.scope !== before) this.endOutput();
    return 1;
  }

  private readText(rows: Row[], at: number, width: number): number {
    this.noteUnreadRow(rows[at]!);
    if (isComment(rows[at]!.text) && !this.isLogFile) return this.readComment(rows[at]!);
    const { row: whole, count } = takeWrapped(rows, at, width);
    const row = this.scope.shown || this.isLogFile ? whole : sliceRow(whole, leadInOf(whole.text));
    const treatment = treatmentOf(row, this.scope, this.isLogFile);
    if (treatment === 'output' || treatment === 'hearsay') this.addOutput(row, treatment === 'hearsay');
    else this.addRemark(row, treatment === 'aside');
    return count;
  }

  // A report's title is a Markdown heading, and often the error itself.
  private readComment(row: Row): number {
    const title = sliceRow(row, row.text.length - row.text.replace(/^\W+/, '').length);
    if (opensError(title.text)) this.statements.push({ text: title.text, lines: linesOf([title]), hearsay: true });
    else if (row.text.startsWith('#')) this.remarks.push({ text: title.text, lines: linesOf([title]) });
    return 1;
  }

  private noteUnreadRow(row: Row): void {
    const { header, isInterrupted, shown } = this.scope;
    const isInTable = header?.kind !== undefined && !isInterrupted && !row.inline;
    const isInLog = shown?.isLog === true || this.isLogFile;
    if (isInTable ? looksLikeRow(row.text) : !isInLog && looksLikeUnwellRow(row.text)) this.addUnread(row);
  }

  private addUnread(row: Row): void {
    this.unread.push(row);
    if (this.scope.output) this.scope.output.isCut = true;
  }

  private addRemark(row: Row, isKept: boolean): void {
    if (!row.inline || !isKept) this.endOutput();
    if (!this.isInExpectation) this.remarks.push({ text: row.text.trim(), lines: linesOf([row]) });
    for (const quotation of isKept ? [row] : quotationsIn(row)) {
      const text = quotation.text.trim();
      const isWholeRecord = !isKept && startsRecord(text) && parseLogLine(text).time !== undefined;
      this.statements.push({ text, lines: linesOf([quotation]), ...(!isWholeRecord && { hearsay: true }) });
    }
    const heading = writerMentioned(row.text, this.options.writerOfPath);
    if (heading) this.scope = { heading };
  }

  private addOutput(row: Row, isHearsay = false, isWholeLog = false): void {
    const statement: Statement = { text: row.text.trimEnd(), lines: linesOf([row]) };
    const writer = writerOf(row, this.scope);
    if (writer) statement.writer = writer;
    if (isHearsay) statement.hearsay = true;
    if (row.printedAt !== undefined) statement.time = row.printedAt;
    if (this.scope.shown) statement.command = this.scope.shown.command;
    if (isWholeLog && !this.scope.shown?.isFiltered) statement.continuous = true;
    this.statements.push(statement);
    this.scope.hasOutput = true;
  }

  private addBlock(objects: readonly PastedObject[], leftOver: readonly Row[]): void {
    if (this.scope.output?.isBare) this.scope.output = undefined;
    for (const object of objects) this.objects.push({ ...object, output: this.scope.output ?? object.output });
    for (const row of withMessagesUnfolded(leftOver)) if (!isBlank(row) && !isElision(row.text)) this.addOutput(row);
    this.scope.hasOutput = true;
  }

  private addListed(object: PastedObject): void {
    const { scope } = this;
    scope.listed ??= new Map();
    const metadata = objectAt(object.value, 'metadata');
    const shown = stringAt(metadata, 'name') ?? '';
    // Two rows that are both named `xxx` are two objects.
    if (MASKED.test(shown) && scope.listed.has(keyOf(object))) metadata.name = `${shown}#${scope.listed.size + 1}`;
    const key = keyOf(object);
    const index = (shown === '' ? undefined : scope.listed.get(key)) ?? this.objects.length;
    scope.listed.set(key, index);
    this.objects[index] = { ...object, output: scope.output };
    scope.hasOutput = true;
  }
}

function keyOf({ value }: PastedObject): string {
  return [stringAt(value, 'kind'), stringAt(value, 'metadata', 'namespace'), stringAt(value, 'metadata', 'name')].join(
    '/',
  );
}

// Takes `grep -n`'s numbers off all the rows that follow, since the readers of YAML and descriptions look ahead.
function dropLineNumbers(rows: Row[], start: number): void {
  for (let at = start; at < rows.length && rows[at]!.prefixed === undefined; at++) {
    const row = rows[at]!;
    const length = row.text.length - withoutLineNumber(row.text).length;
    if (length === 0 || startsRecord(row.text)) return;
    rows[at] = { ...sliceRow(row, length), prefixed: row.text };
  }
}
