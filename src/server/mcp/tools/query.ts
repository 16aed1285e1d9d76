import { z } from 'zod';
import { parseDuration } from '../../../formats/time.ts';
import { rangesOf } from '../../../logs/logql/metrics.ts';
import { parseQuery } from '../../../logs/logql/parse.ts';
import { runQuery, type QueryOptions } from '../../../logs/logql/query.ts';
import { writerOf, type QueryResult, type ResultLine, type ResultSeries } from '../../../logs/logql/result.ts';
import { maySelect } from '../../../logs/logql/select.ts';
import { UsageError } from '../../../model/errors.ts';
import { minutes } from '../../../model/time.ts';
import type { Incidents } from '../incident.ts';
import { bounded, nextOffset, pageOf, pagingInput } from '../page.ts';
import type { SafeLogs } from '../safe-logs.ts';
import { evidence, inputs, period, periodOf, reading, word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

const MOST_OFFSET = 100_000;
const TIME_LIMIT_MS = minutes(5);
const paging = pagingInput(50, 500);
const time = z.string().describe('UTC, as far as the log tells it.');

export const queryTool = defineTool({
  name: 'query',
  description:
    'Searches all logs with LogQL, in time order. Labels: namespace, pod, container, host, app, systemd_unit, filename. Examples: {namespace="openshift-etcd"} |= "leader"; {} |~ "(?i)i/o timeout"; topk(5, sum by (pod) (count_over_time({} |= "error" [1h]))).',
  input: {
    inputs,
    query: word,
    ...period,
    newestFirst: z.boolean().default(false),
    step: word.optional().describe('For a metric query, the time between values, such as 5m. Default: its range.'),
    ...paging,
    offset: z.number().int().min(0).max(MOST_OFFSET).default(0).describe(paging.offset.description!),
  },
  output: {
    ...reading,
    lines: z.array(evidence.extend({ time, writer: z.string() })).optional(),
    points: z
      .array(z.looseObject({ time, labels: z.record(z.string(), z.string()), value: z.number().nullable() }))
      .optional()
      .describe('For a metric query.'),
    notes: z.array(z.string()),
    nextOffset,
  },
  async run(given, incidents: Incidents, cancelled) {
    const stepMs = given.step === undefined ? undefined : Math.round(parseDuration(given.step) ?? 0);
    if (stepMs !== undefined && stepMs < 1) throw new UsageError('step must be a duration such as 30s or 5m.');
    const incident = await incidents.open(given.inputs);
    const result = await answer(await incident.logs(), given.query, {
      ...periodOf(given),
      [given.newestFirst ? 'tail' : 'head']: given.offset + given.limit + 1,
      stepMs,
      numbersLines: true,
      signal: AbortSignal.any([cancelled, AbortSignal.timeout(TIME_LIMIT_MS)]),
    });
    const rows: object[] = result.type === 'lines' ? result.lines.map(toLine) : result.series.flatMap(toPoints);
    const page = pageOf(given.newestFirst ? rows.reverse() : rows, given);
    return {
      ...bounded({ inputs: incident.inputs, problems: incident.problems, notes: result.warnings }),
      [result.type === 'lines' ? 'lines' : 'points']: page.items,
      nextOffset: page.nextOffset,
    };
  },
});

async function answer(logs: SafeLogs, text: string, options: QueryOptions): Promise<QueryResult> {
  const { root } = parseQuery(text);
  const selectors = (root.type === 'log' ? [root] : rangesOf(root).map(({ log }) => log)).map((log) => log.selector);
  const files = logs.files.filter(({ labels, origin }) =>
    selectors.some((selector) => maySelect(selector, labels, origin, true)),
  );
  // With `head` or `tail` there is exactly one result.
  return (await runQuery(logs.storeOf(files), text, options).next()).value as QueryResult;
}

function toLine(found: ResultLine): object {
  const { input, file, line, text } = found;
  return { time: found.time ?? found.timeText, writer: writerOf(found), text, input, file, line };
}

function toPoints({ labels, points }: ResultSeries): object[] {
  return points.map((point) => ({
    time: point.time ?? point.timeText,
    labels,
    value: Number.isFinite(point.value) ? point.value : null,
  }));
}
