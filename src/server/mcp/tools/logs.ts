import { z } from 'zod';
import { parseDuration } from '../../../formats/time.ts';
import { rangesOf } from '../../../logs/logql/metrics.ts';
import { parseQuery } from '../../../logs/logql/parse.ts';
import { runQuery, type QueryOptions } from '../../../logs/logql/query.ts';
import { writerOf, type QueryResult, type ResultLine, type ResultSeries } from '../../../logs/logql/result.ts';
import { maySelect } from '../../../logs/logql/select.ts';
import type { LogFile } from '../../../logs/store.ts';
import { readPage } from '../../../logs/viewer.ts';
import { distinct } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { minutes } from '../../../model/time.ts';
import { listOf, nearest } from '../../../model/words.ts';
import type { Incidents } from '../incident.ts';
import type { SafeLogs } from '../safe-logs.ts';
import {
  bounded,
  defineTool,
  evidence,
  inputs,
  nextOffset,
  pageOf,
  pagingInput,
  period,
  periodOf,
  reading,
  word,
} from '../tool.ts';

const input = {
  inputs,
  file: word.optional().describe('A log as a citation names it. Give this or pod.'),
  input: z.number().int().min(0).optional().describe("The citation's input, if several have that file."),
  pod: word.optional(),
  namespace: word.optional(),
  container: word.optional().describe('Needed if the pod has several.'),
  previous: z.boolean().default(false).describe("The container's run before its last restart."),
  fromLine: z.number().int().min(1).optional().describe('The first line to give. Default: the end of the log.'),
  limit: pagingInput(100, 500).limit,
};

type Given = z.output<z.ZodObject<typeof input>>;

export const logsTool = defineTool({
  name: 'logs',
  description:
    "Reads numbered lines of one log: a pod's container, or any cited log file, such as a node's journal. To see a citation in context, give its file and a fromLine a little before its line. To search, use query.",
  input,
  output: {
    ...reading,
    input: z.number(),
    file: z.string(),
    lines: z.array(z.looseObject({ line: z.number(), text: z.string() })),
    total: z.number().describe('Lines in the file.'),
    nextLine: z.number().nullable().describe('The fromLine of the next page; null at the end.'),
  },
  async run(given, incidents: Incidents) {
    if (!given.file === !given.pod) throw new UsageError('give either file or pod.');
    const incident = await incidents.open(given.inputs);
    const logs = await incident.logs();
    const candidates = logs.files.filter((each) => (given.input ?? each.input) === each.input);
    const store = logs.storeOf([given.file ? fileNamed(given.file, candidates) : fileOfPod(given, candidates)]);
    const file = store.files[0]!;
    const first = given.fromLine ?? Math.max(readPage(store, file, 1, 0).total - given.limit + 1, 1);
    const page = readPage(store, file, first, given.limit);
    const asked = page.lines.map(({ number, text }) => ({ line: number, text }));
    const fitting = (all: typeof asked): typeof asked => pageOf(all, { offset: 0, limit: given.limit }).items;
    const lines = given.fromLine ? fitting(asked) : fitting(asked.toReversed()).reverse();
    const last = lines.at(-1)?.line ?? page.total;
    return {
      ...bounded({ inputs: incident.inputs, problems: incident.problems }),
      input: file.input,
      file: file.path,
      lines,
      total: page.total,
      nextLine: last < page.total ? last + 1 : null,
    };
  },
});

function fileNamed(path: string, files: LogFile[]): LogFile {
  const [file, another] = files.filter((each) => each.path === path);
  if (!file) throw new UsageError(`the input has no log ${path}. For objects in YAML or JSON, use get.`);
  if (another) throw new UsageError(`several inputs have ${path}. Say which with input.`);
  return file;
}

function fileOfPod({ pod = '', namespace, container, previous }: Given, files: LogFile[]): LogFile {
  const inScope = files.filter(({ origin }) => !namespace || origin.namespace === namespace);
  const ofPod = inScope.filter(({ origin }) => origin.pod === pod);
  if (ofPod.length === 0) {
    const near = nearest(pod, distinct(inScope.map(({ origin }) => origin.pod)));
    const hint = near.length > 0 ? ` Did you mean ${near.join(', ')}?` : '';
    throw new UsageError(`the input has no log lines of pod ${pod}.${hint}`);
  }
  const [file, another] = ofPod.filter(
    ({ origin }) => (!container || origin.container === container) && !origin.previous === !previous && !origin.rotated,
  );
  if (file && !another) return file;
  const choices = ofPod.map(({ origin, path }) =>
    origin.rotated ? `file ${path}` : `${origin.container}${origin.previous ? ' (previous)' : ''}`,
  );
  const fault = file ? 'has several logs. Give namespace and container' : 'has no such log, or it is empty';
  throw new UsageError(`pod ${pod} ${fault}. It has: ${listOf(choices, 20)}.`);
}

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
