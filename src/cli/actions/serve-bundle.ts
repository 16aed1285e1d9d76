import { statSync } from 'node:fs';
import { readCluster } from '../../engine/analyze.ts';
import { judge } from '../../engine/judge/judge.ts';
import { pathsIn } from '../../engine/paths.ts';
import { buildReport } from '../../engine/report.ts';
import { objectsIn } from '../../engine/report-objects.ts';
import { LogClock } from '../../logs/clock.ts';
import { withLogs } from '../../logs/store.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Report } from '../../model/report.ts';
import { formatTime, latest, type Time } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { bundleRoutes } from '../../server/bundle.ts';
import { listen, type ServeOptions } from '../../server/listen.ts';
import { print, warn } from '../output.ts';
import { withScanProgress } from '../progress.ts';

export async function serveBundle(bundles: string[], options: ServeOptions): Promise<void> {
  const pipe = bundles.find((input) => input === '-' || statSync(input, { throwIfNoEntry: false })?.isFIFO());
  if (pipe)
    throw new UsageError(`${pipe}: serve reads its input twice, which a pipe does not allow. Save it to a file.`);
  const { limits } = options;
  const cluster = await withScanProgress((onProgress) => readCluster(bundles, { limits, context: true, onProgress }));
  const report = buildReport(cluster, judge(cluster), bundles, { timeline: true });
  const analysis = { report, objects: objectsIn(cluster, report.findings), pathOf: pathsIn(cluster, report.findings) };
  const warned = new Set<string>();
  const onProblem = ({ file, reason }: Problem): void => {
    if (!warned.has(file)) warn(`warning: ${file}: ${reason}`);
    warned.add(file);
  };

  await withLogs(bundles, { limits, onProblem }, async (store) => {
    const span = new LogClock(store).span();
    const server = await listen(
      bundleRoutes(analysis, { store, end: span?.end ?? store.facts.gatheredAt ?? lastMoment(report) }),
      options,
    );
    const when = span ? `, from ${formatTime(span.start, true)} to ${formatTime(span.end, true)} UTC` : '';
    await print(`Serving the report at ${server.url}\n`);
    await print(`That is also a Loki address for Grafana and logcli: ${plural(store.files.length, 'log')}${when}\n`);
    await new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
    await server.close();
  });
}

// Lines without times are shown at the last moment that the bundle knows of; today only if it knows of none.
function lastMoment({ timeline = [] }: Report): Time {
  return latest(timeline.map(({ start, end }) => Date.parse(end ?? start))) ?? Date.now();
}
