import { resolve } from 'node:path';
import { isRemote } from '../../bundle/remote/index.ts';
import { payloadTagIn } from '../../formats/ci/job-log.ts';
import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { hasFailed, type RunRecord } from '../run.ts';
import { reasonOf } from '../triage/reasons.ts';
import { MOST_TEXT_BYTES, readArtifacts, type StoredTestResult } from './artifacts.ts';
import type { RunSource } from './discover.ts';
import { metadataOf } from './metadata.ts';
import { signatureOf } from './signature.ts';

/** Throws a UsageError if the run is unfinished or, unless `keepDamaged`, if its log or test reports are damaged. */
export async function readRun(source: RunSource, keepDamaged = false): Promise<RunRecord> {
  const artifacts = await readArtifacts(source.location);
  const { tests, buildLog, report, problems } = artifacts;
  const metadata = metadataOf(source, artifacts);
  const [problem] = problems;
  if (problem && !keepDamaged) throw new UsageError(`${problem.file}: ${problem.reason.replace(/\.$/, '')}`);
  return {
    ...metadata,
    ...reasonOf(report),
    payload:
      report.cluster.job?.payload ?? (isRemote(source.location) ? undefined : payloadTagIn(resolve(source.location))),
    ...signatureOf(artifacts, hasFailed(metadata)),
    ...testLists(tests),
    junit: failureText(tests),
    buildLog,
    report: JSON.stringify(report),
  };
}

/** A test that ran in several suites of one run has its worst result. */
function testLists(tests: StoredTestResult[]): Pick<RunRecord, 'passedTests' | 'failedTests' | 'flakedTests'> {
  const lists = { failed: [] as string[], flaked: [] as string[], passed: [] as string[] };
  for (const [name, results] of groupBy(tests, (test) => test.name)) {
    const worst = (['failed', 'flaked', 'passed'] as const).find((wanted) =>
      results.some(({ outcome }) => outcome === wanted),
    );
    if (worst) lists[worst].push(name);
  }
  return { passedTests: lists.passed, failedTests: lists.failed, flakedTests: lists.flaked };
}

function failureText(tests: StoredTestResult[]): string {
  return tests
    .filter(({ outcome }) => outcome === 'failed' || outcome === 'flaked')
    .map(({ suite, name, failure }) => [`# ${suite ? `${suite}.` : ''}${name}`, ...failure].join('\n'))
    .join('\n\n')
    .slice(0, MOST_TEXT_BYTES);
}
