import { basename, join } from 'node:path';
import type { ClusterScenario, Trial, TrialSite } from '../scenario.ts';
import { KUBERNETES_PROGRAMS } from './application/install.ts';
import { scenarioName } from './faults/fault.ts';
import { FAULTS } from './faults/index.ts';
import { MONITORED_SECONDS } from './metrics/monitoring.ts';
import { drawPlan } from './sweep/plan.ts';
import { LASTING_SECONDS, record } from './sweep/record.ts';
import { describeFault, judgeCapture } from './sweep/score.ts';
import { FORMS, readTruth } from './sweep/truth.ts';

export const CLUSTER_SCENARIOS: ClusterScenario[] = FAULTS.map((fault) => ({
  name: scenarioName(fault),
  summary: fault.summary,
  fix: 'no fault',
  programs: KUBERNETES_PROGRAMS,
  objective: {
    text: `no harm lasts ${fault.monitored ? MONITORED_SECONDS : LASTING_SECONDS} s`,
    measurement: 'lastingHarms',
    atMost: 0,
  },
  settings: {},
  fault,
}));

/** A sweep of one step. The bundle is what `collect` wrote. */
export async function runOnCluster(
  { fault }: ClusterScenario,
  seed: number,
  fixed: boolean,
  options: TrialSite,
): Promise<Trial> {
  const plan = drawPlan(seed, [fault], 1);
  const steps = plan.steps.map((step) => (fixed ? { ...step, faults: [] } : step));
  const {
    captures: [folder],
    failures,
  } = await record({ ...plan, steps }, { ...options, onFailure: () => undefined });
  if (!folder) return { bundle: 'logs', failure: failures.join('; ') };

  const { faults } = await readTruth(folder);
  const description = faults.map((each) => `${each.victim}: ${each.description}`).join() || 'nothing';
  return {
    bundle: join(basename(folder), FORMS.collect),
    outcome: { injected: { description }, measurements: { lastingHarms: faults.length } },
    diagnose(report) {
      const { verdict, causes, misses } = judgeCapture(report, faults);
      const mismatch =
        misses.length > 0 ? `expected ${faults.map(describeFault).join() || 'no cause'} alone` : undefined;
      return { verdict, causes: causes.map(({ id, title }) => ({ id, title })), matches: !mismatch, mismatch };
    },
  };
}
