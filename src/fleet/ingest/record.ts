// Makes the record of a run: from its files, or again from the log and failure text that the store kept.
import { resolve } from 'node:path';
import { originOf } from '../../bundle/layouts/index.ts';
import { isRemote } from '../../bundle/remote/index.ts';
import { analyzeEntries } from '../../engine/analyze.ts';
import { payloadInLog, payloadTagIn } from '../../formats/ci/job-log.ts';
import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Report } from '../../model/report.ts';
import { hasFailed, type RunRecord } from '../run.ts';
import { reasonOf } from '../triage/reasons.ts';
import { entryOf, MOST_TEXT_BYTES, readArtifacts, type StoredTestResult } from './artifacts.ts';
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

const KEPT_FILE = /^build-log\.txt|\.xml$|^(?:prowjob|finished)\.json$/;
const STEP_SUITE = /^(?:step graph|operator)$/;

export async function reanalyzed(run: RunRecord): Promise<RunRecord> {
  const old = JSON.parse(run.report) as Partial<Report>;
  const payload = run.payload ?? payloadInLog(run.buildLog.slice(0, 32_000));
  // A cause that rests on files which the store does not keep could not be found again.
  const [top] = old.findings ?? [];
  if (run.state === 'success' || (run.cause && top?.evidence.some(({ file }) => !KEPT_FILE.test(file))))
    return { ...run, payload };

  const tests = storedTests(run);
  const files = {
    'finished.json': JSON.stringify({ result: run.state }),
    'build-log.txt': run.buildLog,
    'stored/artifacts/junit_operator.xml': junitOf(tests.filter(({ suite }) => STEP_SUITE.test(suite))),
    'stored/artifacts/junit.xml': junitOf(tests.filter(({ suite }) => !STEP_SUITE.test(suite))),
  };
  const entries = Object.entries(files).map(([path, text]) =>
    entryOf({ path, origin: originOf(path) }, Buffer.from(text)),
  );
  const report = await analyzeEntries([{ name: old.inputs?.[0] ?? run.url, entries: () => entries }], { workers: 0 });
  report.cluster = { ...old.cluster, job: { ...report.cluster.job!, ...old.cluster?.job, payload } };
  report.coverage.notGathered.push(
    "the run's own files: this report is from the log and failure text that the store kept",
  );
  const signature = signatureOf({ report, tests, buildLog: run.buildLog }, hasFailed(run));
  const traits = [...new Set([...signature.traits, ...run.traits])];
  return { ...run, ...reasonOf(report), traits, payload, report: JSON.stringify(report) };
}

/** Undoes `failureText`: `# SUITE.NAME` and then the failure's lines, with an empty line between tests. */
function storedTests({ junit, failedTests, flakedTests }: RunRecord): StoredTestResult[] {
  const outcomes = new Map<string, StoredTestResult['outcome']>([
    ...flakedTests.map((name) => [name, 'flaked'] as const),
    ...failedTests.map((name) => [name, 'failed'] as const),
  ]);
  return junit.split('\n\n').flatMap((block) => {
    const [heading = '', ...failure] = block.slice('# '.length).split('\n');
    const starts = [0, ...[...heading.matchAll(/\./g)].map(({ index }) => index + 1)];
    const start = starts.find((at) => outcomes.has(heading.slice(at)));
    if (start === undefined) return [];
    const name = heading.slice(start);
    return [
      {
        suite: heading.slice(0, Math.max(start - 1, 0)),
        name,
        outcome: outcomes.get(name)!,
        failure,
        printed: failure,
      },
    ];
  });
}

function junitOf(tests: StoredTestResult[]): string {
  const escaped = (text: string): string => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const suites = tests.map(({ suite, name, outcome, failure }) => {
    const element = outcome === 'flaked' ? 'flakyFailure' : 'failure';
    const test = `<testcase name="${escaped(name)}"><${element}>${escaped(failure.join('\n'))}</${element}></testcase>`;
    return `<testsuite name="${escaped(suite)}">\n${test}\n</testsuite>`;
  });
  return `<testsuites>\n${suites.join('\n')}\n</testsuites>\n`;
}
