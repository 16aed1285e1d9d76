import { isObject, valueAt, type Json } from '../../model/json.ts';
import type { Located } from '../../model/records.ts';
import { startOfValue } from '../json/flow.ts';
import { Locator, type Child, type ValueSpan } from '../json/located.ts';
import { CLIENT_MESSAGE, salvage, withoutLines } from '../json/salvage.ts';
import { Damage, matchEnd, SourceText, withinLimits, type ReadSettings } from '../json/source.ts';
import { blockChildren } from './blocks.ts';
import { parseGoYaml } from './fast.ts';
import { parseAnyYaml } from './general.ts';

const MARKER = /(?:---|\.\.\.)(?:[ \t]*\n|[ \t]+)|%(?:YAML|TAG) .*\n/y;
const BEFORE_MARKER = /\n(?:---|\.\.\.)\s/g;
const CUT_SHORT = 'the list ends early, without its kind';
// At the margin, YAML has only keys, dashes and comments, and the quote that closes a string.
const STRAY_LINE = new RegExp(String.raw`${CLIENT_MESSAGE.source}|^(?![\w./-]+:(?:\s|$))[^\s#'"?:[\]{}-]`);

export function readYaml(original: SourceText, settings: ReadSettings): Located[] {
  const lineFed = original.text.includes('\r') ? original.text.replace(/\r\r?(?:\n|$)/g, '\n') : original.text;
  const text = lineFed.endsWith('\n') ? lineFed : `${lineFed}\n`;
  const locator = new Locator(new SourceText(text, original.firstLine), blockChildren);
  const documents: Located[] = [];
  for (let start = 0; start < text.length;) {
    const afterMarker = matchEnd(MARKER, text, start);
    if (afterMarker >= 0) {
      start = afterMarker;
      continue;
    }
    const marker = matchEnd(BEFORE_MARKER, text, start);
    const end = marker < 0 ? text.length : marker - 4;
    const document = withinLimits(locator.source, start, settings, () => readOrSalvage(locator, start, end, settings));
    if (document && document.value !== null) documents.push(document);
    start = end;
  }
  return documents;
}

function readOrSalvage(locator: Locator, start: number, end: number, settings: ReadSettings): Located | undefined {
  const { source } = locator;
  const valueStart = startOfValue(source.text, start);
  if (valueStart >= end) return undefined;
  const span: ValueSpan = { start: valueStart, valueStart, end, flow: false };
  const value = attempt(() => parse(source.text, start, end, 0, settings));
  if (value instanceof Damage || holdsClientMessage(value)) {
    const { line } = source.lineAt(start);
    const written = source.text.slice(start, end);
    const cleaned = withoutLines(written, line, STRAY_LINE, settings);
    if (cleaned !== written) {
      return readOrSalvage(new Locator(new SourceText(cleaned, line), blockChildren), 0, cleaned.length, settings);
    }
  }
  if (value instanceof Damage) return salvageYaml(locator, span, value, settings);
  if (isCutList(value)) {
    // Whether the last item is whole cannot be told.
    if (Array.isArray(value.items)) value.items.pop();
    settings.onDamage(source.lineAt(end - 1).line, CUT_SHORT);
  }
  return locator.locate(value, span);
}

function attempt<T>(read: () => T): T | Damage {
  try {
    return read();
  } catch (error) {
    if (error instanceof Damage) return error;
    throw error;
  }
}

function parse(text: string, start: number, end: number, depth: number, settings: ReadSettings): Json {
  const fast = attempt(() => parseGoYaml(Buffer.from(text.slice(start, end)), depth, settings));
  // An item that fails alone may use an anchor in another.
  return fast && !(fast instanceof Damage) ? fast.value : parseAnyYaml(text, start, end, depth, settings);
}

// `error: …` is valid YAML, but no API object has such a field.
export function holdsClientMessage(value: Json): boolean {
  if (typeof value === 'string') return CLIENT_MESSAGE.test(value) || value.startsWith('No resources found');
  if (!isObject(value)) return false;
  const keys = Object.keys(value);
  const messages = keys.filter((key) => CLIENT_MESSAGE.test(`${key}: `));
  return messages.length > 0 && (messages.length === keys.length || 'apiVersion' in value);
}

// YAML that is cut short is often still valid. But keys are sorted, so a list's kind follows its items.
export function isCutList(value: Json): value is { items: Json } {
  return isObject(value) && 'items' in value && Object.keys(value).join() === 'apiVersion,items';
}

function salvageYaml(locator: Locator, span: ValueSpan, failure: Damage, settings: ReadSettings): Located | undefined {
  const { source } = locator;
  const isCut =
    locator
      .childrenOf(span)
      ?.map(({ key }) => key)
      .join() === 'apiVersion,items';
  let reported = false;
  const report = (damage: Damage): void => {
    reported = true;
    settings.onDamage(source.lineAt(damage.offset).line, damage.message);
  };
  const read = (child: Child, depth: number): Json => {
    if (isCut && child.end === span.end) throw new Damage(CUT_SHORT, span.end - 1);
    const start = source.lineAt(child.start).start;
    const holder = child.flow ? undefined : parse(source.text, start, child.end, depth - 1, settings);
    const value = valueAt(holder, typeof child.key === 'number' ? 0 : child.key);
    if (value === undefined) throw new Damage(failure.message, child.start);
    return value;
  };
  const childrenOf = (parent: ValueSpan): Child[] | undefined => locator.childrenOf(parent);
  const document = salvage({ locator, settings, childrenOf, read, onDamage: report }, span);
  if (!reported) report(failure);
  return document;
}
