// One bundle over HTTP: its report, the page's view of its logs, and Loki's API.
import { Hono } from 'hono';
import { withPaths } from '../engine/report-objects.ts';
import { runQuery } from '../logs/logql/query.ts';
import type { QueryResult } from '../logs/logql/result.ts';
import { listFiles, readPage } from '../logs/viewer.ts';
import { entity, sameEntity } from '../model/entity.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import type { ObjectState, Report } from '../model/report.ts';
import { days, formatTime, hours, type Time } from '../model/time.ts';
import type { PathFinder } from '../paths/index.ts';
import { renderHtml } from '../report/html.ts';
import { pageAssets } from './assets.ts';
import { LokiParameters } from './loki/parameters.ts';
import type { ServedLogs } from './loki/queries.ts';
import { lokiRoutes } from './loki/routes.ts';

interface Analysis {
  report: Report;
  objects: ObjectState[];
  pathOf: PathFinder;
}

const RESULT_LINES = 1000;
const MOST_PAGE_LINES = 5000;

export function bundleRoutes({ report, objects, pathOf }: Analysis, bundle: ServedLogs): Hono {
  const { store } = bundle;
  const assets = pageAssets('report');
  const page = renderHtml({ ...report, objects }, assets, true);
  const routes = new Hono();

  routes.get('/', (context) => context.html(page, 200, { 'Content-Security-Policy': "frame-ancestors 'none'" }));
  routes.get('/report.html', (context) =>
    context.html(renderHtml({ ...report, objects: withPaths(objects, pathOf) }, assets)),
  );
  routes.get('/report.json', (context) => context.json(report));
  routes.get('/ready', (context) => context.text('ready\n'));
  routes.get('/api/files', (context) => context.json(listFiles(store)));

  // A path is only ever compared with those of the listed logs; it is never opened.
  routes.get('/api/file', async (context) => {
    const parameters = await LokiParameters.of(context);
    const [input, path] = [parameters.count('input') ?? 0, parameters.required('path')];
    const file = store.files.find((each) => each.input === input && each.path === path);
    if (!file) return context.text(`The bundle has no log ${path}.\n`, 404);
    const count = parameters.count('count', MOST_PAGE_LINES) ?? RESULT_LINES;
    return context.json(readPage(store, file, parameters.count('first') || 1, count));
  });

  routes.get('/api/query', async (context) =>
    context.json(await queryPage(bundle, await LokiParameters.of(context), context.req.raw.signal)),
  );

  routes.get('/api/path', async (context) => {
    const parameters = await LokiParameters.of(context);
    const about = entity(parameters.required('kind'), parameters.required('name'), parameters.text('namespace'));
    const object = objects.find((each) => sameEntity(each.entity, about));
    return object
      ? context.json(pathOf(object))
      : context.text(`The bundle has no ${about.kind} ${about.name}.\n`, 404);
  });

  routes.route('/loki/api/v1', lokiRoutes(bundle));
  routes.onError((error, context) => context.text(`${messageOf(error)}\n`, error instanceof UsageError ? 400 : 500));
  return routes;
}

// The page's LogQL box: one page of a query's result.

const PAGE_LINES = 1000;
const MOST_SKIPPED = 250_000;
const MOST_SEARCHED_FOR_MARK = 50_000;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?Z?$/;

/** `skip` passes over so many lines. Without it, `mark` (`input:line:file`) asks for the page that has that line. */
async function queryPage(bundle: ServedLogs, parameters: LokiParameters, signal: AbortSignal): Promise<QueryResult> {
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
