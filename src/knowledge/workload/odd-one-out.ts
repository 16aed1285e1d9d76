// How a failing pod differs from its healthy siblings, and its workload from its neighbours.
import { withoutSecrets } from '../../kube/differences.ts';
import { containersOf, isReady } from '../../kube/pod.ts';
import { podSpecOf, showsSpec } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { entityKey, type Entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { minutes } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { revisionName } from '../shared/pods/revisions.ts';

const FEWEST_NEIGHBOURS = 3;
const MOST_COMPARED = 100;

/** Ready, and not between two crashes. */
export function isSteady(pod: Resource, cluster: Cluster): boolean {
  const restartedLately = containersOf(pod).some(
    ({ restarts, lastExit }) => restarts > 0 && (cluster.age(lastExit?.finishedAt) ?? 0) <= minutes(10),
  );
  return isReady(pod) && !restartedLately;
}

/** The other pods of its revision that are well. */
export function steadySiblingsOf(pod: Entity, cluster: Cluster): Resource[] {
  const revision = revisionName(pod, cluster);
  return cluster
    .podsOf(cluster.workloadOf(pod))
    .slice(0, MOST_COMPARED)
    .filter((each) => each.name !== pod.name && revisionName(each, cluster) === revision && isSteady(each, cluster));
}

/** A sentence or two, where anything stands out. */
export function howItDiffers(pod: Entity, cluster: Cluster): string | undefined {
  const failing = cluster.get(pod);
  if (!failing) return undefined;
  const siblings = steadySiblingsOf(pod, cluster);
  return siblings.length > 0 ? againstSiblings(failing, siblings, cluster) : againstNeighbours(failing, cluster);
}

function againstSiblings(pod: Resource, siblings: readonly Resource[], cluster: Cluster): string {
  const node = cluster.nodeOf(pod);
  const well = `${plural(siblings.length, 'other pod')} of its workload ${siblings.length === 1 ? 'is' : 'are'} well`;
  const isAlone = node && siblings.every((each) => (cluster.nodeOf(each) ?? node) !== node);
  return isAlone ? `${well}, and this one alone runs on ${node}.` : `${well}.`;
}

/** The settings on which the well workloads of its namespace all agree, and it does not. */
function againstNeighbours(pod: Resource, cluster: Cluster): string | undefined {
  if (!showsSpec(pod)) return undefined;
  const own = entityKey(cluster.workloadOf(pod));
  const neighbours = (cluster.derive(steadyByNamespace).get(pod.namespace) ?? [])
    .filter((each) => entityKey(cluster.workloadOf(each)) !== own)
    .slice(0, MOST_COMPARED)
    .map(settingsOf);
  const odd = [...settingsOf(pod)].flatMap(([name, value]) => {
    const theirs = neighbours.flatMap((settings) => settings.get(name) ?? []);
    const [usual, other] = distinct(theirs);
    if (theirs.length < FEWEST_NEIGHBOURS || other !== undefined || usual === value) return [];
    return [
      `${name} is ${withoutSecrets(value, name)} where ${theirs.length} well workloads have ${withoutSecrets(usual!, name)}`,
    ];
  });
  return odd.length > 0 ? `Its ${listOf(odd, 2)}.` : undefined;
}

/** One pod for each workload. */
function steadyByNamespace(cluster: Cluster): Map<string | undefined, Resource[]> {
  const steady = cluster.all('Pod').filter((pod) => showsSpec(pod) && isSteady(pod, cluster));
  const firsts = [...groupBy(steady, (pod) => entityKey(cluster.workloadOf(pod))).values()].map(([first]) => first);
  return groupBy(firsts, ({ namespace }) => namespace);
}

function settingsOf(pod: Resource): Map<string, string> {
  const spec = podSpecOf(pod);
  const settings = [
    ...spec.parts('containers', 0, 'env').map((each) => [each.string('name'), each.string('value')]),
    ['dnsPolicy', spec.string('dnsPolicy')],
    ['runAsUser', spec.number('securityContext', 'runAsUser')?.toString()],
  ];
  return new Map(settings.flatMap(([name, value]) => (name && value ? [[name, value] as const] : [])));
}
