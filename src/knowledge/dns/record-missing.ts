import { serviceNamed } from '../../graph/calls.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { PastedLine } from '../../model/observation.ts';
import { listOf } from '../../model/words.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster, ofIts } from '../shared/needs.ts';
import { asNoise, hostEntity, howOften, isFollowedBy, reportersOf } from '../shared/noise.ts';
import { USUAL_CLUSTER_DNS, type FailedRequest } from '../shared/traffic/failed-requests.ts';
import { failedLookups, isClusterName } from './lookups.ts';

const FORMS = {
  api: 'The API needs this record, pointing at its load balancer.',
  wildcard: "Routes need a wildcard record for the apps domain, pointing at the routers' load balancer.",
  service: 'No Service has that name in that namespace, or it is headless and has no ready pod.',
  node: "It is a node's name. The cluster's DNS has no records of nodes, so their own zone must.",
  outside: 'The name is misspelt, or its zone is not known to that resolver.',
};

export const isMissing =
  (variant: string) =>
  (record: Candidate): boolean =>
    record.variant === variant && !record.harmless;

/** Whether no line says that the name does not exist, so that any failure of DNS would read the same. */
export function isVague({ basis }: Candidate): boolean {
  return basis.length > 0 && basis.every(({ first }) => !/no such host|NXDOMAIN/.test(first.matched));
}

export const recordMissing = defineDiagnosis({
  id: 'dns/record-missing',
  summary:
    'A name that the cluster needs, such as api, api-int, the apps wildcard or a registry, does not exist in DNS.',
  component: 'DNS',
  fix: 'Create the record in the zone that the resolver serves, or correct the name.',
  details:
    '`no such host` is an answer, so the resolver works. The names of pods behind a headless Service do not exist until ' +
    'those pods are ready, and a search path makes misses before each hit; both are harmless.',
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  breaks: [
    ...callsFail(),
    ofCluster('ingress', { when: isMissing('wildcard') }),
    ofCluster('api', { when: isMissing('api') }),
  ],
  lacks: [ofCluster('resolves', { when: isVague }), ofIts('Service', 'serves')],
  find(cluster) {
    const missed = incidents(failedLookups(cluster, 'record'), ({ fields }) => recordOf(fields.name!));
    const drafts = missed.map((seen) => describeMisses(seen, cluster));
    return drafts.length > 0 ? drafts : cluster.pastes.flatMap(fromDig);
  },
});

/** One wildcard record serves every route, and one headless Service all of its pods. */
function recordOf(name: string): string {
  return name.replace(/^[^.]+(?=\.apps\.)/, '*').replace(/^[\w-]+-\d+\.(?=[a-z])/, '');
}

function variantOf(name: string, cluster?: Cluster, seen?: FailedRequest): keyof typeof FORMS {
  if (name.includes('.apps.')) return 'wildcard';
  if ((seen && namesNode(seen)) || cluster?.get(entity('Node', cluster.nodeNamed(name)))) return 'node';
  if (isClusterName(name) || (cluster && serviceNamed(name, seen?.pod?.namespace, cluster))) return 'service';
  if (cluster && seen && isServiceAndNamespace(seen, cluster)) return 'service';
  return /^api-int\.|^api\.(?:[\w-]+\.){2,}\w+$/.test(name) ? 'api' : 'outside';
}

function namesNode({ fields: { name, port }, first: { message }, node }: FailedRequest): boolean {
  return (
    port === 10_250 || name === node || /dialing backend|Hostname\]: hostname |Failed to scrape node/.test(message)
  );
}

// Any word can be a top-level domain, but outside names seldom end in another than these. So `cart.shop` is a Service.
const USUAL_DOMAIN =
  /^(?:[a-z]{2}|com|org|net|edu|gov|mil|int|info|biz|dev|app|cloud|local|internal|lan|corp|test|example)$/;

/** `cart.shop`, which a pod's search path completes. */
function isServiceAndNamespace(
  { fields: { name = '', resolver = '' }, pod }: FailedRequest,
  cluster: Cluster,
): boolean {
  const [, namespace, more] = name.split('.');
  if (!namespace || more) return false;
  if (namespace === pod?.namespace || cluster.get(entity('Namespace', namespace))) return true;
  return USUAL_CLUSTER_DNS.test(resolver) && !USUAL_DOMAIN.test(namespace);
}

function describeMisses(seen: NonEmpty<FailedRequest>, cluster: Cluster): Draft {
  const name = seen[0].fields.name!;
  const variant = variantOf(name, cluster, seen[0]);
  const resolvers = distinct(seen.map(({ fields }) => fields.resolver));
  const isSure = seen.some(({ first }) => /no such host|NXDOMAIN/.test(first.matched));
  const service = variant === 'service' ? serviceNamed(name, seen[0].pod?.namespace, cluster) : undefined;
  return {
    title: `${variant === 'wildcard' ? recordOf(name) : name} does not exist in DNS`,
    explanation: `${resolvers.length > 0 ? listOf(resolvers) : 'The resolver'} answered that there is no such name ${howOften(seen)}. ${FORMS[variant]}`,
    confidence: isSure && (variant === 'api' || variant === 'wildcard') ? 'high' : 'medium',
    variant,
    basis: seen,
    entities: [service ?? hostEntity(name)],
    related: reportersOf(seen),
    harmless: expectedMiss(seen, cluster) ?? asNoise(seen, cluster),
    next: [
      variant === 'service'
        ? {
            command: `${inNamespace(cluster, service?.namespace ?? namespaceIn(name) ?? seen[0].pod?.namespace)} get services`,
            why: 'shows the names that exist',
          }
        : dig(name),
    ],
  };
}

function namespaceIn(name: string): string | undefined {
  return /^[\w-]+\.([\w-]+)$|\.([\w-]+)\.svc\b/.exec(name)?.slice(1).find(Boolean);
}

function dig(name: string) {
  return {
    command: `dig ${word(name, 'NAME')}`,
    why: "shows the answer; repeat it with @ and each of the node's resolvers",
  };
}

function expectedMiss(seen: NonEmpty<FailedRequest>, cluster: Cluster): Draft['harmless'] {
  const name = seen[0].fields.name!;
  if (/-operated\b/.test(name) || (/^[\w-]+-\d+\./.test(name) && (isClusterName(name) || name.split('.').length === 2)))
    return { why: 'The pods of a headless Service have no name until they are ready.' };
  if (
    name.endsWith('.cluster.local') &&
    seen[0].first.matched.includes('NXDOMAIN') &&
    cluster.pastes.flat().some(({ text }) => /^Name:\s+\S+\.cluster\.local/.test(text))
  )
    return { why: 'The search path was tried in turn, and one of its names was found.' };
  return isFollowedBy(seen, /GET result: OK|Install complete|API v\S+ up/, cluster)
    ? { why: 'A later attempt succeeded.' }
    : undefined;
}

function fromDig(lines: readonly PastedLine[]): Draft[] {
  return lines.flatMap((line, index): Draft[] => {
    if (!line.text.includes('status: NXDOMAIN')) return [];
    const question = lines.slice(index, index + 10).map(({ text }) => /^;([\w.*-]+)\.\s+IN\s+A/.exec(text)?.[1]);
    const name = question.find(Boolean);
    if (!name || isClusterName(name)) return [];
    return [
      {
        title: `${name} does not exist in DNS`,
        explanation: `dig got NXDOMAIN. ${FORMS[variantOf(name)]}`,
        confidence: 'medium',
        variant: variantOf(name),
        chosen: true,
        evidence: [line.cite()],
        entities: [hostEntity(name)],
        next: [dig(name)],
      },
    ];
  });
}
