// The intervals that OpenShift's CI monitor (openshift-tests) writes, as text in logs and as JSON in artifacts.
import { compareText } from '../model/collections.ts';
import { isObject, objectAt, stringAt, type Json, type JsonObject } from '../model/json.ts';
import { clockOf, elapsed, formatTime, PLACEHOLDER_YEAR, type Time } from '../model/time.ts';
import { keyText } from './json/flow.ts';
import { civilTime, monthNumber, parseDuration, parseTime } from './time.ts';

export interface MonitorInterval {
  level: 'info' | 'warning' | 'error';
  from?: Time;
  /** Equal to `from` for an instant; absent while the interval is open. */
  to?: Time;
  source?: string;
  /** The locator: `namespace`, `node`, `pod`, `clusteroperator`… */
  keys: Record<string, string>;
  /** `reason`, `condition`, `status`… Empty ones are left out. */
  annotations: Record<string, string>;
  message: string;
}

type Pair = [key: string, value: string];
interface Word {
  pair: Pair;
  end: number;
}

const LEVELS = new Map<string, MonitorInterval['level']>([
  ['I', 'info'],
  ['W', 'warning'],
  ['E', 'error'],
]);

const YEARLESS = String.raw`([A-Z][a-z]{2}) +(\d\d?) (\d\d):(\d\d):(\d\d)\.(\d{3})`;
const RFC_3339 = String.raw`(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))`;
const HEAD = new RegExp(String.raw`(?:(?:${YEARLESS}|${RFC_3339}) +(?:- (\S+) +)?|^)([IWE]) (?= |[a-z][\w.-]*/)`);

/** Reads the first interval in a line, which may be quoted after other text. */
export function parseMonitorLine(text: string): MonitorInterval | undefined {
  const head = HEAD.exec(text);
  if (!head) return undefined;
  const [matched, month, day, hour, minute, second, fraction, iso = '', duration, level] = head;
  const from = month
    ? civilTime(PLACEHOLDER_YEAR, monthNumber(month), Number(day), hour, minute, second, fraction)
    : parseTime(iso);
  // The monitor prints an open interval's length as a huge negative number, which is no duration.
  const length = duration === undefined ? 0 : parseDuration(duration);
  const rest = text.slice(head.index + matched.length);
  const locator = locatorWords(rest);
  if (from === undefined && locator.length === 0) return undefined;
  return {
    level: LEVELS.get(level!)!,
    from,
    to: from === undefined || length === undefined ? undefined : from + length,
    keys: keysOf(locator.map(({ pair }) => pair)),
    ...parseMessage(rest.slice(locator.at(-1)?.end).replace(/\\\\?n/g, '\n')),
  };
}

const WORD = / *([a-z][\w.-]*)\/("(?:[^"\\]|\\.){0,9999}"|\S*)(?=\s|$)/gy;

function leadingWords(text: string): Word[] {
  return Array.from(text.matchAll(WORD), ({ 0: word, 1: key = '', 2: value = '', index }) => ({
    pair: [key, /^".*"$/.test(value) ? keyText(value) : value],
    end: index + word.length,
  }));
}

// In `ns/shop pod/cart reason/Killing deployment/cart was scaled`, only these keys tell where the locator ends and the
// annotations begin, and where those end and the message begins.
const ANNOTATION_KEYS = new Set(
  `alertstate cause code condition config constructed count duration firstTimestamp image interesting lastTimestamp
  leader local-member-id mirrored pathological percentage phase prev-leader prev-priority previousPhase priority reason
  request-audit-id roles severity state status term vip`.split(/\s+/),
);

function locatorWords(text: string): Word[] {
  const words = leadingWords(text);
  const seen = new Set<string>();
  for (const [index, { pair }] of words.entries()) {
    if (ANNOTATION_KEYS.has(pair[0]) || seen.has(pair[0])) return words.slice(0, index);
    seen.add(pair[0]);
  }
  return words;
}

function keysOf(pairs: Pair[]): Record<string, string> {
  return filled(pairs.map(([key, value]) => [key === 'ns' ? 'namespace' : key, value]));
}

function filled(pairs: Pair[]): Record<string, string> {
  return Object.fromEntries(pairs.filter(([, value]) => value !== ''));
}

function parseMessage(written: string): Pick<MonitorInterval, 'annotations' | 'message'> {
  const text = written.replace(/^ *- /, '');
  const words = leadingWords(text);
  const annotations = words.slice(0, words.findLastIndex(({ pair }) => ANNOTATION_KEYS.has(pair[0])) + 1);
  return withConditionChange(
    annotations.map(({ pair }) => pair),
    text.slice(annotations.at(-1)?.end).trim(),
  );
}

const CONDITION_CHANGE = /^changed (\w+) to (True|False|Unknown)\b(?:: (?:([A-Z]\w*(?:::\w+)*): )?)?/;

function withConditionChange(pairs: Pair[], message: string): Pick<MonitorInterval, 'annotations' | 'message'> {
  const [change = '', condition = '', status = '', reason = ''] = CONDITION_CHANGE.exec(message) ?? [];
  return {
    annotations: filled([['condition', condition], ['status', status], ['reason', reason], ...pairs]),
    message: message.slice(change.length),
  };
}

/** An item of `e2e-events_*.json` or `e2e-timelines_*.json`, of any release. */
export function monitorIntervalOf(item: Json): MonitorInterval | undefined {
  const level = LEVELS.get(stringAt(item, 'level')?.charAt(0).toUpperCase() ?? '');
  if (!isObject(item) || !level || (typeof item.locator !== 'string' && !isObject(item.locator))) return undefined;
  return {
    level,
    from: parseTime(stringAt(item, 'from') ?? ''),
    to: parseTime(stringAt(item, 'to') ?? ''),
    source: stringAt(item, 'source') || stringAt(item, 'tempSource') || undefined,
    keys: locatorOf(item),
    ...messageOf(item),
  };
}

// For some releases items had both forms, and the structured one was empty for sources that were not yet converted.
function locatorOf(item: JsonObject): Record<string, string> {
  const structured = pairsOf(objectAt(item, isObject(item.locator) ? 'locator' : 'tempStructuredLocator', 'keys'));
  return keysOf(structured.length > 0 ? structured : leadingWords(stringAt(item, 'locator') ?? '').map((w) => w.pair));
}

function messageOf(item: JsonObject): Pick<MonitorInterval, 'annotations' | 'message'> {
  const message = objectAt(item, isObject(item.message) ? 'message' : 'tempStructuredMessage');
  const pairs = pairsOf({ reason: message.reason, cause: message.cause, ...objectAt(message, 'annotations') });
  const structured = withConditionChange(pairs, stringAt(message, 'humanMessage') ?? '');
  const isEmpty = structured.message === '' && Object.keys(structured.annotations).length === 0;
  return isEmpty ? parseMessage(stringAt(item, 'message') ?? '') : structured;
}

function pairsOf(object: JsonObject): Pair[] {
  return Object.entries(object).filter((entry): entry is Pair => typeof entry[1] === 'string');
}

const FIRST_KEYS = ['namespace', 'node', 'pod', 'uid', 'server', 'container', 'shutdown', 'row'];

/** The monitor's current text form, except that a known year is kept and an open interval's length reads `open`. */
export function formatMonitorLine({ level, from, to, keys, annotations, message }: MonitorInterval): string {
  const head = from === undefined ? '' : `${formatStamp(from)} ${formatLength(elapsed(from, to))}`;
  const text = [formatWords(annotations, []), message.replaceAll('\n', String.raw`\n`)].join(' ').trim();
  return `${head}${level.charAt(0).toUpperCase()} ${formatWords(keys, FIRST_KEYS)} ${text}`.trimEnd();
}

function formatStamp(time: Time): string {
  const iso = new Date(time).toISOString();
  return clockOf(time) === 'absolute' ? iso : `${formatTime(time, true)}${iso.slice(19, 23)}`;
}

function formatLength(ms: number | undefined): string {
  if (ms === undefined || ms < 0) return '- open  ';
  if (ms === 0) return '';
  return `- ${(ms < 1000 ? `${ms}ms` : `${Math.floor(ms / 1000)}s`).padEnd(5)} `;
}

function formatWords(words: Record<string, string>, first: string[]): string {
  const rank = (key: string): number => (first.includes(key) ? first.indexOf(key) : first.length);
  return Object.entries(words)
    .sort(([a], [b]) => rank(a) - rank(b) || compareText(a, b))
    .map(([key, value]) => `${key}/${key === 'e2e-test' || /^"|\s/.test(value) ? JSON.stringify(value) : value}`)
    .join(' ');
}
