// Compares a Service's ports with those of its pods, and with those that its callers dial.
import { configuredCalls } from '../../../graph/calls.ts';
import { isReady } from '../../../kube/pod.ts';
import {
  declaredPorts,
  isProxied,
  numberOrName,
  ownContainersOf,
  portsOf,
  probedPorts,
  targetOn,
  type ContainerPort,
  type ServicePort,
} from '../../../kube/service.ts';
import { containersIn, podSpecOf } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinct, groupBy } from '../../../model/collections.ts';
import { entityKey, qualifiedName, reference } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Json } from '../../../model/json.ts';
import type { Defect } from '../../../model/report.ts';
import type { Resource } from '../../../model/resource.ts';
import { listOf } from '../../../model/words.ts';
import { fieldName, patch } from '../defects.ts';
import { callersOf, revisionsOf, workloadsBehind, type Caller } from './clients.ts';
import { servicesOf } from './near-miss.ts';

export interface PortMismatch {
  variant: 'port-mismatch' | 'protocol-mismatch';
  title: string;
  sentence: string;
  defect: Defect;
  /** The Service's port that leads nowhere, by number and name. */
  dialled: (number | string | undefined)[];
  /** A pod may listen on a port that it does not declare, so only failing calls prove some mismatches. */
  certainty: 'certain' | 'likely' | 'possible';
  evidence: Evidence[];
}

/** `pods` are those that it selects. Where they are only rows of a table, their workload's template stands in. */
export function portMismatches(
  service: Resource,
  pods: readonly Resource[],
  isEmpty: boolean,
  cluster: Cluster,
): PortMismatch[] {
  const shown = pods.filter(showsPorts);
  // The pods of one ReplicaSet are alike.
  const ofOwners = [...groupBy(shown, (pod) => entityKey(pod.owner ?? pod)).values()].map(
    (alike) => alike.find(isReady) ?? alike[0],
  );
  const templates = (): Resource[] =>
    workloadsBehind(service, cluster)
      .flatMap((workload) => cluster.get(workload) ?? [])
      .filter(showsPorts);
  const kinds = shown.length === 0 && pods.length > 0 ? templates() : ofOwners;
  const [pod] = kinds;
  if (!pod) return [];
  const ofPods = portsOf(service).flatMap((port) => {
    const found = kinds.map(
      (each) => wrongProtocol(service, port, each, cluster) ?? wrongTarget(service, port, each, isEmpty, cluster),
    );
    return found.every(Boolean) ? [found[0]!] : [];
  });
  return [...ofPods, ...(movedPort(service, cluster) ?? [])];
}

function showsPorts(holder: Resource): boolean {
  return !holder.partial || podSpecOf(holder).at('containers', 0, 'ports') !== undefined;
}

function defectAt(
  type: string,
  port: ServicePort,
  field: string,
  found: Json,
  expected: Json | undefined,
  cluster: Cluster,
): Defect {
  const [object, path] = [reference(port.at.holder), [...port.at.path, field]];
  return {
    type,
    object,
    field: fieldName(path),
    found: JSON.stringify(found).replaceAll('"', ''),
    expected: expected === undefined ? undefined : JSON.stringify(expected).replaceAll('"', ''),
    remedy: expected === undefined ? undefined : patch(cluster, object, path, expected),
  };
}

/** Those that a pod is probed on, or told to listen on. A mesh rewrites the pod's probes, and leaves the template's. */
function portsInUse(pod: Resource, cluster: Cluster): number[] {
  const template = cluster.get(cluster.workloadOf(pod));
  const told = ownContainersOf(pod)
    .flatMap((container) => container.parts('env'))
    .filter((variable) => /^(?:(?:SERVER|HTTP|GRPC|APP|LISTEN)_)?PORT$/.test(variable.string('name') ?? ''))
    .flatMap((variable) => Number(numberOrName(variable.part('value'))) || []);
  return distinct([...probedPorts(pod), ...(template ? probedPorts(template) : []), ...told]);
}

const TCP_ONLY = /^(?:https?|http2|grpc|tcp|tls|web|redis|mysql|postgres|mongo|amqp)/;

function wrongProtocol(
  service: Resource,
  port: ServicePort,
  pod: Resource,
  cluster: Cluster,
): PortMismatch | undefined {
  const { target = port.port, protocol } = port;
  const declared = declaredPorts(containersIn(podSpecOf(pod)));
  const isUnnamed = typeof target === 'string' && pod.partial && declared.every(({ name }) => !name);
  const aimedAt = declared.filter((each) => isUnnamed || each.port === target || each.name === target);
  const [actual] = aimedAt;
  const hasTwin = portsOf(service).some((other) => other.port === port.port && other.protocol !== protocol);
  if (!actual || hasTwin || !isProxied(service) || aimedAt.some((each) => each.protocol === protocol)) return undefined;
  // A container's port is TCP unless it says otherwise, and those of UDP servers often do not.
  const isTcp =
    portsInUse(pod, cluster).includes(actual.port) ||
    [port.name, actual.name, ...callersOf(service, cluster).map(({ call }) => call?.scheme)].some((name) =>
      TCP_ONLY.test(name ?? ''),
    );
  return {
    variant: 'protocol-mismatch',
    title: `Service ${qualifiedName(service)} offers port ${port.port} over ${protocol}; its pods use ${actual.protocol}`,
    sentence: `Nodes forward only ${protocol} to its pods, so ${actual.protocol} connections to it get nowhere.`,
    defect: defectAt('service-protocol', port, 'protocol', protocol, actual.protocol, cluster),
    dialled: [port.port, port.name],
    certainty: isTcp || actual.protocol !== 'TCP' || typeof target === 'string' ? 'certain' : 'possible',
    evidence: [port.at.cite('protocol'), actual.at.cite('containerPort')],
  };
}

function wrongTarget(
  service: Resource,
  port: ServicePort,
  pod: Resource,
  isEmpty: boolean,
  cluster: Cluster,
): PortMismatch | undefined {
  const { target } = port;
  const declared = declaredPorts(containersIn(podSpecOf(pod)));
  if (target === undefined || declared.some((each) => each.port === target || each.name === target)) return undefined;
  const probed = portsInUse(pod, cluster);
  const isNamed = typeof target === 'string';
  // `describe` left out the names of ports before 1.33. The endpoint controller skips a pod that lacks the name.
  if (isNamed && pod.partial && declared.every(({ name }) => !name) && !(isEmpty && isReady(pod))) return undefined;
  const own = declaredPorts(ownContainersOf(pod));
  const listening = distinct([...own.map((each) => each.port), ...probed]);
  if (!isNamed && (probed.includes(target) || listening.length === 0 || !isProxied(service))) return undefined;
  const meant = meantPort(service, port, pod, own, cluster);
  const isConfirmed = meant !== undefined && (probed.includes(meant) || meant === port.port);
  const likelihood = isConfirmed ? 'likely' : 'possible';
  const ports = listOf((meant ? [meant] : listening).map(String));
  return {
    variant: 'port-mismatch',
    title: isNamed
      ? `Service ${qualifiedName(service)} targets the port named ${target}, which its pods do not have`
      : `Service ${qualifiedName(service)} targets port ${target}; its pods listen on ${ports}`,
    sentence: `Its port ${port.port} leads to ${JSON.stringify(target)}, and ${pod.name} declares ${listOf(listening.map(String)) || 'no port'}.`,
    defect: defectAt('service-port', port, 'targetPort', target, meant, cluster),
    dialled: [port.port, port.name],
    certainty: isNamed ? 'certain' : likelihood,
    evidence: [
      port.at.cite('targetPort'),
      (own.find((each) => each.port === meant) ?? own[0])?.at.cite('containerPort') ?? pod.cite(),
    ],
  };
}

/** A port of the pod to which no other port of this Service leads. */
function meantPort(
  service: Resource,
  port: ServicePort,
  pod: Resource,
  own: readonly ContainerPort[],
  cluster: Cluster,
): number | undefined {
  const reachedBy = (services: readonly Resource[]): Set<number | undefined> =>
    new Set(services.flatMap(portsOf).map((each) => targetOn(pod, each)));
  const [here, anywhere] = [reachedBy([service]), reachedBy(servicesOf(pod, cluster).slice(0, 20))];
  const probed = portsInUse(pod, cluster);
  const spare = distinct([...own.map((each) => each.port), ...probed]).filter((each) => !here.has(each));
  return (
    own.find((each) => spare.includes(each.port) && (each.port === port.port || (each.name && each.name === port.name)))
      ?.port ??
    spare.find((each) => probed.includes(each)) ??
    spare.find((each) => !anywhere.has(each))
  );
}

export function offers(service: Resource, { port, from }: Pick<Caller, 'port' | 'from'>): boolean {
  const ports = portsOf(service);
  if (port === undefined || ports.length === 0) return true;
  // A table shows neither the ports' names nor their targets.
  const isRow = ports.some(({ target }) => target === undefined);
  if (typeof port === 'string') return isRow || port === 'use-annotation' || ports.some(({ name }) => name === port);
  // OpenShift's router goes straight to the endpoints.
  if (from.kind === 'Route') return ports.some(({ target }) => typeof target !== 'number' || target === port);
  return !isProxied(service) || ports.some((each) => each.port === port);
}

/**
 * Where callers dial a port that the Service lacks, one side is wrong. It is the Service if several callers agree, or
 * if its only caller has not changed and dials the port that the pods have.
 */
export function movedPort(service: Resource, cluster: Cluster): [PortMismatch] | undefined {
  const callers = callersOf(service, cluster).filter(
    ({ port, from }) => typeof port === 'number' && from.kind !== 'Route',
  );
  const [first] = callers;
  if (!first || callers.some((each) => each.port !== first.port) || offers(service, first)) return undefined;
  const ports = portsOf(service);
  const port = ports.find(({ target }) => target === first.port) ?? ports[0]!;
  const places = new Set(callers.map(({ call, from }) => entityKey(call?.setting.at.holder ?? from)));
  const dialledBefore = revisionsOf(first.from, cluster)
    .slice(1, 2)
    .flatMap((revision) => configuredCalls(revision, cluster))
    .some((call) => call.setting.name === first.call?.setting.name && call.port !== first.port);
  // A caller that dials 8080, where the Service maps 80 to 8080, is itself wrong.
  const isUsual = port.port === 80 || port.port === 443;
  if (places.size < 2 && (port.target !== first.port || isUsual || dialledBefore)) return undefined;
  return [
    {
      variant: 'port-mismatch',
      title: `Service ${qualifiedName(service)} offers port ${port.port}; its callers dial ${first.port}`,
      sentence: `It has no port ${first.port}.`,
      defect: defectAt('service-port', port, 'port', port.port ?? '', first.port, cluster),
      dialled: [first.port],
      certainty: 'likely',
      evidence: [port.at.cite('port')],
    },
  ];
}
