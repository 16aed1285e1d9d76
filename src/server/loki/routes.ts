// Loki's read API over a bundle's logs. Labels and series are those of the whole bundle, whatever range is asked for.
import { Hono, type Context } from 'hono';
import { formatLabels, labelRecord, type StreamLabels } from '../../logs/labels.ts';
import { selects } from '../../logs/logql/select.ts';
import { listStreams } from '../../logs/streams.ts';
import { distinct } from '../../model/collections.ts';
import { VERSION } from '../../model/version.ts';
import { detectedFields, detectedLabels, indexStats, indexVolume, logQueryOf } from './overview.ts';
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
