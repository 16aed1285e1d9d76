// Why a run failed: the first step that did, and then either its tests or its own error.
import { loggedTestsIn } from '../../formats/ci/logged-tests.ts';
import { stepErrorIn, type StepError } from '../../formats/ci/step-error.ts';
import { parseTime } from '../../formats/time.ts';
import type { Cluster, TestResult } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import type { CitedText, Source } from '../../model/observation.ts';
import type { ChildRun } from '../../model/report.ts';
import { seconds, type Time } from '../../model/time.ts';
import { childRuns, describeAggregation, isAggregated, talliesInLog } from './aggregated.ts';
import { describeJob, describeStep, statedReason } from './failed-steps.ts';
import { describeTests, fromLog, fromResult, withoutParents, type FailedTest } from './failed-tests.ts';
import { hasPassed, isBuildLog, jobEnding } from './job.ts';
import { isSameStep, isStepCase, stepsOf, type FailedStep, type RunFiles, type Steps } from './steps.ts';

export interface RunFailures {
  drafts: Draft[];
  /** By test: the text in which it gave its reason. */
  quoted: Map<string, string>;
  /** The first step that failed, in an input of one run. */
  step?: FailedStep;
  children?: ChildRun[];
}

export function runFailures(cluster: Cluster): RunFailures {
  const result: RunFailures = { drafts: [], quoted: new Map() };
  if (hasPassed(cluster)) return result;
  const runs = runsIn(cluster);
  for (const run of runs) {
    const steps = stepsOf(run);
    if (steps.succeeded) continue;
    const { drafts, tests = [], children } = explainRun(run, steps, cluster);
    result.drafts.push(...drafts);
    for (const { name, quoted } of tests) result.quoted.set(name, quoted.map(({ text }) => text).join('\n'));
    if (runs.length === 1) Object.assign(result, { step: steps.failed[0], children });
  }
  const ending = cluster.derive(jobEnding);
  const isTold = result.drafts.some(({ harmless }) => !harmless);
  if (ending && !isTold) result.drafts.push(describeJob(ending, undefined, cluster));
  return result;
}

/** An archive, or a command line, may hold several runs. */
function runsIn(cluster: Cluster): RunFiles[] {
  const finished = cluster.all('ProwFinished').filter(({ source }) => source.step);
  const inputs = distinct(
    cluster.ciLogs.map(({ source }) => (isBuildLog(source) && !source.step ? source.input : undefined)),
  );
  const keyOf = ({ source }: { source: Source }): string =>
    `${inputs.length > 1 ? source.input : ''}/${/^(?:.*\/)?\d{10,}(?=\/)/.exec(source.file)?.[0] ?? ''}`;
  const [logs, tests, records] = [
    groupBy(cluster.ciLogs, keyOf),
    groupBy(cluster.tests, keyOf),
    groupBy(finished, keyOf),
  ];
  return distinct([...logs.keys(), ...tests.keys(), ...records.keys()]).map((key) => ({
    logs: logs.get(key) ?? [],
    tests: tests.get(key) ?? [],
    finished: records.get(key) ?? [],
  }));
}

interface Explained {
  drafts: Draft[];
  tests?: FailedTest[];
  children?: ChildRun[];
}

function explainRun(run: RunFiles, steps: Steps, cluster: Cluster): Explained {
  // When a job is stopped its steps fail for that reason, so they are not reported.
  const [first, ...later] = steps.stopped ? [] : steps.failed;
  const name = first?.name || undefined;
  const output = first?.output.length ? first.output : steps.rest;
  const failed = run.tests.filter((test) => test.outcome === 'failed' && !isStepCase(test));
  const tallies = failed.some(isAggregated) ? failed.filter(isAggregated) : talliesInLog(output);
  const aggregated = describeAggregation(tallies, name);
  if (aggregated.length > 0) return { drafts: aggregated, children: childRuns(tallies) };

  const error = stepErrorIn(output);
  const byExcuse = groupBy(
    failed.filter((test) => !isAggregated(test)),
    (test) => whyNotTheReason(test, first, steps) ?? '',
  );
  const reported = (byExcuse.get('') ?? []).map(fromResult);
  const tests = withoutParents(reported.length > 0 ? reported : testsInLog(output, run, error));
  const drafts = [
    ...describeTests(tests, name, cluster),
    ...describeEnding({ ...steps, first, output, error, hasTests: tests.length > 0 }, cluster),
  ];

  const setAside = (draft: Draft, why: string): Draft => ({ ...draft, failure: undefined, harmless: { why } });
  for (const [why, excused] of [...byExcuse].filter(([each]) => each)) {
    drafts.push(
      ...describeTests(withoutParents(excused.map(fromResult)), undefined, cluster).map((draft) =>
        setAside(draft, why),
      ),
    );
  }
  for (const step of later.filter((each) => each.name && each.output.length > 0)) {
    drafts.push(
      setAside(
        describeStep(step, stepErrorIn(step.output), cluster),
        `The job failed in ${name ? `step ${name}` : 'another step'}.`,
      ),
    );
  }
  return { drafts, tests };
}

/** Without JUnit files that show a failure, a log's own account of its tests is all there is. */
function testsInLog(output: CitedText[], { tests }: RunFiles, error: StepError | undefined): FailedTest[] {
  if (tests.some((test) => !isStepCase(test)) && !error?.testsFailed) return [];
  const harmless = new Set(tests.filter((test) => test.outcome === 'flaked' || test.informing).map(({ name }) => name));
  return loggedTestsIn(output)
    .filter(({ name }) => !harmless.has(name))
    .map(fromLog);
}

interface Ending extends Pick<Steps, 'stopped'> {
  first?: FailedStep;
  output: CitedText[];
  error?: StepError;
  hasTests: boolean;
}

/** Between an invariant's weight and a test's. */
const DOUBTFUL_WEIGHT = 1.5;

/** What ended the first step or the job, unless that was only its failed tests. */
function describeEnding({ stopped, first, output, error, hasTests }: Ending, cluster: Cluster): Draft[] {
  const ending = cluster.derive(jobEnding);
  const wasStopped = error?.kind === 'timeout' || error?.kind === 'interrupted';
  const isOutsideEnd = ending?.result === 'aborted' || ending?.result === 'error';
  if (stopped || (isOutsideEnd && (!first || error?.kind === 'interrupted')))
    return [describeJob(ending, stopped, cluster)];
  const isWrapped = output.some(({ text }) => text.includes('"component":"entrypoint"'));
  const step = first ?? (error && (ending || isWrapped) && { name: '', output, evidence: ending?.evidence });
  if (!step) return [];
  const draft = describeStep(step, error, cluster);
  if (!hasTests || wasStopped || statedReason(step)) return [draft];
  if (!error || error.testsFailed || error.kind === 'silent' || !first) return [];
  // No runner that we know gave a verdict, so the error may be the step's own or just a line of its tests.
  const isSure = error.isLastWord || error.kind === 'panic' || first.phase === 'pre';
  return [isSure ? draft : { ...draft, confidence: 'medium', failure: { ...draft.failure!, weight: DOUBTFUL_WEIGHT } }];
}

const CLOCK_SKEW_MS = seconds(5);
/** The gather steps write these, about the cluster as they found it. */
const WRITTEN_BY_GATHER = /junit_(?:e2e_analysis|install_status|symptoms)[^/]*$/;

function whyNotTheReason(test: TestResult, first: FailedStep | undefined, { passed }: Steps): string | undefined {
  if (test.informing) return 'The test is only informing, so it cannot fail the job.';
  if (!first?.name) return undefined;
  const { step, file } = test.source;
  if (step && isSameStep(first.name, step)) return undefined;
  const written = writtenAt(file);
  const [own, ended] = (step && [...passed].find(([name]) => isSameStep(name, step))) || [];
  const isAfter = (time: Time | undefined): boolean => (time ?? -Infinity) > (first.ended ?? Infinity) + CLOCK_SKEW_MS;
  const isByGather = WRITTEN_BY_GATHER.test(file) && !/gather|analysis/.test(first.name);
  if (isAfter(written) || isAfter(ended) || isByGather) {
    return `It was recorded after step ${first.name} had failed.`;
  }
  return own ? `Its step, ${step}, passed all the same.` : undefined;
}

/** openshift-tests names a report for when its suite began: `junit_e2e__20260320-094637.xml`. */
function writtenAt(file: string): Time | undefined {
  const stamp = /_(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)\.xml/.exec(file);
  return stamp ? parseTime(`${stamp[1]}-${stamp[2]}-${stamp[3]}T${stamp[4]}:${stamp[5]}:${stamp[6]}Z`) : undefined;
}

export function isCiRun(cluster: Cluster): boolean {
  const hasRecord = cluster.all('ProwJob').length + cluster.all('ProwFinished').length + cluster.tests.length > 0;
  if (hasRecord || cluster.ciLogs.some(({ source }) => isBuildLog(source))) return true;
  return cluster.derive(jobEnding) !== undefined || cluster.derive(runFailures).step !== undefined;
}
