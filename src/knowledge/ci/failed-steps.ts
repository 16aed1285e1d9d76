// The finding about a step, or a job, that failed on an error of its own.
import { gist } from '../../formats/ci/message.ts';
import { isTestVerdict, type StepError } from '../../formats/ci/step-error.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { CitedText } from '../../model/observation.ts';
import { hasClusterState, readWholeRun, searchFor, type JobEnding } from './job.ts';
import { ownerOfJob, ownerOfStep } from './ownership.ts';
import type { FailedStep, Steps } from './steps.ts';

/** A step's own error outweighs any failed tests. A timeout does not, since slow failing tests are its usual cause. */
const WEIGHT = { error: 100, panic: 100, timeout: 3, interrupted: 1, silent: 1 };
const TITLE_ROOM = 140;
const MOST_EVENTS = 20;
const CONTAINER_FAILED =
  /\bContainerFailed |steps failed$|\bthe build \S+ failed after \S+ with reason (?:DockerBuild|GenericBuild)Failed/;

/**
 * ci-operator's reason, where a pod never ran or was killed. Empty where the program exited, since ci-operator cannot
 * know why.
 */
export function statedReason({ closing }: FailedStep): string {
  if (closing?.exit?.reason === 'OOMKilled') return 'its container was OOMKilled';
  return closing && !CONTAINER_FAILED.test(closing.message) ? closing.message : '';
}

/** Why a step ended, as far as the input shows. */
interface Account {
  message: string;
  lines: CitedText[];
  /** Left out where ci-operator's reason is used instead. */
  error?: StepError;
  /** The message would fit any step, as a timeout does, so the step's name must go with it. */
  isGeneric: boolean;
  /** Set where the input does not hold the reason: what would. */
  lacks?: string;
}

function accountOf(step: FailedStep, error: StepError | undefined): Account {
  const { closing } = step;
  const stated = statedReason(step);
  const killed = closing?.exit?.reason === 'OOMKilled' ? closing.exit : undefined;
  if (stated)
    return { message: stated, lines: distinct([killed?.line, closing?.line]), isGeneric: killed !== undefined };
  const lines = error?.lines ?? distinct([closing?.line]);
  if (!error || error.kind === 'silent') {
    const message = `it failed${closing?.exit ? ` with exit code ${closing.exit.code}` : ''} and printed no error`;
    return { message, lines, error, isGeneric: true, lacks: "the step's whole log and its artifacts" };
  }
  if (error.kind === 'error' && isTestVerdict(error.message)) {
    const message = 'its tests failed, and the input does not say which';
    return { message, lines, error, isGeneric: true, lacks: "the step's JUnit files" };
  }
  return { message: error.message, lines, error, isGeneric: error.kind === 'timeout' || error.kind === 'interrupted' };
}

export function describeStep(step: FailedStep, printed: StepError | undefined, cluster: Cluster): Draft {
  const { name, closing, ended, isBuild } = step;
  const { message, lines, error, isGeneric, lacks } = accountOf(step, printed);
  const subject = name ? `${isBuild ? 'Build' : 'Step'} ${name}` : 'The job';
  const reason = gist(isGeneric ? `${subject}: ${message}` : message, 400);
  const { component, ...owner } = ownerOfStep(step, message, error);
  const events = error ? [] : (closing?.output.slice(0, MOST_EVENTS) ?? []);
  const lacksCluster = !hasClusterState(cluster) && /^(?:install|upgrade|unknown)$/.test(owner.class) && name !== '';
  return {
    title: isGeneric ? reason : `${subject} failed: ${gist(message, TITLE_ROOM)}`,
    explanation: lacks ? explainSilence(error) : explain(step, message, error),
    confidence: lacks ? 'low' : 'high',
    variant: 'step',
    component,
    start: ended,
    status: 'unknown',
    entities: [entity('Test', name || 'job')],
    messages: [message, ...(error?.context ?? []), ...[...lines, ...events].map(({ text }) => text)],
    evidence: distinct([...lines.map((line) => line.cite()), step.evidence]),
    measurements: { exitCode: closing?.exit?.code, failedTests: 0 },
    missing: distinct([lacks, lacksCluster ? "the job's gather-extra and must-gather artifacts" : undefined]),
    next: [...(isGeneric ? [] : searchFor(error?.panic?.frame ?? message)), ...readWholeRun(cluster)],
    failure: { ...owner, reason, step: name || undefined, weight: WEIGHT[lacks ? 'silent' : (error?.kind ?? 'error')] },
  };
}

function explain({ phase, closing }: FailedStep, message: string, error: StepError | undefined): string {
  const [other] = error?.context ?? [];
  if (error?.kind === 'timeout' || error?.kind === 'interrupted') {
    return `Prow stopped it.${other ? ` The last that it had printed: ${gist(other, 300)}` : ''}`;
  }
  return [
    message.length > TITLE_ROOM && `In full: ${gist(message, 500).replace(/\.$/, '')}.`,
    error
      ? `That is its own error${closing?.exit ? `; it exited with ${closing.exit.code}` : ''}.`
      : "That is ci-operator's error.",
    phase === 'pre' && 'It failed while setting up, so no test ran.',
    phase === 'post' && 'The steps before it, and their tests, had passed.',
    other && `It also printed: ${gist(other, 200)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function explainSilence(error: StepError | undefined): string {
  return error ? `The last that it printed: ${gist(error.message, 300)}` : 'The input has none of its output.';
}

/** For a job that was stopped from outside, or of which only the result is known. */
export function describeJob(ending: JobEnding | undefined, stopped: Steps['stopped'], cluster: Cluster): Draft {
  const said =
    ending?.description && !/^Job (?:failed|triggered)\.$/.test(ending.description) ? ending.description : '';
  const during = stopped?.during ? ` during step ${stopped.during}` : '';
  const isAborted = !stopped?.limit && (ending?.result === 'aborted' || stopped !== undefined);
  const ended = isAborted ? 'was aborted' : 'failed';
  const outcome = stopped?.limit ? `did not finish within ${stopped.limit}` : ended;
  const title = `The job ${outcome}${during}${said ? `: ${said}` : ''}`;
  const { component, ...owner } = ownerOfJob(said);
  const isUntold = outcome === 'failed' && !said;
  return {
    title,
    explanation: isUntold
      ? 'The input has no failed step or test to say why.'
      : 'It was stopped from outside, so it says nothing of whether the tests pass.',
    confidence: 'high',
    variant: 'step',
    component,
    status: 'unknown',
    entities: [entity('Test', stopped?.during ?? 'job')],
    evidence: distinct<Evidence>([stopped?.line.cite(), ending?.evidence]),
    measurements: { failedTests: 0 },
    missing: isUntold ? ["the job's build-log.txt and JUnit files"] : [],
    next: readWholeRun(cluster),
    failure: {
      ...owner,
      retry: isAborted ? 'likely' : owner.retry,
      reason: isUntold ? '' : title,
      step: stopped?.during,
      weight: isUntold ? 0.1 : WEIGHT.timeout,
    },
  };
}
