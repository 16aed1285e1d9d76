import { isFinished, isTerminating } from '../../kube/pod.ts';
import { replicasOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Resource } from '../../model/resource.ts';
import { minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { ofCluster, ofPods } from '../shared/needs.ts';
import { leaderOf } from './leaders.ts';

export const controllersSilent = defineDiagnosis({
  id: 'workload/controllers-silent',
  summary: 'No controller manager is at work: changes to workloads are not acted on.',
  component: 'Control plane / controller manager',
  fix: 'Start kube-controller-manager again; its log says why it stopped.',
  details:
    "Its lease is not renewed, and a changed workload's observedGeneration stays behind its generation. With a lease " +
    'that is renewed, a lag is only the moment after a change. A controller manager whose pod fails is the deeper cause.',
  signals: [],
  canBeRoot: true,
  breaks: [ofPods('starts', { when: ({ latent }) => latent === undefined }), ofCluster('controls')],
  lacks: [ofCluster('controls', { leadMs: minutes(10) })],
  find(cluster): Draft[] {
    const leader = leaderOf('controller-manager', cluster);
    if (leader.isAtWork) return [];
    const isDown = leader.isAtWork === false;
    // The other controllers also stay behind while they fail to create a pod.
    const kinds = isDown ? ['Deployment', 'StatefulSet', 'DaemonSet'] : ['Deployment'];
    const neglected = kinds
      .flatMap((kind) => cluster.all(kind))
      .filter((workload) => !workload.manifest && !isTerminating(workload))
      .flatMap((workload) => {
        const evidence = citeLag(workload) ?? (isDown ? citeShortfall(workload, cluster) : undefined);
        return evidence ? [{ workload, evidence }] : [];
      });
    if (neglected.length === 0 && leader.stoppedAt === undefined) return [];
    const who = listOf(neglected.map(({ workload }) => qualifiedName(workload)));
    const unsure = neglected.length > 1 ? 'medium' : 'low';
    return [
      {
        title: `No controller manager is at work${who && `: changes to ${who} are not acted on`}`,
        explanation: leader.reason ?? 'A controller takes note of a change within seconds, and none has.',
        confidence: isDown ? 'high' : unsure,
        status: 'active',
        start: leader.stoppedAt,
        chosen: cluster.chosen,
        defect: { type: 'controller-manager-down', object: leader.home },
        latent: who ? undefined : 'Pods will not be replaced, and Services will not follow their pods.',
        lacks: leader.lacks,
        entities: neglected.map(({ workload }) => workload),
        evidence: [...leader.evidence, ...neglected.map(({ evidence }) => evidence)],
        missing: leader.missing,
        next: leader.next,
      },
    ];
  },
});

function citeLag(workload: Resource): Evidence | undefined {
  const [generation = 0, observed] = [
    workload.number('metadata', 'generation'),
    workload.number('status', 'observedGeneration'),
  ];
  if (observed !== undefined) return observed < generation ? workload.cite('status', 'observedGeneration') : undefined;
  const isUntouched = !workload.partial && generation > 0 && JSON.stringify(workload.at('status')) === '{}';
  return isUntouched && workload.at('metadata', 'uid') ? workload.cite('status') : undefined;
}

/** `get` and `describe` show no generations, but they show pods that were never made. */
function citeShortfall(workload: Resource, cluster: Cluster): Evidence | undefined {
  if (!cluster.hasList('pods', workload.namespace) && workload.number('status', 'replicas') === undefined)
    return undefined;
  const pods = cluster.podsOf(workload).filter((pod) => !isFinished(pod) && !isTerminating(pod));
  const made = cluster.hasList('pods', workload.namespace) ? pods.length : workload.number('status', 'replicas')!;
  return made < (replicasOf(workload).wanted ?? 0) ? workload.cite() : undefined;
}
