// How each runtime and tool says that a pull failed, and what its words mean.
import { defineSignal } from '../../model/signal.ts';
import { thenKeyed } from './patterns.ts';

export type PullError = { image?: string; registry?: string; variant?: PullVariant };

// The first that fits counts: a registry's last word, such as "unauthorized", often follows a more telling one.
export const PULL_VARIANTS = {
  throttled: {
    pattern: /pull QPS exceeded|context canceled$/,
    meaning: 'the kubelet put the pull off',
    fix: "Nothing, unless it lasts; then raise the kubelet's registryPullQPS.",
  },
  'invalid-name': {
    defect: 'image-name',
    pattern:
      /InvalidImageName|invalid reference format|couldn't parse image (?:reference|name)|must be lowercase|short[- ]name (?:mode|resolution|.{0,200}did not resolve)/,
    meaning: 'its name is not a valid, complete reference',
    fix: 'Correct the image reference, and write it in full with its registry.',
  },
  'never-pull': {
    defect: 'image-name',
    pattern: /ErrImageNeverPull|pull policy of Never/,
    meaning: 'it is not on the node, and its pull policy is Never',
    fix: 'Load the image onto the node, or change imagePullPolicy.',
  },
  'no-space': {
    pattern: /no space left on device|disk quota exceeded/i,
    meaning: "the node's disk is full",
    fix: "Free or enlarge the node's image file system.",
  },
  'rate-limited': {
    defect: 'registry-rate-limit',
    pattern: /toomanyrequests|too many requests|pull rate limit|rate exceeded/i,
    meaning: 'the registry limits how often this client may pull',
    fix: 'Pull with credentials, or through a mirror or cache.',
  },
  'wrong-platform': {
    defect: 'image-platform',
    pattern:
      /no matching manifest for|no image found in (?:manifest list|image index)|no match for platform|cannot be used on this platform/,
    meaning: "it is not built for the node's architecture",
    fix: 'Publish the image for this architecture, or keep the pod on nodes that it is built for.',
  },
  'plain-http': {
    defect: 'registry-untrusted',
    pattern: /HTTP response to HTTPS client/,
    meaning: 'the registry speaks plain HTTP',
    fix: 'Serve the registry over TLS, or list it as insecure for the runtime.',
  },
  untrusted: {
    defect: 'registry-untrusted',
    pattern: /x509: |tls: failed to verify certificate/,
    meaning: "the node does not accept the registry's certificate",
    fix: "Add the registry's CA to the nodes' trust, or renew its certificate.",
  },
  rejected: {
    pattern: /Source image rejected|SignatureValidationFailed|rejected by policy|is blocked in /,
    meaning: "the node's image policy rejects it",
    fix: 'Sign the image, or allow its registry in the image policy.',
  },
  unresolved: {
    defect: 'registry-dns',
    pattern: /no such host|server misbehaving|lookup \S+(?: on \S+)?: |failure in name resolution/,
    meaning: "the registry's name does not resolve",
    fix: "Correct the registry's name, or the node's DNS.",
  },
  unreachable: {
    defect: 'registry-unreachable',
    pattern:
      /i\/o timeout|connection (?:refused|reset|timed out)|no route to host|network is unreachable|handshake timeout|Client\.Timeout|deadline exceeded|proxyconnect|registry is unavailable|": (?:EOF|Forbidden|Proxy Auth)|unexpected EOF/,
    meaning: 'the registry did not answer',
    fix: 'Restore the path from the node to the registry: firewall, route, proxy, or the registry itself.',
  },
  'registry-error': {
    defect: 'registry-unreachable',
    pattern: /\b50[0234] (?:Internal|Bad Gateway|Service|Gateway)|(?:status(?: code)?(?: from registry)?|HTTP):? 50\d/,
    meaning: 'the registry answered with a server error',
    fix: 'Mend the registry, or wait for its operator to.',
  },
  unauthorised: {
    defect: 'image-credentials',
    pattern:
      /unauthorized|authentication required|access denied|denied: |auth token|authorization failed|no basic auth credentials|failed to authorize|403 \(?Forbidden|invalid username|insufficient_scope|not authorized/i,
    meaning: 'the registry refuses these credentials, or hides a repository that does not exist',
    fix: "Check the repository's name, and give the pod or node a pull secret that may read it.",
  },
  'not-found': {
    defect: 'image-name',
    pattern:
      /manifest unknown|name unknown|not found|code = NotFound|does not exist|was deleted or has expired|blob unknown|StatusCode: 404/i,
    meaning: 'the registry has no such image or tag',
    fix: 'Correct the name or tag, or push or mirror the image.',
  },
  corrupt: {
    pattern:
      /layer not known|unexpected commit digest|digest did not match|failed to (?:register|extract) layer|[Ss]chema ?1|unsupported media type/,
    meaning: 'its layers or manifest cannot be used',
    fix: "Push the image again in a current format, or clear the node's image store.",
  },
} as const;

export type PullVariant = keyof typeof PULL_VARIANTS;

function variantOf(message: string): PullVariant | undefined {
  // A disconnected node always fails to reach the source registry, so the mirror's answer is the real reason.
  const ofMirrors = /Mirrors also failed: (\[.*\])\): /.exec(message)?.[1];
  // The image's name is left out, since it may hold a word such as "unauthorized".
  const answer = (ofMirrors ?? message).replace(/(?:image|reference) "[^"]*"/g, 'image');
  const variants = Object.keys(PULL_VARIANTS) as PullVariant[];
  return variants.find((variant) => PULL_VARIANTS[variant].pattern.test(answer));
}

export function registryOf(image: string | undefined): string | undefined {
  if (!image) return undefined;
  const [first = '', ...rest] = image.split('/');
  return rest.length > 0 && /[.:]|^localhost$/.test(first) ? first : 'docker.io';
}

const IMAGE = String.raw`(?<image>[^\s"]*[^\s":,.])`;
const TAIL = '.{0,900}';
const wording = (source: string): RegExp => new RegExp(source + TAIL);

export const pullError = defineSignal<PullError>({
  id: 'image/pull-error',
  from: [
    'kubernetes/kubernetes pkg/kubelet/images/image_manager.go',
    'kubernetes/cri-client pkg/remote_image.go',
    'containerd/containerd internal/cri/server/images/image_pull.go',
    'containers/container-libs image/v5/copy/copy.go',
    'containers/container-libs image/v5/docker/docker_client.go',
    'cri-o/cri-o internal/storage/image.go',
    'moby/moby client/request.go',
  ],
  anchors: [
    'failed to pull',
    'ErrImagePull',
    'image pull failed for',
    'back-off pulling image',
    'InvalidImageName',
    'apply default image tag',
    'Failed to inspect image',
    'pull policy of Never',
    'from image service failed',
    'initializing source docker',
    'initializing image from source',
    'parsing image name',
    'pinging container registry',
    'pinging docker registry',
    'error pulling image',
    'unable to pull',
    'error response from daemon',
  ],
  patterns: [
    wording(
      `(?:[Ff]ailed to pull(?: and unpack)?|Back-off pulling|[Ee]rror pulling|[Uu]nable to pull) image "${IMAGE}"`,
    ),
    wording(`Failed to (?:apply default image tag|inspect image) "${IMAGE}"`),
    wording(`image pull failed for ${IMAGE} because`),
    new RegExp(`Container image "${IMAGE}" is not present with pull policy of Never`),
    wording(`PullImage "${IMAGE}" from image service failed`),
    new RegExp(`(?:PullImage from image service failed|Failed to pull image)${thenKeyed('image')}${IMAGE}"`),
    wording(`(?:nitializing (?:image from )?source|parsing image name) "?docker://${IMAGE}`),
    wording(String.raw`pinging (?:container|docker) registry (?<registry>[^\s"]*[^\s":])`),
    wording(String.raw`(?:[Ff]ailed to pull image|[Uu]nable to pull(?: image)?) (?=[\w.-]+[/:]\w)${IMAGE}`),
    wording(
      String.raw`response from daemon: (?:(?:pull access denied|manifest) for ${IMAGE}|(?:Get|Head) "?https?://(?<registry>[^/\s]+)/v[12]/|toomanyrequests|unauthorized|no matching manifest)`,
    ),
    wording(String.raw`(?:ErrImagePull|InvalidImageName)(?:: |$)`),
  ],
  fields(groups, message) {
    const image = groups.image ?? /(?:docker:\/\/|reference ")([^\s"]*[^\s":])/.exec(message)?.[1];
    return { image, registry: groups.registry ?? registryOf(image), variant: variantOf(message) };
  },
  samples: [
    {
      line: 'Failed to pull image "shop/cart:v9": rpc error: code = NotFound desc = failed to pull and unpack image "docker.io/shop/cart:v9": not found',
      registry: 'docker.io',
      variant: 'not-found',
    },
    { line: 'BackOff: Back-off pulling image "r.test:5000/cart:1"', registry: 'r.test:5000', variant: undefined },
    { line: 'Failed: Error: ErrImagePull' },
    {
      line: 'Failed to inspect image "cart:1": short name mode is enforcing, but image name cart:1 returns ambiguous list',
      variant: 'invalid-name',
    },
    {
      line: 'image pull failed for r.test/a:1 because the signature validation failed: Source image rejected',
      image: 'r.test/a:1',
      variant: 'rejected',
    },
    {
      line: 'InspectFailed: Failed to apply default image tag "Cart:1": invalid reference format',
      variant: 'invalid-name',
    },
    { line: 'Container image "cart:1" is not present with pull policy of Never', variant: 'never-pull' },
    {
      line: 'PullImage "r.test/a:1" from image service failed: rpc error: desc = toomanyrequests',
      variant: 'rate-limited',
    },
    {
      line: '"PullImage from image service failed" err="rpc error: desc = Source image rejected: no signature" image="r.test/a:1"',
      image: 'r.test/a:1',
      variant: 'rejected',
    },
    {
      line: 'Error: initializing source docker://r.test/a:1: reading manifest 1 in r.test/a: unauthorized',
      image: 'r.test/a:1',
      variant: 'unauthorised',
    },
    {
      line: 'initializing source docker://r.test/a:1: (Mirrors also failed: [m.test/a:1: manifest unknown]): r.test/a:1: dial tcp 192.0.2.1:443: i/o timeout',
      variant: 'not-found',
    },
    {
      line: 'error pinging docker registry r.test: Get "https://r.test/v2/": x509: certificate has expired',
      registry: 'r.test',
      variant: 'untrusted',
    },
    {
      line: '[ERROR ImagePull]: failed to pull image r.test/pause:3.9: output: dial tcp 192.0.2.1:443: i/o timeout',
      image: 'r.test/pause:3.9',
      variant: 'unreachable',
    },
    {
      line: 'Error response from daemon: Get "https://r.test/v2/": http: server gave HTTP response to HTTPS client',
      variant: 'plain-http',
    },
    {
      line: 'ErrImagePull: no matching manifest for linux/arm64/v8 in the manifest list entries',
      variant: 'wrong-platform',
    },
    {
      line: '"Failed to pull image" err="reading manifest 1 in r.test/a: manifest unknown" image="r.test/a:1"',
      image: 'r.test/a:1',
      variant: 'not-found',
    },
    {
      line: '{"msg":"PullImage from image service failed","image":"r.test/a:1","err":"reading manifest 1 in r.test/a: manifest unknown"}',
      image: 'r.test/a:1',
      variant: 'not-found',
    },
  ],
});

export const pullSecretAbsent = defineSignal({
  id: 'image/pull-secret-absent',
  from: ['kubernetes/kubernetes pkg/kubelet/kubelet_pods.go'],
  anchors: ['retrieve some image pull secrets'],
  patterns: [/Unable to retrieve some image pull secrets \((?<secret>[^,)]+)/],
  samples: [
    {
      line: 'Unable to retrieve some image pull secrets (quay-pull); attempting to pull the image may not succeed.',
      secret: 'quay-pull',
    },
  ],
});
