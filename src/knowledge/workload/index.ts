import type { Subsystem } from '../../model/diagnosis.ts';
import { crashLoop } from './crash-loop.ts';
import { failingPods } from './pod-intervals.ts';
import { probeFailing } from './probe-failing.ts';
import { rollouts } from './rollouts.ts';

export const workload: Subsystem = {
  diagnoses: [crashLoop, probeFailing],
  activities: [rollouts],
  intervals: [failingPods],
};
