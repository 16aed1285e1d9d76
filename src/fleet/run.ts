import type { Time } from '../model/time.ts';
import type { Variants } from './variants.ts';

/** Prow's final states. */
export type RunState = 'success' | 'failure' | 'error' | 'aborted';

export interface RunId {
  job: string;
  /** Build ids exceed 2^53. */
  buildId: string;
}

/** The little that statistics need of every run. */
export interface RunOutcome extends RunId {
  state: RunState;
  finished: Time;
  /** The analyser's top cause, as `id` or `id:variant`; empty where it found none. */
  cause: string;
  /** That cause's title; else the failed step's own error or the failed test's assertion, if one was found. */
  title: string;
}

export interface CiRun extends RunOutcome {
  /** `periodic`, `presubmit`, `postsubmit` or `batch`. */
  type: string;
  started: Time;
  url: string;
}

/** What a run or a bug can share with another; see traits.ts. */
export interface Signature {
  traits: string[];
  /** Traits that did no harm in this run. */
  noise: string[];
}

/** All that is kept of a run. */
export interface RunRecord extends CiRun, Signature {
  variants: Variants;
  /** The tag of the release under test. */
  payload?: string;
  passedTests: string[];
  failedTests: string[];
  flakedTests: string[];
  /** The text of every failure and flake, as in search.ci's `junit.failures`. */
  junit: string;
  buildLog: string;
  /** The analyser's Report, as JSON. */
  report: string;
}

export interface Bug {
  /** `1234567` in Bugzilla, `OCPBUGS-123` in Jira, or a text file's name. */
  key: string;
  /** search.ci's words: Jira's are issues, all others bugs. */
  kind: 'bug' | 'issue';
  title: string;
  status: string;
  url: string;
  cause: string;
  traits: string[];
}

export interface BugRecord extends Bug {
  text: string;
}

export function runKey({ job, buildId }: RunId): string {
  return `${job}/${buildId}`;
}

/** An aborted run neither failed nor passed. */
export function hasFailed({ state }: Pick<RunOutcome, 'state'>): boolean {
  return state === 'failure' || state === 'error';
}
