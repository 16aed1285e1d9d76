import { append, groupBy, type NonEmpty } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { arrayAt, isObject, objectAt, stringAt, type Json, type JsonObject } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import type { ResourceStore } from './store.ts';

// Generated suffixes use no vowels, so that they spell no words.
const HASH = '[bcdfghjklmnpqrstvwxz2456789]';
const REPLICA_SET_NAME = new RegExp(`^(.+)-${HASH}{6,10}$`);
const DEPLOYMENT_POD_NAME = new RegExp(`^(.+)-${HASH}{6,10}-${HASH}{5}$`);
const GENERATED_POD_NAME = new RegExp(`^(.+)-${HASH}{5}$`);
const STATIC_POD_NAME =
  /^(?:etcd|kube-apiserver|kube-controller-manager|(?:openshift-)?kube-scheduler|(?:installer|revision-pruner)-\d+(?:-retry-\d+)?)(?:-guard)?-(?!operator-|quorum-)(.{2,})$/;
const SERVICE_NAME = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.|$)/;

/** How objects relate: pod to node and workload, machine to node, address to owner. */
export class Joins {
  private readonly nodeByAlias = new Map<string, string>();
  private readonly ownerByAddress = new Map<string, Entity>();
  private readonly podsByNode: Map<string | undefined, Resource[]>;
  private readonly podsByNamespace: Map<string | undefined, Resource[]>;
  private readonly podsByWorkload = new Map<string, NonEmpty<Resource>>();

  constructor(private readonly store: ResourceStore) {
    // Later entries win: a Node's word on an address counts for more than a Machine's or a pod's.
    for (const pod of store.all('Pod')) this.indexPod(pod);
    for (const machine of store.all('Machine')) this.indexHost(machine, machine.string('status', 'nodeRef', 'name'));
    for (const node of store.all('Node')) this.indexHost(node, node.name);
    for (const service of store.all('Service')) {
      for (const address of [service.string('spec', 'clusterIP'), ...service.array('spec', 'clusterIPs')]) {
        if (typeof address === 'string') this.ownerByAddress.set(address, reference(service));
      }
    }
    this.podsByNode = groupBy(store.all('Pod'), (pod) => this.nodeOf(pod));
    this.podsByNamespace = groupBy(store.all('Pod'), (pod) => pod.namespace);
  }

  nodeNamed(host: string): string {
    return this.nodeByAlias.get(host) ?? (isAddress(host) ? undefined : this.nodeByAlias.get(shortName(host))) ?? host;
  }

  nodeOf(target: Entity): string | undefined {
    if (target.kind === 'Node' || target.kind === 'Machine' || target.kind === 'Host')
      return this.nodeNamed(target.name);
    if (target.kind !== 'Pod') return undefined;
    const scheduledOn = this.store.get(target)?.string('spec', 'nodeName');
    // The kubelet names a static pod after its node; a hosted control plane's pods only look alike.
    const suffix = DEPLOYMENT_POD_NAME.test(target.name) ? undefined : STATIC_POD_NAME.exec(target.name)?.[1];
    const host = scheduledOn || suffix;
    return host ? this.nodeNamed(host) : undefined;
  }

  podsOn(node: string): Resource[] {
    return this.podsByNode.get(this.nodeNamed(node)) ?? [];
  }

  workloadOf(target: Entity): Entity {
    const { kind, name, namespace } = target;
    if (kind !== 'Pod' && kind !== 'ReplicaSet') return reference(target);
    const resource = this.store.get(target);
    const owner = resource?.owner;
    if (owner) return owner.kind === 'Node' || owner.kind === 'ConfigMap' ? reference(target) : this.workloadOf(owner);
    if (resource && !resource.partial) return reference(target);
    const home = namespace ?? resource?.namespace;
    const generator = GENERATED_POD_NAME.exec(name)?.[1] ?? '';
    const possible = [
      ...['DaemonSet', 'Job'].map((each) => entity(each, generator, home)),
      entity('StatefulSet', name.replace(/-\d+$/, ''), home),
    ];
    const known = kind === 'Pod' ? possible.find((each) => this.store.get(each)) : undefined;
    // A CronJob numbers its Jobs by the minute, which looks like a ReplicaSet's hash.
    const job = kind === 'Pod' && /-[23]\d{7}$|-1[5-9]\d{8}$/.test(generator);
    const deployment = (kind === 'Pod' ? DEPLOYMENT_POD_NAME : REPLICA_SET_NAME).exec(name)?.[1];
    if (known ?? job) return known ?? entity('Job', generator, home);
    return deployment ? entity('Deployment', deployment, home) : reference(target);
  }

  podsOf(target: Entity): Resource[] {
    if (target.kind !== 'Service' && target.kind !== 'PodDisruptionBudget') {
      return (this.podsByWorkload.get(`${target.kind}/${target.name}`) ?? []).filter((pod) => inNamespace(pod, target));
    }
    const selector = this.store.get(target)?.at('spec', 'selector');
    const pods = [...(this.podsByNamespace.get(target.namespace) ?? [])];
    const candidates = target.namespace
      ? [...pods, ...(this.podsByNamespace.get(undefined) ?? [])]
      : this.store.all('Pod');
    return candidates.filter((pod) => this.backs(pod, target, selector));
  }

  /** Without labels or a selector to go by, as in a paste, a shared name is the best sign there is. */
  backs(pod: Entity, target: Entity, selector = this.store.get(target)?.at('spec', 'selector')): boolean {
    const resource = this.store.get(pod);
    const hasLabels = resource?.at('metadata', 'labels') !== undefined;
    if (isObject(selector) && resource && hasLabels)
      return selects(selector, resource.labels, target.kind === 'Service');
    const selectorIsKnownAbsent = selector === undefined && this.store.get(target)?.partial === false;
    const stem = target.name.replace(/-(?:service|svc|pdb|headless|admission|webhook)$/g, '');
    return !selectorIsKnownAbsent && (pod.name === stem || pod.name.startsWith(`${stem}-`));
  }

  resolve(host: string): Entity | undefined {
    const [, service, namespace] = SERVICE_NAME.exec(host) ?? [];
    if (service) return entity('Service', service, namespace);
    return this.ownerByAddress.get(host.replace(/^\[|\]$/g, ''));
  }

  private indexPod(pod: Resource): void {
    const workload = this.workloadOf(pod);
    append(this.podsByWorkload, `${workload.kind}/${workload.name}`, pod);
    const node = pod.string('spec', 'nodeName');
    if (node) this.alias(node, node);
    const hostIp = pod.string('status', 'hostIP');
    if (node && hostIp) this.nodeByAlias.set(hostIp, node);
    const address = pod.string('status', 'podIP');
    // A finished pod's address has gone back to the pool.
    const finished = /^(?:Succeeded|Failed)$/.test(pod.string('status', 'phase') ?? '');
    if (!address || finished) return;
    const onHost = pod.at('spec', 'hostNetwork') === true || address === hostIp;
    this.ownerByAddress.set(address, onHost && node ? entity('Node', node) : reference(pod));
  }

  private indexHost(host: Resource, node: string | undefined): void {
    const owner = node ? entity('Node', node) : reference(host);
    for (const alias of [host.name, ...host.array('status', 'addresses').map((each) => stringAt(each, 'address'))]) {
      if (!alias) continue;
      this.alias(alias, owner.name);
      this.ownerByAddress.set(alias, owner);
    }
  }

  private alias(alias: string, node: string): void {
    this.nodeByAlias.set(alias, node);
    if (!isAddress(alias)) this.nodeByAlias.set(shortName(alias), node);
  }
}

export function reference({ kind, name, namespace }: Entity): Entity {
  return entity(kind, name, namespace);
}

function inNamespace(pod: Entity, { namespace }: Entity): boolean {
  return !namespace || !pod.namespace || pod.namespace === namespace;
}

const isAddress = (host: string): boolean => /^[\d.]+$|:/.test(host);
const shortName = (host: string): string => host.split('.', 1)[0]!;

function selects(selector: JsonObject, labels: JsonObject, isPlainMap: boolean): boolean {
  const required = Object.entries(isPlainMap ? selector : objectAt(selector, 'matchLabels'));
  if (isPlainMap && required.length === 0) return false;
  return (
    required.every(([key, value]) => labels[key] === value) &&
    arrayAt(selector, 'matchExpressions').every((expression) => holds(expression, labels))
  );
}

function holds(expression: Json, labels: JsonObject): boolean {
  const value = labels[stringAt(expression, 'key') ?? ''];
  const operator = stringAt(expression, 'operator');
  const met = operator?.endsWith('In') ? arrayAt(expression, 'values').includes(value ?? null) : value !== undefined;
  return operator === 'In' || operator === 'Exists' ? met : !met;
}
