import type { Subsystem } from '../../model/diagnosis.ts';
import { API_LATENCY, API_REJECTIONS, measured } from '../shared/metrics/thresholds.ts';
import { aggregatedApiUnavailable } from './aggregated-api-unavailable.ts';
import { apiRemoved } from './api-removed.ts';
import { APISERVER_EDGES } from './edges.ts';
import { instanceIntervals, restartActivities } from './instances.ts';
import { notServing } from './not-serving.ts';
import { overloaded } from './overloaded.ts';
import { rbacDenied } from './rbac-denied.ts';
import { unauthorized } from './unauthorized.ts';
import { unreachable } from './unreachable.ts';
import { webhookFailing } from './webhook-failing.ts';

export const apiserver: Subsystem = {
  diagnoses: [
    aggregatedApiUnavailable,
    apiRemoved,
    notServing,
    measured(overloaded, API_LATENCY, API_REJECTIONS),
    rbacDenied,
    unauthorized,
    unreachable,
    webhookFailing,
  ],
  edges: APISERVER_EDGES,
  reads: ['apiservices.apiregistration.k8s.io'],
  activities: [restartActivities],
  intervals: [instanceIntervals],
};
