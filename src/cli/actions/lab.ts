// The `lab` commands.
import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { checkUp, requirePrograms } from '../../lab/doctor.ts';
import { makeOutputFolder, runExperiment, type ExperimentOptions } from '../../lab/experiment.ts';
import { CLUSTER_SCENARIOS } from '../../lab/kubernetes/scenarios.ts';
import { drawPlan } from '../../lab/kubernetes/sweep/plan.ts';
import { record } from '../../lab/kubernetes/sweep/record.ts';
import { findCaptures, score } from '../../lab/kubernetes/sweep/score.ts';
import { FORMS, type Form } from '../../lab/kubernetes/sweep/truth.ts';
import { searchPath } from '../../lab/programs.ts';
import type { ClusterScenario } from '../../lab/scenario.ts';
import { DAEMON_SCENARIOS, findScenario, SCENARIOS } from '../../lab/scenarios/index.ts';
import { checkupLines, experimentLines, scenarioLines, scoreLines } from '../../lab/text.ts';
import { UsageError } from '../../model/errors.ts';
import { plural, printable } from '../../model/words.ts';
import { printAs, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

export function listScenarios({ format }: { format: string }): Promise<void> {
  const onCluster = CLUSTER_SCENARIOS.map((scenario) => ({ ...scenario, fault: undefined }));
  return printAs(format, [...DAEMON_SCENARIOS, ...onCluster], () => scenarioLines(DAEMON_SCENARIOS, CLUSTER_SCENARIOS));
}

export async function showCheckup(names: string[], flags: { programs: string[]; format: string }): Promise<void> {
  const checkup = checkUp(names.length > 0 ? names.map(findScenario) : SCENARIOS, searchPath(flags.programs));
  if (!checkup.ready) process.exitCode = 2;
  await printAs(flags.format, checkup, checkupLines);
}

export type RunFlags = Omit<ExperimentOptions, 'signal' | 'onStep'> & { format: string };

export async function runScenario(name: string, flags: RunFlags): Promise<void> {
  const scenario = findScenario(name);
  const signal = abortOnSignals();
  const progress = startProgress();
  let doing = 'starting';
  const redraw = setInterval(() => progress.update(doing, 0), 250);
  const onStep = (run: number, step: string): void => {
    doing = flags.repeat > 1 ? `run ${run} of ${flags.repeat}: ${step}` : step;
  };
  const experiment = await runExperiment(scenario, { ...flags, signal, onStep }).finally(() => {
    clearInterval(redraw);
    progress.clear();
  });

  const { runs, failedRuns } = experiment;
  for (const { seed, failure, bundle } of failedRuns) {
    warn(`${name} with seed ${seed} could not be carried out: ${failure}\nIts logs so far are in ${bundle}.`);
  }
  if (signal.aborted) reportInterruption(signal);
  else if (failedRuns.length > 0) process.exitCode = 2;
  else if (runs.some(({ objectiveMet }) => !objectiveMet)) process.exitCode = 1;
  if (runs.length > 0 || flags.format === 'json') await printAs(flags.format, experiment, experimentLines);
}

export interface SweepFlags {
  seed: number;
  count?: number;
  out?: string;
  score: boolean;
  programs: string[];
  format: string;
}

export async function sweep(names: string[], flags: SweepFlags): Promise<void> {
  const scenarios = names.length > 0 ? [...new Set(names)].map(findClusterScenario) : CLUSTER_SCENARIOS;
  const folders = searchPath(flags.programs);
  requirePrograms({ ...(scenarios[0] as ClusterScenario), name: 'a sweep' }, folders);
  const out = resolve(await makeOutputFolder(flags.out));
  const plan = drawPlan(
    flags.seed,
    scenarios.map(({ fault }) => fault),
    flags.count,
  );

  const signal = abortOnSignals();
  // A sweep takes an hour, often in CI, so each step gets a line that stays.
  const onStep = (doing: string): void => void process.stderr.write(`${doing}\n`);
  const { captures, failures } = await record(plan, { out, folders, signal, onStep, onFailure: warn });
  onStep(`${plural(captures.length, 'capture')} in ${printable(out)}`);
  if (signal.aborted) return reportInterruption(signal);
  if (flags.score && captures.length > 0) await scoreCaptures([out], flags);
  if (failures.length > 0) process.exitCode = 2;
}

function findClusterScenario(name: string): ClusterScenario {
  const scenario = findScenario(name);
  if ('fault' in scenario) return scenario;
  throw new UsageError(`${name} has no cluster; a sweep takes the k8s- scenarios. Use \`faultline lab run ${name}\`.`);
}

export async function scoreCaptures(folders: string[], flags: { form?: Form; format: string }): Promise<void> {
  const captures = await findCaptures(folders);
  const forms = flags.form ? [flags.form] : (Object.keys(FORMS) as Form[]);
  const progress = startProgress();
  const result = await score(captures, forms, (doing) => progress.update(doing, 0)).finally(() => progress.clear());
  for (const problem of result.problems) warn(problem);
  if (result.problems.length > 0) process.exitCode = 2;
  else if (result.results.some(({ misses }) => misses.length > 0)) process.exitCode = 1;
  await printAs(flags.format, result, scoreLines);
}

function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  // Every run adds a listener, and Node would warn from the eleventh.
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort(name));
  return controller.signal;
}

function reportInterruption(signal: AbortSignal): void {
  warn('interrupted; every daemon is stopped.');
  process.exitCode = 128 + constants.signals[signal.reason as NodeJS.Signals];
}
