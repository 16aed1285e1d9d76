// `query_range` and `query`, in the shapes of Loki's answers.
import { formatLabels, labelRecord } from '../../logs/labels.ts';
import { querySeries } from '../../logs/logql/metrics.ts';
import { parseQuery } from '../../logs/logql/parse.ts';
import { selectOptions } from '../../logs/logql/query.ts';
import { queryLines, type LineSelectOptions } from '../../logs/logql/select.ts';
import type { LogQuery } from '../../logs/logql/syntax.ts';
import type { LogStore } from '../../logs/store.ts';
import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { hours, minutes, seconds, toIso, type Time } from '../../model/time.ts';
import { nanosecondsOf, type KnownStamp, type LokiParameters } from './parameters.ts';

export interface ServedLogs {
  store: LogStore;
  /** The time of its last line. */
  end: Time;
}

interface Answer {
  status: 'success';
  data: { resultType: 'streams' | 'matrix' | 'vector'; result: unknown[]; stats: object };
  warnings?: string[];
}

const MOST_LINES = 100_000;
const MOST_STEPS = 11_000;
const DEFAULT_STEPS = 250;
/** How far from this machine's clock a client's "now" may be. */
const CLOCK_SLACK = minutes(10);

const stampAt = (time: Time): KnownStamp => ({ time, nanos: 0 });

export async function queryRange(bundle: ServedLogs, parameters: LokiParameters, signal: AbortSignal): Promise<Answer> {
  const query = parseQuery(parameters.required('query'));
  if (parameters.text('interval')) throw new UsageError('the parameter interval is not supported.');
  const options = { ...selectOptions(query), untimedAt: bundle.end, signal };
  const to = parameters.stamp('end') ?? stampAt(Date.now());
  const from = parameters.stamp('start') ?? stampAt(to.time - (parameters.duration('since') ?? hours(1)));
  // Clients ask for the last hour by default, and a bundle is older, so such a range is moved to the bundle's end. When
  // logcli asks for the next page it moves only the end, which then lies before the start.
  const missesBundle = from.time > bundle.end && (isNow(to.time) || to.time <= bundle.end + 1);
  if (from.time > to.time && !missesBundle) throw new UsageError('end must not be before start.');
  const warnings = missesBundle ? [`The bundle ends at ${toIso(bundle.end)}, so the range was moved there.`] : [];

  if (query.root.type === 'log') {
    const bounds = { from: missesBundle ? undefined : from, to };
    return answer('streams', await streamsOf(bundle, query.root, parameters, { ...options, ...bounds }), warnings);
  }
  const length = to.time - from.time;
  const stepMs = parameters.duration('step') ?? seconds(Math.max(Math.floor(length / seconds(DEFAULT_STEPS)), 1));
  if (length / stepMs > MOST_STEPS)
    throw new UsageError(`the range has more than ${MOST_STEPS} steps; use a longer step.`);
  const start = missesBundle ? endOf(bundle) - Math.floor(length / stepMs) * stepMs : from.time;
  const onWarning = (message: string): number => warnings.push(message);
  const series = await querySeries(bundle.store, query.root, {
    ...options,
    start,
    end: start + length,
    stepMs,
    onWarning,
  });
  const result = series.map(({ labels, points }) => ({
    metric: labelRecord(labels),
    values: [...points].map(toSample),
  }));
  return answer('matrix', result, warnings);
}

export async function queryInstant(
  bundle: ServedLogs,
  parameters: LokiParameters,
  signal: AbortSignal,
): Promise<Answer> {
  const query = parseQuery(parameters.required('query'));
  const asked = parameters.stamp('time')?.time ?? Date.now();
  const time = isNow(asked) ? Math.min(endOf(bundle), asked) : asked;
  const options = { ...selectOptions(query), untimedAt: bundle.end, signal };
  if (query.root.type === 'log') {
    return answer(
      'streams',
      await streamsOf(bundle, query.root, parameters, { ...options, to: stampAt(time + 1) }),
      [],
    );
  }
  const warnings: string[] = [];
  const series = await querySeries(bundle.store, query.root, {
    ...options,
    start: time,
    end: time,
    stepMs: seconds(1),
    onWarning: (message) => warnings.push(message),
  });
  const result = series.map(({ labels, points }) => ({
    metric: labelRecord(labels),
    value: toSample([time, points.get(time)!]),
  }));
  return answer('vector', result, warnings);
}

async function streamsOf(
  { store }: ServedLogs,
  query: LogQuery,
  parameters: LokiParameters,
  options: LineSelectOptions & { from?: KnownStamp; to: KnownStamp },
): Promise<unknown[]> {
  const limit = parameters.count('limit', MOST_LINES) ?? 100;
  const { entries } = await queryLines(store, query, { ...options, limit, backward: parameters.isBackward() });
  return [...groupBy(entries, ({ labels }) => formatLabels(labels)).values()].map((stream) => ({
    stream: labelRecord(stream[0].labels),
    values: stream.map((entry) => [nanosecondsOf(entry), entry.line]),
  }));
}

function isNow(time: Time): boolean {
  return time > Date.now() - CLOCK_SLACK;
}

/** The first whole second whose window holds the bundle's last line. */
function endOf(bundle: ServedLogs): Time {
  return seconds(Math.floor(bundle.end / 1000) + 1);
}

function toSample([time, value]: [Time, number]): [number, string] {
  return [time / 1000, String(value)];
}

function answer(resultType: Answer['data']['resultType'], result: unknown[], warnings: string[]): Answer {
  return {
    status: 'success',
    data: { resultType, result, stats: {} },
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}
