// `analyze` on a folder of runs: each run is an incident of its own, and the report has one finding for each reason.
import { relative, resolve, sep } from 'node:path';
import type { PayloadChange } from '../../formats/ci/changelog.ts';
import { payloadTagIn } from '../../formats/ci/job-log.ts';
import { sumBy } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Finding, Report, SharedReason, Verdict } from '../../model/report.ts';
import { withChildReasons } from '../ingest/children.ts';
import type { FoundRuns } from '../ingest/discover.ts';
import { runKey } from '../run.ts';
import { reasonOf, reasonTraits } from '../triage/reasons.ts';
import { overviewOf, type PayloadRun } from './overview.ts';

const WORST_FIRST: Verdict[] = ['fault', 'inconclusive', 'recovered', 'healthy', 'no-evidence'];

export async function analyzeRuns(
  folder: string,
  found: FoundRuns,
  analyze: (location: string) => Promise<Report>,
  changes?: readonly PayloadChange[],
): Promise<Report> {
  const inside = (path: string): string => relative(folder, path).split(sep).join('/');
  const problems: Problem[] = found.problems.map(({ file, reason }) => ({ file: inside(file), reason }));
  const runs = new Map<string, PayloadRun>();
  const totals: { verdict: Verdict; files: number; bytes: number }[] = [];
  for (const { location, job, buildId } of found.runs) {
    const place = inside(location);
    let report: Report;
    try {
      report = await analyze(location);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push({ file: place, reason: error.message });
      continue;
    }
    const followed = await withChildReasons(report, async (child) => runs.get(runKey(child)));
    const { verdict, coverage, cluster, findings } = followed.report;
    const [lead] = findings;
    const state = cluster.job?.result ?? (lead?.failure ? 'failure' : 'unfinished');
    totals.push({ verdict, ...coverage });
    problems.push(...coverage.problems.map(({ file, reason }) => ({ file: `${place}/${file}`, reason })));
    if (state === 'unfinished') problems.push({ file: place, reason: 'nothing in it says how the run ended' });
    else {
      runs.set(runKey({ job, buildId }) + (runs.has(runKey({ job, buildId })) ? place : ''), {
        job: cluster.job?.name ?? job,
        buildId,
        url: place,
        state,
        payload: cluster.job?.payload ?? payloadTagIn(resolve(location)),
        ...(followed.reason ?? reasonOf(report)),
        traits: reasonTraits(report),
        lead: lead && { ...lead, evidence: lead.evidence.map((each) => ({ ...each, file: `${place}/${each.file}` })) },
      });
    }
  }
  // A run that was not read could hide anything.
  if (problems.length > 0) totals.push({ verdict: 'inconclusive', files: 0, bytes: 0 });
  const overview = overviewOf([...runs.values()], undefined, changes);
  const leads = new Map([...runs.values()].map(({ url, lead }) => [url, lead]));
  const findings = overview.reasons.flatMap((reason) => findingOf(reason, leads.get(reason.runs[0]!.url)));
  return {
    schemaVersion: 1,
    verdict: WORST_FIRST.find((verdict) => totals.some((each) => each.verdict === verdict)) ?? 'no-evidence',
    inputs: [folder],
    cluster: {},
    findings: findings.map((finding, index) => ({ ...finding, key: `f${index + 1}` })),
    changes: [],
    coverage: {
      files: sumBy(totals, ({ files }) => files),
      bytes: sumBy(totals, ({ bytes }) => bytes),
      problems,
      notGathered: [],
    },
    runs: overview,
  };
}

function findingOf({ title, runs }: SharedReason, lead: Finding | undefined): Finding[] {
  if (!lead) return [];
  const entities = runs.map((run) => entity('Run', runKey(run)));
  return [{ ...lead, title, entities, causedBy: [], measurements: { runs: runs.length } }];
}
