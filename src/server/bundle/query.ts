// The page's LogQL box: one page of a query's result.
import { runQuery } from '../../logs/logql/query.ts';
import type { QueryResult } from '../../logs/logql/result.ts';
import { UsageError } from '../../model/errors.ts';
import { days, formatTime, hours, type Time } from '../../model/time.ts';
import type { LokiParameters } from '../loki/parameters.ts';
import type { ServedLogs } from '../loki/queries.ts';

const PAGE_LINES = 1000;
const MOST_SKIPPED = 250_000;
const MOST_SEARCHED_FOR_MARK = 50_000;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?Z?$/;

/** `skip` passes over so many lines. Without it, `mark` (`input:line:file`) asks for the page that has that line. */
export async function queryPage(
  bundle: ServedLogs,
  parameters: LokiParameters,
  signal: AbortSignal,
): Promise<QueryResult> {
  const [since, until] = ['since', 'until'].map((name) => boundOf(name, parameters, bundle.end));
  if (since !== undefined && until !== undefined && since > until)
    throw new UsageError(`since (${formatTime(since, true)}) is after until (${formatTime(until, true)}).`);
  const fromEnd = Boolean(parameters.text('last'));
  const skip = parameters.count('skip', MOST_SKIPPED);
  const mark = skip === undefined && !fromEnd ? parameters.text('mark') : undefined;
  const wanted = mark ? MOST_SEARCHED_FOR_MARK : (skip ?? 0) + PAGE_LINES;
  const options = { [fromEnd ? 'tail' : 'head']: wanted, since, until, numbersLines: true, signal };
  const result = (await runQuery(bundle.store, parameters.required('query'), options).next()).value as QueryResult;
  if (result.type !== 'lines') return result;

  const { lines } = result;
  const marked = mark ? lines.findIndex(({ input, line, file }) => `${input}:${line}:${file}` === mark) : 0;
  const skipped = skip ?? Math.max(marked - PAGE_LINES / 2, 0);
  const page = fromEnd
    ? lines.slice(0, Math.max(lines.length - skipped, 0))
    : lines.slice(skipped, skipped + PAGE_LINES);
  return { ...result, lines: page, skipped, more: result.more || lines.length > skipped + PAGE_LINES };
}

/** A time of day alone is on the day that the logs end, or on the day before if it would lie long after their end. */
function boundOf(name: string, parameters: LokiParameters, end: Time): Time | undefined {
  const [, hour, minute, second = 0] = TIME_OF_DAY.exec(parameters.text(name)?.trim() ?? '') ?? [];
  if (hour === undefined) return parameters.stamp(name)?.time;
  const time = end - (end % days(1)) + Math.round(((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000);
  return time > end + hours(6) ? time - days(1) : time;
}
