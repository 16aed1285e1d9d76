// Runs a scenario several times, and sums up what the runs measured.
import { access, constants, mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { analyze } from '../engine/analyze.ts';
import { distinct, percentile } from '../model/collections.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import { requirePrograms } from './doctor.ts';
import {
  checkDiagnosis,
  meets,
  settingsOf,
  type AnyScenario,
  type CompleteTrial,
  type Injection,
  type Measurements,
  type Objective,
  type Trial,
  type TrialDiagnosis,
  type TrialSite,
} from './scenario.ts';
import { runOnCluster } from './kubernetes/scenarios.ts';
import { searchPath } from './programs.ts';
import { launch, type RunRequest } from './sandbox/launch.ts';

export interface ExperimentOptions {
  fixed: boolean;
  repeat: number;
  /** Runs at a time. */
  jobs: number;
  /** Of the first run; each further run takes the next number. */
  seed: number;
  /** `NAME=VALUE`. */
  set: string[];
  /** Folders of other builds. */
  programs: string[];
  out?: string;
  /** Ends the runs under way; those that are complete are still reported. */
  signal: AbortSignal;
  onStep: (run: number, step: string) => void;
}

export interface ExperimentRun {
  seed: number;
  bundle: string;
  injected: Injection;
  measurements: Measurements;
  objectiveMet: boolean;
  diagnosis: TrialDiagnosis;
}

/** A run that could not be carried out, which says nothing of the objective. */
interface FailedRun {
  seed: number;
  /** The logs so far. */
  bundle: string;
  failure: string;
}

export interface Experiment extends Omit<RunRequest, 'seed'> {
  schemaVersion: 1;
  objective: Objective;
  out: string;
  runs: ExperimentRun[];
  failedRuns: FailedRun[];
  distributions: Record<string, Distribution>;
}

/** Runs a scenario as often as asked, and leaves each run's bundle and report, and the result, in the output folder. */
export async function runExperiment(scenario: AnyScenario, options: ExperimentOptions): Promise<Experiment> {
  const folders = searchPath(options.programs);
  const settings = settingsOf(scenario, options.set);
  const request = {
    scenario: scenario.name,
    fixed: options.fixed,
    settings,
    programs: requirePrograms(scenario, folders),
  };
  const out = await makeOutputFolder(options.out);

  const results: (ExperimentRun | FailedRun)[] = [];
  let started = 0;
  async function work(): Promise<void> {
    while (started < options.repeat && !options.signal.aborted) {
      const [seed, number] = [options.seed + started, ++started];
      const onStep = (step: string): void => options.onStep(number, step);
      const place = { out: resolve(out, `run-${number}`), folders, signal: options.signal, onStep };
      const ending =
        'fault' in scenario
          ? await runOnCluster(scenario, seed, options.fixed, place)
          : await runOnDaemons({ ...request, seed }, place);
      if (options.signal.aborted) return;
      const bundle = join(out, `run-${number}`, ending.bundle);
      if ('failure' in ending) results.push({ seed, bundle, failure: ending.failure });
      else results.push({ seed, bundle, ...(await assess(bundle, ending, scenario.objective)) });
    }
  }
  await Promise.all(Array.from({ length: Math.min(options.jobs, options.repeat) }, work));

  results.sort((a, b) => a.seed - b.seed);
  const runs = results.filter((result) => 'diagnosis' in result);
  const failedRuns = results.filter((result) => 'failure' in result);
  const { objective } = scenario;
  const experiment: Experiment = {
    schemaVersion: 1,
    ...request,
    objective,
    out,
    runs,
    failedRuns,
    distributions: distributionsOf(runs),
  };
  await writeJson(join(out, 'result.json'), experiment);
  return experiment;
}

async function runOnDaemons(request: RunRequest, place: TrialSite): Promise<Trial> {
  const ending = await launch(request, place);
  if (!place.signal.aborted) await writeFiles(join(place.out, 'bundle'), ending.files);
  if ('failure' in ending) return { bundle: 'bundle', failure: ending.failure };
  return {
    bundle: 'bundle',
    outcome: ending.outcome,
    diagnose: (report) => checkDiagnosis(report, ending.outcome.injected),
  };
}

async function assess(
  bundle: string,
  { outcome, diagnose }: CompleteTrial,
  objective: Objective,
): Promise<Omit<ExperimentRun, 'seed' | 'bundle'>> {
  const report = await analyze([bundle]);
  await writeJson(join(dirname(bundle), 'report.json'), report);
  const rounded = Object.entries(outcome.measurements).map(([name, value]) => [
    name,
    value && Number(value.toFixed(2)),
  ]);
  const measurements = Object.fromEntries(rounded) as Measurements;
  const { injected } = outcome;
  return { injected, measurements, objectiveMet: meets(objective, measurements), diagnosis: diagnose(report) };
}

function distributionsOf(runs: ExperimentRun[]): Record<string, Distribution> {
  const names = distinct(runs.flatMap(({ measurements }) => Object.keys(measurements)));
  return Object.fromEntries(
    names.map((name) => [name, distributionOf(runs.map((run) => run.measurements[name] ?? null))]),
  );
}

export async function makeOutputFolder(out: string | undefined): Promise<string> {
  if (out === undefined) return mkdtemp(join(tmpdir(), 'faultline-lab-'));
  try {
    await mkdir(out, { recursive: true });
    await access(out, constants.W_OK);
  } catch (error) {
    throw new UsageError(`--out ${out}: cannot write there (${messageOf(error)}).`);
  }
  if ((await readdir(out)).length > 0) throw new UsageError(`--out ${out}: the folder is not empty. Give a new one.`);
  return out;
}

async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
}

function writeJson(path: string, value: unknown): Promise<void> {
  return writeFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

export interface Distribution {
  /** Runs in which the thing measured never happened. The figures are those of the others. */
  never: number;
  min: number | null;
  median: number | null;
  p90: number | null;
  max: number | null;
}

export function distributionOf(values: (number | null)[]): Distribution {
  const known = values.filter((value) => value !== null);
  const at = (percent: number): number | null => percentile(known, percent) ?? null;
  return {
    never: values.length - known.length,
    min: at(0),
    median: at(50),
    p90: at(90),
    max: at(100),
  };
}
