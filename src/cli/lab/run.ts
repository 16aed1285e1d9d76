import { runExperiment, type ExperimentOptions } from '../../lab/experiment.ts';
import { findScenario } from '../../lab/scenarios/index.ts';
import { experimentLines } from '../../lab/text.ts';
import { printAs, warn } from '../output.ts';
import { startProgress } from '../progress.ts';
import { abortOnSignals, reportInterruption } from './signals.ts';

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
