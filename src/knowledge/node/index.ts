import type { Subsystem } from '../../model/diagnosis.ts';
import { measured, NODE_DISK } from '../shared/metrics/thresholds.ts';
import { joinActivities, presumedReboots, rebootActivities } from './activities.ts';
import { clockSkew } from './clock-skew.ts';
import { diskPressure } from './disk-pressure.ts';
import { NODE_EDGES } from './edges.ts';
import { filesystemFailing } from './filesystem-failing.ts';
import { kernelStall } from './kernel-stall.ts';
import { kubeletStartFailed } from './kubelet-start-failed.ts';
import { memoryPressure } from './memory-pressure.ts';
import { notReady } from './not-ready.ts';
import { plannedReboot } from './planned-reboot.ts';
import { podsEvicted } from './pods-evicted.ts';
import { resourceLimitExhausted } from './resource-limit-exhausted.ts';
import { runtimeUnhealthy } from './runtime-unhealthy.ts';
import { summariseNodes } from './summary.ts';
import { nodeIntervals, rebootChanges } from './timeline.ts';
import { unexpectedReboot } from './unexpected-reboot.ts';

export const node: Subsystem = {
  diagnoses: [
    clockSkew,
    measured(diskPressure, NODE_DISK),
    filesystemFailing,
    kernelStall,
    kubeletStartFailed,
    memoryPressure,
    notReady,
    plannedReboot,
    podsEvicted,
    resourceLimitExhausted,
    runtimeUnhealthy,
    unexpectedReboot,
  ],
  edges: NODE_EDGES,
  reads: ['machineconfigpools.machineconfiguration.openshift.io'],
  activities: [rebootActivities, presumedReboots, joinActivities],
  intervals: [nodeIntervals],
  changes: rebootChanges,
  summary: summariseNodes,
};
