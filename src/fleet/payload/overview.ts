// The failed runs of a payload or a folder by reason, each with its history over the payloads before.
import type { PayloadChange } from '../../formats/ci/changelog.ts';
import { compareText, distinct, groupBy, maxBy } from '../../model/collections.ts';
import type { FailedRun, Finding, Report, RunsOverview, SharedReason } from '../../model/report.ts';
import { noSuchPayload } from '../filter.ts';
import { runKey } from '../run.ts';
import type { Store } from '../store/store.ts';
import { groupByReason, type RunReason } from '../triage/reasons.ts';
import { rankSuspects } from './suspects.ts';

export interface PayloadRun extends RunReason, Omit<FailedRun, 'passedOnRetry'> {
  traits: string[];
  /** The first finding of its report. */
  lead?: Finding;
}

const DATED = /-\d{4}-\d\d-\d\d-\d{6}$/;
const NO_REASON = 'No reason is known';

/** `4.22.0-0.nightly`, whose payloads sort by their tags. */
function streamOf(payload: string): string {
  return payload.replace(DATED, '');
}

/** With `payload`, only that payload's runs are listed. The others tell since when each reason has been failing. */
export function overviewOf(
  all: readonly PayloadRun[],
  payload?: string,
  changes?: readonly PayloadChange[],
): RunsOverview {
  const isShown = (run: PayloadRun): boolean => payload === undefined || run.payload === payload;
  const shown = all.filter(isShown);
  const passes = new Set(
    all.filter((run) => run.payload && run.state === 'success').map((run) => `${run.payload}/${run.job}`),
  );
  const failed = all
    .filter(({ state }) => state !== 'success')
    .map((run) => ({ ...run, title: run.title || NO_REASON }));
  const byPayload = groupBy(all, (run) => run.payload);
  const reasons = groupByReason(failed, ({ traits }) => traits).flatMap(
    ({ cause, title, runs: history }): SharedReason[] => {
      const runs = history.filter(isShown);
      if (runs.length === 0) return [];
      const lead = runs.find((run) => run.lead)?.lead;
      const blamesChange = changes && lead && lead.failure?.class !== 'infrastructure' && title !== NO_REASON;
      return [
        {
          title,
          cause,
          class: lead?.failure?.class,
          retry: lead?.failure?.retry,
          component: lead?.component,
          runs: runs.map(({ job, buildId, url, state, payload }) => {
            return { job, buildId, url, state, payload, passedOnRetry: passes.has(`${payload}/${job}`) };
          }),
          ...(title !== NO_REASON && streakOf(history, byPayload)),
          suspects: blamesChange ? rankSuspects(changes, lead) : undefined,
        },
      ];
    },
  );
  const payloads = distinct(byPayload.keys()).sort();
  const blocking = ({ runs }: SharedReason): number => runs.filter(({ passedOnRetry }) => !passedOnRetry).length;
  return {
    payload: payload ?? (byPayload.size === 1 ? payloads[0] : undefined),
    runs: shown.length,
    passed: shown.filter(({ state }) => state === 'success').length,
    earlierPayloads: payloads.length - distinct(payloads.map(streamOf)).length,
    reasons: reasons.sort(
      (a, b) =>
        blocking(b) - blocking(a) || Number(b.isNew ?? 0) - Number(a.isNew ?? 0) || compareText(a.title, b.title),
    ),
  };
}

/** A payload on which none of the failing jobs ran neither breaks a streak nor adds to it. */
function streakOf(
  failures: readonly PayloadRun[],
  byPayload: ReadonlyMap<string | undefined, PayloadRun[]>,
): Pick<SharedReason, 'firstPayload' | 'streak' | 'isNew' | 'seenBefore'> {
  const had = new Set(distinct(failures.map(({ payload }) => payload)));
  const dateOf = (tag: string): number => Number(DATED.exec(tag)?.[0].replaceAll('-', '') ?? 0);
  const last = maxBy([...had], dateOf);
  if (!last) return {};
  const jobs = new Set(failures.map(({ job }) => job));
  const stream = distinct(byPayload.keys()).filter((tag) => streamOf(tag) === streamOf(last));
  const tried = stream
    .filter((tag) => tag <= last && byPayload.get(tag)!.some(({ job }) => jobs.has(job)))
    .sort()
    .reverse();
  const clean = tried.findIndex((tag) => !had.has(tag));
  const streak = clean < 0 ? tried.length : clean;
  const isLatest = !stream.some((tag) => tag > last);
  return {
    firstPayload: tried[streak - 1],
    streak,
    isNew: tried.length > 1 ? streak === 1 && isLatest : undefined,
    seenBefore: tried.slice(streak).find((tag) => had.has(tag)),
  };
}

export async function storedPayload(
  store: Store,
  tag: string,
  changes?: readonly PayloadChange[],
): Promise<RunsOverview> {
  const tagged = await store.payloads();
  if (!tagged.some(({ payload }) => payload === tag)) throw noSuchPayload(tag, tagged);
  const stream = tagged.filter(({ payload }) => streamOf(payload) === streamOf(tag) && payload <= tag);
  const payloads = new Map(stream.map((run) => [runKey(run), run.payload]));
  const holders = await store.holders('traits', { runs: [...payloads.keys()], only: 'unexplained' });
  const traits = new Map(holders.map((run) => [runKey(run), run.values]));
  const runs: PayloadRun[] = [];
  for (const run of (await store.find(stream)).sort((a, b) => a.finished - b.finished)) {
    const payload = payloads.get(runKey(run));
    const report = payload === tag && run.state !== 'success' ? await store.report(run) : undefined;
    const lead = report ? (JSON.parse(report) as Partial<Report>).findings?.[0] : undefined;
    runs.push({ ...run, payload, traits: traits.get(runKey(run)) ?? [], lead });
  }
  return overviewOf(runs, tag, changes);
}
