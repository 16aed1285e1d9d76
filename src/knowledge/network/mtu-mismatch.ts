import type { Cluster } from '../../model/cluster.ts';
import { maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation, PastedLine } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { onNode } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { isPasted, lasts } from '../shared/noise.ts';
import { hasVariant, textOf } from '../shared/predicates.ts';
import { failedRequests } from '../shared/traffic/failed-requests.ts';
import { readLinks, readPings } from './mtu-readings.ts';

const tooSmall = defineSignal({
  id: 'network/mtu-too-small',
  from: [
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/node/default_node_network_controller.go',
    'openshift/sdn pkg/network/node/node.go',
    'torvalds/linux net/openvswitch/vport.c',
  ],
  anchors: ['too small for specified overlay', 'over-mtu packet'],
  patterns: [
    /MTU \((?<uplink>\d+)\)(?: of network interface \S+)? is too small for specified overlay MTU \((?<needed>\d+)\)/,

    /dropped over-mtu packet: (?<needed>\d+) > (?<uplink>\d+)/,
  ],
  key: ['uplink'],
  samples: [
    { line: 'MTU (1400) of network interface br-ex is too small for specified overlay MTU (1458)', uplink: '1400' },
    { line: 'interface MTU (1400) is too small for specified overlay MTU (1500)', needed: '1500' },
    { line: 'openvswitch: tun0: dropped over-mtu packet: 1500 > 1450', uplink: '1450' },
  ],
});

const STALL =
  /handshake timeout|context deadline|Client\.Timeout exceeded while (?:awaiting|reading)|EOF|reset by peer|read tcp|context canceled/;
const NEVER_CONNECTED = /dial tcp|x509|no such host|not found|unauthorized|manifest unknown|no endpoints/i;

/** A SYN is small, so a connection that was never made is not an MTU fault. */
export function mayBeStall(_: Candidate, effect: Candidate): boolean {
  const text = textOf(effect);
  return STALL.test(text) || !NEVER_CONNECTED.test(text);
}

export const STALLING = [
  'image/pull-failed',
  'machine/firstboot-image-pull-failed',
  'machine/ignition-fetch-failed',
  'mco/os-update-failed',
  'apiserver/unreachable',
  'apiserver/aggregated-api-unavailable',
  'apiserver/webhook-failing',
  'network/ingress-unreachable',
];

export const mtuMismatch = defineDiagnosis({
  id: 'network/mtu-mismatch',
  summary: 'An overlay or interface MTU exceeds what the path carries, so small packets pass and large ones are lost.',
  component: 'Networking',
  fix: "Lower the pod network's MTU to the path's minus the overlay's overhead (VXLAN 50, Geneve 100), or raise the MTU of every link on the path.",
  details:
    'It needs numbers or a test that depends on size: a pasted `ip link`, pings of two sizes, or the network plugin saying so. ' +
    'A TLS handshake that stalls fits it and does not prove it; a timeout on dial is never an MTU fault. Devices that are down are ignored.',
  signals: [tooSmall],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofNodes('cni', { when: hasVariant('plugin-refuses') }), degrades(['network'])],
  find(cluster) {
    const lines = cluster.pastes.flat();
    const measured = [fromLinks(lines), fromPings(lines)].filter((each) => each !== undefined);
    const reported = incidents(cluster.observations(tooSmall), ({ node }) => node, Infinity).map(describeReport);
    const drafts = [
      ...withStalls(measured, cluster),
      ...reported,
      ...(reported.length > 0 ? [] : taintedNodes(cluster)),
    ];
    return drafts.map((draft) => ({ ...draft, next: nextSteps(draft.entities?.[0]?.name, cluster) }));
  },
});

function fromLinks(lines: readonly PastedLine[]): Draft | undefined {
  const { uplinks, overlays } = readLinks(lines);
  const uplink = maxBy(uplinks, ({ mtu }) => -mtu);
  const overlay = maxBy(overlays, ({ mtu, overhead }) => mtu + overhead);
  if (!uplink || !overlay || overlay.mtu + overlay.overhead <= uplink.mtu) return undefined;
  const isEncapsulated = overlay.overhead > 0;
  return {
    title: `The MTU of ${overlay.name} (${overlay.mtu}) does not fit that of ${uplink.name} (${uplink.mtu})`,
    explanation: `A full packet needs ${overlay.mtu + overlay.overhead} bytes${isEncapsulated ? ' with its encapsulation' : ''}, and the uplink carries ${uplink.mtu}. Connections open, then hang when large packets are sent.`,
    confidence: isEncapsulated ? 'high' : 'medium',
    variant: 'overlay-too-large',
    evidence: [overlay.line.cite(), uplink.line.cite()],
    entities: [nodeEntity(uplink.line.source.node)],
    measurements: { overlayMtuBytes: overlay.mtu, uplinkMtuBytes: uplink.mtu },
    harmless: isEncapsulated ? undefined : { why: 'Nothing is shown to stall.', unless: 'harm' },
  };
}

// IPv6's minimum: a path that loses packets this small has another fault.
const SMALLEST_PATH_MTU = 1280;

function fromPings(lines: readonly PastedLine[]): Draft | undefined {
  const pings = readPings(lines);
  const failed = pings.filter(({ outcome, bytes }) => outcome && outcome !== 'answered' && bytes > SMALLEST_PATH_MTU);
  for (const large of failed.toSorted((a, b) => Number(a.outcome === 'too-long') - Number(b.outcome === 'too-long'))) {
    const answered = pings.filter(({ host, outcome }) => host === large.host && outcome === 'answered');
    const small = maxBy(answered, ({ bytes }) => bytes);
    if (small ? small.bytes >= large.bytes : large.outcome === 'lost') continue;
    return {
      title: `Packets of ${large.bytes} bytes do not reach ${large.host}`,
      explanation: `${small ? `A ping of ${small.bytes} bytes is answered, and one` : 'A ping'} of ${large.bytes} bytes is ${large.outcome === 'lost' ? 'lost without a word' : `refused as too large${large.pathMtu ? ` for an MTU of ${large.pathMtu}` : ''}`}. Connections open, then hang when large packets are sent.`,
      confidence: large.outcome === 'lost' ? 'high' : 'medium',
      variant: 'path-too-small',
      evidence: [...large.lines, ...(small?.lines ?? [])].map((line) => line.cite()),
      entities: [],
      measurements: { lostBytes: large.bytes, passedBytes: small?.bytes, pathMtuBytes: large.pathMtu },
      harmless:
        large.outcome === 'too-long'
          ? { why: 'The sender knows this limit and would not send such a packet.', unless: 'harm' }
          : undefined,
    };
  }
  return undefined;
}

/** Joins the measurements into one draft. Stalled TLS handshakes in the same paste are its harm. */
function withStalls(measured: readonly Draft[], cluster: Cluster): Draft[] {
  const best = measured.find(({ harmless }) => !harmless) ?? measured[0];
  if (!best) return [];
  const stalls = failedRequests(cluster).filter(({ fields }) => fields.reason === 'handshake-timeout');
  const evidence = [...measured.flatMap((draft) => draft.evidence ?? []), ...(stalls[0]?.first.evidence ?? [])];
  const harmless = stalls.length > 0 ? undefined : best.harmless;
  return [{ ...best, basis: stalls, chosen: true, status: 'active', evidence, harmless }];
}

function describeReport(seen: NonEmpty<Observation>): Draft {
  const [{ node, fields, first }] = seen;
  const isDrop = first.matched.includes('over-mtu');
  const numbers = fields.uplink
    ? `: the interface carries ${fields.uplink} bytes, against ${fields.needed} for the overlay`
    : '';
  return {
    title: `An interface's MTU on ${node ?? 'a node'} is too small for the pod network`,
    explanation: `${isDrop ? 'Open vSwitch drops oversized packets' : 'The network plugin refuses the interface'}${numbers}.`,
    confidence: isDrop ? 'medium' : 'high',
    variant: isDrop ? 'packets-dropped' : 'plugin-refuses',
    basis: seen,
    entities: [nodeEntity(node)],
    harmless: isDrop && !isPasted(seen) && !lasts(seen) ? { why: 'Only a few packets were dropped.' } : undefined,
  };
}

function taintedNodes(cluster: Cluster): Draft[] {
  return cluster.all('Node').flatMap((node): Draft[] => {
    const index = node.array('spec', 'taints').findIndex((taint) => stringAt(taint, 'key')?.endsWith('/mtu-too-small'));
    if (index < 0) return [];
    return [
      {
        title: `The MTU of ${node.name} is too small for the pod network`,
        explanation: 'The network plugin tainted the node, so that no pod is scheduled there.',
        confidence: 'high',
        variant: 'plugin-refuses',
        status: 'active',
        chosen: node.source.chosen,
        evidence: [node.cite('spec', 'taints', index, 'key')],
        entities: [node],
      },
    ];
  });
}

function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [
    {
      command: onNode(cluster, node, 'tracepath -n PEER'),
      why: 'shows the MTU of the path and the hop that lowers it',
    },
    { command: onNode(cluster, node, 'ip -d link'), why: 'shows the MTU of the uplink and of the overlay' },
  ];
}
