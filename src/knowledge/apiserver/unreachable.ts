import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, formatDuration, minutes, overlap, seconds, type Span } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { incidents, inSeconds } from '../shared/episodes.ts';
import { callsFail, ofCluster, ofNodes } from '../shared/needs.ts';
import { firstHand, gotThrough, howOften, hurts, isPasted, isProbe, lasts } from '../shared/noise.ts';
import { failedRequests, UNANSWERED } from '../shared/traffic/failed-requests.ts';
import { vipFailures } from '../shared/traffic/service-addresses.ts';
import { instancesOf, outagesOf, type InstanceOutage } from './instances.ts';

const cannotConnect = defineSignal({
  id: 'apiserver/cannot-connect',
  from: [
    'kubernetes/kubectl pkg/cmd/util/helpers.go',
    'kubernetes/client-go discovery/cached/memory/memcache.go',
    'openshift/installer cmd/openshift-install/create.go',
    'haproxy/haproxy src/backend.c',
  ],
  anchors: [
    'did you specify the right host',
    'Unable to connect to the server',
    'waiting for the Kubernetes API',
    'waiting for Kubernetes API',
    'has no server available',
    'get current server API group list',
  ],
  patterns: [
    /The connection to the server (?<host>\S+?)(?::(?<port>\d+))? was refused/,
    /(?:Unable to connect to the server|(?:Still|[Ff]ailed) waiting for (?:the )?Kubernetes API|get current server API group list): (?!the server|.{0,40}credentials|Unauthorized)(?:Get "?https?:\/\/(?<host>[\w.-]+)(?::(?<port>\d+))?)?.{0,200}/,
    /(?:backend|proxy) '?\S*(?:api|master|control|6443)\S* has no server available/i,
  ],
  samples: [
    {
      line: 'The connection to the server 10.0.0.5:6443 was refused - did you specify the right host or port?',
      host: '10.0.0.5',
    },
    { line: 'Unable to connect to the server: EOF' },
    { line: 'Still waiting for the Kubernetes API: Get "https://api.a.test:6443/version": EOF', host: 'api.a.test' },
    {
      line: `couldn't get current server API group list: Get "http://localhost:8080/api?timeout=32s": EOF`,
      port: '8080',
    },
    { line: "[ALERT] 063/100000 (7) : backend 'kube-api' has no server available!" },
  ],
});

function failedConnections(cluster: Cluster): Observation[] {
  const cutOff = new Set(cluster.derive(vipFailures).map(({ pod }) => pod?.name));
  const requests = failedRequests(cluster, 'apiserver', 'api-service').filter(({ target, fields, pod }) => {
    if (!UNANSWERED.includes(fields.reason) || fields.proxied) return false;
    return target === 'apiserver' || !cutOff.has(pod?.name);
  });
  return firstHand([...requests, ...cluster.observations(cannotConnect)].filter((seen) => !isProbe(seen)));
}

/** Whether a paste shows a health check of the API server on its own host succeeding. */
function answersLocally(cluster: Cluster): boolean {
  return cluster.pastes.some((lines) =>
    lines.some(
      ({ text, source }) =>
        /^ok\b|^(?:readyz|healthz|livez) check passed|"gitVersion"/.test(text.trim()) &&
        /curl .*(?:localhost|127\.0\.0\.1):6443/.test(source.command ?? ''),
    ),
  );
}

const isOutage = ({ variant }: Candidate): boolean => variant === 'no-instance-ready';

export const unreachable = defineDiagnosis({
  id: 'apiserver/unreachable',
  summary: 'Clients cannot connect to the Kubernetes API or its load balancer.',
  component: 'kube-apiserver',
  fix: 'Find why the API server or etcd is not running on the control-plane hosts; if they are, mend the load balancer or the firewall before them.',
  details:
    "Each instance's shutdown and readyz events tell when none was ready; failed connections in that time belong to the outage. " +
    'Those during the graceful restart of one instance are expected. A refusal at localhost:8080 means that the client has no kubeconfig.',
  signals: [cannotConnect],
  canBeRoot: false,
  layer: 'request',
  breaks: [...callsFail('api'), ofCluster('api', { lagMs: minutes(2) })],
  lacks: [ofCluster('api'), ofNodes('runs')],
  excusedBy: [
    {
      activity: 'reboot',
      scope: 'cluster',
      graceMs: minutes(3),
      when: ({ controlPlane }, finding) => controlPlane === true && !isOutage(finding),
    },
  ],
  find(cluster) {
    const outages = outagesOf(cluster);
    const restarts = cluster.activities('apiserver-restart');
    const byContext = groupBy(failedConnections(cluster), (seen) => {
      if (seen.fields.port?.toString() === '8080' && /^(?:localhost|127\.)/.test(String(seen.fields.host)))
        return 'no-kubeconfig';
      const outage = outages.find((each) => holds(each, seen.start));
      if (outage) return outage;
      const isInRestart = (time: number | undefined): boolean => restarts.some((each) => holds(each, time));
      const isBrief = (elapsed(seen.start, seen.end) ?? 0) < minutes(6) || seen.status === 'recovered';
      return isInRestart(seen.start) && isInRestart(seen.end) && isBrief ? 'restart' : 'other';
    });
    const [unconfigured, expected] = [byContext.get('no-kubeconfig'), byContext.get('restart')];
    return [
      ...outages.map((outage) => describeOutage(outage, byContext.get(outage) ?? [], cluster)),
      ...incidents(byContext.get('other') ?? []).map((seen) => describeFailures(seen, cluster)),
      ...(expected ? [describeExpected(expected, cluster)] : []),
      ...(unconfigured ? [describeUnconfigured(unconfigured)] : []),
    ];
  },
});

function holds({ start, end }: Span, time: number | undefined): boolean {
  const usualEnd = start === undefined || start < 0 ? -1 : start + minutes(6);
  return time !== undefined && overlap({ start, end: end ?? usualEnd }, { start: time }, seconds(30)) === true;
}

function describeOutage(outage: InstanceOutage, seen: Observation[], cluster: Cluster): Draft {
  const { start, end, pods, evidence } = outage;
  const length = elapsed(start, end) ?? cluster.age(start) ?? 0;
  const isSole = cluster.derive(instancesOf).length === 1;
  return {
    title: `No API server instance ${end === undefined ? 'has been' : 'was'} ready for ${formatDuration(length)}`,
    explanation: `${listOf(pods.map(({ name }) => name))} shut down while no other instance was ready.${seen.length > 0 ? ` Connections failed ${howOften(seen)}.` : ''}`,
    confidence: 'medium',
    variant: 'no-instance-ready',
    canBeRoot: true,
    basis: seen,
    start,
    end,
    status: end === undefined ? 'active' : 'recovered',
    evidence: [...evidence, ...(seen[0]?.first.evidence ?? [])],
    entities: pods,
    measurements: { durationSeconds: inSeconds(length) },
    harmless:
      isSole && length <= minutes(6)
        ? { why: 'A cluster with one API server is without it whenever it restarts.' }
        : undefined,
    next: nextSteps(cluster),
  };
}

function describeFailures(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const hosts = distinct(seen.map(({ fields }) => fields.host?.toString()));
  const reasons = new Set(
    seen.map(({ fields, first }) => fields.reason ?? (first.matched.includes('refused') && 'refused')),
  );
  const variant = ['refused', 'no-route', 'dial-timeout'].find((each) => reasons.has(each)) ?? 'no-answer';
  const nodes = distinct(seen.map(({ node }) => node));
  const behindBalancer = variant !== 'no-answer' && answersLocally(cluster);
  return {
    title: `The Kubernetes API${hosts.length > 0 ? ` at ${listOf(hosts, 2)}` : ''} does not answer`,
    explanation: `Connections failed ${howOften(seen)}${nodes.length > 1 ? `, on ${plural(nodes.length, 'node')}` : ''}. ${MEANING[behindBalancer ? 'load-balancer' : variant]}`,
    confidence: 'medium',
    variant: behindBalancer ? 'load-balancer' : variant,
    canBeRoot: behindBalancer,
    basis: seen,
    entities: [],
    harmless: passing(seen, cluster),
    missing: isPasted(seen) ? ['the logs of the kube-apiserver and etcd containers'] : undefined,
    next: nextSteps(cluster),
  };
}

const MEANING: Record<string, string> = {
  refused: 'A refusal means that the host is up and nothing listens on the port.',
  'no-route': 'The host is down, its address has changed, or a firewall rejects the port.',
  'dial-timeout': 'The packets are dropped on the way, or the host is down.',
  'no-answer': 'The server, or a load balancer with no backend, closed the connection or let it hang.',
  'load-balancer':
    'The API server answers on its own host, so the fault is in the load balancer or firewall before it.',
};

function passing(seen: Observation[], cluster: Cluster): Draft['harmless'] {
  const isOver = seen.every(({ status }) => status === 'recovered') || gotThrough(seen, cluster);
  if (seen.some((each) => hurts(each, cluster)) || (isPasted(seen) && !isOver)) return undefined;
  if (seen.some((each) => lasts([each]) && each.count > 10)) return undefined;
  return { why: 'No client failed for more than a moment.', unless: 'explained' };
}

function describeExpected(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  return {
    title: 'Connections to the API failed while one instance restarted',
    explanation: `They failed ${howOften(seen)}.`,
    confidence: 'high',
    variant: 'instance-restart',
    basis: seen,
    entities: [],
    harmless: { why: 'Each failure falls in the graceful restart of one instance, while another was ready.' },
    next: nextSteps(cluster),
  };
}

function describeUnconfigured(seen: NonEmpty<Observation>): Draft {
  return {
    title: 'The client has no kubeconfig and tried localhost:8080',
    explanation: 'That address is only the default of a client without configuration.',
    confidence: 'high',
    variant: 'no-kubeconfig',
    basis: seen,
    entities: [],
    harmless: { why: 'The cluster was never asked.' },
    fix: "Set KUBECONFIG, or copy the cluster's admin kubeconfig to ~/.kube/config.",
    next: [{ command: 'kubectl config view --minify', why: 'shows which cluster the client is set up for' }],
  };
}

function nextSteps(cluster: Cluster): NextStep[] {
  return [
    {
      command: overSsh(cluster, undefined, "crictl ps -a --name 'apiserver|etcd'"),
      why: 'shows, on a control-plane host, whether they run or keep exiting',
    },
    {
      command: overSsh(cluster, undefined, "curl -k 'https://localhost:6443/readyz?verbose'"),
      why: 'tells the server from its load balancer',
    },
  ];
}
