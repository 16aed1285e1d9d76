import type { Subsystem } from '../../model/diagnosis.ts';
import { containerStartFailed } from './container-start-failed.ts';
import { crashLoop } from './crash-loop.ts';
import { ephemeralStorageEvicted } from './ephemeral-storage-evicted.ts';
import { missingConfig } from './missing-config.ts';
import { oomKilled } from './oom-killed.ts';
import { failingPods } from './pod-intervals.ts';
import { probeFailing } from './probe-failing.ts';
import { quotaExceeded } from './quota-exceeded.ts';
import { rollouts } from './rollouts.ts';
import { securityPolicyDenied } from './security-policy-denied.ts';
import { stuckTerminating } from './stuck-terminating.ts';
import { unschedulableConstraints } from './unschedulable-constraints.ts';
import { unschedulableResources } from './unschedulable-resources.ts';

export const workload: Subsystem = {
  diagnoses: [
    containerStartFailed,
    crashLoop,
    ephemeralStorageEvicted,
    missingConfig,
    oomKilled,
    probeFailing,
    quotaExceeded,
    securityPolicyDenied,
    stuckTerminating,
    unschedulableConstraints,
    unschedulableResources,
  ],
  reads: ['namespaces', 'jobs.batch', 'cronjobs.batch', 'horizontalpodautoscalers.autoscaling'],
  activities: [rollouts],
  intervals: [failingPods],
};
