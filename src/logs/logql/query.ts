// LogQL over inputs, for people and programs: `queryInputs` for one question, `runQuery` for an open store.
import { parseTime } from '../../formats/time.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json } from '../../model/json.ts';
import { formatTime, toIso, type Time } from '../../model/time.ts';
import { didYouMean, listOf, nearest } from '../../model/words.ts';
import type { LineTime } from '../clock.ts';
import { labelRecord, POD_LABELS, type StreamLabels } from '../labels.ts';
import { LogReader } from '../reader.ts';
import { listStreams, type LogEntry } from '../scan.ts';
import { requireLogs, withLogs, type LogStore, type LogStoreOptions } from '../store.ts';
import { querySeries, rangesOf } from './metrics.ts';
import { parseQuery } from './parse.ts';
import { anyOf } from './regex.ts';
import type { QueryResult, ResultLine } from './result.ts';
import { literalsOf, maySelect, queryLines, type LineSelectOptions } from './select.ts';
import type { LabelMatcher, LogQuery, MetricQuery, Query } from './syntax.ts';

export interface QueryOptions {
  since?: Time;
  until?: Time;
  /** Only the first, or the last, so many lines. */
  head?: number;
  tail?: number;
  /** Gives each line its number, which costs another read of the files that match. */
  numbersLines?: boolean;
  /** For a metric query, the time between values; by default its range, so that each line counts once. */
  stepMs?: number;
  /** For a metric query, the only time to give a value for. */
  at?: Time;
  signal?: AbortSignal;
}

type InputOptions = QueryOptions & Omit<LogStoreOptions, 'selects' | 'literals'>;

// Memory stays bounded however many lines match; each further page costs another scan.
const PAGE_LINES = 300_000;

/**
 * Answers `text`, which is LogQL or a link to Grafana's Explore page. `onResult` is called once, except that without
 * `head` or `tail` very many lines come in pages. Pods are read for `host` and `app` if the query names those.
 */
export async function queryInputs(
  text: string,
  inputs: string[],
  options: InputOptions,
  onResult: (result: QueryResult) => void | Promise<void>,
): Promise<void> {
  const { root, labelNames } = parseQuery(fromGrafanaLink(text).text);
  refuseMisfits(root, options);
  const selectors = selectorsOf(root);
  const opening: LogStoreOptions = {
    ...options,
    literals: anyOf(logQueriesOf(root).map(({ stages }) => literalsOf(stages))),
    readsPods: options.readsPods || POD_LABELS.some((label) => labelNames.has(label)),
    selects: selectors.some(({ length }) => length === 0)
      ? undefined
      : (labels, origin) => selectors.some((selector) => maySelect(selector, labels, origin, false)),
  };
  await withLogs(inputs, opening, async (store) => {
    if (selectors.length > 0) requireLogs(store, inputs);
    for await (const result of runQuery(store, text, options)) await onResult(result);
  });
}

function refuseMisfits({ type }: Query['root'], { since, until, head, tail, stepMs, at }: QueryOptions): void {
  if (since !== undefined && until !== undefined && since > until) throw new UsageError('--since is after --until.');
  const misfits = type === 'log' ? { step: stepMs, at } : { head, tail };
  const [name] = Object.entries(misfits).find(([, value]) => value !== undefined) ?? [];
  if (name)
    throw new UsageError(`--${name} is for ${type === 'log' ? 'metric queries, such as rate(…)' : 'log queries'}.`);
}

export async function* runQuery(store: LogStore, text: string, given: QueryOptions): AsyncGenerator<QueryResult> {
  const link = fromGrafanaLink(text);
  const query = parseQuery(link.text);
  const { root } = query;
  const options = {
    ...given,
    ...selectOptions(query),
    since: given.since ?? link.since,
    until: given.until ?? link.until,
  };
  const results = root.type === 'log' ? linePages(store, root, options) : [await seriesOf(store, root, options)];
  for await (const result of results) {
    const isEmpty = (result.type === 'lines' ? result.lines : result.series).length === 0;
    result.warnings.push(...(await explain(store, selectorsOf(root).flat(), isEmpty)));
    yield result;
  }
}

export function selectOptions({ labelNames }: Query): LineSelectOptions {
  return { detectsLevel: labelNames.has('detected_level') };
}

function selectorsOf(root: Query['root']): LabelMatcher[][] {
  return logQueriesOf(root).map(({ selector }) => selector);
}

function logQueriesOf(root: Query['root']): LogQuery[] {
  return root.type === 'log' ? [root] : rangesOf(root).map(({ log }) => log);
}

async function explain(store: LogStore, matchers: LabelMatcher[], isEmpty: boolean): Promise<string[]> {
  const notes: string[] = [];
  if (matchers.length === 0) return notes;
  const known = [...store.files.map(({ labels }) => labels), ...store.passedOver];
  if (matchers.some(({ label }) => label === 'invoker') && !known.some((labels) => labels.has('invoker'))) {
    notes.push('The input does not say which CI job it is from, so invoker selects all of it.');
  }
  // A journal's labels, such as `systemd_unit`, are known only from its lines. Those are read only if the other labels
  // do not explain the empty result.
  if (!isEmpty || hintsFor(matchers, known).length === 0) return notes;
  return [...notes, ...hintsFor(matchers, [...known, ...(await listStreams(store))])];
}

async function* linePages(store: LogStore, query: LogQuery, options: QueryOptions): AsyncGenerator<QueryResult> {
  const { head, tail } = options;
  const toStamp = (time: Time | undefined): LineTime | undefined =>
    time === undefined ? undefined : { time, nanos: 0 };
  const bounds = { from: toStamp(options.since), to: toStamp(options.until), limit: tail ?? head ?? PAGE_LINES };
  const sought = query.stages.flatMap(({ literals = [] }) => literals.map(({ text }) => text)).filter(Boolean);
  let after: LogEntry | undefined;
  do {
    const { entries, more } = await queryLines(store, query, {
      ...options,
      ...bounds,
      backward: tail !== undefined,
      after,
    });
    if (tail !== undefined) entries.reverse();
    const numbers = options.numbersLines ? numberLines(store, entries) : undefined;
    yield {
      type: 'lines',
      lines: entries.map((entry) => toLine(entry, numbers?.get(entry))),
      more,
      sought,
      warnings: [],
    };
    after = more && (head ?? tail) === undefined ? entries.at(-1) : undefined;
  } while (after);
}

function numberLines(store: LogStore, entries: LogEntry[]): Map<LogEntry, number> {
  const reader = new LogReader(store);
  const numbers = new Map<LogEntry, number>();
  for (const [file, inFile] of groupBy(entries, (entry) => entry.file)) {
    const waiting = inFile.toSorted((a, b) => b.offset - a.offset);
    let number = 0;
    for (const offset of reader.lineStarts(file)) {
      number++;
      if (offset === waiting.at(-1)!.offset) numbers.set(waiting.pop()!, number);
      if (waiting.length === 0) break;
    }
  }
  return numbers;
}

const records = new WeakMap<LogEntry['labels'], Record<string, string>>();

function toLine({ time, level, labels, line, file }: LogEntry, number: number | undefined): ResultLine {
  if (!records.has(labels)) records.set(labels, labelRecord(labels));
  const iso = toIso(time);
  return {
    time: iso,
    timeText: iso ? `${iso.slice(0, 10)} ${iso.slice(11, -1)}` : partialTime(time),
    level: level ?? null,
    labels: records.get(labels)!,
    text: line,
    input: file.input,
    file: file.path,
    line: number,
  };
}

function partialTime(time: Time | undefined): string {
  return time === undefined ? '' : `${formatTime(time, true)}.${String(time % 1000).padStart(3, '0')}`;
}

async function seriesOf(store: LogStore, query: MetricQuery, options: QueryOptions): Promise<QueryResult> {
  const warnings: string[] = [];
  const ranges = rangesOf(query).map(({ rangeMs }) => rangeMs);
  const stepMs = options.stepMs ?? (ranges.length > 0 ? Math.min(...ranges) : 1000);
  const found = await querySeries(store, query, {
    ...options,
    start: options.at,
    end: options.at,
    stepMs,
    onWarning: (message) => warnings.push(message),
  });
  const series = found.map(({ labels, points }) => ({
    labels: labelRecord(labels),
    points: [...points].map(([time, value]) => ({ time: toIso(time), timeText: formatTime(time, true), value })),
  }));
  return { type: 'series', series, stepMs, warnings };
}

export interface LinkedQuery {
  text: string;
  since?: Time;
  until?: Time;
}

/** The first query of a link to Grafana's Explore page, with its time range. Other text is a query already. */
export function fromGrafanaLink(text: string): LinkedQuery {
  if (!/^https?:\/\//.test(text)) return { text };
  const pane = firstPane(text);
  // Until Grafana 8 a pane was [from, to, source, query…].
  const [from, to, , ...queries] = Array.isArray(pane)
    ? pane
    : [valueAt(pane, 'range', 'from'), valueAt(pane, 'range', 'to'), undefined, ...arrayAt(pane, 'queries')];
  const expression = queries.map((query) => stringAt(query, 'expr')).find(Boolean);
  if (!expression)
    throw new UsageError("the link holds no query. Give LogQL, or the whole address of Grafana's Explore page.");
  return { text: expression, since: fixedTime(from), until: fixedTime(to) };
}

function firstPane(link: string): Json | undefined {
  try {
    const parameters = new URL(link).searchParams;
    const panes = JSON.parse(parameters.get('panes') ?? 'null') as Json;
    return isObject(panes) ? Object.values(panes)[0] : (JSON.parse(parameters.get('left') ?? 'null') as Json);
  } catch {
    return undefined;
  }
}

// A relative time such as `now-1h` is ignored, since the link does not say when it was made.
function fixedTime(value: Json | undefined): Time | undefined {
  if (typeof value !== 'string') return undefined;
  return /^\d+$/.test(value) ? Number(value) : parseTime(value);
}

/** Why a selector may have found nothing: a label or a value that none of `streams` has. */
function hintsFor(selector: LabelMatcher[], streams: StreamLabels[]): string[] {
  const names = distinct(streams.flatMap((labels) => [...labels.keys()])).sort();
  return selector.flatMap(({ label, operator, value, test }) => {
    const values = distinct(streams.map((labels) => labels.get(label))).sort();
    if (test('') || values.some(test) || (label === 'invoker' && values.length === 0)) return [];
    if (values.length === 0) {
      const meant = nearest(
        label,
        [...names, ...POD_LABELS].filter((name) => name !== label),
      );
      return `No log has the label ${label}. ${didYouMean(meant) ?? `The labels are ${listOf(names, 12)}.`}`;
    }
    const meant = nearest(value, values, 2).map((each) => JSON.stringify(each));
    return `No log has ${label}${operator}${JSON.stringify(value)}. ${didYouMean(meant) ?? `Its values are ${listOf(values, 5)}.`}`;
  });
}
