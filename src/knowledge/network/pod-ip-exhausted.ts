import { isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { plural } from '../../model/words.ts';
import { client, onNode } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { degrades, ofPods } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { clientsOf, firstHand, howOften, lasts } from '../shared/noise.ts';
import { isPassed, SANDBOX } from '../shared/pods/stalls.ts';
import { usesHostNetwork } from '../shared/pods/uses.ts';

const noAddress = defineSignal({
  id: 'network/no-address-left',
  from: [
    'containernetworking/plugins plugins/ipam/host-local/backend/allocator/allocator.go',
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/allocator/ip/allocator.go',
    'ovn-kubernetes/ovn-kubernetes@2021 go-controller/pkg/ovn/ipallocator/allocator.go',
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/clustermanager/node/subnet_allocator.go',
    'k8snetworkplumbingwg/whereabouts pkg/allocate/allocate.go',
    'aws/amazon-vpc-cni-k8s cmd/routed-eni-cni-plugin/cni.go',
    'kubernetes/kubernetes pkg/controller/nodeipam/ipam/cidrset/cidr_set.go',
    'unconfirmed: the wordings of Calico, Cilium and Azure CNI',
  ],
  anchors: [
    'no IP addresses available',
    'range is full',
    'address pool exhausted',
    'no subnets available',
    'Could not allocate IP in range',
    'failed to assign an IP address',
    'InsufficientFreeAddresses',
    'no available IP/Prefix addresses',
    'CIDRNotAvailable',
    'no remaining CIDRs',
    'No available addresses',
    'No more free affine blocks',

    'no IPs currently available',
  ],
  patterns: [
    /no IP addresses available in (?:range set: (?<range>[\w.:-]*\w)|network)/,
    // "range is full" counts only as a whole error. After another word, as in "port range is full", it is something
    // else.
    /(?<subnets>(?<!\w )no subnets available|CIDRNotAvailable|no remaining CIDRs left)/i,
    /(?<cloud>failed to assign an IP address to container|InsufficientFreeAddresses\w*|no available IP\/Prefix addresses|Failed to allocate address: No available addresses)/,
    /(?<!\w )range is full|subnet address pool exhausted|Could not allocate IP in range|No more free affine blocks|no IPs currently available/,
  ],
  fields: ({ range, subnets, cloud }, message) =>
    /failed to allocate a (?:serviceIP|nodePort)/.test(message)
      ? undefined
      : { range, variant: (subnets && 'node-subnets') ?? (cloud && 'cloud-subnet') ?? 'node-range' },
  samples: [
    {
      line: 'failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.254',
      range: '10.244.1.1-10.244.1.254',
    },
    { line: 'failed to run CNI IPAM ADD: no IP addresses available in network: openshift-sdn', variant: 'node-range' },
    {
      line: 'failed to assign pod addresses for pod shop/cart on switch: worker-1, err: range is full',
      variant: 'node-range',
    },
    { line: 'error allocating network for node worker-9: no subnets available', variant: 'node-subnets' },
    { line: 'CIDRNotAvailable: Node worker-9 status is now: CIDRNotAvailable', variant: 'node-subnets' },
    { line: 'add cmd: failed to assign an IP address to container', variant: 'cloud-subnet' },
  ],
});

export const podIpExhausted = defineDiagnosis({
  id: 'network/pod-ip-exhausted',
  summary: 'No pod address is free on a node, or no subnet is free for a new node.',
  component: 'Networking',
  fix: 'Release leaked reservations (under /var/lib/cni/networks) or run fewer pods on the node; for subnets, enlarge the cluster network or the cloud subnet.',
  details:
    'A full range with few pods on the node is a leak. A cloud plugin that is short of addresses for seconds while it attaches more is harmless.',
  signals: [noAddress],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofPods('starts'), degrades(['network'])],
  find: (cluster) =>
    incidents(firstHand(cluster.observations(noAddress)), (seen) => nodeOf(seen, cluster)).map((seen) =>
      describeShortage(seen, cluster),
    ),
});

/** A controller that hands out addresses writes about a node other than its own. */
function nodeOf({ node, source, first }: Observation, cluster: Cluster): string | undefined {
  const named = /(?:for node|on switch:|on node:?|node=)\s?"?([\w.-]*\w)/.exec(first.message)?.[1];
  if (named) return cluster.nodeNamed(named);
  return source.pod && !source.about && /master|control|manager/.test(source.pod) ? undefined : node;
}

const TITLES: Record<string, string> = {
  'node-range': 'No pod address is free on',
  'cloud-subnet': 'The cloud network has no address left for pods on',
  'node-subnets': 'The cluster network has no subnet left for',
};

function describeShortage(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const node = nodeOf(seen[0], cluster);
  const variant = String(seen[0].fields.variant);
  const range = seen.find(({ fields }) => fields.range)?.fields.range;
  const holders = node
    ? cluster
        .podsOn(node)
        .filter((pod) => !isFinished(pod) && pod.string('status', 'podIP') && !usesHostNetwork(pod, cluster))
    : [];
  const isLeak = String(range).endsWith('.254') && holders.length > 0 && holders.length < 100;
  const pods = clientsOf(seen);
  const allStarted =
    pods.length > 0 &&
    pods.every(
      (pod) =>
        cluster.events(pod).some(({ reason }) => reason === 'Started') &&
        cluster.get(pod)?.string('status', 'phase') !== 'Pending',
    );
  const isOver =
    allStarted ||
    seen.every(
      (each) => each.status === 'recovered' || (each.source.medium === 'event' && isPassed(each, SANDBOX, cluster)),
    );
  return {
    title: `${TITLES[variant]} ${node ?? 'a node'}`,
    explanation: `Allocation${range ? ` from ${range}` : ''} failed ${howOften(seen)}.${isLeak ? ` The input shows only ${plural(holders.length, 'pod')} with an address there, which points at leaked reservations.` : ''}`,
    confidence: variant === 'cloud-subnet' ? 'medium' : 'high',
    variant: isLeak ? 'leak' : variant,
    basis: seen,
    status: isOver ? 'recovered' : undefined,
    entities: [nodeEntity(node), ...pods.slice(0, 5)],
    harmless: isOver && !lasts(seen) ? { why: 'An address was found on a later try.', unless: 'harm' } : undefined,
    next: [
      variant === 'node-range'
        ? {
            command: onNode(cluster, node, 'ls -R /var/lib/cni/networks'),
            why: 'shows the reservations, to compare with the pods that run',
          }
        : {
            command: `${client(cluster)} get nodes -o 'custom-columns=NAME:.metadata.name,CIDR:.spec.podCIDR,OVN:.metadata.annotations.k8s\\.ovn\\.org/node-subnets,PODS:.status.allocatable.pods'`,
            why: 'shows how the addresses are shared out',
          },
    ],
  };
}
