import { isAddress } from '../../kube/names.ts';
import { denying, type Peer } from '../../kube/policy.ts';
import { ROUTE_KINDS } from '../../kube/routes.ts';
import { formatRequirements } from '../../kube/selector.ts';
import { podLabelsOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName, reference, uniqueEntities } from '../../model/entity.ts';
import type { Need } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { isPlatform } from '../shared/components.ts';
import { asNoise, clientsOf, firstHand, howOften, isProbe } from '../shared/noise.ts';
import { isLogged } from '../shared/traffic/clients.ts';
import { failedRequests, type FailedRequest } from '../shared/traffic/failed-requests.ts';
import {
  deniedConnections,
  denyingDns,
  denyingService,
  peerOf,
  policiesFor,
  type Denial,
} from '../shared/traffic/policies.ts';

// The ports on which an API server may listen behind its Service.
const API_PORTS = [443, 6443, 8443, 16_443];

export const policyBlocksTraffic = defineDiagnosis({
  id: 'network/policy-blocks-traffic',
  summary: 'A NetworkPolicy isolates a pod, and no rule allows a connection that is needed.',
  component: 'Workload / NetworkPolicy',
  fix: 'Add a rule that allows the traffic. An egress policy needs one for DNS, over both UDP and TCP.',
  details:
    "Peers and ports are compared for the calls that fail, those in a workload's settings, its DNS queries and the " +
    "router's connections. Some network plugins enforce no policy, so a denial is only a risk while the client's log shows no failure.",
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find(cluster) {
    if (cluster.all('NetworkPolicy').length === 0) return [];
    const needed = cluster.derive(deniedConnections);
    const known = new Set(needed.flatMap(({ seen }) => seen.map(({ first }) => first)));
    const lost = failedRequests(cluster).filter(
      (each) =>
        /^(?:dial|dns)-timeout$/.test(each.fields.reason) &&
        each.status !== 'recovered' &&
        !known.has(each.first) &&
        !isProbe(each) &&
        !each.first.matched.includes('refused'),
    );
    const others = firstHand(lost).flatMap((request) => denialOf(request, cluster) ?? []);
    const denials = groupBy([...needed, ...others], ({ policy }) => policy);
    return [
      ...[...denials.values()].map((each) => describeDenials(each, cluster)),
      ...cluster.all('NetworkPolicy').flatMap((policy) => selectsNothing(policy, cluster) ?? []),
    ];
  },
});

/** For calls to the API or out of the cluster, and those of a pod that the input does not show. */
function denialOf(request: FailedRequest, cluster: Cluster): Denial | undefined {
  const { pod, source, target, targetEntity, fields } = request;
  const isFromPod = source.medium === 'termination' || (source.medium === 'log' && !source.unit && !source.about);
  const resource = pod && cluster.get(pod);
  if (!isFromPod || (pod ? resource?.at('spec', 'hostNetwork') : !source.chosen)) return undefined;
  const client: Peer = resource
    ? peerOf(resource, cluster)
    : { namespace: pod?.namespace ?? cluster.all('NetworkPolicy')[0]?.namespace };
  const egress = (policy: Resource | undefined, what: string): Denial | undefined =>
    policy && { policy, direction: 'Egress', what, seen: [request] };
  if (fields.name) return egress(denyingDns(client, cluster), 'DNS queries');
  if (target !== 'api-service' && targetEntity && cluster.podsOf(targetEntity).length > 0) {
    const verdict = denyingService(client, targetEntity, fields.port, cluster);
    return verdict && { ...verdict, seen: [request] };
  }
  const address = fields.address ?? (isAddress(fields.host) ? fields.host : undefined);
  const peers: Peer[] = target === 'outside' ? [{ outside: true, address }] : [{}, { namespace: client.namespace }];
  const ports = target === 'api-service' ? API_PORTS : [target === 'service' ? undefined : fields.port];
  const verdicts = peers.flatMap((peer) =>
    ports.map((number) => denying(policiesFor(client, cluster), 'Egress', client, peer, { number, protocol: 'TCP' })),
  );
  return egress(
    verdicts.every((each) => each.length > 0) ? verdicts[0]?.[0] : undefined,
    `connections to ${fields.host}`,
  );
}

function describeDenials(denials: NonEmpty<Denial>, cluster: Cluster): Draft {
  const { policy, direction, what, need } = denials.find(({ seen }) => seen.length > 0) ?? denials[0];
  const seen = distinct(denials.flatMap((denial) => denial.seen));
  const sources = uniqueEntities(denials.map(({ from }) => from));
  const isNeeded = denials.some(({ from, seen: own }) => from && (own.length > 0 || !isLogged(from, cluster)));
  const isLatent = !isNeeded && seen.length === 0;
  const field = `spec.${direction.toLowerCase()}`;
  const who = sources.length > 0 ? ` for ${listOf(sources.map(({ kind, name }) => `${kind} ${name}`))}` : '';
  return {
    title: `NetworkPolicy ${qualifiedName(policy)} blocks ${what}`,
    explanation: `It isolates the pods for ${direction.toLowerCase()}, and no rule allows that traffic${who}.${seen.length > 0 ? ` It failed ${howOften(seen)}.` : ''}`,
    confidence: isNeeded && seen.length > 0 ? 'high' : 'medium',
    variant: direction.toLowerCase(),
    basis: seen,
    status: sources.length > 0 ? 'active' : undefined,
    chosen: policy.source.chosen,
    defect: { type: 'network-policy', object: reference(policy), field, expected: `a rule that allows ${what}${who}` },
    evidence: [
      policy.cite('spec', 'policyTypes', Math.max(policy.array('spec', 'policyTypes').indexOf(direction), 0)),
      ...(seen[0]?.first.evidence ?? []),
      ...(need ? [need] : []),
    ],
    entities: [policy, ...sources, ...clientsOf(seen).slice(0, 5)],
    breaks: isLatent
      ? []
      : [...sources, ...clientsOf(seen)].map((of): Need => ({
          capability: ROUTE_KINDS.includes(of.kind) ? 'serves' : 'calls',
          of,
        })),
    harmless: isNeeded || isLatent ? undefined : asNoise(seen, cluster),
    latent: isLatent ? 'Those connections fail wherever the network plugin enforces policies.' : undefined,
    next: [{ command: describe(cluster, 'networkpolicy', policy), why: 'shows whom it selects and what it allows' }],
  };
}

function selectsNothing(policy: Resource, cluster: Cluster): Draft | undefined {
  const selector = formatRequirements(policy.at('spec', 'podSelector'));
  if (!selector || policy.manifest || isPlatform(policy.namespace) || !cluster.hasList('pods', policy.namespace))
    return undefined;
  if (cluster.graph.from(policy, 'selects').length > 0 || !cluster.derive(showsAllLabels)) return undefined;
  return {
    title: `NetworkPolicy ${qualifiedName(policy)} selects no pod`,
    explanation: `No pod or workload has the labels ${selector}.`,
    confidence: 'medium',
    variant: 'no-pods',
    status: 'active',
    defect: { type: 'network-policy', object: reference(policy), field: 'spec.podSelector', found: selector },
    evidence: [policy.cite('spec', 'podSelector')],
    latent: 'It neither protects nor admits the pods that it was meant for.',
    next: [{ command: describe(cluster, 'networkpolicy', policy), why: 'shows whom it selects' }],
  };
}

function showsAllLabels(cluster: Cluster): boolean {
  return cluster.all('Pod').every((pod) => isPlatform(pod.namespace) || !pod.partial || podLabelsOf(pod));
}
