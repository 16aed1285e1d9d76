// Pods and other objects that the API server's admission refuses.
import type { Cluster } from '../../model/cluster.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Fields, Signal } from '../../model/signal.ts';
import { affectedBy, draftOf, isDirect, type Incident } from '../shared/pods/incidents.ts';
import { CONFIGURING, harmlessOnceOver, reportsOf, stallsOf } from '../shared/pods/stalls.ts';

export function rejectionsOf<F extends Fields>(cluster: Cluster, signal: Signal<F>): Incident<F>[] {
  const reports = reportsOf(cluster, signal);
  // A controller's log repeats its events, and does not name their object in any standard way.
  const isNamed = (each: Observation): boolean => each.source.about !== undefined && isDirect(each);
  const named = reports.filter(isNamed);
  return stallsOf(cluster, named.some(affectedBy) ? named : reports.map(withoutWriter), CONFIGURING);
}

// A pod that logs a rejection, as a deployer or an operator does, is not the one that was rejected.
function withoutWriter<F extends Fields>(report: Observation<F>): Observation<F> {
  const { medium, about } = report.source;
  return medium === 'log' && !about ? { ...report, pod: undefined, subject: undefined } : report;
}

export function rejectionDraft(incident: Incident): Partial<Draft> {
  const { workload, pods } = incident;
  const hasNoPod = workload?.namespace && pods.length === 0;
  return {
    ...draftOf(incident),
    // With no pod to match its selector, a Service is known only by sharing the workload's name.
    related: hasNoPod ? [entity('Service', workload.name, workload.namespace)] : [],
    harmless: harmlessOnceOver(incident, 'A later attempt was admitted, or none is made any more.'),
  };
}
