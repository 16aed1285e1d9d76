// Loki's read API over a bundle's logs. Labels and series are those of the whole bundle, whatever range is asked for.
import { Hono, type Context } from 'hono';
import { parseDuration } from '../../formats/time.ts';
import { formatLabels, labelRecord, type StreamLabels } from '../../logs/labels.ts';
import { jsonStage } from '../../logs/logql/json.ts';
import { logfmtStage } from '../../logs/logql/logfmt.ts';
import { parseQuery } from '../../logs/logql/parse.ts';
import { maySelect, queryLines, selects } from '../../logs/logql/select.ts';
import { ERROR_LABEL, type LabelMatcher, type LogQuery, type PipelineLine } from '../../logs/logql/syntax.ts';
import { listStreams, scanLogs } from '../../logs/scan.ts';
import { compareText, distinct, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { VERSION } from '../../model/version.ts';
import { LokiParameters } from './parameters.ts';
import { queryInstant, queryRange, type ServedLogs } from './queries.ts';

/** To be mounted at `/loki/api/v1`. A bad request throws a UsageError. */
export function lokiRoutes(bundle: ServedLogs): Hono {
  const routes = new Hono();
  const on = (paths: string[], answer: (parameters: LokiParameters, context: Context) => Promise<object>): void => {
    routes.on(['GET', 'POST'], paths, async (context) =>
      context.json(await answer(await LokiParameters.of(context), context)),
    );
  };
  let allStreams: Promise<StreamLabels[]> | undefined;
  const streamsMatching = async (queries: string[]): Promise<StreamLabels[]> => {
    const selectors = queries.map((query) => logQueryOf(query).selector);
    const streams = await (allStreams ??= listStreams(bundle.store));
    return streams.filter(
      (labels) => selectors.length === 0 || selectors.some((selector) => selects(selector, labels)),
    );
  };

  on(['/query_range'], (parameters, { req }) => queryRange(bundle, parameters, req.raw.signal));
  on(['/query'], (parameters, { req }) => queryInstant(bundle, parameters, req.raw.signal));
  on(['/labels', '/label'], async (parameters) => {
    const streams = await streamsMatching(parameters.all('query'));
    return success(distinct(streams.flatMap((labels) => [...labels.keys()])).sort());
  });
  on(['/label/:name/values'], async (parameters, { req }) => {
    const streams = await streamsMatching(parameters.all('query'));
    return success(distinct(streams.map((labels) => labels.get(req.param('name')!))).sort());
  });
  on(['/series'], async (parameters) => {
    const streams = await streamsMatching([...parameters.all('match[]'), ...parameters.all('match')]);
    return success([...new Map(streams.map((labels) => [formatLabels(labels), labelRecord(labels)])).values()]);
  });
  on(['/index/stats'], (parameters, { req }) => indexStats(bundle, parameters, req.raw.signal));
  on(['/index/volume'], (parameters, { req }) => indexVolume(bundle, parameters, req.raw.signal));
  on(['/detected_labels'], async (parameters) => detectedLabels(await streamsMatching(parameters.all('query'))));
  on(['/detected_fields', '/detected_field/:name/values'], (parameters, { req }) =>
    detectedFields(bundle, parameters, req.raw.signal, req.param('name')),
  );
  // Clients choose their features by the version, so it is that of the API that is answered.
  on(['/status/buildinfo'], () => Promise.resolve({ version: '3.0.0', revision: `faultline-${VERSION}` }));
  routes.all('*', (context) => context.text(`${context.req.method} ${context.req.path} is not supported.\n`, 404));
  return routes;
}

function success(data: unknown[]): object {
  return { status: 'success', data };
}

// What Grafana asks before its first query: how much there is, and which labels and fields. The range is not looked at.

interface Volume {
  labels: StreamLabels;
  entries: number;
  bytes: number;
}

interface Field {
  values: Set<string>;
  parsers: Set<string>;
}

const PARSERS = { json: jsonStage(), logfmt: logfmtStage({ strict: false, keepEmpty: false, wanted: [] }) };
const MOST_SAMPLED_LINES = 10_000;

function logQueryOf(text: string): LogQuery {
  const { root } = parseQuery(text);
  if (root.type !== 'log') throw new UsageError('expected a selector such as {namespace="default"}.');
  return root;
}

async function indexStats(bundle: ServedLogs, parameters: LokiParameters, signal: AbortSignal): Promise<object> {
  const { volumes, files } = await measure(bundle, logQueryOf(parameters.required('query')).selector, signal);
  const [entries, bytes] = [sumBy(volumes, (each) => each.entries), sumBy(volumes, (each) => each.bytes)];
  return { streams: volumes.length, chunks: files, entries, bytes };
}

/** Bytes by the values of the selector's labels, or of `targetLabels`; with `aggregateBy=labels`, by their names. */
async function indexVolume(bundle: ServedLogs, parameters: LokiParameters, signal: AbortSignal): Promise<object> {
  const { selector } = logQueryOf(parameters.required('query'));
  const targets = parameters.text('targetLabels')?.split(',') ?? [];
  const byName = parameters.text('aggregateBy') === 'labels';
  const kept = targets.length > 0 || byName ? targets : selector.map(({ label }) => label);
  const parts = (await measure(bundle, selector, signal)).volumes
    .filter(({ labels }) => targets.every((name) => labels.has(name)))
    .flatMap(({ labels, bytes }) => {
      const pairs = [...labels].filter(([name]) => kept.length === 0 || kept.includes(name));
      const groups = byName ? pairs.map(([name]) => new Map([[name, '']])) : [new Map(pairs)];
      return groups.map((group) => ({ group, bytes }));
    });
  const result = [...groupBy(parts, ({ group }) => formatLabels(group))]
    .map(([name, all]) => ({ name, metric: labelRecord(all[0].group), bytes: sumBy(all, ({ bytes }) => bytes) }))
    .sort((a, b) => b.bytes - a.bytes || compareText(a.name, b.name))
    .slice(0, parameters.count('limit') || 100)
    .map(({ metric, bytes }) => ({ metric, value: [bundle.end / 1000, String(bytes)] }));
  return { status: 'success', data: { resultType: 'vector', result, stats: {} } };
}

async function measure(
  { store }: ServedLogs,
  selector: LabelMatcher[],
  signal: AbortSignal,
): Promise<{ volumes: Volume[]; files: number }> {
  const files = store.files.filter(({ labels, origin }) => maySelect(selector, labels, origin, true));
  const volumes = new Map<StreamLabels, Volume>();
  await scanLogs(store, files, { signal }, ({ labels, line }) => {
    if (!volumes.has(labels) && selects(selector, labels)) volumes.set(labels, { labels, entries: 0, bytes: 0 });
    const volume = volumes.get(labels);
    if (!volume) return;
    volume.entries++;
    volume.bytes += Buffer.byteLength(line);
  });
  return { volumes: [...volumes.values()], files: files.length };
}

function detectedLabels(streams: StreamLabels[]): object {
  const names = distinct(streams.flatMap((labels) => [...labels.keys()])).sort();
  const valuesOf = (name: string): string[] => distinct(streams.map((labels) => labels.get(name)));
  return { detectedLabels: names.map((label) => ({ label, cardinality: valuesOf(label).length })) };
}

/** The fields that `| json` or `| logfmt` finds in the newest lines; with `name`, that field's values. */
async function detectedFields(
  { store }: ServedLogs,
  parameters: LokiParameters,
  signal: AbortSignal,
  name?: string,
): Promise<object> {
  const sample = { limit: parameters.count('line_limit', MOST_SAMPLED_LINES) || 100, backward: true, signal };
  const { entries } = await queryLines(store, logQueryOf(parameters.required('query')), sample);
  const fields = new Map<string, Field>();
  for (const { line, labels: stream } of entries) {
    const parser = line.startsWith('{') ? 'json' : 'logfmt';
    const row: PipelineLine = { line, stream, labels: stream };
    PARSERS[parser].apply(row);
    for (const [label, value] of row.labels) {
      if (stream.has(label) || label === ERROR_LABEL) continue;
      const field = fields.get(label) ?? { values: new Set(), parsers: new Set() };
      fields.set(label, field);
      field.values.add(value);
      field.parsers.add(parser);
    }
  }
  const limit = parameters.count('limit') || parameters.count('field_limit') || 1000;
  if (name !== undefined) return { values: [...(fields.get(name)?.values ?? [])].sort().slice(0, limit), limit };
  const described = [...fields]
    .sort(([a], [b]) => compareText(a, b))
    .map(([label, { values, parsers }]) => ({
      label,
      type: typeOf([...values]),
      cardinality: values.size,
      parsers: [...parsers].sort(),
    }));
  return { fields: described.slice(0, limit), limit };
}

const TYPES: Record<string, (value: string) => boolean> = {
  int: (value) => /^-?\d+$/.test(value),
  float: (value) => /^-?\d+(?:\.\d+)?$/.test(value),
  boolean: (value) => value === 'true' || value === 'false',
  duration: (value) => parseDuration(value) !== undefined,
  bytes: (value) => /^[\d.]+ ?(?:[kmgt]i?)?b$/i.test(value),
};

function typeOf(values: string[]): string {
  return Object.keys(TYPES).find((type) => values.every(TYPES[type]!)) ?? 'string';
}
