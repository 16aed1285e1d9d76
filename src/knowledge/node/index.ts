import type { Subsystem } from '../../model/diagnosis.ts';
import { joinActivities, rebootActivities } from './activities.ts';
import { plannedReboot } from './planned-reboot.ts';

export const node: Subsystem = {
  diagnoses: [plannedReboot],
  reads: ['machineconfigpools.machineconfiguration.openshift.io'],
  activities: [rebootActivities, joinActivities],
};
