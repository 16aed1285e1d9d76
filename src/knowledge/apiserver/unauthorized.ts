import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { client } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { ofPods } from '../shared/needs.ts';
import { asNoise, firstHand, howOften, showsOnlyHealth, withoutBasis } from '../shared/noise.ts';
import { thenKeyed } from '../shared/patterns.ts';
import { says } from '../shared/predicates.ts';

const notAuthenticated = defineSignal({
  id: 'apiserver/not-authenticated',
  from: [
    'kubernetes/kubectl pkg/cmd/util/helpers.go',
    'kubernetes/apimachinery pkg/api/errors/errors.go',
    'kubernetes/apiserver pkg/authentication/request/bearertoken/bearertoken.go',
    'kubernetes/client-go tools/leaderelection/leaderelection.go',
    'kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go',
    'kubernetes/client-go tools/cache/reflector.go',
    "unconfirmed: Calico's connection is unauthorized",
  ],
  anchors: ['You must be logged in', 'client to provide credentials', 'invalid bearer token', 'Unauthorized'],
  patterns: [
    /You must be logged in to the server|the server has asked for the client to provide credentials/,
    /(?:[Ff]ailed to (?:list|watch) \*\S+|resource lock \S+|with API server"?(?: err=")?|error getting node "[^"]+"):? ?Unauthorized/,
    // client-go's whole error is "Unauthorized", so only the resource before it tells it from a registry's.
    /\b(?:pod|node|secret|configmap|lease|namespace|ClusterInformation|[Ll]ock)\b[^:]{0,120}(?:: connection is unauthorized)?: Unauthorized/,
    new RegExp(`(?:lease|[Ll]ock|Failed to watch|with API server|will retry)${thenKeyed('err')}Unauthorized"`),
    /(?<ofClient>Unable to authenticate the request).{0,40}invalid bearer token(?:, [\w ]+)?/,
  ],
  samples: [
    { line: 'error: You must be logged in to the server (Unauthorized)' },
    { line: "couldn't get current server API group list: the server has asked for the client to provide credentials" },
    { line: 'failed to list *v1.Pod: Unauthorized' },
    { line: 'Multus: [shop/cart-0/0a1b]: error waiting for pod: Unauthorized' },
    { line: 'error getting ClusterInformation: connection is unauthorized: Unauthorized' },
    { line: '"Error retrieving lease lock" err="Unauthorized" lock="shop/cart"' },
    { line: '"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"' },
    { line: '"Failed to watch" err="Unauthorized" logger="UnhandledError" type="*v1.Pod"' },
    { line: '{"msg":"Unable to register node with API server","node":{"name":"w-1"},"err":"Unauthorized"}' },
  ],
});

export const unauthorized = defineDiagnosis({
  id: 'apiserver/unauthorized',
  summary: "The API server does not accept a client's token or certificate.",
  component: 'Authentication',
  fix: 'Log in again or renew the kubeconfig; restart a pod whose service account was made anew, so that it gets a new token.',
  details:
    '`Unauthorized` means that the server does not know who is asking; `forbidden: User` means that it does, and is RBAC. ' +
    'An expired certificate or a wrong clock is the deeper cause. Stale tokens that a healthy server turns away are harmless.',
  signals: [notAuthenticated],
  canBeRoot: true,
  layer: 'request',
  // A network plugin that the API turns away gives no pod a sandbox.
  breaks: [ofPods('starts', { when: (refusal) => says(refusal, /sandbox/i) })],
  find: (cluster) =>
    incidents(firstHand(cluster.observations(notAuthenticated))).map((seen) => describeRefusals(seen, cluster)),
});

function describeRefusals(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const isStray = seen.every(({ fields }) => fields.ofClient) && showsOnlyHealth(cluster);
  return {
    ...withoutBasis(seen),
    messages: [seen[0].first.message],
    title: "The API server does not accept a client's credentials",
    explanation: `It answered Unauthorized ${howOften(seen)}. The token or certificate has expired, was revoked or belongs to another cluster; roles play no part.`,
    confidence: 'low',
    entities: seen
      .filter(({ fields }) => !fields.ofClient)
      .slice(0, 5)
      .map(({ subject }) => subject),
    harmless: isStray
      ? { why: 'Some client holds a stale token, and everything shown is well.' }
      : asNoise(seen, cluster),
    next: [
      { command: `${client(cluster)} auth whoami`, why: 'shows who the server takes the client for' },
      { command: `${client(cluster)} config view --minify`, why: 'shows which credentials it sends' },
    ],
  };
}
