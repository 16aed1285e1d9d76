// Loki's read API over a bundle's logs. Labels and series are those of the whole bundle, whatever range is asked for.
import { Hono, type Context } from 'hono';
import { parseQuery } from '../../inspect/logql/parse.ts';
import { maySelect, selects } from '../../inspect/logql/select.ts';
import type { Matcher } from '../../inspect/logql/syntax.ts';
import { formatLabels, labelRecord, type Labels } from '../../inspect/logs/labels.ts';
import { scanLogs } from '../../inspect/logs/scan.ts';
import { listStreams } from '../../inspect/logs/streams.ts';
import { distinct } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { Parameters } from './parameters.ts';
import { queryInstant, queryRange, type Bundle } from './queries.ts';

/** To be mounted at `/loki/api/v1`. A bad request throws a UsageError. */
export function lokiRoutes(bundle: Bundle): Hono {
  const routes = new Hono();
  const on = (paths: string[], answer: (parameters: Parameters, context: Context) => Promise<object>): void => {
    routes.on(['GET', 'POST'], paths, async (context) =>
      context.json(await answer(await Parameters.of(context), context)),
    );
  };
  let allStreams: Promise<Labels[]> | undefined;
  const streamsMatching = async (queries: string[]): Promise<Labels[]> => {
    const selectors = queries.map(selectorOf);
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
  on(['/index/stats'], (parameters, { req }) =>
    statsOf(bundle, selectorOf(parameters.required('query')), req.raw.signal),
  );
  routes.all('*', (context) => context.text(`${context.req.method} ${context.req.path} is not supported.\n`, 404));
  return routes;
}

function success(data: unknown[]): object {
  return { status: 'success', data };
}

function selectorOf(text: string): Matcher[] {
  const { root } = parseQuery(text);
  if (root.type !== 'log') throw new UsageError('expected a selector such as {namespace="default"}.');
  return root.selector;
}

async function statsOf({ store }: Bundle, selector: Matcher[], signal: AbortSignal): Promise<object> {
  const files = store.files.filter(({ labels, origin }) => maySelect(selector, labels, origin, true));
  const streams = new Set<Labels>();
  let [entries, bytes] = [0, 0];
  await scanLogs(store, files, { signal }, ({ labels, line }) => {
    if (!streams.has(labels) && !selects(selector, labels)) return;
    streams.add(labels);
    entries++;
    bytes += Buffer.byteLength(line);
  });
  return { streams: streams.size, chunks: files.length, entries, bytes };
}
