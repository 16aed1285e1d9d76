import type { Subsystem } from '../../model/diagnosis.ts';
import { requestFailure } from './traffic/failed-requests.ts';

/** What the graph is made from. */
export const shared: Subsystem = {
  diagnoses: [],
  signals: [requestFailure],
  reads: [
    'pods',
    'nodes',
    'events',
    'events.events.k8s.io',
    'services',
    'machines.machine.openshift.io',
    'deployments.apps',
    'daemonsets.apps',
    'statefulsets.apps',
    'clusterversions.config.openshift.io',
    'clusteroperators.config.openshift.io',
  ],
};
