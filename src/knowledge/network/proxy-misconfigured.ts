import { requestedHost } from '../../formats/request-error.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { listOf } from '../../model/words.ts';
import { isPlainKubernetes, onNode } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster } from '../shared/needs.ts';
import { asNoise, firstHandOrConditions, howOften, reportersOf } from '../shared/noise.ts';
import { hasVariant } from '../shared/predicates.ts';
import { failedRequests } from '../shared/traffic/failed-requests.ts';

const proxyFailed = defineSignal({
  id: 'network/proxy-failed',
  from: [
    'golang/go src/net/http/transport.go',
    'curl/curl lib/cf-h1-proxy.c',
    'curl/curl@7.61 lib/http_proxy.c',
    'python/cpython Lib/http/client.py',
    'openshift/cluster-network-operator pkg/controller/proxyconfig/controller.go',
    'kubernetes/kubernetes cmd/kubeadm/app/preflight/checks.go',
    'unconfirmed: the wordings of urllib3 and the JDK',
  ],
  anchors: [
    'proxyconnect tcp',
    'from proxy after CONNECT',
    'CONNECT tunnel failed',
    'Could not resolve proxy',
    'Tunnel connection failed',
    'Cannot connect to proxy',
    'Unable to tunnel through proxy',
    'ProxyConfigControllerDegraded',
    'InvalidProxyConfig',
    ' uses proxy ',
    'connect to the server: Forbidden',
    'connect to the server: Service Unavailable',
    'connect to the server: Proxy Auth',
  ],
  patterns: [
    /(?<unreachable>proxyconnect tcp: [^"]{1,200}|Could not resolve proxy: \S+|Cannot connect to proxy)/,
    /Received HTTP code \d+ from proxy after CONNECT|CONNECT tunnel failed, response \d+|Tunnel connection failed: \d+|Unable to tunnel through proxy/,
    /connect to the server: (?:Forbidden|Service Unavailable|Proxy Authentication Required)/,
    /(?<invalid>ProxyConfigControllerDegraded: .{0,200}|InvalidProxyConfig.{0,200})/,
    /(?<warning>Connection to .{1,200} uses proxy)/,
  ],
  fields: ({ unreachable, invalid, warning }, message) => ({
    variant: (unreachable && 'unreachable') ?? (invalid && 'invalid-config') ?? (warning && 'warning') ?? 'refuses',
    host: requestedHost(message),
  }),
  samples: [
    {
      line: 'Get "https://a.test/": proxyconnect tcp: tls: first record does not look like a TLS handshake',
      variant: 'unreachable',
    },
    { line: 'curl: (56) Received HTTP code 403 from proxy after CONNECT', variant: 'refuses' },
    { line: 'curl: (56) CONNECT tunnel failed, response 407', variant: 'refuses' },
    { line: 'Unable to connect to the server: Forbidden', variant: 'refuses' },
    {
      line: 'ProxyConfigControllerDegraded: failed to reach endpoint("https://a.test/healthz") missing in NO_PROXY',
      variant: 'invalid-config',
    },
    {
      line: '[WARNING HTTPProxy]: Connection to "https://10.0.0.5" uses proxy "http://p.test:3128".',
      variant: 'warning',
    },
  ],
});

const TELEMETRY = /^(?:api\.openshift\.com|infogw\.api\.openshift\.com|(?:console|cloud)\.redhat\.com)$/;
const INTERNAL =
  /\.svc\b|\.cluster\.local|\.apps\.|^api(?:-int)?\.(?:[\w-]+\.){2}|^(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\./;

export const proxyMisconfigured = defineDiagnosis({
  id: 'network/proxy-misconfigured',
  summary: 'An HTTP proxy cannot be reached, refuses requests, or captures traffic that should stay in the cluster.',
  component: 'Networking / proxy',
  fix: "Correct the proxy's address and credentials, allow the host on the proxy, or add internal names and networks to noProxy.",
  details:
    "A Go request that fails with only a status text, such as `Forbidden`, got it from a proxy; the API's own refusal names a user and a verb. " +
    'It is harmless where only telemetry and update checks fail.',
  signals: [proxyFailed],
  canBeRoot: true,
  layer: 'reason',
  breaks: [
    ...callsFail(),
    ofCluster('api', { when: hasVariant('captures-internal') }),
    ofCluster('ingress', { when: hasVariant('captures-internal') }),
  ],
  find(cluster) {
    const refusals = failedRequests(cluster).filter(
      ({ fields, first }) => fields.proxied && !first.message.includes('proxyconnect'),
    );
    return incidents<Observation>(firstHandOrConditions([...cluster.observations(proxyFailed), ...refusals])).map(
      (seen) => describeFailures(seen, cluster),
    );
  },
});

const FORMS: Record<string, [title: string, meaning: string]> = {
  unreachable: [
    'The HTTP proxy cannot be reached',
    'The connection to the proxy itself failed, so its address is wrong or it is down.',
  ],
  'captures-internal': [
    'Traffic inside the cluster is sent to the HTTP proxy',
    'These hosts are missing from noProxy.',
  ],
  'invalid-config': ["The cluster's proxy settings do not work", 'An operator tested them and failed.'],
  refuses: [
    'The HTTP proxy refuses requests',
    'The status came from the proxy, and the request never reached its host.',
  ],
};

function describeFailures(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const hosts = distinct(seen.map(({ fields }) => fields.host?.toString()));
  const stated = ['unreachable', 'invalid-config'].find((each) => seen.some(({ fields }) => fields.variant === each));
  const variant = hosts.some((host) => INTERNAL.test(host)) ? 'captures-internal' : (stated ?? 'refuses');
  const [title, meaning] = FORMS[variant]!;
  return {
    title,
    explanation: `Requests${hosts.length > 0 ? ` for ${listOf(hosts, 2)}` : ''} failed ${howOften(seen)}. ${meaning}`,
    confidence: seen.some(({ first }) => /proxy|tunnel/i.test(first.matched)) ? 'high' : 'medium',
    variant,
    basis: seen,
    entities: seen.slice(0, 5).map(({ subject }) => subject),
    related: reportersOf(seen),
    harmless: tolerable(seen, hosts) ?? asNoise(seen, cluster),
    next: [
      cluster.derive(isPlainKubernetes)
        ? {
            command: onNode(
              cluster,
              seen[0].node,
              'grep -ri _proxy /etc/environment /etc/systemd/system /etc/kubernetes/manifests',
            ),
            why: 'shows who is told to use the proxy',
          }
        : { command: 'oc get proxy cluster -o yaml', why: 'shows the proxy and the hosts that bypass it' },
    ],
  };
}

function tolerable(seen: readonly Observation[], hosts: readonly string[]): Draft['harmless'] {
  if (seen.every(({ fields }) => fields.variant === 'warning')) return { why: 'It is only a warning.', unless: 'harm' };
  return hosts.length > 0 && hosts.every((host) => TELEMETRY.test(host))
    ? { why: 'Only telemetry and update checks fail, as they do in a restricted network.', unless: 'harm' }
    : undefined;
}
