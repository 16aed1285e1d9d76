import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { client, inNamespace } from '../shared/commands.ts';
import { isComponent } from '../shared/components.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { asNoise, clientsOf, firstHandOrConditions, howOften, isFollowedBy, lasts } from '../shared/noise.ts';
import { dnsService } from '../shared/traffic/dns-service.ts';
import { failedLookups } from './lookups.ts';

const noDns = defineSignal({
  id: 'dns/not-serving',
  from: [
    'isc-projects/bind9 bin/dig/dighost.c',
    'openshift/cluster-dns-operator pkg/operator/controller/dns_status.go',
    'coredns/coredns plugin/ready/ready.go',
    'coredns/coredns@1.6.2 plugin/ready/ready.go',
    'curl/curl@7.61 lib/multi.c',
    'coredns/coredns plugin/kubernetes/kubernetes.go',
  ],
  anchors: [
    'no servers could be reached',
    'No DNS pods are available',
    'Still waiting on: ',
    'Plugins not ready: ',
    'Resolving timed out after',
    'with unsynced Kubernetes API',
  ],
  patterns: [
    /no servers could be reached|Resolving timed out after \d+|No DNS pods are available/,
    /plugin\/ready: (?<waiting>Still waiting on|Plugins not ready): "kubernetes"/,
    /(?<waiting>starting server with unsynced Kubernetes API)/,
  ],
  samples: [
    { line: ';; connection timed out; no servers could be reached' },
    { line: 'curl: (28) Resolving timed out after 5000 milliseconds' },
    { line: 'DNS default is degraded: No DNS pods are available.' },
    { line: '[INFO] plugin/ready: Still waiting on: "kubernetes"', waiting: 'Still waiting on' },
    { line: '[INFO] plugin/ready: Plugins not ready: "kubernetes"', waiting: 'Plugins not ready' },
    { line: '[WARNING] plugin/kubernetes: starting server with unsynced Kubernetes API' },
  ],
});

export const clusterDnsUnreachable = defineDiagnosis({
  id: 'dns/cluster-dns-unreachable',
  summary: "Pods get no answer from the cluster's DNS Service, or no DNS pod is ready.",
  component: 'DNS',
  fix: 'Get the DNS pods ready. If they are, mend the pod network or the NetworkPolicy between them and the client.',
  details:
    '`no such host` and `server misbehaving` prove that DNS was reached. Timeouts on one node point at its datapath; ' +
    'refusals mean that the Service has no ready pod. CoreDNS waits for the API for a few seconds at each start.',
  signals: [noDns],
  canBeRoot: false,
  layer: 'reason',
  breaks: [...callsFail('dns'), ofCluster('resolves')],
  lacks: [ofCluster('resolves', { when: ({ variant }) => variant !== 'waiting-for-api' }), ofNodes('proxies')],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(3) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(3) },
  ],
  find: (cluster) =>
    incidents<Observation>([
      ...failedLookups(cluster, 'cluster-dns'),
      ...firstHandOrConditions(cluster.observations(noDns)),
    ]).map((seen) => describeSilence(seen, cluster)),
});

function describeSilence(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const nodes = distinct(seen.map(({ node }) => node));
  const onlyWaits = seen.every(({ fields }) => fields.waiting);
  const node = nodes.length === 1 && !onlyWaits ? nodes[0] : undefined;
  const service = cluster.derive(dnsService);
  const isRefused = seen.some(({ first }) => /refused|No DNS pods/.test(first.matched));
  const hasStarted = cluster
    .all('Pod')
    .some((pod) => isComponent(pod, 'dns') && pod.condition('Ready')?.status === 'True');
  const isStarting =
    onlyWaits &&
    !lasts(seen) &&
    (hasStarted || isFollowedBy(seen, /^\s*(?:\.:53|CoreDNS-\d)/, cluster)) &&
    seen[0].count < 6;
  const silence = isRefused ? 'no-backend' : 'no-answer';
  return {
    title: onlyWaits
      ? 'CoreDNS is not ready, as it waits for the API'
      : `Pods${node ? ` on ${node}` : ''} get no answer from the cluster's DNS`,
    explanation: onlyWaits
      ? `It said so ${howOften(seen)}, and serves no names until it has listed the Services.`
      : `Look-ups failed ${howOften(seen)}. ${isRefused ? 'The DNS Service has no ready pod.' : 'The queries or their answers are lost on the way.'}`,
    confidence: 'medium',
    variant: onlyWaits ? 'waiting-for-api' : silence,
    basis: seen,
    entities: [nodeEntity(node), service],
    related: clientsOf(seen),
    harmless: isStarting
      ? { why: 'CoreDNS does so for a few seconds at each start.', unless: 'explained' }
      : asNoise(seen, cluster),
    next: [
      {
        command: `${inNamespace(cluster, service.namespace)} get pods,endpoints -o wide`,
        why: 'shows whether DNS pods are ready, and where',
      },
      { command: `${client(cluster)} get networkpolicy -A`, why: 'shows whether a policy keeps clients from port 53' },
    ],
  };
}
