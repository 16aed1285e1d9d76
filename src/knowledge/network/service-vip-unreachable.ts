import { isFinished, isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, type Entity } from '../../model/entity.ts';
import { earliest, elapsed, latest, minutes, overlap } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { client, inNamespace, onNode, word } from '../shared/commands.ts';
import { isComponent } from '../shared/components.ts';
import { countOf, durationOf, incidents, spanOf } from '../shared/episodes.ts';
import { callsFail, ofCluster, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { clientsOf, gotThrough, howOften, hurts, isPasted, lasts } from '../shared/noise.ts';
import { usesHostNetwork } from '../shared/pods/uses.ts';
import type { FailedRequest } from '../shared/traffic/failed-requests.ts';
import { vipFailures } from '../shared/traffic/service-addresses.ts';

type Run = NonEmpty<FailedRequest>;

export const serviceVipUnreachable = defineDiagnosis({
  id: 'network/service-vip-unreachable',
  summary: "Pods time out or get no route to a Service's cluster address, such as that of the Kubernetes API.",
  component: 'Networking',
  fix: "On one node, restart its network pod (ovnkube-node, sdn or kube-proxy) so that it programs the Services again. On all nodes, restore the Service's backends.",
  details:
    "Clients are grouped by node. Pod-network pods that fail together on one node, while its host-network pods and their peers elsewhere are well, point at that node's datapath. " +
    'Failures on most nodes, or refusals, point at the backends. Stray failures around an API server restart are harmless.',
  signals: [],
  canBeRoot: false,
  layer: 'request',
  breaks: callsFail(),
  lacks: [
    ofNodes('networks'),
    ofNodes('proxies', { when: ({ basis }) => !basis.some(isOfServiceProxy) }),
    ofCluster('api', { when: ({ variant }) => variant !== 'one-node' }),
  ],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(3) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(3) },
  ],
  find(cluster) {
    const failures = cluster.derive(vipFailures);
    const runs = incidents(
      failures.filter(({ fields }) => fields.reason !== 'refused'),
      ({ node }) => node,
    );
    const local = runs.filter((run) => run[0].node !== undefined && !isWidespread(run, runs, cluster));
    const onOneNode = new Set(local.flat());
    const others = failures.filter((each) => !onOneNode.has(each));
    return [
      ...local.map((run) => describeNode(run, cluster)),
      ...incidents(others, ({ fields }) => fields.host).map((run) => describeService(run, cluster)),
    ];
  },
});

function isOfServiceProxy({ pod }: { pod?: Entity }): boolean {
  return pod !== undefined && isComponent(pod, 'service-proxy');
}

/** Whether clients on at least two other nodes, or on the only other one, failed for most of the same time. */
function isWidespread(run: Run, runs: readonly Run[], cluster: Cluster): boolean {
  const span = spanOf(run);
  const alongside = runs.filter((other) => {
    if (other[0].node === run[0].node) return false;
    const { start, end } = spanOf(other);
    const shared = elapsed(latest([start, span.start]), earliest([end, span.end]));
    return shared === undefined || shared + minutes(1) >= (durationOf(run) ?? 0) / 2;
  });
  const elsewhere = distinct(alongside.map(([{ node }]) => node)).length;
  return elsewhere >= (cluster.all('Node').length > 2 ? 2 : 1);
}

function targetsOf(run: Run): string {
  return listOf(distinct(run.map(({ fields: { host, port } }) => (port ? `${host}:${port}` : host))), 2);
}

function passing(run: Run, cluster: Cluster): Draft['harmless'] {
  if (run.some((each) => hurts(each, cluster))) return undefined;
  const isOver = run.every(({ status }) => status === 'recovered') || gotThrough(run, cluster);
  if (isPasted(run) && !isOver) return undefined;
  if (!lasts(run)) return { why: 'A few connections failed, and their clients carried on.', unless: 'linked' };
  const restarts = cluster.activities('apiserver-restart');
  const isStray = run.every((each) => !lasts([each]) || restarts.some((restart) => overlap(restart, each)));
  if (isStray && countOf(run) < (durationOf(run) ?? 0) / 10_000)
    return { why: 'The failures are scattered, and their clients carried on.', unless: 'linked' };
  return run.some(({ target }) => target === 'api-service')
    ? undefined
    : { why: 'Nothing that reports it is failing.', unless: 'linked' };
}

function describeNode(run: Run, cluster: Cluster): Draft {
  const node = run[0].node!;
  const clients = clientsOf(run);
  const counts = compareWithOthers(node, clients, cluster);
  const isDatapath = counts.failingPods > 1 && counts.healthyHostNetworkPods + counts.healthyPeers > 0;
  const well = [
    counts.healthyHostNetworkPods > 0 && `${plural(counts.healthyHostNetworkPods, 'host-network pod')} on it`,
    counts.healthyPeers > 0 && `${plural(counts.healthyPeers, 'peer')} on other nodes`,
  ].filter(Boolean);
  const contrast = `${plural(counts.failingPods, 'pod-network pod')} there ${counts.failingPods === 1 ? 'fails' : 'fail'}, while ${well.join(' and ')} ${counts.healthyHostNetworkPods + counts.healthyPeers === 1 ? 'is' : 'are'} well`;
  return {
    title: `Pods on ${node} cannot reach ${targetsOf(run)}`,
    explanation: `Connections got no answer ${howOften(run)}. ${isDatapath ? `${contrast}, which points at this node's datapath.` : 'No other node shows the same at that time.'}`,
    confidence: isDatapath ? 'high' : 'medium',
    variant: 'one-node',
    basis: run,
    entities: [nodeEntity(node), ...clients],
    measurements: counts,
    harmless: passing(run, cluster),
    missing: [`the Service rules of ${node} (OVS groups or iptables)`],
    next: [tryFromPod(run, cluster), showRules(node, cluster)],
  };
}

function compareWithOthers(node: string, clients: readonly Entity[], cluster: Cluster) {
  const reporting = new Set(clients.map(({ name }) => name));
  const here = cluster.podsOn(node).filter((pod) => !isFinished(pod));
  const fails = (pod: (typeof here)[number]): boolean => reporting.has(pod.name) || isUnwell(pod);
  const failing = here.filter((pod) => fails(pod) && !usesHostNetwork(pod, cluster));
  const workloads = new Map(failing.map((pod) => cluster.workloadOf(pod)).map((each) => [entityKey(each), each]));
  const peers = [...workloads.values()].flatMap((workload) => cluster.podsOf(workload));
  return {
    failingPods: failing.length,
    healthyHostNetworkPods: here.filter((pod) => !fails(pod) && usesHostNetwork(pod, cluster)).length,
    healthyPeers: peers.filter((pod) => cluster.nodeOf(pod) !== node && !isFinished(pod) && !isUnwell(pod)).length,
  };
}

const MEANING = {
  refused: 'A refusal means that the address was reached and no backend was listening.',
  'many-nodes': 'They come from several nodes, which points at the backends or at the whole pod network.',
  unplaced: 'The input does not say on which nodes the clients run.',
};

function describeService(run: Run, cluster: Cluster): Draft {
  const [{ target, targetEntity }] = run;
  const service = targetEntity ?? (target === 'api-service' ? entity('Service', 'kubernetes', 'default') : undefined);
  const nodes = distinct(run.map(({ node }) => node));
  const isRefused = countOf(run.filter(({ fields }) => fields.reason === 'refused')) * 2 > countOf(run);
  const spread = nodes.length > 1 ? 'many-nodes' : 'unplaced';
  const variant = isRefused ? 'refused' : spread;
  return {
    title: `Pods cannot reach ${target === 'api-service' ? 'the API through its Service' : 'the Service'} at ${targetsOf(run)}`,
    explanation: `Connections ${isRefused ? 'were refused' : 'got no answer'} ${howOften(run)}. ${MEANING[variant]}`,
    confidence: 'medium',
    variant,
    basis: run,
    entities: [service],
    related: clientsOf(run),
    measurements: { nodes: nodes.length || undefined },
    harmless: passing(run, cluster),
    next: [
      {
        command: `${inNamespace(cluster, service?.namespace)} get endpoints ${word(service?.name, 'SERVICE')}`,
        why: 'shows whether the Service has backends',
      },
      { command: `${client(cluster)} get pods -A -o wide`, why: 'shows whether the failing pods share a node' },
      tryFromPod(run, cluster),
    ],
  };
}

function tryFromPod(run: Run, cluster: Cluster) {
  const [pod] = clientsOf(run);
  const { host, port = 443 } = run[0].fields;
  const url = word(`https://${host.includes(':') ? `[${host}]` : host}:${port}/readyz`, 'URL');
  return {
    command: `${inNamespace(cluster, pod?.namespace)} exec ${word(pod?.name, 'POD')} -- curl -km5 ${url}`,
    why: 'repeats the test; compare it with a pod on another node',
  };
}

function showRules(node: string, cluster: Cluster) {
  const usesOvn = cluster.podsOn(node).some(({ name }) => name.startsWith('ovnkube-node'));
  return {
    command: onNode(cluster, node, usesOvn ? 'ovs-ofctl -O OpenFlow15 dump-groups br-int' : 'iptables-save -t nat'),
    why: "shows whether the node has the Service's backends",
  };
}
