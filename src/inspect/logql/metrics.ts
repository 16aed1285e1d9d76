import { compareText, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { formatCount, plural } from '../../model/words.ts';
import { formatLabels, type Labels } from '../logs/labels.ts';
import type { LogStore } from '../logs/store.ts';
import { COMPARE } from './label-filter.ts';
import { ERROR_LABEL } from './row.ts';
import { selectEntries, type SelectOptions } from './select.ts';
import type { Aggregation, Arithmetic, Comparison, Grouping, MetricQuery, Operation, RangeQuery } from './syntax.ts';

/** A series has a value only at the times whose window holds one of its lines. */
export interface Series {
  labels: Labels;
  points: Map<Time, number>;
}

export interface MetricOptions extends SelectOptions {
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
export async function querySeries(store: LogStore, query: MetricQuery, options: MetricOptions): Promise<Series[]> {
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

function sortedByLabels(series: Series[]): Series[] {
  const keyed = series.map((each) => ({ each, key: formatLabels(each.labels) }));
  return keyed.sort((a, b) => compareText(a.key, b.key)).map(({ each }) => each);
}

async function evaluate(store: LogStore, query: MetricQuery, options: MetricOptions): Promise<Series[] | number> {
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

function constantSeries(value: number, { start = 0, end = start, stepMs }: MetricOptions): Series {
  const points = new Map<Time, number>();
  for (let time = start; time <= end && points.size < MOST_POINTS; time += stepMs) points.set(time, value);
  return { labels: new Map(), points };
}

function group(labels: Labels, { without, labels: names }: Grouping): Labels {
  return new Map([...labels].filter(([name, value]) => value !== '' && names.includes(name) !== without));
}

const UNGROUPED: Grouping = { without: true, labels: [] };

async function countLines(
  store: LogStore,
  query: RangeQuery,
  options: MetricOptions,
  grouping = UNGROUPED,
): Promise<Series[]> {
  const { start, end = Infinity, stepMs, since = -Infinity, until = Infinity } = options;
  const origin = start ?? 0;
  const series = new Map<string, Series>();
  let last: { labels: Labels; series: Series } | undefined;
  const counts = { points: 0, marked: 0, untimed: 0 };
  const wanted = ({ time }: { time: Time | undefined }): boolean =>
    time === undefined || (time >= since && time < until);

  await selectEntries(store, query.log, { ...options, wanted }, ({ time, nanos, labels, line }) => {
    if (time === undefined) {
      counts.untimed++;
      return;
    }
    // A line counts at each time whose window, open at its start and closed at its end, holds it.
    const moment = time + query.offsetMs + (nanos > 0 ? 0.5 : 0);
    const first = Math.max(origin + Math.ceil((moment - origin) / stepMs) * stepMs, start ?? -Infinity);
    if (first > end || first >= moment + query.rangeMs) return;
    if (labels.get(ERROR_LABEL)) counts.marked++;
    if (last?.labels !== labels) last = { labels, series: seriesFor(series, group(labels, grouping)) };
    const { points } = last.series;
    const weight = query.name.startsWith('bytes') ? Buffer.byteLength(line) : 1;
    for (let at = first; at <= end && at < moment + query.rangeMs; at += stepMs) {
      if (!points.has(at) && ++counts.points > MOST_POINTS) throw tooManyPoints();
      points.set(at, (points.get(at) ?? 0) + weight);
    }
  });

  if (counts.untimed > 0) options.onWarning(`${plural(counts.untimed, 'line')} without a time could not be counted.`);
  if (counts.marked > 0) {
    options.onWarning(
      `Counted ${plural(counts.marked, 'line')} that a stage could not read; | __error__="" leaves such lines out.`,
    );
  }
  const seconds = query.name.endsWith('rate') ? query.rangeMs / 1000 : 1;
  return [...series.values()].map((each) => mapPoints(each, (value) => value / seconds));
}

function tooManyPoints(): UsageError {
  return new UsageError(
    `the result has more than ${formatCount(MOST_POINTS)} points. Use a longer step, or sum by fewer labels.`,
  );
}

function seriesFor(series: Map<string, Series>, labels: Labels): Series {
  const key = formatLabels(labels);
  if (!series.has(key)) series.set(key, { labels, points: new Map() });
  return series.get(key)!;
}

/** Points for which `change` gives nothing are dropped. */
function mapPoints({ labels, points }: Series, change: (value: number, time: Time) => number | undefined): Series {
  const changed = new Map<Time, number>();
  for (const [time, value] of points) {
    const result = change(value, time);
    if (result !== undefined) changed.set(time, result);
  }
  return { labels, points: changed };
}

function aggregate({ name, grouping, keep }: Aggregation, inner: Series[]): Series[] {
  const result = new Map<string, Series>();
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
function operate({ operator }: Operation, left: Series[] | number, right: Series[] | number): Series[] | number {
  const combine = (a: number, b: number, kept: number): number | undefined => {
    if (operator in ARITHMETIC) return ARITHMETIC[operator as Arithmetic](a, b);
    return COMPARE[operator as Comparison](a, b) ? kept : undefined;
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
