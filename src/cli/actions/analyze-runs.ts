// What `analyze` does for CI runs besides analysing one: a folder of several, and the children of an aggregated job.
import { isRemote } from '../../bundle/remote/index.ts';
import { analyzeEntries } from '../../engine/analyze.ts';
import type { Filter } from '../../engine/filter.ts';
import { holdsSeveralRuns, severalRunsIn } from '../../fleet/ingest/discover.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Limits } from '../../model/limits.ts';
import type { Report } from '../../model/report.ts';

export interface RunsFlags extends Filter {
  changelog?: string;
  store?: string;
  limit?: Limits;
  redact?: boolean;
  about?: string;
}

// Three runs show whether they fail alike, and each costs a download.
const MOST_DOWNLOADED = 3;

export async function reportOnRuns(
  inputs: string[],
  flags: RunsFlags,
  reportOn: (inputs: string[]) => Promise<Report>,
): Promise<Report> {
  const [input = ''] = inputs;
  // With `--redact` or a filter, a folder of runs is analysed as one input, since each run would get different
  // stand-ins and matches.
  const isPlain =
    inputs.length === 1 &&
    !flags.redact &&
    [flags.node, flags.namespace, flags.since, flags.until, flags.about].every((each) => each === undefined);
  const found = isPlain && !isRemote(input) ? severalRunsIn(input) : undefined;
  if (found) {
    const [{ analyzeRuns }, { loadChangelog }] = await Promise.all([
      import('../../fleet/payload/folder.ts'),
      import('../../fleet/payload/suspects.ts'),
    ]);
    const changes = flags.changelog === undefined ? undefined : loadChangelog(flags.changelog);
    return analyzeRuns(input, found, (location) => reportOn([location]), changes);
  }
  if (isPlain && (await holdsSeveralRuns(input))) return reportOnArchive(input, flags, reportOn);
  if (flags.changelog !== undefined)
    throw new UsageError('--changelog applies only to a folder of several CI runs, unfiltered.');
  const report = await reportOn(inputs);
  return isPlain && report.cluster.job?.children ? followChildren(report, input, flags.store) : report;
}

async function reportOnArchive(
  archive: string,
  flags: RunsFlags,
  reportOn: (inputs: string[]) => Promise<Report>,
): Promise<Report> {
  const [{ withScratchFolder }, { unpack }] = await Promise.all([
    import('../../bundle/scratch.ts'),
    import('../../bundle/unpack.ts'),
  ]);
  return withScratchFolder(async (folder) => {
    const problems: Problem[] = [];
    await unpack(archive, folder, { limits: flags.limit, onProblem: (problem) => problems.push(problem) });
    const report = await reportOnRuns([folder], flags, reportOn);
    report.coverage.problems.unshift(...problems);
    const isDoubtful = problems.length > 0 && report.verdict !== 'fault';
    return { ...report, inputs: [archive], verdict: isDoubtful ? 'inconclusive' : report.verdict };
  });
}

async function followChildren(report: Report, input: string, location = process.env.FAULTLINE_STORE): Promise<Report> {
  const [{ childLocation, withChildReasons, withoutGathers }, { reasonOf }, { openStore }] = await Promise.all([
    import('../../fleet/ingest/children.ts'),
    import('../../fleet/triage/reasons.ts'),
    import('../../fleet/store/open.ts'),
  ]);
  const unread =
    (file: string) =>
    (error: unknown): undefined => {
      if (!(error instanceof UsageError)) throw error;
      report.coverage.problems.push({ file, reason: `child runs were not read: ${error.message}` });
    };
  const store = location ? await openStore(location).catch(unread('')) : undefined;
  let downloads = isRemote(input) ? MOST_DOWNLOADED : 0;
  try {
    const followed = await withChildReasons(report, async (child) => {
      const [stored] = (await store?.find([child])) ?? [];
      if (stored ?? downloads-- <= 0) return stored;
      return analyzeEntries([withoutGathers(childLocation(input, child))]).then(reasonOf, unread(child.buildId));
    });
    return followed.report;
  } finally {
    await store?.close();
  }
}
