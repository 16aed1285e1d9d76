import type { Subsystem } from '../../model/diagnosis.ts';
import { instanceIntervals, restartActivities } from './instances.ts';
import { unreachable } from './unreachable.ts';

export const apiserver: Subsystem = {
  diagnoses: [unreachable],
  activities: [restartActivities],
  intervals: [instanceIntervals],
};
