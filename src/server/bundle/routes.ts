// One bundle over HTTP: its report, the page's view of its logs, and Loki's API.
import { Hono } from 'hono';
import { withPaths } from '../../engine/report-objects.ts';
import { listFiles, readPage } from '../../logs/browse.ts';
import { entity, sameEntity } from '../../model/entity.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { ObjectState, Report } from '../../model/report.ts';
import type { PathFinder } from '../../paths/index.ts';
import { renderHtml } from '../../report/html.ts';
import { pageAssets } from '../assets.ts';
import { LokiParameters } from '../loki/parameters.ts';
import type { ServedLogs } from '../loki/queries.ts';
import { lokiRoutes } from '../loki/routes.ts';
import { queryPage } from './query.ts';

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
