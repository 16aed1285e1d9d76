import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { client, onNode } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { ofCluster } from '../shared/needs.ts';
import { clientsOf } from '../shared/noise.ts';

const loopDetected = defineSignal({
  id: 'dns/loop-detected',
  from: [
    'coredns/coredns plugin/loop/loop.go',
    'coredns/coredns@1.2.2 plugin/loop/loop.go',
    'unconfirmed: Forwarding loop detected',
  ],
  anchors: ['plugin/loop: '],
  patterns: [
    /plugin\/loop: (?:Loop \(.{1,100}\) detected for zone|Seen .{1,120} loop detected|Forwarding loop detected)/,
  ],
  samples: [
    {
      line: '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone ".", see https://coredns.io/plugins/loop',
    },
    { line: '[FATAL] plugin/loop: Seen "HINFO IN 123.456." more than twice, loop detected' },
    { line: 'plugin/loop: Forwarding loop detected in "." zone. Exiting.' },
  ],
});

export const forwardingLoop = defineDiagnosis({
  id: 'dns/forwarding-loop',
  summary: 'CoreDNS forwards queries to itself, and exits when it notices.',
  component: 'DNS',
  fix: "Point the kubelet's resolvConf at a file with the real resolvers (/run/systemd/resolve/resolv.conf), or name them in the Corefile's forward line.",
  details: 'It is never harmless. Removing the loop plugin only trades the exit for running out of memory.',
  signals: [loopDetected],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  breaks: [ofCluster('resolves')],
  find: (cluster) =>
    incidents(cluster.observations(loopDetected), undefined, Infinity).map((seen) => describeLoop(seen, cluster)),
});

function describeLoop(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const loopback = cluster.pastes.flat().find(({ text }) => /^nameserver\s+(?:127\.|::1)/.test(text));
  const isOpenShift =
    cluster.layouts.has('must-gather') || seen.some(({ pod }) => pod?.name.startsWith('dns-default-'));
  const corefile = isOpenShift ? '-n openshift-dns get configmap dns-default' : '-n kube-system get configmap coredns';
  return {
    title: 'CoreDNS forwards queries to itself and exits',
    explanation: `Its test query came back to it. ${loopback ? 'The host lists' : 'Usually the host lists'} a loopback resolver, which inside the pod is CoreDNS itself.`,
    confidence: 'high',
    basis: seen,
    evidence: [...seen[0].first.evidence, ...(loopback ? [loopback.cite()] : [])],
    entities: clientsOf(seen),
    next: [
      { command: `${client(cluster)} ${corefile} -o yaml`, why: 'shows where it forwards' },
      {
        command: onNode(
          cluster,
          seen[0].node,
          'grep -s resolvConf /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet.conf',
        ),
        why: 'shows which resolv.conf pods inherit',
      },
    ],
  };
}
