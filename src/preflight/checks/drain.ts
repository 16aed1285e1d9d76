import { client } from '../../knowledge/shared/commands.ts';
import { isPlatform } from '../../knowledge/shared/components.ts';
import { residentsOf } from '../../knowledge/shared/scheduling/filters.ts';
import { formatAmount, podAmount } from '../../kube/requests.ts';
import { podSpecOf, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { entityKey, qualifiedName } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural, shellWord } from '../../model/words.ts';
import { COLLECT_ALL, type CheckSheet, type PreflightCheck } from '../check.ts';
import { budgetsByPod, DrainSimulation, drainsNothing, isEvicted, type UnplacedPod } from '../drain-simulation.ts';

const MOST_CITED = 3;

export const drain: PreflightCheck = {
  id: 'drain',
  summary: 'The pods of any one node fit on the others, and a controller brings each back.',
  isOfDrains: true,
  run(plan, sheet) {
    const { cluster } = plan;
    if (drainsNothing(plan)) return 'a single node is not drained';
    const [nodes, pods] = [sheet.all('Node'), sheet.all('Pod')];
    if (nodes.some((node) => !node.at('status', 'allocatable')) || pods.some(({ partial }) => partial)) {
      sheet.lacks("the pods' requests and what the nodes can hold", COLLECT_ALL);
      return '';
    }
    const drained = nodes.filter(({ name }) => name === (plan.drain ?? name));
    const leaving = drained.flatMap((node) => residentsOf(node, cluster).filter(isEvicted));
    if (nodes.length === 1 && leaving.length > 0) {
      sheet.add('warning', nodes, {
        title: `${nodes[0]!.name} is the only node in the input`,
        explanation: 'With no other, every workload is down while it is drained.',
        evidence: [nodes[0]!.cite()],
        remedy: 'Plan for the outage, or add a node.',
      });
    } else {
      const simulation = new DrainSimulation(nodes, cluster);
      addStranded(
        drained.flatMap((node) => simulation.drain(node)),
        cluster,
        sheet,
      );
    }
    addLost(leaving, plan.drain !== undefined, cluster, sheet);
    return `${plural(leaving.length, 'pod')} on ${plural(drained.length, 'node')}`;
  },
};

function addStranded(unplaced: readonly UnplacedPod[], cluster: Cluster, sheet: CheckSheet): void {
  const workloadsOf = (some: readonly UnplacedPod[]): string =>
    listOf(distinct(some.map(({ pod }) => qualifiedName(cluster.workloadOf(pod)))));
  const nodesOf = (some: readonly UnplacedPod[]): string[] => distinct(some.map(({ node }) => node.name));
  const cite = ({ pod }: UnplacedPod): Evidence => pod.cite();
  const budgetOf = ({ pod }: UnplacedPod): Resource | undefined => cluster.derive(budgetsByPod).get(pod)?.[0];

  // A budget lets the next pod go only when the one before it is ready on another node.
  for (const [budget, under] of groupBy(unplaced, budgetOf)) {
    const allowed = budget?.number('status', 'disruptionsAllowed');
    const stuck = [...groupBy(under, ({ node }) => node).values()]
      .filter((each) => allowed && each.length > allowed)
      .flat();
    if (!budget || !stuck[0]) continue;
    sheet.add('blocker', [budget, ...stuck.map(({ node }) => node)], {
      title: `The drain of ${listOf(nodesOf(stuck))} will hang on budget ${qualifiedName(budget)}`,
      explanation: `The budget lets ${plural(allowed!, 'pod')} go at a time, and the next must wait for a replacement that no other node can take.`,
      evidence: [budget.cite('status', 'disruptionsAllowed'), cite(stuck[0])],
      remedy: 'Add a node that its pods can use.',
    });
  }
  for (const [resource, group] of groupBy(unplaced, (each) => each.resource)) {
    if (resource) {
      const [first] = group;
      const amount = formatAmount(resource, podAmount(podSpecOf(first.pod), 'requests', resource));
      sheet.add('warning', [...group.map(({ node }) => node), ...group.map(({ pod }) => pod)], {
        title: `The other nodes lack the ${resource === 'pods' ? 'pod slots' : resource} to take the pods of ${listOf(nodesOf(group))}`,
        explanation: `Pods of ${workloadsOf(group)} would stay Pending until their node is back. ${first.pod.name} requests ${amount}.`,
        evidence: group.slice(0, MOST_CITED).map(cite),
        remedy: 'Add a node first, or lower the requests.',
        command: `${client(cluster)} describe nodes`,
      });
      continue;
    }
    // The platform puts one replica on each of its nodes on purpose.
    const pinned = group.filter(({ pod }) => !isPlatform(pod.namespace));
    for (const own of groupBy(pinned, ({ pod }) => entityKey(cluster.workloadOf(pod))).values()) {
      const workload = cluster.workloadOf(own[0].pod);
      const isAlone = cluster.podsOf(workload).every((pod) => cluster.nodeOf(pod) === own[0].node.name);
      sheet.add(isAlone ? 'warning' : 'note', workload, {
        title: `${workload.kind} ${qualifiedName(workload)} has no other node to go to from ${listOf(nodesOf(own))}`,
        explanation: `Selectors, taints, anti-affinity, host ports or volumes rule the others out, so it ${isAlone ? 'is down' : 'is a pod short'} until the node is back.`,
        evidence: [cite(own[0])],
        remedy: isAlone ? 'Plan for the outage, or give it a second node.' : undefined,
      });
    }
  }
}

function addLost(leaving: readonly Resource[], isByHand: boolean, cluster: Cluster, sheet: CheckSheet): void {
  const own = leaving.filter(({ namespace }) => !isPlatform(namespace));
  const bare = own.filter(({ owner }) => !owner);
  const are = (pods: readonly Resource[]): string =>
    `${listOf(pods.map(qualifiedName))} ${pods.length > 1 ? 'have' : 'has'}`;
  if (bare[0]) {
    sheet.add('warning', bare, {
      title: `${are(bare)} no controller`,
      explanation: 'A drain refuses such a pod without --force, which OpenShift uses, and then nothing brings it back.',
      evidence: bare.slice(0, MOST_CITED).map((pod) => pod.cite()),
      remedy: 'Save it, or run it under a Deployment or Job.',
      command: `${client(cluster)} -n ${shellWord(bare[0].namespace ?? 'default')} get pod ${shellWord(bare[0].name)} -o yaml`,
    });
  }
  const scratchOf = (pod: Resource): Part | undefined =>
    podSpecOf(pod)
      .parts('volumes')
      .find((volume) => volume.at('emptyDir'));
  const scratched = isByHand ? own.filter(scratchOf) : [];
  if (scratched[0]) {
    sheet.add('note', scratched, {
      title: `${are(scratched)} an emptyDir`,
      explanation: 'The drain needs --delete-emptydir-data, and what is in it is lost.',
      evidence: [scratchOf(scratched[0])!.cite('emptyDir')],
    });
  }
}
