// From a Service to its pods: the selector, the ports, the endpoints and the policies.
import { lookUp } from '../graph/state.ts';
import { isPending } from '../knowledge/network/load-balancer-pending.ts';
import { client, inNamespace, word } from '../knowledge/shared/commands.ts';
import { backendsOf, endpointsOf, hasNoEndpoints, podsBehind } from '../knowledge/shared/traffic/backends.ts';
import { workloadsBehind } from '../knowledge/shared/traffic/clients.ts';
import { isSurelyAllowed, peerOf, policiesFor, type Denial } from '../knowledge/shared/traffic/policies.ts';
import { portMismatches } from '../knowledge/shared/traffic/service-ports.ts';
import { isReady, isTerminating } from '../kube/pod.ts';
import { isolating } from '../kube/policy.ts';
import { formatRequirements } from '../kube/selector.ts';
import { declaredPorts, portsOf, probedPorts, selectorOf, targetOn, type ServicePort } from '../kube/service.ts';
import { containersIn, podLabelsOf, podSpecOf } from '../kube/workload.ts';
import { distinct } from '../model/collections.ts';
import { sameEntity, type Entity } from '../model/entity.ts';
import type { Finding } from '../model/report.ts';
import type { Resource } from '../model/resource.ts';
import { listOf, plural } from '../model/words.ts';
import { broken, sound, unknown, withoutName, type HopOutcome, type Walk } from './walk.ts';
import { walkWorkload } from './workload.ts';

const MOST_PODS = 20;

/** Who dials the Service, on which port, and the policy that stops them. */
export interface Approach {
  from?: Entity;
  port?: number | string;
  denial?: Pick<Denial, 'policy' | 'direction' | 'what'>;
}

export function walkService(walk: Walk, target: Entity, approach?: Approach): void {
  const { cluster } = walk;
  const known = lookUp(target, cluster);
  const isNew = walk.isFirstVisit(target);
  if (known.is !== 'present') {
    const collect = walk.toGet(target.namespace, 'Service', 'Endpoints', 'Pod');
    const outcome = known.is === 'absent' ? broken('does not exist', known.proof) : undefined;
    if (isNew) walk.add('service', target, outcome ?? unknown('is not in the input', collect));
    return;
  }
  const service = known.value;
  const outside = service.string('spec', 'externalName');
  if (outside) {
    const says = `is a name for ${outside}, which is outside the cluster`;
    const collect = `getent hosts ${word(outside, 'HOST')}`;
    if (isNew) walk.add('service', service, unknown(says, collect, service.cite('spec', 'externalName')));
    return;
  }
  const pods = podsBehind(service, cluster).filter((pod) => !isTerminating(pod));
  if (isNew) addService(walk, service, pods);
  addPorts(walk, service, pods, approach);
  if (isNew) {
    walk.add('endpoints', service, endpoints(walk, service, pods), {
      takes: ({ id, defect, entities }) =>
        id === 'network/service-no-endpoints' && !defect && entities.some((each) => sameEntity(each, service)),
    });
  }
  // Each caller may meet a policy of its own.
  if (isNew || approach?.denial) addPolicy(walk, service, pods, approach);
  if (isNew) for (const workload of workloadsBehind(service, cluster)) walkWorkload(walk, workload);
}

function hasDefect(service: Entity, type: RegExp): (finding: Finding) => boolean {
  return ({ defect }) => defect !== undefined && type.test(defect.type) && sameEntity(defect.object, service);
}

function addService(walk: Walk, service: Resource, pods: readonly Resource[]): void {
  const address = service.string('spec', 'clusterIP');
  const at = address === 'None' ? 'is headless' : `exists${address ? `, at ${address}` : ''}`;
  walk.add('service', service, sound(at, service.cite()));
  if (service.string('spec', 'type') === 'LoadBalancer')
    walk.add('load-balancer', service, loadBalancer(walk, service), { takes: hasDefect(service, /^load-balancer$/) });
  // The endpoints of a Service without a selector are written by hand, or by an operator.
  if (service.partial || selectorOf(service).length > 0)
    walk.add('selector', service, selector(walk, service, pods), { takes: hasDefect(service, /^service-selector$/) });
}

function loadBalancer(walk: Walk, service: Resource): HopOutcome {
  if (isPending(service)) return broken('has no address outside the cluster', service.cite('spec', 'type'));
  return service.at('status', 'loadBalancer') === undefined
    ? unknown('the input does not show its status', walk.toGet(service.namespace, 'Service'))
    : sound('has an address outside the cluster', service.cite('status', 'loadBalancer'));
}

function selector(walk: Walk, service: Resource, pods: readonly Resource[]): HopOutcome {
  const { cluster } = walk;
  const wanted = formatRequirements(service.at('spec', 'selector')).replaceAll(',', ', ');
  const collect = walk.toGet(service.namespace, 'Service', 'Pod');
  if (!wanted) return unknown('the input does not show its selector', collect);
  const cited = service.cite('spec', 'selector', selectorOf(service)[0]!.key);
  if (pods.some(podLabelsOf)) return sound(`${wanted} selects ${plural(pods.length, 'pod')}`, cited);
  const template = cluster.graph.from(service, 'selects').find(({ basis }) => basis === 'stated');
  if (template) return sound(`${wanted} fits ${template.to.kind} ${template.to.name}`, cited);
  const { variant, isShown, defect, evidence } = backendsOf(service, cluster);
  return variant === 'no-pods' || (variant === 'selector-mismatch' && isShown && defect)
    ? broken(`${wanted} selects no pod`, ...evidence)
    : unknown(`the input does not show the labels that ${wanted} should match`, collect, cited);
}

function isDialled(port: ServicePort, { from, port: dialled }: Approach): boolean {
  return port.name === dialled || (from?.kind === 'Route' ? port.target : port.port) === dialled;
}

function addPorts(walk: Walk, service: Resource, pods: readonly Resource[], approach?: Approach): void {
  const { cluster } = walk;
  const all = portsOf(service);
  const dialled = approach?.port === undefined ? [] : all.filter((port) => isDialled(port, approach));
  const ports = (dialled.length > 0 ? dialled : all).filter(({ at }) => walk.isFirstVisit(service, at.path.join()));
  // Without a pod there is no port to compare with, and the hops around this one say so.
  const pod = pods.find(isReady) ?? pods[0];
  if (!pod || ports.length === 0) return;
  const mismatches = portMismatches(service, pods, hasNoEndpoints(service, cluster), cluster);
  const listening = [...declaredPorts(containersIn(podSpecOf(pod))).map(({ port }) => port), ...probedPorts(pod)];
  const collect = `${inNamespace(cluster, pod.namespace)} exec ${word(pod.name, 'POD')} -- ss -ltnu`;
  for (const port of ports) {
    const field = `spec.ports[${port.at.path.at(-1)}].`;
    const mismatch = mismatches.find(({ defect }) => defect.field?.startsWith(field));
    const target = targetOn(pod, port);
    const leads = `${port.port} leads to ${port.target ?? 'a port that the input does not show'}`;
    const cited = port.at.cite(port.at.at('targetPort') === undefined ? 'port' : 'targetPort');
    let outcome = unknown(`${leads}, which its pods do not declare`, collect, cited);
    if (port.target === undefined) outcome = unknown(leads, walk.toGet(service.namespace, 'Service', 'Pod'));
    if (target !== undefined && listening.includes(target)) outcome = sound(`${leads}, a port of its pods`, cited);
    if (mismatch?.certainty === 'certain') outcome = broken(withoutName(mismatch.title, service), ...mismatch.evidence);
    // A pod may listen on a port that it does not declare. A finding settles that, if calls fail.
    else if (mismatch)
      outcome = unknown(mismatch.sentence.replace(/^Its? (?:port )?|\.$/g, ''), collect, ...mismatch.evidence);
    const isOfPorts = hasDefect(service, /^service-(?:port|protocol)$/);
    walk.add('port', service, outcome, { takes: (each) => isOfPorts(each) && each.defect!.field!.startsWith(field) });
  }
}

function endpoints(walk: Walk, service: Resource, pods: readonly Resource[]): HopOutcome {
  const listed = endpointsOf(service, walk.cluster);
  if (listed)
    return listed.isEmpty
      ? broken('has no ready endpoint', listed.cite())
      : sound('has ready endpoints', listed.cite());
  if (hasNoEndpoints(service, walk.cluster))
    return broken(
      'has no ready pod behind it',
      pods[0]?.condition('Ready')?.cite() ?? service.cite('spec', 'selector'),
    );
  const ready = pods.filter((pod) => isReady(pod) && podLabelsOf(pod));
  return ready[0] && selectorOf(service).length > 0
    ? sound(`has ${plural(ready.length, 'ready pod')} behind it`, ready[0].condition('Ready')!.cite())
    : unknown('the input does not show its endpoints', walk.toGet(service.namespace, 'Endpoints'));
}

function addPolicy(walk: Walk, service: Resource, pods: readonly Resource[], approach?: Approach): void {
  const { cluster } = walk;
  if (approach?.denial) return addDenial(walk, approach.denial);
  if (pods.length === 0) return;
  // A route's namespace is not that of the router, whose own policies are left out.
  const namespaces = distinct([service.namespace, approach?.from?.namespace]);
  const unlisted = namespaces.find((namespace) => !cluster.hasList('networkpolicies', namespace));
  const proof = cluster.listing('networkpolicies', service.namespace);
  const add = (outcome: HopOutcome): void => walk.add('policy', service, outcome);
  if (unlisted || !proof) {
    const collect = walk.toGet(unlisted ?? service.namespace, 'NetworkPolicy');
    return add(unknown('the input does not list the NetworkPolicies', collect));
  }
  const peers = pods.slice(0, MOST_PODS).map((pod) => peerOf(pod, cluster));
  const applying = distinct(peers.flatMap((peer) => isolating(policiesFor(peer, cluster), 'Ingress', peer)));
  const [first] = applying;
  const those = listOf(applying.map(({ name }) => name));
  const cited = first?.cite('spec', 'podSelector') ?? proof;
  const from = approach?.from;
  const caller = from ? `${from.kind} ${from.name}` : 'anyone';
  if (isSurelyAllowed(from, service, approach?.port, cluster))
    return add(sound(first ? `is under ${those}, and open to ${caller}` : 'no NetworkPolicy closes its pods', cited));
  if (!pods.every(podLabelsOf))
    return add(unknown("the input does not show its pods' labels", walk.toGet(service.namespace, 'Pod')));
  if (from || !first) {
    const collect = `${client(cluster)} get namespaces,pods,networkpolicies -A -o yaml`;
    return add(unknown(`the input does not show whether the NetworkPolicies let ${caller} through`, collect, cited));
  }
  if (applying.every((each) => !each.partial && each.array('spec', 'ingress').length === 0))
    return addDenial(walk, { policy: first, direction: 'Ingress', what: `every pod's connections to ${service.name}` });
  add(unknown(`is under ${those}, so it depends on the caller`, 'faultline why CALLER INPUT', cited));
}

export function addDenial(walk: Walk, { policy, direction, what }: NonNullable<Approach['denial']>): void {
  const index = Math.max(policy.array('spec', 'policyTypes').indexOf(direction), 0);
  if (walk.isFirstVisit(policy, what))
    walk.add('policy', policy, broken(`blocks ${what}`, policy.cite('spec', 'policyTypes', index)));
}
