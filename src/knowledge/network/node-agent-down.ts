import { generatorOf } from '../../kube/names.ts';
import { isFinished, isReady, isTerminating, isUnwell } from '../../kube/pod.ts';
import { formatRequirement, meets, requirementsOf } from '../../kube/selector.ts';
import { podSpecOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, reference, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Capability } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { minutes } from '../../model/time.ts';
import { listOf, shellWord } from '../../model/words.ts';
import { client, inNamespace, overSsh } from '../shared/commands.ts';
import { onObject } from '../shared/defects.ts';

interface Agent {
  type: 'kube-proxy-down' | 'network-plugin-down';
  /** The name of its DaemonSet, which its pods' and its unit's names start with too. */
  name: RegExp;
  breaks: Capability;
  loss: string;
}

const AGENTS: readonly Agent[] = [
  {
    type: 'kube-proxy-down',
    name: /^(?:openshift-)?kube-proxy/,
    breaks: 'proxies',
    loss: 'Service addresses there still lead to the pods of the time when it stopped.',
  },
  {
    type: 'network-plugin-down',
    name: /^(?:calico-node|canal|cilium(?!-operator|-envoy)|kube-flannel|flanneld|weave-net|aws-node(?!-term)|antrea-agent|kube-router|kindnet|kube-ovn-cni|sdn(?!-controller)|ovnkube-node)/,
    breaks: 'cni',
    loss: 'New pods there get no network, and its routes go stale.',
  },
];
// These can do kube-proxy's work, and clusters that use them often keep its DaemonSet with no node.
const REPLACES_PROXY = /^(?:cilium|kube-router|calico-node|antrea-agent|ovnkube-node|anetd)/;
const JOINING_MS = minutes(3);

export const nodeAgentDown = defineDiagnosis({
  id: 'network/node-agent-down',
  summary: 'A ready node has no running kube-proxy or network plugin.',
  component: 'Networking',
  fix: "Make the DaemonSet's selector and tolerations fit the node, or start the unit.",
  details:
    'It is found from the pods on each node, or from `systemctl status`. Old connections keep working, so calls fail only ' +
    'once the pods behind a Service are replaced. Nodes that have just joined, Windows nodes and virtual nodes are left out.',
  signals: [],
  canBeRoot: true,
  onset: 'standing',
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(3) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(3) },
  ],
  find: (cluster) => AGENTS.flatMap((agent) => [...deadUnits(agent, cluster), ...absentPods(agent, cluster)]),
});

function draftOf(
  agent: Agent,
  name: string,
  nodes: readonly Entity[],
  object: Entity | undefined,
  evidence: Evidence[],
) {
  return {
    title: `${name} is not running on ${listOf(nodes.map((node) => node.name)) || 'a node'}`,
    confidence: 'high' as const,
    variant: agent.type,
    status: 'active' as const,
    defect: object && { type: agent.type, object: reference(object) },
    evidence,
    entities: [...nodes],
    breaks: (nodes.length > 0 ? nodes : [entity('Node', '')]).map((of) => ({
      capability: agent.breaks,
      of: reference(of),
    })),
  };
}

function deadUnits(agent: Agent, cluster: Cluster): Draft[] {
  const states = cluster.pastes
    .flat()
    .filter(({ source, text }) => agent.name.test(source.unit ?? '') && /^\s*Active: /.test(text));
  return [...groupBy(states, ({ source }) => source.node).values()].flatMap((lines): Draft[] => {
    const { source, text } = lines.at(-1)!;
    if (!/Active: (?:inactive|failed|activating \(auto-restart)/.test(text)) return [];
    const node = source.node ? entity('Node', cluster.nodeNamed(source.node)) : undefined;
    // Where it runs as a pod, a unit of that name is left over.
    if (node && cluster.podsOn(node.name).some((pod) => agent.name.test(pod.name) && isReady(pod))) return [];
    const unit = source.unit!.replace(/\.service$/, '');
    const draft = draftOf(agent, unit, node ? [node] : [], node, [lines.at(-1)!.cite()]);
    return [
      {
        ...draft,
        explanation: `Its unit is stopped. ${agent.loss}`,
        chosen: source.chosen,
        defect: draft.defect && {
          ...draft.defect,
          remedy: overSsh(cluster, node?.name, `systemctl start ${shellWord(unit)}`),
        },
        next: [
          {
            command: overSsh(cluster, node?.name, `journalctl -n 50 -u ${shellWord(unit)}`),
            why: 'shows why it stopped',
          },
        ],
      },
    ];
  });
}

function absentPods(agent: Agent, cluster: Cluster): Draft[] {
  const pods = cluster.all('Pod').filter((pod) => agent.name.test(pod.name) && !isFinished(pod) && !isTerminating(pod));
  const daemonSet = cluster
    .all('DaemonSet')
    .find(({ name, manifest }) => agent.name.test(name) && !manifest && !/win/.test(name));
  const home = (daemonSet ?? pods[0])?.namespace;
  const showsAll =
    cluster.hasList('pods', home) || daemonSet?.number('status', 'desiredNumberScheduled') === pods.length;
  if (!home || !showsAll || pods.some((pod) => !cluster.nodeOf(pod))) return [];
  const isReplaced = agent.breaks === 'cni' || cluster.all('Pod').some(({ name }) => REPLACES_PROXY.test(name));
  if (pods.length === 0 && isReplaced && !wasJustRemoved(daemonSet, cluster)) return [];
  const served = new Set(pods.map((pod) => cluster.nodeOf(pod)));
  const mayBeOnItsWay = (node: Resource): boolean =>
    (cluster.age(node.createdAt) ?? Infinity) <= JOINING_MS && !wasJustRemoved(daemonSet, cluster);
  const bare = cluster
    .all('Node')
    .filter((node) => !served.has(node.name) && needsAgent(node, cluster) && !mayBeOnItsWay(node));
  const name = daemonSet?.name ?? generatorOf(pods[0]!.name) ?? pods[0]!.name;
  return isNonEmpty(bare) ? [describeBare(agent, name, bare, daemonSet, home, cluster)] : [];
}

function wasJustRemoved(daemonSet: Resource | undefined, cluster: Cluster): boolean {
  return daemonSet !== undefined && cluster.events(daemonSet).some(({ reason }) => reason === 'SuccessfulDelete');
}

function needsAgent(node: Resource, cluster: Cluster): boolean {
  const { labels, name } = node;
  const isOther =
    labels['kubernetes.io/os'] === 'windows' || labels.type === 'virtual-kubelet' || /^(?:fargate|virtual)-/.test(name);
  const isUp = isReady(node) || /NetworkPluginNotReady/.test(node.condition('Ready')?.message ?? '');
  const runsPods = cluster.podsOn(name).some((pod) => !isFinished(pod) && !(isUnwell(pod) && isTerminating(pod)));
  return !isOther && isUp && runsPods;
}

function describeBare(
  agent: Agent,
  name: string,
  nodes: NonEmpty<Resource>,
  daemonSet: Resource | undefined,
  home: string,
  cluster: Cluster,
): Draft {
  const [node] = nodes;
  const selector = daemonSet && podSpecOf(daemonSet).part('nodeSelector');
  const showsLabels = node.at('metadata', 'labels') !== undefined;
  const unmet = requirementsOf(selector?.at()).find((each) => showsLabels && !meets(each, node.labels));
  const listing = cluster.listing('pods', home);
  const evidence = [
    ...(unmet ? [selector!.cite(unmet.key)] : []),
    node.cite(),
    ...(daemonSet ? [daemonSet.cite()] : []),
    ...(listing ? [listing] : []),
  ];
  const draft = draftOf(agent, name, nodes, node, evidence);
  const label = unmet && formatRequirement(unmet);
  return {
    ...draft,
    explanation: `${label ? `Its DaemonSet runs only on nodes with ${label}, which ${node.name} lacks.` : `No pod of it is on ${node.name}.`} ${agent.loss}`,
    confidence: daemonSet ? 'high' : 'medium',
    chosen: node.source.chosen,
    // Only a risk if the nodes report their network as ready and the only evidence is a pod list, which may have been
    // trimmed.
    latent: !daemonSet && agent.breaks === 'cni' && nodes.every(isReady) ? agent.loss : undefined,
    defect: {
      ...draft.defect!,
      ...(label && { field: 'metadata.labels', expected: label }),
      remedy:
        label && nodes.length === 1 ? `${onObject(cluster, 'label', node)} --overwrite ${shellWord(label)}` : undefined,
    },
    // Its pods may be refused by a quota or by admission.
    lacks: daemonSet && !unmet ? [{ capability: 'starts', of: reference(daemonSet) }] : [],
    next: [
      {
        command: `${inNamespace(cluster, home)} describe daemonset ${shellWord(name)}`,
        why: 'shows on which nodes it may run',
      },
      { command: `${client(cluster)} get nodes --show-labels`, why: "shows the nodes' labels" },
    ],
  };
}
