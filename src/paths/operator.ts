// From a cluster operator to the workloads in its namespaces.
import { harmTo } from '../graph/harm.ts';
import { namespacesOf } from '../knowledge/operator/operands.ts';
import { isFinished } from '../kube/pod.ts';
import { isController } from '../kube/workload.ts';
import { uniqueEntities, type Entity } from '../model/entity.ts';
import type { Resource } from '../model/resource.ts';
import { shellWord, shorten } from '../model/words.ts';
import { addPods } from './pods-and-nodes.ts';
import { broken, sound, unknown, type HopOutcome, type Walk } from './walk.ts';
import { walkWorkload, workloadState } from './workload.ts';

export function walkOperator(walk: Walk, operator: Resource): void {
  const { cluster } = walk;
  walk.add('operator', operator, operatorState(walk, operator));
  const namespaces = new Set(namespacesOf(operator.name, cluster).map(({ name }) => name));
  const isIts = ({ namespace = '' }: Entity): boolean => namespaces.has(namespace);
  const pods = cluster.all('Pod').filter((pod) => isIts(pod) && !isFinished(pod));
  const workloads = uniqueEntities([
    ...['Deployment', 'StatefulSet', 'DaemonSet'].flatMap((kind) => cluster.all(kind)).filter(isIts),
    ...pods.map((pod) => cluster.workloadOf(pod)),
  ]);
  if (workloads.length === 0) {
    const collect = `oc adm inspect ${shellWord(`clusteroperator/${operator.name}`)}`;
    return walk.add('workload', operator, unknown('the input does not show its pods', collect));
  }
  const isUnhealthy = (workload: Entity): boolean =>
    harmTo(workload, cluster).length > 0 || walk.findings.get(workload).some(({ role }) => role !== 'benign');
  for (const workload of workloads.filter(isUnhealthy)) walkWorkload(walk, workload);
  const well = workloads.filter((each) => !isUnhealthy(each));
  // Operators scale what they do not need to zero.
  for (const workload of well.filter((each) => isController(each) && cluster.podsOf(each).length > 0))
    walk.add('workload', workload, workloadState(walk, workload));
  addPods(
    walk,
    well.flatMap((each) => (isController(each) ? [] : cluster.podsOf(each).filter((pod) => !isFinished(pod)))),
  );
}

function operatorState(walk: Walk, operator: Resource): HopOutcome {
  const [available, degraded, progressing] = ['Available', 'Degraded', 'Progressing'].map((type) =>
    operator.condition(type),
  );
  const saying = (message: string): string => message && `: ${shorten(message, 300)}`;
  if (available?.status === 'False') return broken(`is not available${saying(available.message)}`, available.cite());
  if (degraded?.status === 'True') return broken(`is degraded${saying(degraded.message)}`, degraded.cite());
  const collect = walk.toGet(undefined, 'ClusterOperator');
  if (available?.status !== 'True') return unknown('does not say whether it is available', collect, operator.cite());
  if (degraded?.status !== 'False')
    return unknown('does not say whether it is degraded', collect, (degraded ?? operator).cite());
  return progressing?.status === 'True'
    ? sound(`is available, and progressing${saying(progressing.message)}`, progressing.cite())
    : sound('is available, and not degraded', available.cite());
}
