// Runs the NetworkPolicies on the connections that are needed: those configured, those that fail, DNS, and the router's.
import { denying, surelyAllow, type Direction, type Peer, type Port } from '../../../kube/policy.ts';
import { backendsOf, ROUTE_KINDS } from '../../../kube/routes.ts';
import { labelValue, requirementsOf } from '../../../kube/selector.ts';
import { declaredPorts, numberOrName, portsOf, targetOn } from '../../../kube/service.ts';
import { citeSetting } from '../../../kube/settings.ts';
import { containersIn, podLabelsOf, podSpecOf } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { groupBy, maxBy } from '../../../model/collections.ts';
import { entity, entityKey, reference, sameEntity, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Observation } from '../../../model/observation.ts';
import type { Resource } from '../../../model/resource.ts';
import { isPlainKubernetes } from '../commands.ts';
import { isComponent, isPlatform } from '../components.ts';
import { podsBehind } from './backends.ts';
import { allClients, allRoutes, clientOf, isSideCall, type Client } from './clients.ts';
import { failingCallsOf, failingCallsTo, isLookup, isVague, seenIn, type FailedCall } from './failed-calls.ts';

export interface Denial {
  policy: Resource;
  direction: Direction;
  /** A workload or a route. A paste may not say whose call it was. */
  from?: Entity;
  /** `DNS queries`, `connections to cart:8080`. */
  what: string;
  /** The failures that show it. */
  seen: Observation[];
  /** What says that the connection is needed. */
  need?: Evidence;
}

/** Use it through `cluster.derive`. */
export function deniedConnections(cluster: Cluster): Denial[] {
  if (cluster.all('NetworkPolicy').length === 0) return [];
  return [
    ...cluster.derive(allClients).flatMap((client) => deniedOf(client, cluster)),
    ...cluster
      .derive(allRoutes)
      .flatMap((route) => (isPlatform(route.namespace) ? [] : deniedToRouter(route, cluster))),
  ];
}

/** The policies that may select a pod. The index rules out most of the others. */
export function policiesFor({ namespace, labels }: Peer, cluster: Cluster): Resource[] {
  if (!namespace) return cluster.all('NetworkPolicy');
  const index = cluster.derive(policyIndex);
  const keys = labels
    ? ['', ...Object.entries(labels).map(([key, value]) => `${key}=${labelValue(value)}`)]
    : [EVERY_POLICY];
  return [namespace, ''].flatMap((home) =>
    keys
      .flatMap((key) => index.get(`${home}/${key}`) ?? [])
      .sort((a, b) => a.position - b.position)
      .map(({ policy }) => policy),
  );
}

const EVERY_POLICY = '*';

/** Each policy under the rarest label that it asks for, so that no pod is tried against all of them. */
function policyIndex(cluster: Cluster): Map<string, { policy: Resource; position: number }[]> {
  const labelsOf = (policy: Resource): string[] =>
    requirementsOf(policy.at('spec', 'podSelector'))
      .filter(({ operator, values }) => operator === 'In' && values.length === 1)
      .map(({ key, values }) => `${key}=${values[0]}`);
  const all = cluster.all('NetworkPolicy');
  const uses = groupBy(all.flatMap(labelsOf), (label) => label);
  const entries = all.flatMap((policy, position) => {
    const rarest = maxBy(labelsOf(policy), (label) => -uses.get(label)!.length) ?? '';
    return [EVERY_POLICY, rarest].map((key) => ({ policy, position, key: `${policy.namespace ?? ''}/${key}` }));
  });
  return groupBy(entries, ({ key }) => key);
}

export function peerOf(pod: Resource, cluster: Cluster): Peer {
  const namespace = pod.namespace ? cluster.get(entity('Namespace', pod.namespace)) : undefined;
  return {
    namespace: pod.namespace,
    namespaceLabels: namespace?.at('metadata', 'labels') === undefined ? undefined : namespace.labels,
    labels: podLabelsOf(pod),
    address: pod.string('status', 'podIP'),
  };
}

const isOnHost = (pod: Resource): boolean => pod.at('spec', 'hostNetwork') === true;

/** The policy that keeps a pod's queries from the cluster's DNS. On OpenShift that listens on 5353. */
export function denyingDns(pod: Peer, cluster: Cluster): Resource | undefined {
  const server = cluster.derive(dnsPod);
  const isPlain = cluster.derive(isPlainKubernetes);
  const peers = server
    ? [peerOf(server, cluster)]
    : (isPlain ? ['kube-system'] : ['openshift-dns', 'kube-system']).map((namespace) => ({ namespace }));
  const verdicts = peers.flatMap((peer) =>
    (peer.namespace === 'openshift-dns' ? [5353] : [53]).map((number) =>
      denying(policiesFor(pod, cluster), 'Egress', pod, peer, { number, name: 'dns', protocol: 'UDP' }),
    ),
  );
  return verdicts.every((policies) => policies.length > 0) ? verdicts[0]?.[0] : undefined;
}

function dnsPod(cluster: Cluster): Resource | undefined {
  const pods = cluster
    .all('Pod')
    .filter((pod) => isComponent(pod, 'dns') && !isOnHost(pod) && !pod.name.includes('autoscaler'));
  return pods[0];
}

export function blocksDns({ pods: [pod] }: Client, cluster: Cluster): Resource | undefined {
  return isOnHost(pod) ? undefined : denyingDns(peerOf(pod, cluster), cluster);
}

function deniedOf(client: Client, cluster: Cluster): Denial[] {
  const { workload: from, pods, calls } = client;
  if (isOnHost(pods[0])) return [];
  const failing = failingCallsOf(from, cluster);
  const needed = calls.filter((call) => call.service && cluster.get(call.service) && !isSideCall(call));
  const needOf = (index: number): Evidence | undefined =>
    needed[index] && citeSetting(needed[index].setting, needed[index].host);
  const lookups = failing.filter((call) => isLookup(call) || isVague(call));
  const dns = needed.length + lookups.length > 0 ? blocksDns(client, cluster) : undefined;
  if (dns)
    return [{ policy: dns, direction: 'Egress', from, what: 'DNS queries', seen: seenIn(lookups), need: needOf(0) }];
  const lost = failing.filter((call) => !isLookup(call) && call.reason !== 'not-found');
  const wanted = [
    ...needed.map(({ service, port }, index) => ({ target: service!, port, index })),
    ...lost.flatMap(({ target, port, reason }) =>
      target && reason !== 'server-error' ? [{ target, port, index: -1 }] : [],
    ),
  ];
  return [...groupBy(wanted, ({ target }) => entityKey(target)).values()].flatMap(([{ target, port, index }]) => {
    const verdict = denyingService(peerOf(pods[0], cluster), target, port, cluster);
    const isIts = (call: FailedCall): boolean =>
      isVague(call) || (call.target !== undefined && sameEntity(call.target, target));
    return verdict ? [{ ...verdict, from, seen: seenIn(lost.filter(isIts)), need: needOf(index) }] : [];
  });
}

const MOST_PODS = 20;

/** Policies see the pod and the port behind a Service. */
function destinationsOf(
  target: Entity,
  dialled: number | string | undefined,
  cluster: Cluster,
): { pod: Resource; port: Port }[] {
  const service = target.kind === 'Service' ? cluster.get(target) : undefined;
  const ports = service ? portsOf(service) : [];
  const servicePort =
    ports.find(({ port, name }) => port === dialled || name === dialled) ?? (ports.length === 1 ? ports[0] : undefined);
  return podsBehind(target, cluster)
    .slice(0, MOST_PODS)
    .map((pod) => {
      const direct = target.kind !== 'Service' && typeof dialled === 'number' ? dialled : undefined;
      const number = servicePort ? targetOn(pod, servicePort) : direct;
      const declared = declaredPorts(containersIn(podSpecOf(pod))).find((each) => each.port === number);
      const name = pod.partial || !number ? declared?.name : (declared?.name ?? '');
      return { pod, port: { number, name, protocol: servicePort?.protocol ?? 'TCP' } };
    });
}

/** The policy that blocks a call to a Service. There is none if any one of its pods can be reached. */
export function denyingService(
  client: Peer,
  target: Entity,
  dialled: number | string | undefined,
  cluster: Cluster,
  directions: readonly Direction[] = ['Egress', 'Ingress'],
): Pick<Denial, 'policy' | 'direction' | 'what'> | undefined {
  const verdicts = destinationsOf(target, dialled, cluster).map(({ pod, port }) => {
    const server = peerOf(pod, cluster);
    const what = `connections to ${target.name}${port.number ? ` on port ${port.number}` : ''}`;
    const found = directions.flatMap((direction) => {
      const [own, other] = direction === 'Egress' ? [client, server] : [server, client];
      const policies = isOnHost(pod) ? [] : denying(policiesFor(own, cluster), direction, own, other, port);
      // Blame a policy that has rules, since it was meant to allow this call, before a default one that denies
      // everything.
      const policy = policies.find((each) => each.array('spec', direction.toLowerCase()).length > 0) ?? policies[0];
      return policy ? [{ policy, direction, what }] : [];
    });
    return found[0];
  });
  return verdicts.every(Boolean) ? verdicts[0] : undefined;
}

/** Whether the input shows that a workload, a route's router, or else anyone may reach a pod of the Service. */
export function isSurelyAllowed(
  from: Entity | undefined,
  service: Entity,
  dialled: number | string | undefined,
  cluster: Cluster,
): boolean {
  const [caller] = from && !ROUTE_KINDS.includes(from.kind) ? (clientOf(from, cluster)?.pods ?? []) : [];
  const [router] = from?.kind === 'Ingress' ? cluster.derive(routerPods) : [];
  const known = caller ?? router;
  const unseen = from?.kind === 'Route' ? OPENSHIFT_ROUTER : {};
  // What a policy makes of a pod on the host's network is up to the network plugin.
  const client = known && !isOnHost(known) ? peerOf(known, cluster) : unseen;
  return destinationsOf(service, dialled, cluster).some(({ pod, port }) => {
    const server = peerOf(pod, cluster);
    const mayLeave =
      !caller || isOnHost(caller) || surelyAllow(policiesFor(client, cluster), 'Egress', client, server, port);
    return mayLeave && (isOnHost(pod) || surelyAllow(policiesFor(server, cluster), 'Ingress', server, client, port));
  });
}

// OpenShift gives these to the router's traffic, also where the router is on the host's network.
const OPENSHIFT_ROUTER: Peer = {
  namespace: 'openshift-ingress',
  namespaceLabels: {
    name: 'openshift-ingress',
    'network.openshift.io/policy-group': 'ingress',
    'policy-group.network.openshift.io/ingress': '',
    'policy-group.network.openshift.io/host-network': '',
  },
};

function routerPods(cluster: Cluster): Resource[] {
  return cluster
    .all('Pod')
    .filter((pod) => isComponent(pod, 'router'))
    .slice(0, MOST_PODS);
}

export function deniedToRouter(route: Resource, cluster: Cluster, backends = backendsOf(route)): Denial[] {
  const shown = route.kind === 'Ingress' ? cluster.derive(routerPods) : [];
  if (shown.some(isOnHost)) return [];
  // A Gateway's proxy may run in the route's own namespace.
  const unknown = route.kind === 'Ingress' ? [{}] : [{}, { namespace: route.namespace }];
  const routers: Peer[] = shown.length > 0 ? shown.map((pod) => peerOf(pod, cluster)) : unknown;
  return backends.flatMap(({ service, port, name }) => {
    const verdicts = (route.kind === 'Route' ? [OPENSHIFT_ROUTER] : routers).map((router) =>
      denyingService(router, service, numberOrName(port), cluster, ['Ingress']),
    );
    const [verdict] = verdicts;
    if (!verdict || !verdicts.every(Boolean)) return [];
    return [
      {
        ...verdict,
        what: `the router's ${verdict.what}`,
        from: reference(route),
        seen: seenIn(failingCallsTo(route, cluster)),
        need: name.cite(),
      },
    ];
  });
}
