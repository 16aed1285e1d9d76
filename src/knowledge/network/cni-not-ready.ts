import { isReady } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { client, isPlainKubernetes, onNode, word } from '../shared/commands.ts';
import { durationOf, incidents, spanOf } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { notReadyMasters } from '../shared/nodes/reported.ts';
import { isControlPlane, isNodeReady, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { clientsOf, firstHand, howOften, isFollowedBy } from '../shared/noise.ts';
import { isPassed, SANDBOX } from '../shared/pods/stalls.ts';
import { hasVariant } from '../shared/predicates.ts';

const notReady = defineSignal({
  id: 'network/plugin-not-ready',
  from: [
    'cri-o/cri-o server/runtime_status.go',
    'cri-o/ocicni pkg/ocicni/ocicni.go',
    'containerd/go-cni errors.go',
    'containernetworking/cni pkg/invoke/find.go',
    'kubernetes/kubernetes@1.17 pkg/kubelet/dockershim/network/cni/cni.go',
    'k8snetworkplumbingwg/multus-cni cmd/multus-daemon/main.go',
    'flannel-io/cni-plugin flannel.go',
    'containernetworking/plugins plugins/main/bridge/bridge.go',
    'aws/amazon-vpc-cni-k8s cmd/routed-eni-cni-plugin/cni.go',
    'openshift/sdn pkg/network/common/cniserver/cniserver.go',
    'unconfirmed: Missing CNI default network',
    'unconfirmed: the wordings of Calico and Cilium',
  ],
  anchors: [
    'NetworkPluginNotReady',
    'cni plugin not initialized',
    'cni config uninitialized',
    'no networks found in',
    'Missing CNI default network',
    'No CNI configuration file',
    'for readinessindicatorfile',
    'flannel/subnet.env',
    'failed to find plugin',
    'calico/nodename',
    'connect to Cilium daemon',
    'from AddNetwork gRPC call',
    'SDN network process is not',
    'already has an IP address different',
    'incompatible CNI versions',
  ],
  patterns: [
    /(?<binary>failed to find plugin "[\w.-]+" in path(?: \[[^\]]*\])?)/,
    /(?<config>already has an IP address different from \S+|incompatible CNI versions)/,
    /(?<agent>flannel\/subnet\.env: no such file or directory|calico\/nodename: no such file|unable to connect to Cilium daemon|from AddNetwork gRPC call: .{0,200}refused|still waiting for readinessindicatorfile|SDN network process is not)/,
    /cni plugin not initialized|cni config uninitialized|[Nn]o networks found in \/\S*|Missing CNI default network|[Nn]o CNI configuration file(?: in \S+)?/,
    /NetworkPluginNotReady/,
  ],
  fields: ({ binary, config, agent }) => ({
    variant: (binary && 'binary-missing') ?? (config && 'bad-config') ?? (agent && 'agent-down') ?? 'no-config',
  }),
  samples: [
    {
      line: 'NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: No CNI configuration file in /etc/kubernetes/cni/net.d/.',
      variant: 'no-config',
    },
    { line: 'Network plugin returns error: cni plugin not initialized', variant: 'no-config' },
    { line: 'Unable to update cni config: No networks found in /etc/cni/net.d', variant: 'no-config' },
    {
      line: 'loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory',
      variant: 'agent-down',
    },
    {
      line: 'stat /var/lib/calico/nodename: no such file or directory: check that the calico/node container is running',
      variant: 'agent-down',
    },
    { line: 'failed to find plugin "loopback" in path [/opt/cni/bin]', variant: 'binary-missing' },
    {
      line: 'failed to set bridge addr: "cni0" already has an IP address different from 10.244.1.1/24',
      variant: 'bad-config',
    },
  ],
});

const PLUGIN_POD =
  /calico|canal|cilium|flannel|weave|aws-node|antrea|kube-router|kindnet|kube-ovn|multus|^sdn|^ovn|azure-c|netd/;
const USUAL_START_MS = minutes(4);

export const cniNotReady = defineDiagnosis({
  id: 'network/cni-not-ready',
  summary: "A node's network plugin is not up or has no configuration, so pods there get no network.",
  component: 'Networking',
  fix: "Get the network plugin's pod running on the node, or install a plugin if the cluster has none.",
  details:
    "It is normal for the first minutes of every boot. It is the cause only where the plugin's binary is missing, its " +
    "configuration is wrong or no plugin is installed; otherwise the failure of the node's network pod is.",
  signals: [notReady],
  canBeRoot: false,
  layer: 'request',
  breaks: [ofNodes('networks'), degrades(['network'])],
  lacks: [ofNodes('cni'), ofNodes('runs', { when: hasVariant('agent-down', 'no-config') })],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(5) },
  ],
  find(cluster) {
    const all = cluster.observations(notReady);
    // Without the Nodes, an operator's condition is the only word of their state.
    const repeated = cluster.all('Node').length > 0 ? [] : all.filter(isOperatorsReport);
    const seen = distinct([...firstHand(all), ...repeated]).flatMap((each) => onReportedNodes(each, cluster));
    const placed = seen.filter(({ node }) => node);
    // In a bundle, a message with no node is a deleted pod's event, and only repeats what its node reported.
    const used = placed.length > 0 ? seen.filter(({ node, source }) => node ?? source.chosen) : seen;
    return incidents(used, ({ node }) => node ?? placed[0]?.node).map((each) => describeNode(each, cluster));
  },
});

function isOperatorsReport({ source, first }: Observation): boolean {
  return source.medium === 'state' && notReadyMasters(first.message).length > 0;
}

/** An operator that repeats a kubelet's message names the node in its text. Its own node is beside the point. */
function onReportedNodes(seen: Observation, cluster: Cluster): Observation[] {
  const { message, matched } = seen.first;
  const masters = notReadyMasters(message).filter(({ says }) => says?.includes(matched));
  return masters.length > 0 ? masters.map(({ node }) => ({ ...seen, node: cluster.nodeNamed(node) })) : [seen];
}

/** By its Node where that is in the input, else by what the operators say now. */
function isNotReadyMaster(node: string, seen: readonly Observation[], cluster: Cluster): boolean {
  const isReadyNow = isNodeReady(nodeObject(node, cluster));
  if (isReadyNow !== undefined) return !isReadyNow && isControlPlane(node, cluster) === true;
  return seen.some(isOperatorsReport);
}

const MEANING: Record<string, string> = {
  'binary-missing': "A program that its configuration names is not in the node's CNI directory.",
  'bad-config': 'Its configuration does not fit what is on the node, as after a reset or a change of plugin.',
  'not-installed': "The cluster's pods include no network plugin, so none was installed.",
  'agent-down': "The plugin's agent is not running there.",
  'no-config': "The plugin's pod has not written its configuration there.",
};

function describeNode(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const node = seen.find((each) => each.node)?.node;
  const has = (variant: string): boolean => seen.some(({ fields }) => fields.variant === variant);
  const variant =
    ['binary-missing', 'bad-config'].find(has) ??
    (lacksPlugin(cluster) ? 'not-installed' : undefined) ??
    ['agent-down'].find(has) ??
    'no-config';
  const podsStarted = seen.every(
    (each) => each.source.chosen && each.source.medium === 'event' && isPassed(each, SANDBOX, cluster),
  );
  const isOver = podsStarted || (variant === 'no-config' && cameUp(seen, node, cluster));
  const wasBrief =
    (isOver || seen.every(({ status }) => status === 'recovered')) && (durationOf(seen) ?? 0) <= USUAL_START_MS;
  const isMisconfigured = variant !== 'agent-down' && variant !== 'no-config';
  const canBeRoot = isMisconfigured || (!isOver && isAllThatFails(seen, node, cluster));
  const isMasterDown =
    node !== undefined &&
    variant === 'no-config' &&
    seen.some(({ source }) => source.medium === 'state') &&
    isNotReadyMaster(node, seen, cluster);
  return {
    title: isMasterDown
      ? `Control-plane node ${node} is NotReady: its network plugin is not ready`
      : `The network plugin is not ready on ${node ?? 'a node'}`,
    explanation: `${isMasterDown ? 'Its kubelet gives that as the reason' : `It was reported ${howOften(seen)}`}. ${MEANING[variant]}`,
    confidence: variant === 'binary-missing' || variant === 'bad-config' ? 'high' : 'medium',
    variant,
    canBeRoot,
    defect: node && canBeRoot ? { type: 'network-plugin-down', object: entity('Node', node) } : undefined,
    basis: seen,
    status: isOver ? 'recovered' : undefined,
    entities: node ? [nodeEntity(node)] : [],
    related: variant === 'no-config' ? [] : clientsOf(seen),
    harmless: wasBrief
      ? { why: 'The plugin came up within the minutes that a start takes.', unless: 'explained' }
      : undefined,
    missing: canBeRoot ? undefined : [`the log of the network pod on ${node ?? 'that node'}`],
    next: [
      {
        command: `${client(cluster)} get pods -A -o wide --field-selector spec.nodeName=${word(node, 'NODE')}`,
        why: 'shows whether its network pod runs',
      },
      {
        command: onNode(
          cluster,
          node,
          cluster.derive(isPlainKubernetes)
            ? 'ls /etc/cni/net.d /opt/cni/bin'
            : 'ls /etc/kubernetes/cni/net.d /var/lib/cni/bin',
        ),
        why: "shows the plugin's configuration and programs",
      },
    ],
  };
}

/**
 * Whether nothing else can be the cause: the node reports it now, other nodes are ready, and no network pod on it is
 * unwell.
 */
function isAllThatFails(seen: readonly Observation[], node: string | undefined, cluster: Cluster): boolean {
  if (!node || cluster.chosen || !seen.some(({ source }) => source.medium === 'state')) return false;
  const pods = cluster.podsOn(node);
  return (
    pods.length > 0 &&
    cluster.all('Node').some(isReady) &&
    pods.every((pod) => !PLUGIN_POD.test(pod.name) || isReady(pod))
  );
}

function cameUp(seen: readonly Observation[], node: string | undefined, cluster: Cluster): boolean {
  const ready = node ? cluster.get(entity('Node', node))?.condition('Ready') : undefined;
  if (ready)
    return (
      ready.status === 'True' &&
      (elapsed(spanOf(seen).end, cluster.now) ?? 1) >= 0 &&
      !seen.some(({ source }) => source.medium === 'state')
    );
  return isFollowedBy(seen, /\bNodeReady\b|just became ready/, cluster);
}

/**
 * Whether no plugin was installed: the input lists kube-proxy and CoreDNS, CoreDNS is Pending, and no pod is a
 * plugin's.
 */
function lacksPlugin(cluster: Cluster): boolean {
  const names = cluster.all('Pod').map(({ name }) => name);
  const showsSystem = ['kube-proxy', 'coredns'].every((prefix) => names.some((name) => name.startsWith(prefix)));
  const dnsWaits = cluster
    .all('Pod')
    .every((pod) => !pod.name.startsWith('coredns') || pod.string('status', 'phase') === 'Pending');
  return showsSystem && dnsWaits && !names.some((name) => PLUGIN_POD.test(name));
}
