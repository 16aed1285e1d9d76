// Decides what matters in a CI run. Tests break things on purpose and print every oddity, so only what failed the job
// is harm.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy, sumBy } from '../../model/collections.ts';
import type { Candidate, Draft, Judged } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import type { ClusterSummary } from '../../model/report.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { hasPassed, isBuildLog, jobEnding, payloadOf, prowJob } from './job.ts';
import { isCiRun, runFailures } from './run-failure.ts';
import { isStepCase } from './steps.ts';

const FAILURE = 'ci/test-failed';
const CAUSE_WINS_A_TIE = 1.01;
/** How openshift-tests, `go test`, Ginkgo and the aggregator print a test's name. */
const NAMES_A_TEST =
  /^\s*(?:(?:started|passed|skipped|failed|flaked): [(\d]|=== [A-Z]+:? |--- (?:PASS|FAIL|SKIP): |Test Failed! suite=|(?:\* |name: '?|\[FAIL\] )?\[(?:sig-|Monitor:|bz-|Jira:))/;

export function jobSummary(cluster: Cluster): ClusterSummary {
  if (!cluster.derive(isCiRun)) return {};
  const job = prowJob(cluster);
  const counted = (outcome: string): number =>
    cluster.tests.filter((test) => test.outcome === outcome && !isStepCase(test)).length;
  const { step, children } = cluster.derive(runFailures);
  return {
    job: {
      name: job?.string('spec', 'job'),
      buildId: job?.string('status', 'build_id'),
      result: cluster.derive(jobEnding)?.result ?? (step ? 'failure' : undefined),
      failedTests: counted('failed'),
      flakedTests: counted('flaked'),
      payload: payloadOf(cluster),
      children: children?.length ? children : undefined,
    },
  };
}

export function harmlessInCi(finding: Candidate, cluster: Cluster): Draft['harmless'] {
  const { id, basis, entities, status, start } = finding;
  if (id === FAILURE || !cluster.derive(isCiRun)) return undefined;
  if (restsOnNames(finding, cluster)) return { why: 'It is only the name of a test.' };
  if (isQuotedByFailure(finding, cluster) || id.startsWith('ci/')) return undefined;
  const namespaces = distinct(entities.map(({ namespace }) => namespace));
  if (namespaces.length > 0 && namespaces.every((namespace) => namespace.startsWith('e2e-'))) {
    return { why: "It is in a test's own namespace, and no failed test shows it.", unless: 'harm' };
  }
  const { step, drafts } = cluster.derive(runFailures);
  if (step && (elapsed(step.ended, start) ?? 0) > minutes(1)) {
    // Unless harm follows from it: a log that was gathered later may hold only the last messages of an older fault.
    return { why: `It began after step ${step.name} had failed.`, unless: 'harm' };
  }
  const isAccounted =
    hasPassed(cluster) || cluster.derive(hasTestResults) || drafts.some(({ failure }) => failure?.reason);
  if (!isAccounted || !(onlyTheJobSaw(basis) || status === 'recovered')) return undefined;
  return { why: 'It was seen while the job ran, and no failed test or step shows it.', unless: 'harm' };
}

function hasTestResults(cluster: Cluster): boolean {
  return cluster.tests.some((test) => !isStepCase(test));
}

function onlyTheJobSaw(basis: readonly Observation[]): boolean {
  return basis.length > 0 && basis.every(({ source }) => source.medium === 'test' || isBuildLog(source));
}

/** The aggregator's log holds nothing but names and counts. */
function restsOnNames({ basis }: Candidate, cluster: Cluster): boolean {
  if (!onlyTheJobSaw(basis)) return false;
  const isAggregator = cluster
    .derive(runFailures)
    .drafts.some(({ variant }) => variant === 'aggregated' || variant === 'too-few-runs');
  return isAggregator || basis.every(({ first }) => NAMES_A_TEST.test(first.message));
}

function isQuotedByFailure({ basis }: Candidate, cluster: Cluster): boolean {
  const { quoted } = cluster.derive(runFailures);
  return basis.some(
    ({ source, first }) => source.about?.kind === 'Test' && quoted.get(source.about.name)?.includes(first.matched),
  );
}

/** Puts first the root cause of the job's weightiest failures, and adds the failure to its explanation. */
export function leadWithTheReason(ranked: readonly Judged[], cluster: Cluster): Judged[] {
  if (!cluster.derive(isCiRun) && !ranked.some(({ failure }) => failure)) return [...ranked];
  const findings = ranked.filter((finding) => finding.id === FAILURE || !restsOnNames(finding, cluster));
  const hasReason = findings.some(({ id, failure }) => id === FAILURE && failure?.reason);
  for (const finding of findings) {
    if (finding.role === 'benign' && isQuotedByFailure(finding, cluster)) {
      Object.assign(finding, { role: 'symptom', benignBecause: undefined });
    } else if (finding.role === 'anomaly' && hasReason && onlyTheJobSaw(finding.basis)) {
      Object.assign(finding, { role: 'benign', benignBecause: 'The job failed for another reason.' });
    }
    // The cluster is gone, so a command with a placeholder such as POD cannot be completed.
    finding.next = finding.next?.filter(
      ({ command }) => !/(?:^|[\s/=])[A-Z][A-Z_]{2,}(?=\s|$)/.test(command.replace(/'.*'/, '')),
    );
  }
  for (const root of findings.filter(isGuess)) detachFailures(root);
  const weights = new Map<Judged, number>();
  for (const root of findings.filter(({ role, causes }) => role !== 'benign' && causes.length === 0)) {
    const failures = [...reachedFrom(root)].filter(({ id, failure }) => id === FAILURE && failure);
    const heaviest = maxBy(failures, ({ failure }) => failure!.weight);
    if (!heaviest) continue;
    if (heaviest !== root) addFailureTo(root, heaviest);
    weights.set(
      root,
      sumBy(failures, ({ failure }) => failure!.weight) * (root.role === 'cause' ? CAUSE_WINS_A_TIE : 1),
    );
  }
  // A failure that gives no reason leaves the lead to whatever the cluster shows.
  const telling = [...weights.keys()].filter(({ failure, confidence }) => failure?.reason && confidence !== 'low');
  const lead = maxBy(telling, (root) => weights.get(root)!);
  const place = (finding: Judged): number =>
    finding === lead ? -1 : ['cause', 'anomaly', 'symptom', 'benign'].indexOf(finding.role);
  const weightOf = (finding: Judged): number => weights.get(finding) ?? finding.failure?.weight ?? 0;
  return findings.sort((a, b) => place(a) - place(b) || weightOf(b) - weightOf(a));
}

/** A doubtful finding, or a symptom that only repeats a failure's words, says less than the failure does. */
function isGuess({ id, role, causes, confidence, basis }: Judged): boolean {
  if (id === FAILURE || role === 'benign' || causes.length > 0) return false;
  return confidence === 'low' || (role !== 'cause' && onlyTheJobSaw(basis));
}

function detachFailures(root: Judged): void {
  for (const finding of [...reachedFrom(root)].filter(({ causes }) => causes.length < 2)) {
    for (const effect of finding.effects) {
      if (effect.id === FAILURE) effect.causes = effect.causes.filter((cause) => cause !== finding);
    }
    finding.effects = finding.effects.filter(({ id }) => id !== FAILURE);
  }
}

function reachedFrom(root: Judged): Set<Judged> {
  const reached = new Set([root]);
  for (const finding of reached) for (const effect of finding.effects) reached.add(effect);
  return reached;
}

/** Adds to a cause which step or test it failed, with that failure's evidence. */
function addFailureTo(root: Judged, { failure, evidence, variant, next = [] }: Judged): void {
  const { reason, step, weight } = failure!;
  const whole = step ? `step ${step}` : 'the job';
  const what = variant === 'step' ? whole : 'a test';
  if (!root.explanation.includes(reason))
    root.explanation += `${/[.!?]$/.test(root.explanation) ? '' : '.'} It failed ${what}: ${reason}`;
  const isCited = root.evidence.some(({ file, line }) => file === evidence[0]!.file && line === evidence[0]!.line);
  if (!isCited) root.evidence = root.evidence.toSpliced(1, 0, evidence[0]!);
  if (!root.next?.length) root.next = next;
  root.failure = { ...failure!, ...root.failure, reason, step, weight };
}
