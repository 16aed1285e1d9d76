// What an experiment hands to one run, on daemons or on a cluster, and what it gets back.
import type { Report } from '../model/report.ts';
import type { TrialDiagnosis } from './judge.ts';
import type { ScenarioOutcome } from './scenario.ts';

export interface TrialSite {
  /** An absolute path, for what the run leaves. */
  out: string;
  /** Where to look for programs. */
  folders: string[];
  signal: AbortSignal;
  onStep: (doing: string) => void;
}

export interface CompleteTrial {
  outcome: ScenarioOutcome;
  diagnose: (report: Report) => TrialDiagnosis;
}

/** `bundle` is relative to the place's `out`. */
export type Trial = { bundle: string } & (CompleteTrial | { failure: string });
