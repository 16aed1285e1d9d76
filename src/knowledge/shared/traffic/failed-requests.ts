// One signal for every failed request, whatever program made it. Diagnoses pick theirs by target and reason.
import {
  CLIENT_ERROR_ANCHORS,
  CLIENT_ERROR_PATTERNS,
  clientFailureOf,
  GO_ERROR_ANCHORS,
  GO_ERROR_PATTERNS,
  requestFailureOf,
  type FailureReason,
  type RequestFailure,
} from '../../../formats/request-error.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { groupBy } from '../../../model/collections.ts';
import type { Entity } from '../../../model/entity.ts';
import type { Observation } from '../../../model/observation.ts';
import { defineSignal } from '../../../model/signal.ts';

export const requestFailure = defineSignal<RequestFailure>({
  id: 'request-failure',
  from: [
    'golang/go src/net/net.go',
    'golang/go src/net/dnsclient_unix.go',
    'golang/go src/net/http/transport.go',
    'golang/go src/crypto/x509/verify.go',
    'bminor/glibc sysdeps/gnu/errlist.h',
    'curl/curl lib/cf-ip-happy.c',
    'postgres/postgres src/interfaces/libpq/fe-connect.c',
    'pgjdbc/pgjdbc pgjdbc/src/main/java/org/postgresql/core/v3/ConnectionFactoryImpl.java',
    'isc-projects/bind9 bin/dig/nslookup.c',
    'mirror/busybox libbb/xconnect.c',
    'nginx/nginx src/http/ngx_http_upstream_round_robin.c',
    "unconfirmed: the wordings of the JDK, Node.js, MySQL's clients, urllib3, botocore and host(1)",
  ],
  anchors: [...GO_ERROR_ANCHORS, ...CLIENT_ERROR_ANCHORS],
  patterns: [...GO_ERROR_PATTERNS, ...CLIENT_ERROR_PATTERNS],
  fields: (groups, message) => (groups.said ? clientFailureOf(groups) : requestFailureOf(groups, message)),
  key: ['reason', 'host', 'port', 'proxied', 'resolver'],
  samples: [
    {
      line: 'failed to list *v1.Pod: Get "https://172.30.0.1:443/api/v1/pods?limit=500": dial tcp 172.30.0.1:443: i/o timeout',
      reason: 'dial-timeout',
      host: '172.30.0.1',
      port: 443,
      path: '/api/v1/pods',
      operation: 'failed to list *v1.Pod',
    },
    {
      line: 'Get https://api-int.example.test:6443/healthz: dial tcp 10.0.0.5:6443: connect: connection refused',
      reason: 'refused',
      host: 'api-int.example.test',
      address: '10.0.0.5',
      port: 6443,
    },
    { line: 'dial tcp [fd02::1]:443: connect: no route to host', reason: 'no-route', host: 'fd02::1' },
    {
      line: 'dial tcp: lookup db.shop.svc on 10.96.0.10:53: no such host',
      reason: 'no-such-host',
      resolver: '10.96.0.10',
    },
    {
      line: 'dial tcp: lookup a.test on 10.96.0.10:53: read udp 10.244.1.4:41234->10.96.0.10:53: i/o timeout',
      reason: 'dns-timeout',
      name: 'a.test',
    },
    { line: 'lookup a.test on [::1]:53: server misbehaving', reason: 'dns-failure', resolver: '::1' },
    {
      line: 'Get "https://a.test/v2/": proxyconnect tcp: dial tcp 10.0.0.9:3128: connect: connection refused',
      reason: 'refused',
      host: 'a.test',
      port: 443,
      address: '10.0.0.9',
      proxied: true,
    },
    { line: 'failed to GET keys https://10.0.0.5:6443/keys: Tunnel or SSL Forbidden', host: '10.0.0.5', proxied: true },
    { line: 'Get "https://a.test/v2/": Forbidden', reason: 'forbidden', proxied: true },
    { line: 'Get "https://a.test:5000/v2/": net/http: TLS handshake timeout', reason: 'handshake-timeout', port: 5000 },
    { line: 'Post "https://hook.shop.svc:443/mutate?timeout=10s": context deadline exceeded', reason: 'timeout' },
    {
      line: 'Get "https://a.test/": net/http: request canceled while waiting for connection (Client.Timeout exceeded)',
      reason: 'dial-timeout',
    },
    {
      line: 'read tcp 10.0.0.4:5123->10.0.0.5:6443: read: connection reset by peer',
      reason: 'reset',
      host: '10.0.0.5',
    },
    {
      line: 'Get "https://a.test/": tls: failed to verify certificate: x509: certificate signed by unknown authority',
      reason: 'x509',
    },
    { line: 'unexpected status from https://a.test/v2/token: 429 Too Many Requests', reason: 'rate-limited' },
    { line: 'GET https://a.test/v2/: 503 Service Unavailable', reason: 'server-error', proxied: false },
    { line: 'curl: (6) Could not resolve host: a.test', reason: 'no-such-host', name: 'a.test' },
    { line: 'Error: connect ETIMEDOUT 10.96.4.4:5432', reason: 'dial-timeout', port: 5432 },
    {
      line: 'curl: (7) Failed to connect to cart:8080 after 2 ms: Could not connect to server',
      host: 'cart',
      port: 8080,
    },
  ],
});

export type TargetKind =
  | 'api-service' // the `kubernetes` Service, as pods reach the API
  | 'apiserver' // port 6443, directly or through a load balancer
  | 'etcd'
  | 'kubelet'
  | 'machine-config-server'
  | 'service'
  | 'route'
  | 'pod'
  | 'node'
  | 'localhost'
  | 'private' // an address of a private network that the input does not explain
  | 'outside';

export interface FailedRequest extends Observation<RequestFailure> {
  target: TargetKind;
  /** The Service, Pod, Node or Machine behind the host, where the input tells. */
  targetEntity?: Entity;
}

/** The reasons that mean that the target never answered. */
export const UNANSWERED: readonly FailureReason[] = [
  'refused',
  'dial-timeout',
  'no-route',
  'handshake-timeout',
  'timeout',
  'reset',
];

/** Failed requests to the given kinds of target, or all of them, by start. */
export function failedRequests(cluster: Cluster, ...targets: TargetKind[]): FailedRequest[] {
  const all = cluster.derive(resolveTargets);
  if (targets.length === 1) return cluster.derive(byTarget).get(targets[0]!) ?? [];
  return targets.length === 0 ? all : all.filter(({ target }) => targets.includes(target));
}

function byTarget(cluster: Cluster): Map<TargetKind, FailedRequest[]> {
  return groupBy(cluster.derive(resolveTargets), ({ target }) => target);
}

function resolveTargets(cluster: Cluster): FailedRequest[] {
  return cluster.observations(requestFailure).map((observation) => {
    const { host, address, proxied } = observation.fields;
    const targetEntity = cluster.resolve(host) ?? (address && !proxied ? cluster.resolve(address) : undefined);
    return { ...observation, targetEntity, target: targetKind(observation.fields, targetEntity) };
  });
}

const BY_PORT: Record<number, TargetKind> = {
  6443: 'apiserver',
  16_443: 'apiserver', // MicroK8s
  2379: 'etcd',
  2380: 'etcd',
  10_250: 'kubelet',
  22_623: 'machine-config-server',
};
const BY_ENTITY: Record<string, TargetKind> = { Service: 'service', Pod: 'pod', Node: 'node', Machine: 'node' };
// The default service networks of OpenShift, HyperShift, kubeadm, k3s, EKS, Kubespray and MicroK8s.
const SERVICE_NETWORK =
  /^(?:172\.3[01]\.|10\.(?:9[6-9]|10\d|11[01]|43)\.|172\.20\.0\.1$|10\.233\.[0-5]?\d\.|10\.152\.183\.|fd02:)/;
const PRIVATE_ADDRESS =
  /^(?:10\.\d+\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|100\.(?:6[4-9]|[7-9]\d|1[01]\d)\.|169\.254\.|f[cd]\w\w:)/;
const API_PATH = /^\/(?:api\/v1|apis?$|apis\/|version|openapi)/;

const API_RESOURCE = /^\/(?:api\/v1\/(?:nodes|namespaces|pods|services|endpoints)|apis\/[\w.]+\.k8s\.io\/v\d\w*\/)/;

function isServiceHost(host: string): boolean {
  return SERVICE_NETWORK.test(host) || /^(?!localhost$)[a-z][\w-]*$|\.cluster\.local\.?$/.test(host);
}

function targetKind({ host, port, path }: RequestFailure, known: Entity | undefined): TargetKind {
  const isApiService = known
    ? known.kind === 'Service' && known.name === 'kubernetes'
    : looksLikeApiService(host, port, path);
  if (isApiService) return 'api-service';
  if (known?.kind === 'Service' || known?.kind === 'Pod') return BY_ENTITY[known.kind]!;
  const byPort = port === undefined ? undefined : BY_PORT[port];
  if (byPort) return byPort;
  // OpenShift 3 and minikube serve the API on 8443, and managed clusters on 443.
  if (API_RESOURCE.test(path ?? '') && (port === 443 || port === 8443) && !isServiceHost(host)) return 'apiserver';
  if (/^(?:localhost|127\.|::1$|0\.0\.0\.0)/.test(host)) return 'localhost';
  if (known) return BY_ENTITY[known.kind] ?? 'private';
  if (/^api(?:-int)?\./.test(host) && API_PATH.test(path ?? '')) return 'apiserver';
  if (host.includes('.apps.')) return 'route';
  if (isServiceHost(host)) return 'service';
  return PRIVATE_ADDRESS.test(host) ? 'private' : 'outside';
}

// The API's Service has the first address of the service network, whatever that network is.
function looksLikeApiService(host: string, port: number | undefined, path = ''): boolean {
  if (host === 'kubernetes' || host === 'kubernetes.default') return true;
  if (port !== 443 || !/\.1$|::1$/.test(host) || !PRIVATE_ADDRESS.test(host)) return false;
  return SERVICE_NETWORK.test(host) || API_PATH.test(path) || host.endsWith('.0.1');
}

// The tenth address of the usual service networks, Kubespray's third, and the node-local caches.
export const USUAL_CLUSTER_DNS =
  /^(?:(?:10\.(?:0|43|96|100)|172\.(?:2[01]|3[01]))\.0\.10|10\.152\.183\.10|10\.233\.0\.3|169\.254\.2[05]\.10|fd02::a)$/;
