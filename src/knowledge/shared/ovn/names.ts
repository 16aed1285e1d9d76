// How OVN-Kubernetes is named in a cluster and in a report.
import type { Candidate } from '../../../model/diagnosis.ts';

export const OVN_COMPONENT = 'Networking / ovn-kubernetes';
export const OVN_NAMESPACE = 'openshift-ovn-kubernetes';

/** Of an OVN pod, or of no pod that is named. */
export function isOfOvn({ entities }: Candidate): boolean {
  const objects = entities.filter(({ kind }) => kind !== 'Node');
  return objects.length === 0 || objects.some(({ name }) => /ovn/i.test(name));
}
