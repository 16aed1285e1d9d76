// Walks through a paste's rows, keeping track of the command, heading and table that each stands under.
import { stringAt } from '../../model/json.ts';
import type { Writer } from '../../model/origin.ts';
import type { Located, Statement } from '../../model/records.ts';
import { parseLogLine } from '../log-line.ts';
import { readBlock } from './blocks.ts';
import { peelLinePrefix, readHeading, withoutLineNumber, type WriterOfPath } from './prefix.ts';
import { readPrompt } from './prompt.ts';
import { isComment, type Voice, voiceOf } from './prose.ts';
import { quotationsIn } from './quotations.ts';
import { startsRecord } from './record-start.ts';
import { isBlank, isElision, isFence, linesOf, type Row, sliceRow } from './rows.ts';
import { Session } from './session.ts';
import { readHeader } from './tables/header.ts';
import { readTableRow, type TableContext } from './tables/read.ts';
import { unflatten } from './unflatten.ts';
import { paragraphWidths, takeWrapped } from './wraps.ts';

export interface PasteOptions {
  writerOfPath: WriterOfPath;
  onProblem: (reason: string) => void;
}

/** What holds from one command or heading to the next. */
interface Scope extends TableContext {
  heading?: Writer;
  /** Whether any output has followed yet, and whether a blank line has since. */
  hasOutput?: boolean;
  isInterrupted?: boolean;
  /** Where each listed object is in `objects`, so that a watch's later row replaces it. */
  listed?: Map<string, number>;
}

export class PasteReader {
  readonly statements: Statement[] = [];
  readonly objects: Located[] = [];
  private readonly options: PasteOptions;
  private readonly session: Session;
  /** Nearly all of the file is log records, so the rest is what the same program printed between them. */
  private readonly isLog: boolean;
  private scope: Scope = {};

  constructor(options: PasteOptions, isLog: boolean) {
    this.options = options;
    this.session = new Session(options.writerOfPath);
    this.isLog = isLog;
  }

  read(rows: Row[]): void {
    const widths = paragraphWidths(rows);
    for (let at = 0; at < rows.length;) at += this.readAt(rows, at, widths[at]!);
  }

  /** Returns the number of rows that were taken. */
  private readAt(rows: Row[], at: number, width: number): number {
    const row = rows[at]!;
    if (isBlank(row)) return this.passBlank(row);
    if (startsRecord(row.text))
      return (row.text[0] === '{' && this.readData(rows, at)) || this.readRecord(rows, at, width);
    if (this.scope.shown?.isNumbered || this.scope.heading) {
      rows[at] = sliceRow(row, row.text.length - withoutLineNumber(row.text).length);
    }
    if (isElision(rows[at]!.text) || isBlank(rows[at]!)) return 1;
    return (
      this.readCommand(rows, at) ||
      this.readHeading(rows, at) ||
      this.readData(rows, at) ||
      this.readTable(rows, at) ||
      this.readFlattened(rows[at]!) ||
      this.readText(rows, at, width)
    );
  }

  private passBlank(row: Row): number {
    if (isFence(row)) this.endOutput();
    else if (this.scope.hasOutput) this.scope.isInterrupted = true;
    return 1;
  }

  // A command still waiting for its output survives the words between the two.
  private endOutput(): void {
    if (this.scope.hasOutput) this.scope = {};
  }

  private readRecord(rows: Row[], at: number, width: number): number {
    const isAlone = ![rows[at - 1], rows[at + 1]].some((row) => row && startsRecord(row.text));
    // Events sorted or printed by their dates start like records.
    const isListed = this.scope.header !== undefined || this.scope.shown?.verb === 'get';
    const taken = (isListed && this.readTable(rows, at)) || ((isAlone || !this.isLog) && this.readFlattened(rows[at]!));
    if (taken) return taken;
    const { row, count } = takeWrapped(rows, at, width);
    this.addStatement(row);
    return count;
  }

  private readCommand(rows: Row[], at: number): number {
    const prompted = readPrompt(rows[at]!.text);
    if (!prompted) return 0;
    if (this.readFlattened(rows[at]!)) return 1;
    const parts = [prompted.command];
    while (/[\\|]$/.test(parts.at(-1)!) && at + parts.length < rows.length)
      parts.push(rows[at + parts.length]!.text.trim());
    const command = parts.map((part) => part.replace(/ ?\\$/, '')).join(' ');
    this.scope = command === '' ? {} : { shown: this.session.run({ ...prompted, command }) };
    return parts.length;
  }

  private readHeading(rows: Row[], at: number): number {
    const next = rows.slice(at + 1, at + 3).find((row) => !isBlank(row));
    const heading = readHeading(rows[at]!.text.trim(), next?.prefixed ?? next?.text ?? '', this.options.writerOfPath);
    if (!heading) return 0;
    this.scope = { shown: this.scope.shown, heading };
    return 1;
  }

  private readData(rows: Row[], at: number): number {
    const block = readBlock(rows, at, this.scope.shown, this.options.onProblem);
    if (!block) return 0;
    for (const object of block.objects) this.objects.push(object);
    if (block.objects.length === 0) this.addVerbatim(rows.slice(at, at + block.count));
    this.scope.hasOutput = true;
    return block.count;
  }

  private addVerbatim(rows: readonly Row[]): void {
    for (const row of rows) if (!isBlank(row) && !isElision(row.text)) this.addStatement(row);
  }

  private readTable(rows: Row[], at: number): number {
    const { scope } = this;
    const row = rows[at]!;
    const header = readHeader(row.text, scope.shown?.verb === 'get' ? (scope.shown.kinds ?? []) : []);
    if (header) {
      scope.header = header;
      const isOfObjects = header.kind !== undefined || /^\s*(?:\S+\s+)?[a-z.\d]+\/\S/.test(rows[at + 1]?.text ?? '');
      if (!isOfObjects) this.addStatement(row);
      return 1;
    }
    if (scope.header?.kind === 'Event' && /^[\s-]+$/.test(row.text)) return 1;
    const listed = readTableRow(rows, at, scope);
    if (
      !listed ||
      (/ (?:Normal|Warning|True|False) .* (?:Normal|Warning|True|False) /.test(row.text.slice(0, 4000)) &&
        this.readFlattenedRows(row))
    )
      return listed ? 1 : 0;
    this.addListed(listed.object);
    return listed.count;
  }

  // A row that ends in a message would take the rows joined to it for more of that message.
  private readFlattenedRows(row: Row): boolean {
    const pieces = unflatten(row) ?? [];
    const listed = pieces.filter((_, at) => readTableRow(pieces, at, this.scope));
    return listed.length > 1 && this.readFlattened(row) > 0;
  }

  private addListed(object: Located): void {
    const { scope } = this;
    const [kind, name] = [stringAt(object.value, 'kind'), stringAt(object.value, 'metadata', 'name')];
    const key = `${kind}/${stringAt(object.value, 'metadata', 'namespace')}/${name}`;
    scope.listed ??= new Map();
    const index = (name === undefined ? undefined : scope.listed.get(key)) ?? this.objects.length;
    scope.listed.set(key, index);
    this.objects[index] = object;
    scope.hasOutput = true;
  }

  private readFlattened(row: Row): number {
    const pieces = unflatten(row);
    if (!pieces) return 0;
    this.read(
      pieces.map((piece) =>
        withoutPrefix(sliceRow(piece, piece.text.length - piece.text.trimStart().length), this.options.writerOfPath),
      ),
    );
    if (!this.isLog) this.scope = this.scope.shown && !this.scope.hasOutput ? this.scope : {};
    return 1;
  }

  private readText(rows: Row[], at: number, width: number): number {
    if (isComment(rows[at]!.text) && !this.isLog) return 1;
    const { row, count } = takeWrapped(rows, at, width);
    const treatment = this.treatmentOf(row, voiceOf(row.text));
    if (treatment === 'prose') this.readProse(row);
    else this.addStatement(row, treatment === 'hearsay');
    return count;
  }

  private treatmentOf(row: Row, voice: Voice): 'output' | 'hearsay' | 'prose' {
    const { shown, heading, isInterrupted, header } = this.scope;
    if (voice === 'program' || row.writer) return 'output';
    const followsCommand = (shown ?? heading) !== undefined && !isInterrupted && !row.inline;
    const isInLog =
      this.isLog || row.fenced === true || (followsCommand && (shown?.isLog === true || heading !== undefined));
    if (voice === 'person') return isInLog ? 'hearsay' : 'prose';
    if (isInLog || (followsCommand && !header)) return 'output';
    if (voice === 'doubtful')
      return row.inline || (quotationsIn(row).length > 0 && /^[A-Z]/.test(row.text) && /["`:]\.?$/.test(row.text))
        ? 'prose'
        : 'hearsay';
    return shown?.isLog && !row.inline && !/[.:]$/.test(row.text) ? 'hearsay' : 'prose';
  }

  private readProse(row: Row): void {
    this.endOutput();
    for (const quotation of quotationsIn(row)) {
      const isWholeRecord = startsRecord(quotation.text) && parseLogLine(quotation.text).time !== undefined;
      this.statements.push({
        text: quotation.text,
        lines: linesOf([quotation]),
        ...(!isWholeRecord && { hearsay: true }),
      });
    }
    const [path] =
      /(?<!\S)[\w./-]{0,300}namespaces\/[\w./-]{1,700}\.(?:log|yaml)/.exec(row.text.replaceAll('`', ' ')) ?? [];
    const heading = path && this.options.writerOfPath(path);
    if (heading) this.scope = { heading };
  }

  private addStatement(row: Row, isHearsay = false): void {
    const { scope } = this;
    const statement: Statement = { text: row.text.trimEnd(), lines: linesOf([row]) };
    const own = row.writer ?? scope.heading;
    const writer =
      own && scope.shown?.namespace ? { namespace: scope.shown.namespace, ...own } : (own ?? scope.shown?.writer);
    if (writer && writer !== undefined && Object.keys(writer).length > 0) statement.writer = writer;
    if (isHearsay) statement.hearsay = true;
    if (scope.shown) statement.command = scope.shown.command;
    this.statements.push(statement);
    scope.hasOutput = true;
  }
}

export function withoutPrefix(row: Row, writerOfPath: WriterOfPath): Row {
  const { text, writer } = peelLinePrefix(row.text, writerOfPath);
  if (text.length === row.text.length) return row;
  return { ...sliceRow(row, row.text.length - text.length), writer: writer ?? row.writer, prefixed: row.text };
}
