import { compareText, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { formatLabels } from '../labels.ts';
import type { LogStore } from '../store.ts';
import { COMPARE } from './label-filter.ts';
import { constantSeries, countLines, group, seriesFor, type LogSeries, type MetricOptions } from './series.ts';
import type { Aggregation, Arithmetic, ComparisonOperator, MetricQuery, Operation, RangeQuery } from './syntax.ts';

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
