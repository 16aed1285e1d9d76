// Which job a CI run is, how Prow says that it ended, and the next steps for it.
import { payloadInLog } from '../../formats/ci/job-log.ts';
import { isVague } from '../../formats/ci/message.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import { stringAt } from '../../model/json.ts';
import type { NextStep } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { shellWord } from '../../model/words.ts';

export const jobReported = defineSignal({
  id: 'ci/job-reported',
  from: ['openshift/ci-tools pkg/results/report.go'],
  anchors: ['Reporting job state'],
  patterns: [/Reporting job state '(?<state>\w+)'(?: with reason '(?<reason>[^']*)')?/],
  keep: 'each',
  samples: [
    {
      line: "INFO[2025-03-04T10:00:00Z] Reporting job state 'failed' with reason 'executing_graph:step_failed'",
      state: 'failed',
    },
  ],
});

export interface JobEnding {
  /** `success`, `failure`, `aborted` or `error`. */
  result: string;
  /** Prow's own words, such as `Pod pending timeout.` */
  description?: string;
  evidence: Evidence;
}

/** Undefined while it runs, or where the input does not tell. */
export function jobEnding(cluster: Cluster): JobEnding | undefined {
  const endings: JobEnding[] = [
    ...cluster.all('ProwJob').map((job) => ({
      result: job.string('status', 'state') ?? '',
      description: job.string('status', 'description'),
      evidence: job.cite('status', 'state'),
    })),
    ...cluster.all('ProwFinished').flatMap((each) => (each.source.step ? [] : [finishedAs(each)])),
    ...cluster.observations(jobReported).map(({ fields, first }) => ({
      result: { failed: 'failure', succeeded: 'success' }[fields.state ?? ''] ?? '',
      evidence: first.evidence[0],
    })),
  ].filter(({ result }) => /^(?:success|failure|aborted|error)$/.test(result));
  return endings.find(({ result }) => result !== 'success') ?? endings[0];
}

export function finishedAs(finished: Resource): JobEnding {
  const [stated, passed] = [finished.string('result')?.toLowerCase(), finished.at('passed')];
  const result = stated ?? { true: 'success', false: 'failure' }[JSON.stringify(passed)] ?? '';
  return { result, evidence: finished.cite(stated ? 'result' : 'passed') };
}

export function hasPassed(cluster: Cluster): boolean {
  return cluster.derive(jobEnding)?.result === 'success';
}

export function isBuildLog({ file }: { file: string }): boolean {
  return /(?:^|\/)build-log\.txt(?:\.gz)?$/.test(file);
}

/** The job's record, unless the input holds several. */
export function prowJob(cluster: Cluster): Resource | undefined {
  const jobs = cluster.all('ProwJob');
  return jobs.length === 1 ? jobs[0] : undefined;
}

/** The release controller marks the jobs that it starts; any other job says in its log what it installs. */
export function payloadOf(cluster: Cluster): string | undefined {
  const job = prowJob(cluster);
  const logged = distinct(cluster.ciLogs.map(({ opening }) => payloadInLog(opening)));
  return (
    job?.annotation('release.openshift.io/tag') ??
    stringAt(job?.labels, 'release.openshift.io/analysis') ??
    (logged.length === 1 ? logged[0] : undefined)
  );
}

/** A search for the first of `texts` that has words of its own; none if all are what any failure prints. */
export function searchFor(...texts: string[]): NextStep[] {
  for (const text of texts) {
    // The longest stretch of plain words is what other runs will have too.
    const stretches = text.replace(/\S*\d\S*/g, '|').match(/[A-Za-z][\w'" /-]{6,78}[A-Za-z]\b"?/g) ?? [];
    const own = stretches.filter((words) => !isVague(words));
    const words = maxBy(own, ({ length }) => length);
    const why = 'shows whether other stored runs have it, since when, and whether they fail';
    if (words) return [{ command: `faultline ci search ${shellWord(words)} --type all`, why }];
  }
  return [];
}

export function hasClusterState(cluster: Cluster): boolean {
  return cluster.all('ClusterOperator').length + cluster.all('Node').length > 0;
}

/** Where the input is only a part of a run whose address is known. */
export function readWholeRun(cluster: Cluster): NextStep[] {
  const url = prowJob(cluster)?.string('status', 'url');
  if (!url || hasClusterState(cluster) || cluster.ciLogs.some(({ source }) => source.step)) return [];
  const why = "reads every step's log, and whatever the job gathered from its cluster";
  return [{ command: `faultline analyze ${shellWord(url)}`, why }];
}
