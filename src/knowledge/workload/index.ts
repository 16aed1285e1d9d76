import type { Subsystem } from '../../model/diagnosis.ts';
import { measured, MEMORY } from '../shared/metrics/thresholds.ts';
import { autoscalerInactive } from './autoscaler-inactive.ts';
import { containerStartFailed } from './container-start-failed.ts';
import { controllersSilent } from './controllers-silent.ts';
import { crashLoop } from './crash-loop.ts';
import { cronJobNotRunning } from './cronjob-not-running.ts';
import { disruptionBudget } from './disruption-budget.ts';
import { WORKLOAD_EDGES } from './edges.ts';
import { ephemeralStorageEvicted } from './ephemeral-storage-evicted.ts';
import { failingOnOneNode, withdrawIfExplained } from './failing-on-one-node.ts';
import { jobFailed } from './job-failed.ts';
import { missingConfig } from './missing-config.ts';
import { oomKilled } from './oom-killed.ts';
import { failingPods } from './pod-intervals.ts';
import { probeFailing } from './probe-failing.ts';
import { quotaExceeded } from './quota-exceeded.ts';
import { quotaFull } from './quota-full.ts';
import { rolloutStalled } from './rollout-stalled.ts';
import { rollouts } from './rollouts.ts';
import { sandboxFailed } from './sandbox-failed.ts';
import { schedulerSilent } from './scheduler-silent.ts';
import { schedulingGated } from './scheduling-gated.ts';
import { securityPolicyDenied } from './security-policy-denied.ts';
import { statefulSetReference } from './statefulset-reference.ts';
import { stuckTerminating } from './stuck-terminating.ts';
import { unschedulableConstraints } from './unschedulable-constraints.ts';
import { unschedulableResources } from './unschedulable-resources.ts';
import { addLeads, badChange, latestRevisions } from './what-changed.ts';

export const workload: Subsystem = {
  diagnoses: [
    autoscalerInactive,
    containerStartFailed,
    controllersSilent,
    crashLoop,
    cronJobNotRunning,
    disruptionBudget,
    ephemeralStorageEvicted,
    failingOnOneNode,
    jobFailed,
    missingConfig,
    measured(oomKilled, MEMORY),
    probeFailing,
    quotaExceeded,
    quotaFull,
    rolloutStalled,
    sandboxFailed,
    schedulerSilent,
    schedulingGated,
    securityPolicyDenied,
    statefulSetReference,
    stuckTerminating,
    unschedulableConstraints,
    unschedulableResources,
  ],
  anomalies: [badChange],
  conclude: (ranked, cluster) => addLeads(withdrawIfExplained(ranked), cluster),
  changes: latestRevisions,
  edges: WORKLOAD_EDGES,
  reads: [
    'namespaces',
    'replicasets.apps',
    'controllerrevisions.apps',
    'configmaps',
    'secrets',
    'resourcequotas',
    'leases.coordination.k8s.io',
    'jobs.batch',
    'cronjobs.batch',
    'horizontalpodautoscalers.autoscaling',
  ],
  readsManagers: ['deployments.apps', 'statefulsets.apps', 'daemonsets.apps'],
  activities: [rollouts],
  intervals: [failingPods],
};
