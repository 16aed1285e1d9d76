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
