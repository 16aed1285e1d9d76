import { Hono, type Context } from 'hono';
import { applyChartDefaults, parseQuery, pastedQuery } from '../../fleet/search/query.ts';
import { search } from '../../fleet/search/search.ts';
import { StoreError, TimeLimitError, withTimeLimit, type Store } from '../../fleet/store/store.ts';
import { findCauses, runsOfGroup } from '../../fleet/triage/causes.ts';
import { sumBy } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { Report } from '../../model/report.ts';
import { seconds } from '../../model/time.ts';
import { causesPage, groupPage } from './pages/causes.ts';
import { chartPage } from './pages/chart.ts';
import { PAGE_POLICY, type Html } from './pages/layout.ts';
import { missingRunPage, runPage } from './pages/run.ts';
import { chartAddress, searchPage } from './pages/search.ts';
import { scatterOf, scatterPng, type Scatter } from './scatter.ts';
import { asSearchCiRuns, jobsJson, searchJson, searchJsonV2 } from './search-ci.ts';

export interface FleetServerOptions {
  renderReport(report: Report): string;
  timeLimitMs?: number;
}

const MOST_QUERIES = 16;
const MOST_LISTED_RUNS = 200_000;
const MOST_CHARTED_RUNS = 20_000;

class BusyError extends Error {}
class GoneError extends Error {}

export function fleetRoutes(store: Store, options: FleetServerOptions): Hono {
  const { timeLimitMs = seconds(60) } = options;
  let running = 0;
  const limited = async <T>(context: Context, work: (store: Store) => Promise<T>): Promise<T> => {
    if (running >= MOST_QUERIES) throw new BusyError(`${MOST_QUERIES} queries are running; try again shortly.`);
    running++;
    return withTimeLimit(store, timeLimitMs, work, context.req.raw.signal).finally(() => running--);
  };
  const unlessEmpty = <T>(context: Context, work: (store: Store) => Promise<T>): Promise<T | { emptyStore: string }> =>
    limited(context, async (view) => ((await view.runs({}, 1)).length > 0 ? work(view) : { emptyStore: store.name }));
  const app = new Hono();
  const route = (path: string, answer: (context: Context, given: URLSearchParams) => Promise<Response>): void =>
    void app.on(['GET', 'POST'], path, async (context) => answer(context, await parametersOf(context)));

  for (const [path, toJson] of [
    ['/search', searchJson],
    ['/v2/search', searchJsonV2],
  ] as const) {
    route(path, async (context, given) => {
      const query = parseQuery(given, { maxMatches: 1 });
      if (query.patterns.length === 0) return context.text("The 'search' query parameter is required\n", 400);
      const result = await limited(context, (view) => search(view, asSearchCiRuns(query)));
      // search.ci's JSON has no field to say that it is incomplete, so a truncated result is an error.
      if (result.truncated) return context.text('Failed search: the matches exceed maxBytes\n', 500);
      return context.json(toJson(result, query));
    });
  }
  route('/jobs', async (context) =>
    context.json(jobsJson(await limited(context, (view) => view.runs({}, MOST_LISTED_RUNS)))),
  );
  route('/config', async (context) => context.body(null, 204));
  route('/metrics', async (context) => context.text(await limited(context, metrics)));
  route('/chart.png', async (context, given) => {
    const png = scatterPng(await limited(context, (view) => chart(view, given)));
    return context.body(new Uint8Array(png), 200, { 'Content-Type': 'image/png' });
  });

  route('/', async (context, given) => {
    const pasted = pastedQuery(given.get('search') ?? '');
    if (pasted) return context.redirect(`/?${pasted.toString()}`);
    return page(
      context,
      (outcome) => searchPage(given, outcome),
      async () => {
        const query = parseQuery(given);
        if (query.patterns.length === 0) return unlessEmpty(context, async (view) => ({ jobs: await view.jobs({}) }));
        return { query, result: await limited(context, (view) => search(view, query)) };
      },
    );
  });
  route('/chart', async (context, given) => {
    const pasted = pastedQuery(given.get('search') ?? '');
    if (pasted) return context.redirect(chartAddress(pasted));
    return page(
      context,
      (outcome) => chartPage(given, outcome),
      () => limited(context, (view) => chart(view, given)),
    );
  });
  route('/causes', (context, given) => {
    const filter = given.get('where') ?? '';
    return page(
      context,
      (outcome) => causesPage(filter, outcome),
      () => unlessEmpty(context, (view) => findCauses(view, filter)),
    );
  });
  route('/causes/:id', (context, given) => {
    const filter = given.get('where') ?? '';
    return page(
      context,
      (outcome) => groupPage(filter, outcome),
      async () => {
        const group = await limited(context, (view) => runsOfGroup(view, context.req.param('id')!, filter));
        if (!group) throw new GoneError('No stored run has that reason; its runs may have been pruned.');
        return group;
      },
    );
  });
  app.get('/runs/:job/:buildId', async (context) => {
    const id = context.req.param();
    const [report, [run]] = await limited(context, (view) => Promise.all([view.report(id), view.find([id])]));
    const wantsJson = context.req.query('format') === 'json';
    if (report === undefined || !run) {
      if (wantsJson) return context.text('No such run is stored; it may have been pruned.\n', 404);
      return context.html(missingRunPage(id.job, id.buildId), 404, { 'Content-Security-Policy': PAGE_POLICY });
    }
    if (wantsJson) return context.body(report, 200, { 'Content-Type': 'application/json' });
    return context.html(await runPage(run, JSON.parse(report) as Report, (shown) => options.renderReport(shown)));
  });
  app.onError((error, context) => {
    const { status, message } = failureOf(error);
    return context.text(`${message}\n`, status);
  });
  return app;
}

/** From the address and from a posted form, as Go's ParseForm takes them. */
async function parametersOf({ req }: Context): Promise<URLSearchParams> {
  const isForm = req.method === 'POST' && req.header('Content-Type')?.startsWith('application/x-www-form-urlencoded');
  return new URLSearchParams([
    ...new URLSearchParams(isForm ? await req.text() : ''),
    ...new URL(req.url).searchParams,
  ]);
}

function failureOf(error: unknown): { status: 400 | 404 | 500 | 503; message: string } {
  if (error instanceof GoneError) return { status: 404, message: error.message };
  if (error instanceof TimeLimitError || error instanceof BusyError)
    return { status: 503, message: `Failed search: ${error.message}` };
  if (error instanceof UsageError && !(error instanceof StoreError))
    return { status: 400, message: `Bad input: ${error.message}` };
  return { status: 500, message: `Failed search: ${messageOf(error)}` };
}

/** A page keeps its form when the query fails, and shows the message in place of the answer. */
async function page<T>(
  context: Context,
  render: (outcome: T | string) => Html,
  load: () => Promise<T>,
): Promise<Response> {
  context.header('Content-Security-Policy', PAGE_POLICY);
  try {
    return await context.html(render(await load()));
  } catch (error) {
    const { status, message } = failureOf(error);
    return context.html(render(message), status);
  }
}

async function chart(store: Store, given: URLSearchParams): Promise<Scatter> {
  applyChartDefaults(given);
  const query = { ...parseQuery(given), context: -1, maxMatches: 1 };
  const result = await search(store, query);
  return scatterOf(await store.runs(result.selection, MOST_CHARTED_RUNS), result, query.patterns);
}

async function metrics(store: Store): Promise<string> {
  const jobs = await store.jobs({});
  const gauges = {
    jobs: jobs.length,
    runs: sumBy(jobs, ({ runs }) => runs),
    failed_runs: sumBy(jobs, ({ failed }) => failed),
  };
  return Object.entries(gauges)
    .map(([name, value]) => `# TYPE faultline_ci_${name} gauge\nfaultline_ci_${name} ${value}\n`)
    .join('');
}
