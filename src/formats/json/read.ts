import type { Located } from '../../model/records.ts';
import { endOfValue, flowChildren, skipBlanks } from './flow.ts';
import { Locator, type ValueSpan } from './located.ts';
import { parseJson } from './parse.ts';
import { reportStrayLine, salvage, withoutLines } from './salvage.ts';
import { Damage, LimitExceeded, matchEnd, SourceText, withinLimits, type ReadSettings } from './source.ts';

const OPENING = /(?:\[\s*){0,8}(?:\{\s*(?:["}]|$)|\[\s*(?:["[\]]|$|(?:-?\d[\d.eE+-]*|true|false|null)\s*[,\]]))/y;
const STRAY_LINE = /^(?!(?:true|false|null)\b)[A-Za-z]/;

/** Tells JSON from YAML's flow style and from a log line that begins with a bracket. */
export function opensJson(text: string, at: number): boolean {
  return matchEnd(OPENING, text, at) >= 0;
}

// A brace that opens a line and follows no comma begins a new document, even if the one before was never closed.
const NEXT_DOCUMENT = /[^\s,[]\s*?\n(?=\{)/g;

/** One document, several back to back, or one a line. */
export function readJson(source: SourceText, settings: ReadSettings): Located[] {
  const { text } = source;
  const locator = new Locator(source, flowChildren);
  // Nearly every file is one sound document, and needs no scan for its end.
  const whole = readSound(locator, spanOf(skipBlanks(text, 0), text.length), settings);
  if (whole) return [whole];
  const documents: Located[] = [];
  let limit = 0;
  for (let start = skipBlanks(text, 0); start < text.length;) {
    if (!opensJson(text, start)) {
      start = skipStrayLine(source, start, settings);
      continue;
    }
    if (start >= limit) limit = startOfNextDocument(text, start);
    let span = spanOf(start, endOfValue(text, start, limit));
    let document = readSound(locator, span, settings);
    if (!document) {
      span = spanOf(start, endOfLaidOutValue(text, start, limit));
      document = withinLimits(source, start, settings, () => readOrSalvage(locator, span, settings));
    }
    if (document) documents.push(document);
    start = skipBlanks(text, span.end);
  }
  return documents;
}

function spanOf(start: number, end: number): ValueSpan {
  return { start, valueStart: start, end, flow: true };
}

function readSound(locator: Locator, span: ValueSpan, settings: ReadSettings): Located | undefined {
  try {
    return locator.locate(parseJson(locator.source.text, span.start, span.end, 0, settings), span);
  } catch (error) {
    if (error instanceof Damage || error instanceof LimitExceeded) return undefined;
    throw error;
  }
}

function skipStrayLine(source: SourceText, start: number, settings: ReadSettings): number {
  const { line, end } = source.lineAt(start);
  const stray = source.text.slice(start, end);
  if (!/^(?:---|,)\s*$/.test(stray)) reportStrayLine(stray, line, settings);
  return skipBlanks(source.text, end);
}

function startOfNextDocument(text: string, from: number): number {
  const next = matchEnd(NEXT_DOCUMENT, text, from);
  return next < 0 ? text.length : next;
}

const OPENS_BLOCK = /[[{]\r?\n( +)/y;

/** In indented JSON a collection ends where the indentation does, whatever became of the brackets inside it. */
function endOfLaidOutValue(text: string, start: number, limit: number): number {
  OPENS_BLOCK.lastIndex = start;
  const inner = OPENS_BLOCK.exec(text)?.[1]?.length;
  const end = endOfValue(text, start, limit);
  if (inner === undefined) return end;
  const outdent = new RegExp(String.raw`\n {0,${inner - 1}}(?:[\]}]|(?=\{))`).exec(text.slice(start, limit));
  return outdent ? start + outdent.index + outdent[0].length : end;
}

function readOrSalvage(locator: Locator, span: ValueSpan, settings: ReadSettings): Located | undefined {
  const { source } = locator;
  try {
    return locator.locate(parseJson(source.text, span.start, span.end, 0, settings), span);
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    const { line } = source.lineAt(span.start);
    const written = source.text.slice(span.start, span.end).trimEnd();
    const cleaned = withoutLines(written, line, STRAY_LINE, settings);
    if (cleaned === written) return salvageJson(new SourceText(written, line), error.offset - span.start, settings);
    return readOrSalvage(new Locator(new SourceText(cleaned, line), flowChildren), spanOf(0, cleaned.length), settings);
  }
}

function salvageJson(source: SourceText, failedAt: number, settings: ReadSettings): Located | undefined {
  const { text } = source;
  let reported = false;
  const report = (offset: number, reachesEnd: boolean): void => {
    reported = true;
    if (reachesEnd) settings.onDamage(source.lineAt(text.length).line, 'the JSON ends early');
    else settings.onDamage(source.lineAt(offset).line, 'not valid JSON');
  };
  const document = salvage(
    {
      locator: new Locator(source, flowChildren),
      settings,
      childrenOf: (span) => flowChildren(text, span, endOfLaidOutValue),
      read({ key, start, valueStart, end }, depth) {
        const lacksValue = typeof key === 'string' && start === valueStart;
        // A number at the very end may have lost digits.
        if (lacksValue || (end === text.length && /\d$/.test(text.slice(-1)))) throw new Damage('cut', start);
        return parseJson(text, valueStart, end, depth, settings);
      },
      onDamage: (damage, child) => report(damage.offset, child.end >= text.length),
    },
    spanOf(0, text.length),
  );
  if (!reported) report(failedAt, endOfValue(`${text} `, 0, text.length + 1) > text.length);
  return document;
}
