import { isFinished, isReady, isTerminating } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { earliest, elapsed, minutes, type Time } from '../../model/time.ts';
import { sentences, shorten } from '../../model/words.ts';
import { client, describe } from '../shared/commands.ts';
import { ofPods, podsDown } from '../shared/needs.ts';
import { whoOf } from '../shared/pods/incidents.ts';
import { lasting } from '../shared/pods/stalls.ts';
import { hasVariant } from '../shared/predicates.ts';
import { refusal, unscheduled, type Unscheduled } from '../shared/scheduling/refusals.ts';
import { mentionsNodesThatAre, NODES_MISSING, schedulingDraft } from './scheduling.ts';

const MEANINGS: Record<string, string> = {
  claim: 'its volume claim is not bound',
  'claim-in-use': 'another pod uses its volume, which only one pod may',
  devices: 'no node has the devices that its resource claims ask for',
  'node-state': 'the nodes that it could use are unwell',
  cordoned: 'the nodes that it could use are cordoned',
  'volume-zone': 'its volume cannot be reached from the nodes that it could use',
  'anti-affinity': 'each node that it could use has a pod that it must avoid',
  'pod-affinity': 'no node has the pods that it must run beside',
  'topology-spread': 'its topology spread rules out the nodes',
  'host-port': 'its host port is taken on each node',
  taint: "it does not tolerate the nodes' taints",
  selector: 'no node that it may use matches its node selector or affinity',
  'control-plane-only': 'there are only control-plane nodes',
  'no-nodes': 'there are no nodes',
  outdated: 'its claims are bound now, and the input does not show what else is in the way',
};

const ONLY_A_SYMPTOM = /^(?:node-state|no-nodes|other|outdated)$/;
const HAS_OTHER_REASONS = /^(?:cordoned|control-plane-only)$/;

export const unschedulableConstraints = defineDiagnosis({
  id: 'workload/unschedulable-constraints',
  summary: 'Taints, selectors, affinity, topology spread or host ports keep a pod off every node.',
  component: 'Workload / scheduling',
  fix: "Correct the pod's selector, tolerations or affinity, or label, untaint or add a node that fits them.",
  details:
    "It is expected of a rollout's extra replica and of a replica whose node is being rebooted. Taints under " +
    "node.kubernetes.io are symptoms of a node's state, and an unbound claim or missing workers are deeper causes.",
  signals: [refusal],
  canBeRoot: true,
  breaks: podsDown('starts'),
  lacks: [...NODES_MISSING, ofPods('stores', { when: hasVariant('claim') })],
  excusedBy: [
    { activity: 'rollout', scope: 'pod', when: (_, finding, cluster) => waitsForPredecessor(finding, cluster) },
    {
      activity: 'reboot',
      scope: 'cluster',
      graceMs: minutes(5),
      when: mentionsNodesThatAre(/unschedulable|ready|unreachable/),
    },
  ],
  find: (cluster) =>
    cluster
      .derive(unscheduled)
      .filter(({ obstacle }) => obstacle !== 'resources')
      .map((stall) => describeRefusal(stall, cluster)),
});

/**
 * The new pod of a rollout may need the place of an old one. That ends only if some pod is leaving or still starting.
 */
function waitsForPredecessor({ variant = '', entities, basis }: Candidate, cluster: Cluster): boolean {
  if (!/^(?:anti-affinity|host-port|topology-spread|claim-in-use)$/.test(variant)) return false;
  if (basis.at(-1)?.last.matched.includes('missing required label')) return false;
  const workload = entities[0] && cluster.get(cluster.workloadOf(entities[0]));
  if (workload?.number('spec', 'replicas') === undefined || workload.source.chosen) return true;
  return cluster
    .podsOf(workload)
    .some((pod) => !isFinished(pod) && cluster.nodeOf(pod) && (isTerminating(pod) || !isReady(pod)));
}

/** When the first of the nodes that are joining now, within their usual time, began to. */
function joinsUnderWay(cluster: Cluster): Time | undefined {
  const running = cluster
    .activities('node-join')
    .filter(({ start, end, usualMs }) => end === undefined && (cluster.age(start) ?? 0) <= usualMs);
  return earliest(running.map(({ start }) => start));
}

function awaitsJoiningNode({ seen, start }: Unscheduled, cluster: Cluster): Draft['harmless'] {
  const since = cluster.derive(joinsUnderWay);
  const namesUnready = seen.some(({ fields }) => /ready|network/.test(fields.nodeState ?? ''));
  return since !== undefined && namesUnready && (elapsed(start, since) ?? 0) <= minutes(1)
    ? { why: 'It waits for a node that is joining, still within its usual time.' }
    : undefined;
}

function describeRefusal(stall: Unscheduled, cluster: Cluster): Draft {
  const { obstacle, reason, nodes, isOutdated } = stall;
  const said = isOutdated ? 'Its last message is from before the claims were bound.' : `It says: ${reason}.`;
  const { meaning = MEANINGS[obstacle] ?? shorten(reason, 120), history, ...draft } = schedulingDraft(stall, cluster);
  return {
    ...draft,
    title: `The scheduler finds no node for ${whoOf(stall)}: ${meaning}`,
    explanation: sentences(`${said}${lasting(stall, cluster)}`, history),
    confidence: nodes.length > 0 && draft.defect ? 'high' : confidenceIn(obstacle, reason),
    variant: obstacle,
    harmless: awaitsJoiningNode(stall, cluster) ?? draft.harmless,
    canBeRoot: obstacle !== 'claim' && obstacle !== 'outdated',
    missing: obstacle === 'node-state' && cluster.all('Node').length === 0 ? ["the nodes' conditions"] : undefined,
    next: [
      { command: describe(cluster, 'pod', stall.pods[0]), why: 'shows its selector, tolerations and volumes' },
      {
        command: `${client(cluster)} get nodes -o custom-columns=NAME:.metadata.name,TAINTS:.spec.taints,LABELS:.metadata.labels`,
        why: 'shows what the nodes offer',
      },
    ],
  };
}

function confidenceIn(obstacle: string, reason: string): Draft['confidence'] {
  if (ONLY_A_SYMPTOM.test(obstacle)) return 'low';
  const isTaintUnnamed = obstacle === 'taint' && !reason.includes('{');
  return isTaintUnnamed || HAS_OTHER_REASONS.test(obstacle) ? 'medium' : 'high';
}
