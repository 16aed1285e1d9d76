// Where series come from: lines counted in windows of time.
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { formatCount, plural } from '../../model/words.ts';
import { formatLabels, type StreamLabels } from '../labels.ts';
import type { LogEntry } from '../scan.ts';
import type { LogStore } from '../store.ts';
import { ERROR_LABEL } from './row.ts';
import { selectEntries, type LineSelectOptions } from './select.ts';
import type { Grouping, RangeQuery } from './syntax.ts';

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

export function seriesFor(series: Map<string, LogSeries>, labels: StreamLabels): LogSeries {
  const key = formatLabels(labels);
  if (!series.has(key)) series.set(key, { labels, points: new Map() });
  return series.get(key)!;
}

export function constantSeries(value: number, { start = 0, end = start, stepMs }: MetricOptions): LogSeries {
  const points = new Map<Time, number>();
  for (let time = start; time <= end && points.size < MOST_POINTS; time += stepMs) points.set(time, value);
  return { labels: new Map(), points };
}

export async function countLines(
  store: LogStore,
  query: RangeQuery,
  options: MetricOptions,
  grouping = UNGROUPED,
): Promise<LogSeries[]> {
  const { start, end = Infinity, stepMs, since = -Infinity, until = Infinity } = options;
  const stepFrom = (time: Time): Time => (start ?? 0) + Math.ceil((time - (start ?? 0)) / stepMs) * stepMs;
  const wanted = ({ time }: LogEntry): boolean => time === undefined || (time >= since && time < until);
  // Each point is by how much the count changes then, so a line costs the same however many windows hold it.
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
