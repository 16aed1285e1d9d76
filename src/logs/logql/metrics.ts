// Metric queries, such as `sum by (pod) (rate({…}[5m]))`.
import { compareText, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { formatCount, plural } from '../../model/words.ts';
import { formatLabels, type StreamLabels } from '../labels.ts';
import type { LogEntry } from '../scan.ts';
import type { LogStore } from '../store.ts';
import { COMPARE } from './filters.ts';
import { selectEntries, type LineSelectOptions } from './select.ts';
import {
  ERROR_LABEL,
  type Aggregation,
  type Arithmetic,
  type ComparisonOperator,
  type Grouping,
  type MetricQuery,
  type Operation,
  type RangeQuery,
} from './syntax.ts';

const ARITHMETIC: Record<Arithmetic, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => (right === 0 ? NaN : left / right),
  '%': (left, right) => left % right,
};
const FOLDS: Record<Exclude<Aggregation['name'], 'topk' | 'bottomk'>, (values: number[]) => number> = {
  sum: (values) => sumBy(values, Number),
  avg: (values) => sumBy(values, Number) / values.length,
  min: (values) => values.reduce((a, b) => Math.min(a, b)),
  max: (values) => values.reduce((a, b) => Math.max(a, b)),
  count: (values) => values.length,
};

/** The series in order of their labels, each with its points in order of time. */
export async function querySeries(store: LogStore, query: MetricQuery, options: MetricOptions): Promise<LogSeries[]> {
  const result = await evaluate(store, query, options);
  return sortedByLabels(typeof result === 'number' ? [constantSeries(result, options)] : result)
    .filter(({ points }) => points.size > 0)
    .map(({ labels, points }) => ({ labels, points: new Map([...points].sort(([a], [b]) => a - b)) }));
}

export function rangesOf(query: MetricQuery): RangeQuery[] {
  if (query.type === 'range') return [query];
  if (query.type === 'aggregation') return rangesOf(query.of);
  return query.type === 'operation' ? [...rangesOf(query.left), ...rangesOf(query.right)] : [];
}

function sortedByLabels(series: LogSeries[]): LogSeries[] {
  const keyed = series.map((each) => ({ each, key: formatLabels(each.labels) }));
  return keyed.sort((a, b) => compareText(a.key, b.key)).map(({ each }) => each);
}

async function evaluate(store: LogStore, query: MetricQuery, options: MetricOptions): Promise<LogSeries[] | number> {
  switch (query.type) {
    case 'number':
      return query.value;
    case 'vector':
      return [constantSeries(query.value, options)];
    case 'range':
      return countLines(store, query, options);
    case 'operation':
      return operate(query, await evaluate(store, query.left, options), await evaluate(store, query.right, options));
    case 'aggregation': {
      // Summing while counting spares a series for every distinct line after `| json`.
      if (query.name === 'sum' && query.of.type === 'range')
        return countLines(store, query.of, options, query.grouping);
      const inner = await evaluate(store, query.of, options);
      if (typeof inner === 'number') throw new UsageError(`${query.name} needs series, such as count_over_time gives.`);
      return aggregate(query, inner);
    }
  }
}

/** Points for which `change` gives nothing are dropped. */
function mapPoints(
  { labels, points }: LogSeries,
  change: (value: number, time: Time) => number | undefined,
): LogSeries {
  const changed = new Map<Time, number>();
  for (const [time, value] of points) {
    const result = change(value, time);
    if (result !== undefined) changed.set(time, result);
  }
  return { labels, points: changed };
}

function aggregate({ name, grouping, keep }: Aggregation, inner: LogSeries[]): LogSeries[] {
  const result = new Map<string, LogSeries>();
  const groups = groupBy(sortedByLabels(inner), ({ labels }) => formatLabels(group(labels, grouping)));
  for (const members of groups.values()) {
    const samples = members.flatMap(({ labels, points }) =>
      [...points].map(([time, value]) => ({ labels, time, value })),
    );
    for (const [time, atOnce] of groupBy(samples, (sample) => sample.time)) {
      if (name === 'topk' || name === 'bottomk') {
        const ranked = atOnce.toSorted((a, b) => (name === 'topk' ? b.value - a.value : a.value - b.value));
        for (const { labels, value } of ranked.slice(0, keep)) seriesFor(result, labels).points.set(time, value);
      } else {
        const value = FOLDS[name](atOnce.map((sample) => sample.value));
        seriesFor(result, group(members[0].labels, grouping)).points.set(time, value);
      }
    }
  }
  return [...result.values()];
}

/** Series are paired by equal labels. A comparison keeps the points for which it holds. */
function operate(
  { operator }: Operation,
  left: LogSeries[] | number,
  right: LogSeries[] | number,
): LogSeries[] | number {
  const combine = (a: number, b: number, kept: number): number | undefined => {
    if (operator in ARITHMETIC) return ARITHMETIC[operator as Arithmetic](a, b);
    return COMPARE[operator as ComparisonOperator](a, b) ? kept : undefined;
  };
  if (typeof left === 'number') {
    if (typeof right === 'number') return combine(left, right, 1) ?? 0;
    return right.map((series) => mapPoints(series, (value) => combine(left, value, value)));
  }
  if (typeof right === 'number')
    return left.map((series) => mapPoints(series, (value) => combine(value, right, value)));
  const partners = new Map(right.map(({ labels, points }) => [formatLabels(labels), points]));
  return left.map((series) => {
    const partner = partners.get(formatLabels(series.labels));
    return mapPoints(series, (value, time) =>
      partner?.has(time) ? combine(value, partner.get(time)!, value) : undefined,
    );
  });
}

// Where series come from: lines counted in windows of time.

/** A series has a value only at the times whose window holds one of its lines. */
export interface LogSeries {
  labels: StreamLabels;
  points: Map<Time, number>;
}

export interface MetricOptions extends LineSelectOptions {
  /** Without `start`, values fall on whole multiples of the step; without `end`, they go on as long as there are lines. */
  start?: Time;
  end?: Time;
  stepMs: number;
  /** Lines outside this span are not counted, whatever window they fall in. */
  since?: Time;
  until?: Time;
  onWarning(message: string): void;
}

const MOST_POINTS = 2_000_000;
const MOST_SERIES = 100_000;
const UNGROUPED: Grouping = { without: true, labels: [] };

export function group(labels: StreamLabels, { without, labels: names }: Grouping): StreamLabels {
  return new Map([...labels].filter(([name, value]) => value !== '' && names.includes(name) !== without));
}

function seriesFor(series: Map<string, LogSeries>, labels: StreamLabels): LogSeries {
  const key = formatLabels(labels);
  if (!series.has(key)) series.set(key, { labels, points: new Map() });
  return series.get(key)!;
}

function constantSeries(value: number, { start = 0, end = start, stepMs }: MetricOptions): LogSeries {
  const points = new Map<Time, number>();
  for (let time = start; time <= end && points.size < MOST_POINTS; time += stepMs) points.set(time, value);
  return { labels: new Map(), points };
}

async function countLines(
  store: LogStore,
  query: RangeQuery,
  options: MetricOptions,
  grouping = UNGROUPED,
): Promise<LogSeries[]> {
  const { start, end = Infinity, stepMs, since = -Infinity, until = Infinity } = options;
  const stepFrom = (time: Time): Time => (start ?? 0) + Math.ceil((time - (start ?? 0)) / stepMs) * stepMs;
  const wanted = ({ time }: LogEntry): boolean => time === undefined || (time >= since && time < until);
  // These series hold changes: +1 where a line enters the window and -1 where it leaves. So a line costs the same
  // however many windows hold it.
  const changes = new Map<string, LogSeries>();
  let last: { labels: StreamLabels; series: LogSeries } | undefined;
  let [marked, untimed] = [0, 0];

  await selectEntries(store, query.log, { ...options, wanted }, ({ time, nanos, labels, line }) => {
    if (time === undefined) {
      untimed++;
      return;
    }
    // A window is open at its start and closed at its end.
    const moment = time + query.offsetMs + (nanos > 0 ? 0.5 : 0);
    const [enters, leaves] = [Math.max(stepFrom(moment), start ?? -Infinity), stepFrom(moment + query.rangeMs)];
    if (enters > end || enters >= leaves) return;
    if (labels.get(ERROR_LABEL)) marked++;
    if (last?.labels !== labels) last = { labels, series: seriesFor(changes, group(labels, grouping)) };
    if (changes.size > MOST_SERIES) throw tooLarge(MOST_SERIES, 'series');
    const { points } = last.series;
    const weight = query.name.startsWith('bytes') ? Buffer.byteLength(line) : 1;
    points.set(enters, (points.get(enters) ?? 0) + weight).set(leaves, (points.get(leaves) ?? 0) - weight);
  });

  if (untimed > 0) options.onWarning(`${plural(untimed, 'line')} without a time could not be counted.`);
  if (marked > 0) {
    options.onWarning(
      `Counted ${plural(marked, 'line')} that a stage could not read; | __error__="" leaves such lines out.`,
    );
  }
  return accumulate([...changes.values()], options, query.name.endsWith('rate') ? query.rangeMs / 1000 : 1);
}

function accumulate(changes: LogSeries[], { end = Infinity, stepMs }: MetricOptions, divisor: number): LogSeries[] {
  let made = 0;
  return changes.map(({ labels, points: steps }) => {
    const points = new Map<Time, number>();
    const times = [...steps.keys()].sort((a, b) => a - b);
    let count = 0;
    for (const [index, from] of times.entries()) {
      count += steps.get(from)!;
      for (let time = from; count > 0 && time < times[index + 1]! && time <= end; time += stepMs) {
        if (++made > MOST_POINTS) throw tooLarge(MOST_POINTS, 'values');
        points.set(time, count / divisor);
      }
    }
    return { labels, points };
  });
}

function tooLarge(most: number, what: string): UsageError {
  return new UsageError(
    `the result has more than ${formatCount(most)} ${what}. Sum by fewer labels, or take a longer step.`,
  );
}
