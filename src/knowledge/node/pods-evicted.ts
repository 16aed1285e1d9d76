import type { Cluster } from '../../model/cluster.ts';
import { distinct, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Resource } from '../../model/resource.ts';
import { plural } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { nodeEntity } from '../shared/nodes/state.ts';

export const podsEvicted = defineDiagnosis({
  id: 'node/pods-evicted',
  summary: 'Pods were evicted by their kubelet, and the input does not show what ran short.',
  component: 'Node / kubelet',
  fix: "Relieve the shortage that the pods' message names, then delete them.",
  details:
    'A table shows only "Evicted". Where the message is there, the eviction is reported under the pressure that it names. ' +
    'Evicted pods stay listed long after the pressure is over.',
  signals: [],
  canBeRoot: false,
  find(cluster) {
    const evicted = cluster
      .all('Pod')
      .filter((pod) => pod.string('status', 'reason') === 'Evicted' && !pod.string('status', 'message'));
    return isNonEmpty(evicted) ? [describeEvictions(evicted, cluster)] : [];
  },
});

function describeEvictions(pods: NonEmpty<Resource>, cluster: Cluster): Draft {
  return {
    title: `${plural(pods.length, 'pod was', 'pods were')} evicted`,
    explanation:
      'A kubelet evicts pods when its node is short of memory, disk or process ids, or when a pod exceeds its storage limit.',
    confidence: 'medium',
    status: 'unknown',
    chosen: pods[0].source.chosen,
    entities: [...distinct(pods.map((pod) => cluster.nodeOf(pod))).map(nodeEntity), ...pods],
    evidence: pods.slice(0, 4).map((pod) => pod.cite('status', 'reason')),
    measurements: { evictedPods: pods.length },
    next: [{ command: describe(cluster, 'Pod', pods[0]), why: 'its message names what ran short' }],
  };
}
