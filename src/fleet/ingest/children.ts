// An aggregated job knows which tests failed in its child runs. Only those runs know why.
import { readEntries } from '../../bundle/read.ts';
import { locate, runAt } from '../../bundle/remote/location.ts';
import type { ScanInput } from '../../engine/scan/scan.ts';
import { maxBy } from '../../model/collections.ts';
import type { ChildRun, Report } from '../../model/report.ts';
import { plural } from '../../model/words.ts';
import { groupByReason, type RunReason } from '../triage/reasons.ts';

export interface Followed {
  report: Report;
  /** The reason of most of the failed child runs, where there is one. */
  reason?: RunReason;
}

/** Asks `read` for the reasons of at most `most` of the child runs in which tests failed. */
export async function withChildReasons(
  report: Report,
  read: (child: ChildRun) => Promise<RunReason | undefined>,
  most = Infinity,
): Promise<Followed> {
  const { job } = report.cluster;
  const [lead, ...others] = report.findings;
  if (!job?.children || !lead) return { report };
  const known = new Map<ChildRun, RunReason>();
  for (const child of job.children.filter(({ failedTests }) => failedTests > 0).slice(0, most)) {
    const reason = await read(child);
    if (reason?.title) known.set(child, reason);
  }
  const usual = maxBy(
    groupByReason([...known.values()], () => []),
    ({ runs }) => runs.length,
  );
  if (!usual) return { report };
  const children = job.children.map((child) => ({ ...child, reason: known.get(child)?.title }));
  const told = ` Of ${plural(known.size, 'child run')} that failed and could be read, ${usual.runs.length} failed on: ${usual.title}`;
  const isShared = usual.runs.length > Math.max(known.size / 2, 1) && lead.variant === 'aggregated';
  return {
    report: {
      ...report,
      cluster: { ...report.cluster, job: { ...job, children } },
      findings: [{ ...lead, explanation: lead.explanation + told }, ...others],
    },
    reason: isShared ? { cause: usual.cause, title: usual.title } : undefined,
  };
}

/** A child lies in its parent's bucket, whichever the aggregator's links name. */
export function childLocation(parent: string, child: ChildRun): string {
  const { site, bucket } = locate(parent);
  const own = /\/(?:gs|gcs)\/[^/]+\/(.*)/.exec(child.url)?.[1] ?? '';
  return runAt({ site, bucket, path: own })?.url ?? `${site}${bucket}/logs/${child.job}/${child.buildId}`;
}

/** A run's logs and test reports, without the gigabytes that it gathered from its cluster. */
export function withoutGathers(location: string): ScanInput {
  const isSmall = (path: string): boolean => /(?:^|\/)(?:build-log\.txt|(?:finished|prowjob)\.json)$|\.xml$/.test(path);
  return {
    name: location,
    entries: (options) =>
      readEntries(location, {
        ...options,
        enterNoArchive: true,
        wanted: (origin, path) => isSmall(path) && (options.wanted?.(origin, path) ?? true),
      }),
  };
}
