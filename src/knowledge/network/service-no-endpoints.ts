import { portsOf, selectorOf } from '../../kube/service.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity, EntityIndex, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Need } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest, minutes, type Time } from '../../model/time.ts';
import { describe, inNamespace } from '../shared/commands.ts';
import { concernsComponent, isPlatform } from '../shared/components.ts';
import { callsFail, ofCluster, ofIts } from '../shared/needs.ts';
import { asNoise, firstHand, isAskedAbout } from '../shared/noise.ts';
import {
  allEndpoints,
  backendsOf,
  endpointsOf,
  hasNoEndpoints,
  podsBehind,
  type Backends,
  type Endpoints,
} from '../shared/traffic/backends.ts';
import { callersOf, hidesCallers, isLogged } from '../shared/traffic/clients.ts';
import { failedRequests } from '../shared/traffic/failed-requests.ts';
import { portMismatches, type PortMismatch } from '../shared/traffic/service-ports.ts';
import { demandFor, demandInWords, isWanted, type Demand } from './demand.ts';

const noEndpoints = defineSignal({
  id: 'network/no-endpoints',
  from: [
    'kubernetes/kubernetes pkg/registry/core/service/storage/storage.go',
    'kubernetes/kubernetes pkg/proxy/iptables/proxier.go',
    'kubernetes/ingress-nginx internal/ingress/controller/controller.go',
  ],
  anchors: ['no endpoints available for service', 'any active Endpoint', 'has no endpoints'],
  patterns: [
    /no endpoints available for service "(?:https?:)?(?<name>[a-z\d-]+)[^"]*"/,
    /Service "(?<namespace>[a-z\d-]+)\/(?<name>[a-z\d-]+)" does not have any active Endpoint/,
    /(?<namespace>[a-z\d-]{1,63})\/(?<name>[a-z\d-]+)(?::[\w-]*)? has no endpoints/,
  ],
  fields: ({ name, namespace }, message) => ({
    name,
    namespace: namespace ?? /\.([a-z\d-]+)\.svc\b/.exec(message)?.[1],
  }),
  samples: [
    {
      line: 'Post "https://hook.shop.svc:443/": no endpoints available for service "hook"',
      name: 'hook',
      namespace: 'shop',
    },
    { line: 'no endpoints available for service "https:dashboard:"', name: 'dashboard' },
    { line: 'Service "shop/cart" does not have any active Endpoint.', name: 'cart', namespace: 'shop' },
    {
      line: '-A KUBE-SERVICES -d 10.96.4.4/32 -m comment --comment "shop/cart:http has no endpoints" -j REJECT',
      name: 'cart',
    },
  ],
});

// Older control planes and provisioners hold their leader locks in Endpoints objects, which are always empty.
const LEADER_LOCK = /^(?:kube-scheduler|(?:kube|cloud)-controller-manager)$|\.|provisioner|-(?:lock|leader|election)$/;

const isMismatch = ({ variant = '' }: Pick<Candidate, 'variant'>): boolean => variant.endsWith('-mismatch');

export const serviceNoEndpoints = defineDiagnosis({
  id: 'network/service-no-endpoints',
  summary:
    'A Service leads to no pod: its selector, port or protocol fits none, or they are unready or scaled to zero.',
  component: 'Workload',
  fix: "Make the Service's selector, targetPort and protocol match the pods' labels and port, or get the pods ready.",
  details:
    'Pods that are unready or cannot be created explain it. A Service counts as called if a route or the settings of a ' +
    'running workload name it, or calls to it fail. One that nothing calls is a risk, and one with no selector is harmless.',
  signals: [noEndpoints],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofCluster('resolves', { when: (service) => concernsComponent(service, 'dns') }), ...callsFail()],
  lacks: [ofIts('Service', 'serves', { when: ({ onset }) => onset !== 'standing' }), ofIts('Pod', 'serves')],
  excusedBy: [
    { activity: 'rollout', scope: 'pod', when: (_, finding) => finding.onset !== 'standing' && !isMismatch(finding) },
    { activity: 'reboot', scope: 'cluster', graceMs: minutes(5), when: (_, { status }) => status === 'recovered' },
  ],
  find(cluster) {
    const said = groupBy(firstHand(cluster.observations(noEndpoints)), ({ fields }) => fields.name);
    const refused = groupBy(
      failedRequests(cluster, 'service').filter(
        ({ fields, status, pod }) =>
          fields.reason === 'refused' && status !== 'recovered' && (!pod || isPlatform(pod.namespace)),
      ),
      ({ targetEntity, fields }) => targetEntity?.name ?? fields.host,
    );
    const services = new EntityIndex<Entity>();
    return [
      ...cluster.all('Service'),
      ...cluster
        .derive(allEndpoints)
        .filter(standsForService)
        .map(({ service }) => service),
      ...[...said.values()].map(([{ fields }]) => entity('Service', fields.name!, fields.namespace)),
    ].flatMap((service) => {
      if (services.get(service).length > 0) return [];
      services.add(service, service);
      const isOwn = ({ fields }: Observation): boolean =>
        !fields.namespace || !service.namespace || fields.namespace === service.namespace;
      return examine(service, said.get(service.name)?.filter(isOwn) ?? [], refused.get(service.name) ?? [], cluster);
    });
  },
});

function standsForService({ shownBy, isEmpty }: Endpoints): boolean {
  const isLock =
    LEADER_LOCK.test(shownBy.name) || shownBy.annotation('control-plane.alpha.kubernetes.io/leader') !== undefined;
  return isEmpty && shownBy.source.chosen && !isLock;
}

function examine(target: Entity, said: Observation[], refused: Observation[], cluster: Cluster): Draft[] {
  const service = cluster.get(target);
  const listed = endpointsOf(target, cluster);
  const hasSelector =
    service && (service.at('spec', 'selector') !== undefined || !service.partial)
      ? selectorOf(service).length > 0
      : undefined;
  const mayBeEmpty =
    hasSelector ??
    (listed !== undefined &&
      (standsForService(listed) ||
        callersOf(target, cluster).length > 0 ||
        (service && !LEADER_LOCK.test(target.name))));
  const isEmpty =
    Boolean(mayBeEmpty) && service?.string('spec', 'type') !== 'ExternalName' && hasNoEndpoints(target, cluster);
  const ports =
    service && !service.manifest ? portMismatches(service, podsBehind(target, cluster), isEmpty, cluster) : [];
  const drafts = ports.flatMap((mismatch) => describePort(service!, mismatch, [...said, ...refused], cluster) ?? []);
  const isExplained = drafts.some(({ latent }) => latent === undefined);
  const backends = (isEmpty || said.length > 0) && backendsOf(target, cluster);
  if (!backends || (isExplained && backends.variant !== 'backends-unready')) return drafts;
  if (ports.length > 0 && backends.variant === 'selector-mismatch') return drafts;
  const state = isEmpty ? [listed?.cite() ?? service!.cite()] : undefined;
  return [...drafts, ...(describeService(target, [...said, ...refused], state, backends, cluster) ?? [])];
}

function describePort(
  service: Resource,
  mismatch: PortMismatch,
  calls: Observation[],
  cluster: Cluster,
): Draft | undefined {
  const { variant, title, sentence, defect, certainty } = mismatch;
  const demand = demandFor(service, cluster, mismatch.dialled);
  const failures = asNoise(calls, cluster) ? [] : calls;
  const pasted = service.source.chosen ? cluster.derive(pastedRefusal) : undefined;
  const fails = demand.failing.length + failures.length > 0 || demand.callersFail || pasted !== undefined;
  const isDialled =
    !isPlatform(service.namespace) &&
    (demand.callers.length > 0 ||
      demand.isExposed ||
      (portsOf(service).length === 1 && hidesCallers(service.namespace, cluster)));
  const couldShow = demand.callers.length > 0 && demand.callers.every(({ from }) => isLogged(from, cluster));
  const isHarmful =
    fails ||
    (isDialled &&
      (certainty !== 'possible' ||
        (demand.callers.length > 0 && !couldShow && variant === 'port-mismatch' && defect.expected !== undefined)));
  if (!isHarmful && ((certainty === 'possible' && demand.callers.length === 0) || isPlatform(service.namespace)))
    return undefined;
  return {
    ...common(service, demand, failures, [...mismatch.evidence, ...(pasted ? [pasted] : [])], cluster),
    title,
    explanation: `${sentence}${demandInWords(demand, failures)}`,
    confidence:
      demand.failing.length > 0 || demand.callersFail || (certainty === 'certain' && demand.callers.length > 0)
        ? 'high'
        : 'medium',
    variant,
    defect,
    onset: 'standing',
    status: 'active',
    chosen: service.source.chosen,
    breaks: isHarmful ? brokenBy(service, demand) : [],
    latent: isHarmful
      ? undefined
      : 'Calls to that port fail, unless the pods listen on a port that they do not declare.',
  };
}

function pastedRefusal(cluster: Cluster): Evidence | undefined {
  if (!cluster.chosen) return undefined;
  return cluster.pastes
    .flat()
    .find(({ text }) => /connection refused|502 Bad Gateway/i.test(text) && !/probe/i.test(text))
    ?.cite();
}

/** `state` shows that it has no endpoints now. */
function describeService(
  service: Entity,
  calls: Observation[],
  state: Evidence[] | undefined,
  backends: Backends,
  cluster: Cluster,
): [Draft] | undefined {
  const listed = endpointsOf(service, cluster);
  const hasRecovered =
    !state && (listed !== undefined || (backends.variant === 'selector-mismatch' && !backends.isShown));
  const variant = hasRecovered ? 'unknown' : backends.variant;
  const shownBy = listed?.shownBy ?? cluster.get(service);
  const chosen = shownBy ? isAskedAbout(shownBy, cluster) : calls.some(({ source }) => source.chosen);
  const demand = demandFor(service, cluster);
  const defect = hasRecovered ? undefined : backends.defect;
  const isCalled = isWanted(service, demand, backends, cluster);
  // A Service with no pods and no callers is not reported: its pods may never have been meant to run here.
  if (variant === 'no-pods' && !chosen && !isCalled && calls.length === 0 && (!defect || isPlatform(service.namespace)))
    return undefined;
  const harmless = hasRecovered
    ? ({ why: 'Its pods have become ready since.', unless: 'explained' } as const)
    : harmlessness(backends, calls, chosen, isCalled, cluster);
  const isLatent = harmless !== undefined && defect !== undefined && calls.length === 0 && variant !== 'scaled-to-zero';
  if (isLatent && isPlatform(service.namespace)) return undefined;
  const isStanding = defect !== undefined && backends.isShown === true;
  const isSure = backends.isShown && (chosen || demand.callers.length + demand.failing.length + calls.length > 0);
  const sureness = isSure ? 'high' : 'medium';
  const isWrapped = calls.some(({ first }) => /webhook|apiservice/i.test(first.message));
  const breaks = !hasRecovered && (isCalled || (isMismatch({ variant }) && !isLatent));
  return [
    {
      ...common(service, demand, calls, hasRecovered ? [] : [...backends.evidence, ...(state ?? [])], cluster),
      title:
        (defect && backends.title) ?? `Service ${qualifiedName(service)} ${hasRecovered ? 'had' : 'has'} no endpoints`,
      explanation: `${hasRecovered ? 'It has ready pods now.' : backends.sentence}${demandInWords(demand, calls)}`,
      confidence: variant === 'unknown' ? 'low' : sureness,
      variant,
      defect,
      onset: isStanding ? 'standing' : undefined,
      canBeRoot: isMismatch({ variant }) || (variant !== 'backends-unready' && !isWrapped),
      chosen,
      start:
        variant === 'backends-unready'
          ? earliest(backends.pods.map((pod) => pod.condition('Ready')?.since))
          : firstFailure([...calls, ...demand.failing]),
      status: statusOf(state !== undefined, hasRecovered),
      related: backends.pods,
      breaks: breaks ? brokenBy(service, demand) : [],
      harmless: isLatent ? undefined : harmless,
      latent: isLatent ? 'Calls to it will fail. Nothing is seen to make any.' : undefined,
    },
  ];
}

/** It breaks its callers' calls even where they log no failure, so that it can explain a caller that is unwell. */
function brokenBy(service: Entity, { callers }: Demand): Need[] {
  const workloads = uniqueEntities(callers.filter(({ call }) => call).map(({ from }) => from));
  return [{ capability: 'serves', of: service }, ...workloads.map((of): Need => ({ capability: 'calls', of }))];
}

function common(
  service: Entity,
  { callers, failing }: Demand,
  calls: Observation[],
  evidence: Evidence[],
  cluster: Cluster,
): Pick<Draft, 'basis' | 'start' | 'evidence' | 'entities' | 'next'> {
  return {
    basis: calls,
    start: firstFailure([...calls, ...failing]),
    evidence: [
      ...evidence,
      ...callers.slice(0, 1).map((caller) => caller.cite()),
      ...((calls[0] ?? failing[0])?.first.evidence ?? []),
    ],
    entities: [service],
    next: [
      { command: describe(cluster, 'service', service), why: 'shows its selector and target port' },
      {
        command: `${inNamespace(cluster, service.namespace)} get pods --show-labels`,
        why: "shows the pods' labels and readiness",
      },
    ],
  };
}

function firstFailure(seen: readonly Observation[]): Time | undefined {
  return earliest(seen.map(({ start }) => start));
}

function statusOf(isEmptyNow: boolean, hasRecovered: boolean): Draft['status'] {
  if (hasRecovered) return 'recovered';
  return isEmptyNow ? 'active' : undefined;
}

function harmlessness(
  { variant }: Backends,
  calls: Observation[],
  chosen: boolean,
  isCalled: boolean,
  cluster: Cluster,
): Draft['harmless'] {
  if (isCalled) return undefined;
  if (calls.length > 0) return asNoise(calls, cluster);
  if (chosen && variant !== 'scaled-to-zero') return undefined;
  return { why: 'Nothing is seen to call it.', unless: 'explained' };
}
