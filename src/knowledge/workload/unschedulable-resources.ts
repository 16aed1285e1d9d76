import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entityKey } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { listOf, sentences } from '../../model/words.ts';
import { client, describe } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { citeSeen, isReplaced, whoOf } from '../shared/pods/incidents.ts';
import { lasting, reportsOf } from '../shared/pods/stalls.ts';
import { refusal, unscheduled, type Unscheduled } from '../shared/scheduling/refusals.ts';
import { requestType, shortagesIn } from './scheduling-defects.ts';
import { mentionsNodesThatAre, NODES_MISSING, schedulingDraft } from './scheduling.ts';

const rejected = defineSignal({
  id: 'workload/kubelet-lacks-resource',
  from: ['kubernetes/kubernetes pkg/kubelet/lifecycle/predicate.go'],
  anchors: ['have enough resource'],
  patterns: [/Node didn't have enough resource: (?<resource>[\w./-]+).{0,120}/],
  samples: [
    {
      line: "OutOfcpu: Node didn't have enough resource: cpu, requested: 500, used: 1900, capacity: 2000",
      resource: 'cpu',
    },
  ],
});

const atLargest = defineSignal({
  id: 'workload/node-groups-at-largest',
  from: [
    'kubernetes-sigs/cluster-autoscaler pkg/core/scaleup/orchestrator/skippedreasons.go',
    'kubernetes-sigs/cluster-autoscaler pkg/core/scaleup/orchestrator/orchestrator.go',
    'unconfirmed: max cluster cpu limit reached',
  ],
  anchors: ['max node group size reached', 'max cluster ', 'max total nodes in cluster'],
  patterns: [
    /(?:trigger scale-up|NotTriggerScaleUp).{0,600}?(?<limit>max node group size reached|max cluster [\w, ]{3,20} limit reached|max total nodes in cluster reached)/,
    /(?<limit>Max total nodes in cluster reached)/,
  ],
  samples: [
    {
      line: "pod didn't trigger scale-up: 4 node(s) had untolerated taint {gpu: true}, 1 max node group size reached",
      limit: 'max node group size reached',
    },
    { line: 'MaxNodesTotalReached: Max total nodes in cluster reached: 12' },
  ],
});

export const unschedulableResources = defineDiagnosis({
  id: 'workload/unschedulable-resources',
  summary: 'No node has enough CPU, memory, pod slots or extended resources left for a pod.',
  component: 'Workload / capacity',
  fix: "Lower the pod's requests, free some on the nodes, or add a node.",
  details:
    'Requests count, not use. Control-plane taints and what follows "preemption:" in the message are ignored. ' +
    'It is harmless once the pod is scheduled, or while an autoscaler adds a node; nodes that are down or were never built are deeper.',
  signals: [refusal, rejected, atLargest],
  canBeRoot: true,
  breaks: podsDown('starts'),
  lacks: NODES_MISSING,
  excusedBy: [
    {
      activity: 'reboot',
      scope: 'cluster',
      graceMs: minutes(5),
      when: mentionsNodesThatAre(/unschedulable|ready|unreachable/),
    },
    {
      activity: 'rollout',
      scope: 'pod',
      when: ({ entities: [workload] }, _, cluster) =>
        cluster.podsOf(workload!).some((pod) => pod.at('metadata', 'deletionTimestamp')),
    },
  ],
  find: (cluster) => [
    ...cluster
      .derive(unscheduled)
      .filter(({ obstacle }) => obstacle === 'resources')
      .map((stall) => describeShortage(stall, cluster)),
    ...rejections(cluster),
    ...describeAutoscalerLimit(cluster),
  ],
});

function nextSteps(cluster: Cluster, pod: Unscheduled['workload']): Draft['next'] {
  return [
    {
      command: `${client(cluster)} describe nodes | grep -A8 'Allocated resources'`,
      why: 'shows what is requested on each node already',
    },
    { command: describe(cluster, 'pod', pod), why: 'shows what the pod requests' },
  ];
}

function describeShortage(stall: Unscheduled, cluster: Cluster): Draft {
  const { reason, nodes, latest } = stall;
  const lacking = distinct(shortagesIn(reason).map(({ resource }) => resource));
  const { meaning, history, ...draft } = schedulingDraft(stall, cluster);
  const what = !meaning && lacking.length > 0 ? ` (${listOf(lacking)})` : '';
  const limit = stall.pods[0] && cluster.derive(limitsByPod).get(stall.pods[0].name)?.at(-1);
  // The filters have shown that no cordoned node would take it.
  const mayBeOutage =
    latest.last.fields.nodeState && (nodes.length === 0 || latest.last.fields.nodeState !== 'unschedulable');
  return {
    ...draft,
    title: `No node has room${what} for ${whoOf(stall)}${meaning ? `: ${meaning}` : ''}`,
    explanation: sentences(
      `Of the nodes that it may run on, the scheduler says: ${reason}.${lasting(stall, cluster)}`,
      limit && `The autoscaler adds no node: ${limit.fields.limit}.`,
      history,
    ),
    evidence: [...(draft.evidence ?? []), ...(limit?.last.evidence ?? [])],
    confidence: mayBeOutage ? 'medium' : 'high',
    variant: lacking[0],
    next: nextSteps(cluster, stall.pods[0]),
  };
}

function limitsByPod(cluster: Cluster): Map<string | undefined, Observation<Groups>[]> {
  return groupBy(cluster.observations(atLargest), ({ pod }) => pod?.name);
}

/** The autoscaler's other reasons are about node groups that were never meant for the pod. */
function describeAutoscalerLimit(cluster: Cluster): Draft[] {
  const basis = cluster.observations(atLargest).filter(({ source }) => source.chosen);
  if (!basis[0] || cluster.derive(unscheduled).length > 0) return [];
  return [
    {
      title: 'A pod waits for a node, and the autoscaler may add none',
      explanation: `Of the node groups that would suit it, the autoscaler says: ${basis[0].fields.limit}.`,
      confidence: 'medium',
      variant: 'autoscaler-limit',
      basis,
      fix: "Raise the node group's or the autoscaler's maximum, or lower the pod's requests.",
      next: nextSteps(cluster, basis[0].pod),
    },
  ];
}

/** Pods that a kubelet turned away, because they were bound to its node past the scheduler or in a race with it. */
function rejections(cluster: Cluster): Draft[] {
  const failed = cluster.all('Pod').filter((pod) => pod.string('status', 'reason')?.startsWith('OutOf'));
  const messages = reportsOf(cluster, rejected);
  const groups = [...groupBy(failed, (pod) => entityKey(cluster.workloadOf(pod))).values()];
  return (groups.length > 0 || messages.length === 0 ? groups : [[]]).map((pods) => {
    const basis = messages.filter(({ pod }) => pods.length === 0 || pods.some(({ name }) => name === pod?.name));
    const [pod] = pods;
    const workload = pod && cluster.workloadOf(pod);
    const resource = basis[0]?.fields.resource ?? pod?.string('status', 'reason')?.replace('OutOf', '');
    const replaced = workload && !pod.source.chosen && isReplaced(workload, cluster);
    return {
      title: `The kubelet turned away ${whoOf({ workload, pods })} for lack of ${resource}`,
      explanation: "The pod was bound to a node whose other pods' requests left no room for it.",
      confidence: 'medium',
      variant: resource,
      defect: workload && !replaced ? { type: requestType(resource), object: workload } : undefined,
      basis,
      status: replaced ? 'recovered' : undefined,
      chosen: pod?.source.chosen,
      entities: pod && [...pods, workload],
      evidence: [...citeSeen(basis), ...(pod ? [pod.cite('status', 'reason')] : [])],
      harmless: replaced ? { why: 'Another pod has taken its place.' } : undefined,
      next: nextSteps(cluster, pod),
    };
  });
}
