// What a scenario is: its settings, its objective, and how a run's report is held against the fault that was injected.
import { distinct } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import type { Finding, Report, Verdict } from '../model/report.ts';
import type { Fault } from './kubernetes/faults/fault.ts';
import type { Lab } from './parts/lab.ts';
import type { Program } from './programs.ts';

export type Settings = Record<string, number | string>;

/** The unit is in the name. Null stands for something that had not happened when the run stopped watching. */
export type Measurements = Record<string, number | null>;

export interface Objective {
  text: string;
  measurement: string;
  atMost: number;
}

/** What a run did to the daemons. It is kept beside the bundle, never in it. */
export interface Injection {
  description: string;
  /** The diagnosis that must rank first. Without one, the analyser must name no cause at all. */
  cause?: string;
  /** Diagnoses that are also true of this fault, and may be further causes. */
  alsoTrue?: string[];
  /** The member or node that the cause must name. */
  victim?: string;
}

export interface ScenarioOutcome {
  injected: Injection;
  measurements: Measurements;
}

export interface Scenario<S extends Settings = Settings> {
  name: string;
  summary: string;
  /** What `--fixed` changes. */
  fix: string;
  programs: Program[];
  objective: Objective;
  /** The defaults of what `--set` may change. */
  settings: S;
  /** The values allowed for each setting that is a word. */
  choices?: Record<string, string[]>;
  /** Runs inside the namespaces. */
  run(lab: Lab, settings: S): Promise<ScenarioOutcome>;
}

/** A fault of an application on Kubernetes. */
export interface ClusterScenario extends Omit<Scenario, 'run'> {
  fault: Fault;
}

export type AnyScenario = Scenario | ClusterScenario;

export function defineScenario<S extends Settings>(scenario: Scenario<S>): Scenario {
  return scenario;
}

const MOST_SECONDS = 300;
const MOST_OTHERWISE = 100_000;

/** A scenario's defaults with `NAME=VALUE` assignments applied. */
export function settingsOf(scenario: AnyScenario, assignments: string[]): Settings {
  const settings = { ...scenario.settings };
  for (const assignment of assignments) {
    const [, name = assignment, value = ''] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    if (!Object.hasOwn(settings, name)) {
      const known = Object.keys(settings).join(', ') || 'none';
      throw new UsageError(`--set ${assignment}: ${scenario.name} has no such setting. It has: ${known}.`);
    }
    settings[name] = parseValue(name, value, scenario.choices?.[name]);
  }
  return settings;
}

function parseValue(name: string, value: string, choices: string[] | undefined): string | number {
  if (choices) {
    if (choices.includes(value)) return value;
    throw new UsageError(`--set ${name}=${value}: give ${choices.join(' or ')}.`);
  }
  const most = name.endsWith('Seconds') ? MOST_SECONDS : MOST_OTHERWISE;
  if (/^[1-9]\d*$/.test(value) && Number(value) <= most) return Number(value);
  throw new UsageError(`--set ${name}=${value}: give a whole number from 1 to ${most}.`);
}

// What an experiment hands to one run, on daemons or on a cluster, and what it gets back.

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

export interface TrialDiagnosis {
  verdict: Verdict;
  /** In rank order. */
  causes: Pick<Finding, 'id' | 'title'>[];
  matches: boolean;
  /** How it differs from what was injected. */
  mismatch?: string;
}

export function meets({ measurement, atMost }: Objective, measurements: Measurements): boolean {
  return (measurements[measurement] ?? Infinity) <= atMost;
}

export function checkDiagnosis(
  { verdict, findings }: Pick<Report, 'verdict' | 'findings'>,
  injected: Injection,
): TrialDiagnosis {
  const causes = findings.filter(({ role }) => role === 'cause');
  const mismatch = mismatchOf(causes, injected);
  return { verdict, causes: causes.map(({ id, title }) => ({ id, title })), matches: !mismatch, mismatch };
}

function mismatchOf(causes: Finding[], { cause, alsoTrue = [], victim }: Injection): string | undefined {
  const [top] = causes;
  if (top?.id !== cause) return `expected ${cause ?? 'no cause'}`;
  if (victim && !top?.entities.some(({ name }) => name === victim)) return `expected it to name ${victim}`;
  const untrue = distinct(causes.map(({ id }) => id)).filter((id) => id !== cause && !alsoTrue.includes(id));
  return untrue.length > 0 ? `did not expect ${untrue.join(', ')}` : undefined;
}
