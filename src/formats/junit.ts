// A JUnit report's tests, each with the lines of its output and where they stand in the file.
import { createRequire } from 'node:module';
import type * as Saxes from 'saxes';
import { groupBy, lastOf, type NonEmpty } from '../model/collections.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';
import type { Line, Statement, TestCase } from '../model/records.ts';
import { plural } from '../model/words.ts';
import { LimitExceeded, matchEnd, SourceText, tooDeep, tooLarge } from './json/source.ts';
import { textOf } from './text.ts';
import { parseTime } from './time.ts';

export interface JunitOptions {
  limits?: Limits;
  /** Called at most once. */
  onProblem(reason: string): void;
}

/** One `<testcase>`. A test that was retried has several. */
interface Attempt {
  suite: string;
  attributes: Record<string, string>;
  outcome: TestCase['outcome'];
  tag: XmlRange;
  failures: XmlRange[];
  printed: XmlRange[];
}

/** Whether the first few kilobytes of a file are those of a JUnit report. */
export function looksLikeJunit(head: string): boolean {
  return /^\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->)[^])*-->\s*|<!DOCTYPE(?:[^>[]|\[[^\]]*\])*>\s*)*<testsuites?[\s/>]/.test(
    head,
  );
}

/** A report's tests in order of first appearance. Only those that failed or flaked have output. */
export function readJunit(content: Buffer | string, options: JunitOptions): TestCase[] {
  const { limits = DEFAULT_LIMITS } = options;
  if (content.length > limits.documentBytes) {
    options.onProblem(`${tooLarge(limits)}; no test could be read`);
    return [];
  }
  const source = new SourceText(textOf(content), 1);
  const reader = new AttemptReader(source, limits);
  reader.read();
  // As in Prow's own viewer, a pass in another suite or class does not make a failure a flake.
  const byName = groupBy(reader.attempts, ({ suite, attributes }) =>
    [suite, attributes.classname, attributes.name].join('\0'),
  );
  const tests = [...byName.values()].map((attempts) => testCaseOf(attempts, source));
  if (reader.damage) options.onProblem(`${reader.damage}; ${plural(tests.length, 'test')} could be read`);
  return tests;
}

function testCaseOf(attempts: NonEmpty<Attempt>, source: SourceText): TestCase {
  const failed = attempts.filter(({ outcome }) => outcome === 'failed' || outcome === 'flaked');
  const passed = attempts.find(({ outcome }) => outcome === 'passed');
  const { suite, attributes, outcome, tag } = failed[0] ?? passed ?? lastOf(attempts);
  const durationSeconds = Number.parseFloat(attributes.time?.replace(/,(?=\d{3}\.)/, '').replace(',', '.') ?? '');
  return {
    suite,
    name: attributes.name ?? '',
    outcome: failed.length > 0 && passed ? 'flaked' : outcome,
    durationSeconds: Number.isFinite(durationSeconds) ? durationSeconds : undefined,
    at: firstLineOf(tag, source),
    ...outputOf(failed, source),
    informing: attributes.lifecycle === 'informing',
    ended: failed.length > 0 ? parseTime(attributes['end-time'] ?? '') : undefined,
  };
}

function firstLineOf({ start, end }: XmlRange, source: SourceText): Line {
  const line = source.lineAt(start);
  return { line: line.line, text: source.text.slice(start, Math.min(end, line.end)).trimEnd() };
}

function outputOf(attempts: Attempt[], source: SourceText): Pick<TestCase, 'output' | 'failureLines'> {
  const linesIn = (part: 'failures' | 'printed'): Statement[] =>
    attempts.flatMap((attempt) => attempt[part]).flatMap((range) => statementsIn(source, range));
  const failure = linesIn('failures');
  const said = new Set(failure.map(({ text }) => text.trim()));
  const rest = linesIn('printed').filter(({ text }) => !said.has(text.trim()));
  return { output: [...failure, ...rest], failureLines: failure.length };
}

const OUTCOME_OF = new Map<string, TestCase['outcome']>([
  ['failure', 'failed'],
  ['error', 'failed'],
  ['flakyFailure', 'flaked'],
  ['flakyError', 'flaked'],
  ['skipped', 'skipped'],
]);
const TEXT_ELEMENTS = [...OUTCOME_OF.keys(), 'system-out', 'system-err'];
const TEXT_TAG = new RegExp(`<(?:${TEXT_ELEMENTS.join('|')})(?:\\s(?:[^<>"']|"[^"<]*"|'[^'<]*'){0,999})?>`, 'g');

/**
 * Nearly all of a report is the text of tests that passed. So the XML parser is given only the markup, and the text is
 * stepped over, which also forgives the control characters that programs print into it.
 */
class AttemptReader {
  readonly attempts: Attempt[] = [];
  damage: string | undefined;
  private readonly source: SourceText;
  private readonly limits: Limits;
  private readonly parser: Saxes.SaxesParser;
  private readonly open: Saxes.SaxesTagPlain[] = [];
  private attempt: Attempt | undefined;
  /** Characters that the parser was not given. */
  private steppedOver = 0;
  private lastTag: XmlRange = { start: 0, end: 0 };

  constructor(source: SourceText, limits: Limits) {
    this.source = source;
    this.limits = limits;
    // Most inputs have no report, and should not pay for loading the parser.
    const { SaxesParser } = createRequire(import.meta.url)('saxes') as typeof Saxes;
    this.parser = new SaxesParser({ fragment: false });
    this.parser.on('opentag', (tag) => this.enter(tag));
    this.parser.on('closetag', (tag) => this.leave(tag));
    this.parser.on('error', (error) => this.noteError(error));
  }

  read(): void {
    const { text } = this.source;
    try {
      for (let at = 0; at < text.length;) at = this.readThroughNextText(at);
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      this.damage = `line ${this.source.lineAt(this.lastTag.start).line}: ${error.message}`;
      return;
    }
    // A case that was cut short is kept only if it failed: one that seems to have passed may have lost its <failure>.
    if (this.attempt?.outcome === 'failed') this.attempts.push(this.attempt);
    const isCut = this.open.length > 0 || (this.lastTag.end === 0 && /\S/.test(text));
    if (isCut) this.damage ??= `line ${this.source.lineAt(text.trimEnd().length).line}: the XML ends early`;
  }

  private readThroughNextText(from: number): number {
    const { text } = this.source;
    const start = matchEnd(TEXT_TAG, text, from);
    this.parser.write(text.slice(from, start < 0 ? undefined : start));
    if (start < 0) return text.length;
    const name = this.open.at(-1)?.name ?? '';
    // The match may have been an empty element, or inside a comment.
    if (this.lastTag.end !== start || !TEXT_ELEMENTS.includes(name)) return start;
    const end = endOfText(text, start, name);
    this.steppedOver += end - start;
    this.keepText(name, { start, end });
    return end;
  }

  private keepText(name: string, range: XmlRange): void {
    if (name.startsWith('system-')) this.attempt?.printed.push(range);
    else if (name !== 'skipped') this.keepFailure(range);
  }

  private keepFailure(range: XmlRange): void {
    const { text } = this.source;
    const { start, end } = this.lastTag;
    if (!/^\s*(?:<!\[CDATA\[\s*\]\]>\s*)?$/.test(text.slice(range.start, range.end))) {
      this.attempt?.failures.push(range);
      return;
    }
    const message = /\smessage\s*=\s*("[^"]*"|'[^']*')/d.exec(text.slice(start, end))?.indices?.[1];
    if (message) this.attempt?.failures.push({ start: start + message[0] + 1, end: start + message[1] - 1 });
  }

  private enter(tag: Saxes.SaxesTagPlain): void {
    const end = this.parser.position + this.steppedOver;
    this.lastTag = { start: this.source.text.lastIndexOf(`<${tag.name}`, end - 1), end };
    if (this.open.push(tag) > this.limits.documentDepth) throw tooDeep(this.limits);
    if (tag.name === 'testcase') this.beginAttempt(tag);
    const outcome = OUTCOME_OF.get(tag.name);
    if (!this.attempt || !outcome) return;
    if (this.attempt.outcome !== 'failed') this.attempt.outcome = outcome;
    if (tag.isSelfClosing) this.keepText(tag.name, { start: end, end });
  }

  private beginAttempt({ attributes }: Saxes.SaxesTagPlain): void {
    const suite = this.open.findLast(({ name }) => name === 'testsuite')?.attributes.name ?? '';
    this.attempt = { suite, attributes, outcome: 'passed', tag: this.lastTag, failures: [], printed: [] };
  }

  private leave({ name }: Saxes.SaxesTagPlain): void {
    this.open.pop();
    if (name !== 'testcase' || !this.attempt) return;
    this.attempts.push(this.attempt);
    this.attempt = undefined;
  }

  private noteError({ message }: Error): void {
    // Reports that were joined with `cat`, or indented by a script, lose nothing by it.
    if (this.damage !== undefined || /only one root|XML declaration|encoding, standalone/i.test(message)) return;
    const { line } = this.source.lineAt(this.parser.position + this.steppedOver - 1);
    this.damage = `line ${line}: not valid XML (${message.replace(/^\d+:\d+: /, '').replace(/[:.].*/s, '')})`;
  }
}

// The text of an XML element, a line at a time, so that each decoded line can be cited as it was written.

export interface XmlRange {
  start: number;
  end: number;
}

const CDATA_START = '<![CDATA[';
const CDATA_END = ']]>';

/** Where the closing tag of the element `name` begins, or the end of a text that has none. */
function endOfText(text: string, start: number, name: string): number {
  for (let at = text.indexOf('<', start); at >= 0; at = text.indexOf('<', at + 1)) {
    // An element that was never closed must not swallow the tests after it.
    if (text.startsWith(`</${name}`, at) || text.startsWith('</testcase>', at)) return at;
    if (text.startsWith(CDATA_START, at)) at = text.indexOf(CDATA_END, at);
    if (at < 0) break;
  }
  return text.length;
}

/** The lines that are not blank. They end at a line feed, whether written as one or escaped. */
function statementsIn(source: SourceText, range: XmlRange): Statement[] {
  const written = source.text.slice(range.start, range.end);
  const statements: Statement[] = [];
  let [start, end, copied] = [-1, 0, 0];
  let decoded = '';
  let inCdata = false;
  const take = (upTo: number): void => {
    const piece = written.slice(copied, upTo).replace(/\r$/, '');
    if (piece === '') return;
    if (start < 0) start = copied;
    end = copied + piece.length;
    decoded += inCdata ? piece : unescapeXml(piece);
  };
  const endLine = (): void => {
    if (/\S/.test(decoded)) {
      const { line } = source.lineAt(range.start + start);
      statements.push({ text: decoded.replace(/\r$/, ''), lines: [{ line, text: written.slice(start, end) }] });
    }
    [start, decoded] = [-1, ''];
  };
  for (const { 0: mark, index } of written.matchAll(/\n|&#(?:x0*[aA]|0*10);|<!\[CDATA\[|\]\]>/g)) {
    const isText = inCdata ? mark !== '\n' && mark !== CDATA_END : mark === CDATA_END;
    if (isText) continue;
    take(index);
    copied = index + mark.length;
    if (mark === CDATA_START || mark === CDATA_END) inCdata = !inCdata;
    else endLine();
  }
  take(written.length);
  endLine();
  return statements;
}

const NAMED: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const LAST_CODE_POINT = 0x10ffff;

// Entities that a document defines for itself are never expanded.
export function unescapeXml(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(x[\da-fA-F]+|\d+));/g, (written, name?: string, digits?: string) => {
    if (name) return NAMED[name]!;
    const code = Number(`0${digits}`);
    return code <= LAST_CODE_POINT ? String.fromCodePoint(code) : written;
  });
}
