import type { Cluster, TestResult } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Draft } from '../../model/diagnosis.ts';
import type { ClusterSummary } from '../../model/report.ts';
import { defineSignal } from '../../model/signal.ts';

export const jobReported = defineSignal({
  id: 'ci/job-reported',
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

export const stepFailed = defineSignal({
  id: 'ci/step-failed',
  anchors: ['could not run steps', 'failed after '],
  patterns: [
    /could not run steps: step (?<step>\S+) failed(?:: (?<why>.{0,300}))?/,
    /^Step (?<step>[\w-]+) failed after \d/,
  ],
  key: ['step'],
  samples: [
    {
      line: '  * could not run steps: step e2e-aws failed: failed to acquire lease for "aws-quota-slice"',
      step: 'e2e-aws',
    },
    { line: 'INFO[2025-03-04T10:00:00Z] Step e2e-aws-ipi-install failed after 51m3s.', step: 'e2e-aws-ipi-install' },
  ],
});

export function isCiRun(cluster: Cluster): boolean {
  const reports = cluster.observations(jobReported).length + cluster.observations(stepFailed).length;
  const hasRecord = cluster.all('ProwJob').length + cluster.all('ProwFinished').length > 0;
  return (
    hasRecord ||
    cluster.tests.length + reports > 0 ||
    cluster.logs.some(({ source }) => source.file.endsWith('build-log.txt'))
  );
}

/** A case that stands for a CI step or a phase of it, which fails whenever anything inside it does. */
export function isStep({ name, source }: TestResult): boolean {
  return (
    source.file.endsWith('junit_operator.xml') || /^(?:Run (?:multi-stage|template) |install should succeed)/.test(name)
  );
}

/** `success`, `failure`, `aborted`…; undefined while it runs or where the input does not tell. */
export function jobResult(cluster: Cluster): string | undefined {
  const finished = cluster.all('ProwFinished').filter(({ source }) => !source.step);
  const stated = [
    ...cluster.all('ProwJob').map((job) => job.string('status', 'state')),
    ...finished.map((each) => each.string('result')),
  ];
  const logged = cluster
    .observations(jobReported)
    .map(({ fields }) => ({ failed: 'failure', succeeded: 'success' })[fields.state ?? '']);
  const results = distinct([...stated, ...logged].map((result) => result?.toLowerCase())).filter(
    (result) => result !== 'pending',
  );
  return results.find((result) => result !== 'success') ?? results[0];
}

export function jobSummary(cluster: Cluster): ClusterSummary {
  if (!isCiRun(cluster)) return {};
  const jobs = cluster.all('ProwJob');
  const [job] = jobs.length === 1 ? jobs : [];
  const counted = (outcome: TestResult['outcome']): number =>
    cluster.tests.filter((test) => test.outcome === outcome && !isStep(test)).length;
  const [name, buildId] = [job?.string('spec', 'job'), job?.string('status', 'build_id')];
  return {
    job: { name, buildId, result: jobResult(cluster), failedTests: counted('failed'), flakedTests: counted('flaked') },
  };
}

/** Tests break things on purpose and print every oddity that they see, so only what made one fail is harm. */
export function harmlessInCi({ id, basis, entities, status }: Candidate, cluster: Cluster): Draft['harmless'] {
  if (id.startsWith('ci/') || !cluster.derive(isCiRun)) return undefined;
  const namespaces = distinct(entities.map(({ namespace }) => namespace));
  if (namespaces.length > 0 && namespaces.every((namespace) => namespace.startsWith('e2e-'))) {
    return { why: "It is in a test's own namespace, and no failed test shows it.", unless: 'harm' };
  }
  const onlyTestsSaw =
    basis.length > 0 && basis.every(({ source }) => source.medium === 'test' || source.file.endsWith('build-log.txt'));
  const testsRan = cluster.derive(hasTestResults) || jobResult(cluster) === 'success';
  if (!testsRan || !(onlyTestsSaw || status === 'recovered')) return undefined;
  return { why: 'It was seen while the tests ran, and no failed test shows it.', unless: 'harm' };
}

function hasTestResults(cluster: Cluster): boolean {
  return cluster.tests.some((test) => !isStep(test));
}
