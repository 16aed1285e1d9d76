import type { PayloadChange } from '../../formats/ci/changelog.ts';
import type { Report, RunsOverview } from '../../model/report.ts';
import { noSuchPayload } from '../filter.ts';
import { runKey } from '../run.ts';
import type { Store } from '../store/store.ts';
import { overviewOf, streamOf, type PayloadRun } from './overview.ts';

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
