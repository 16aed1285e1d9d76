// Who a run is and how it ended, from whichever of Prow's files it has.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isRemote } from '../../bundle/remote/index.ts';
import { parseDuration, parseTime } from '../../formats/time.ts';
import { sumBy } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { numberAt, stringAt, valueAt, type Json } from '../../model/json.ts';
import { clockOf, latest, seconds, type Time } from '../../model/time.ts';
import { variantsOf, type RunRecord, type RunState } from '../run.ts';
import type { Artifacts } from './artifacts.ts';
import type { RunSource } from './discover.ts';

export class UnfinishedRun extends UsageError {}

type Metadata = Pick<RunRecord, 'job' | 'buildId' | 'state' | 'type' | 'started' | 'finished' | 'url' | 'variants'>;

interface Ending {
  state: RunState | undefined;
  finished: Time | undefined;
}

const STATES = new Map<string, RunState>([
  ['success', 'success'],
  ['succeeded', 'success'],
  ['failure', 'failure'],
  ['failed', 'failure'],
  ['error', 'error'],
  ['aborted', 'aborted'],
]);

export function metadataOf(source: RunSource, artifacts: Artifacts): Metadata {
  const { documents, buildLog } = artifacts;
  const prowJob = parsed(documents, 'prowjob.json');
  const started = parsed(documents, 'started.json');
  const endings = [endingInProwJob(prowJob), endingInFinished(parsed(documents, 'finished.json'))];
  // The log decides only where Prow's own files are all missing. With started.json and no finished.json, the run's
  // artifacts are still being uploaded.
  if (documents.size === 0) endings.push(endingInLog(buildLog), endingInReports(artifacts, source.buildId));
  const state = endings.find((ending) => ending.state)?.state;
  const finished = endings.find((ending) => ending.state && ending.finished)?.finished;
  if (!state) throw new UnfinishedRun('it has not finished: no finished.json or prowjob.json gives a result');
  if (!finished || clockOf(finished) !== 'absolute' || finished > Date.UTC(9999, 0)) {
    throw new UsageError('neither finished.json nor prowjob.json, nor its log or build id, says when it finished');
  }
  const job = oneLine(stringAt(prowJob, 'spec', 'job') || source.job);
  return {
    job,
    buildId: oneLine(stringAt(prowJob, 'status', 'build_id') || source.buildId),
    state,
    type: stringAt(prowJob, 'spec', 'type') ?? typeOf(job),
    started: Math.min(
      parseTime(stringAt(prowJob, 'status', 'startTime') ?? '') ??
        stampOf(started) ??
        startInLog(buildLog) ??
        startOf(source.buildId) ??
        finished,
      finished,
    ),
    finished,
    url:
      stringAt(prowJob, 'status', 'url') ||
      (isRemote(source.location) ? source.location : pathToFileURL(resolve(source.location)).href),
    variants: variantsOf(job, stringAt(prowJob, 'metadata', 'labels', 'ci-operator.openshift.io/cloud')),
  };
}

function parsed(documents: Map<string, string>, name: string): Json | undefined {
  const text = documents.get(name);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as Json);
  } catch (error) {
    throw new UsageError(`${name} is not valid JSON (${messageOf(error)})`);
  }
}

function endingInProwJob(prowJob: Json | undefined): Ending {
  return {
    state: STATES.get(stringAt(prowJob, 'status', 'state') ?? ''),
    finished: parseTime(stringAt(prowJob, 'status', 'completionTime') ?? ''),
  };
}

function endingInFinished(finished: Json | undefined): Ending {
  const passed = valueAt(finished, 'passed');
  const fallback = typeof passed === 'boolean' ? STATES.get(passed ? 'success' : 'failure') : undefined;
  return {
    state: STATES.get(stringAt(finished, 'result')?.toLowerCase() ?? '') ?? fallback,
    finished: stampOf(finished),
  };
}

const VERDICT_LINE = /(\d{4}-\d\d-\d\dT[\d:]+Z)\W{1,12}(?:Reporting job state '(\w+)'|Some steps (failed):)/g;

/** ci-operator's own verdict. */
function endingInLog(buildLog: string): Ending {
  const [, time = '', reported, failed = ''] = [...buildLog.matchAll(VERDICT_LINE)].at(-1) ?? [];
  return { state: STATES.get(reported ?? failed), finished: parseTime(time) };
}

const STEP_END = /"component":"entrypoint".*"time":"([^"]+)"/;

/** For a run of which only the JUnit files are left. ci-operator writes its own last, so that one is the run's result. */
function endingInReports({ tests, report }: Artifacts, buildId: string): Ending {
  const steps = tests.filter(({ suite }) => suite === 'step graph' || suite === 'operator');
  const hasFailed = (steps.length > 0 ? steps : tests).some(({ outcome }) => outcome === 'failed');
  const otherwise = steps.length > 0 ? 'success' : undefined;
  const start = startOf(buildId);
  const phases = steps.filter(({ name }) => name.endsWith(' phase'));
  const length = seconds(sumBy(phases, ({ durationSeconds = 0 }) => durationSeconds));
  const stamps = [
    ...steps.flatMap(({ failure }) => failure.map((line) => STEP_END.exec(line)?.[1])),
    ...report.findings.map((finding) => finding.end ?? finding.start),
  ].map((stamp) => parseTime(stamp ?? ''));
  return {
    state: hasFailed ? 'failure' : otherwise,
    finished: latest([...stamps, start && Math.round(start + length)]),
  };
}

const SNOWFLAKE_EPOCH = 1_288_834_974_657;

/** Prow's build ids are snowflakes: they begin with the millisecond at which they were made. */
function startOf(buildId: string): Time | undefined {
  return /^[12]\d{18}$/.test(buildId) ? Number(BigInt(buildId) >> 22n) + SNOWFLAKE_EPOCH : undefined;
}

const DURATION_LINE = /(\d{4}-\d\d-\d\dT[\d:]+Z)\W{1,12}Ran for ([\dhms]+)/g;

/** ci-operator ends by saying how long it ran. */
function startInLog(buildLog: string): Time | undefined {
  const [, time = '', duration = ''] = [...buildLog.matchAll(DURATION_LINE)].at(-1) ?? [];
  const [end, length] = [parseTime(time), parseDuration(duration)];
  return end === undefined || length === undefined ? undefined : Math.max(end - length, 0);
}

function stampOf(document: Json | undefined): Time | undefined {
  const stamp = numberAt(document, 'timestamp') ?? Number(stringAt(document, 'timestamp'));
  return stamp > 0 ? Math.round(seconds(stamp)) : undefined;
}

function typeOf(job: string): string {
  if (/^(?:pull|rehearse)-/.test(job)) return 'presubmit';
  return job.startsWith('branch-') ? 'postsubmit' : 'periodic';
}

function oneLine(name: string): string {
  return name.replace(/[\0\r\n]/g, ' ');
}
