import type { Cluster } from '../../model/cluster.ts';
import type { Candidate, Dependence } from '../../model/diagnosis.ts';
import { isComponent } from '../shared/components.ts';
import { ofCluster, ofNodes, ofPods } from '../shared/needs.ts';
import { usesHostNetwork } from '../shared/pods/uses.ts';
import { concerns } from '../shared/predicates.ts';

const NEEDS_ETCD = /etcd|apiserver|controller|scheduler|operator/;

/** Whether it still needs a cause. One that is sure of its defect, such as a wrong probe port, does not. */
export function isOpenQuestion({ defect, confidence }: Candidate): boolean {
  return !defect || confidence !== 'high';
}

/** What may be why a container dies or fails its probes. */
export const FAILING_POD_NEEDS: readonly Dependence[] = [
  ofPods('runs', { when: isOpenQuestion }),
  ofNodes('runs', { when: isOpenQuestion }),
  ofCluster('stores', {
    when: (finding) =>
      isOpenQuestion(finding) &&
      (finding.entities.every(({ kind }) => kind === 'Node') || concerns(finding, NEEDS_ETCD)),
  }),
];

/** Whether its pods are all known to be on the pod network, and not on the host's. */
export function isOnPodNetwork({ entities }: Candidate, cluster: Cluster): boolean {
  const pods = entities.flatMap((each) => (each.kind === 'Pod' && cluster.get(each)) || []);
  return (
    pods.length > 0 &&
    pods.every((pod) => usesHostNetwork(pod, cluster) === false && !isComponent(pod, 'network-plugin'))
  );
}
