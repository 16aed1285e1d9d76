// The applications that run, and whom their configuration and the routes say that they call.
import { configuredCalls, type ConfiguredCall } from '../../../graph/calls.ts';
import { isFinished, isTerminating } from '../../../kube/pod.ts';
import { backendsOf, ROUTE_KINDS, type Backend } from '../../../kube/routes.ts';
import { numberOrName, selectorOf } from '../../../kube/service.ts';
import { citeSetting } from '../../../kube/settings.ts';
import { podSpecOf } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { groupBy, maxBy, remembered, type NonEmpty } from '../../../model/collections.ts';
import { EntityIndex, entityKey, reference, sameEntity, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Resource } from '../../../model/resource.ts';
import { isPlatform, isTelemetry } from '../components.ts';

/** An application's workload, with the calls that its settings name. */
export interface Client {
  workload: Entity;
  pods: NonEmpty<Resource>;
  /** The workload, or its newest pod where the input does not show the template. */
  spec: Resource;
  calls: ConfiguredCall[];
}

/** A workload's setting or a route's backend that names a Service. */
export interface Caller {
  from: Entity;
  port?: number | string;
  call?: ConfiguredCall;
  backend?: Backend;
  cite(): Evidence;
}

/** Whether it is telemetry, which the client works without. */
export function isSideCall({ host, setting }: ConfiguredCall): boolean {
  return isTelemetry(`${host} ${setting.name}`);
}

/** Use it through `cluster.derive`. */
export function allClients(cluster: Cluster): Client[] {
  const running = cluster
    .all('Pod')
    .filter((pod) => !isPlatform(pod.namespace) && !isFinished(pod) && !isTerminating(pod));
  return [...groupBy(running, (pod) => entityKey(cluster.workloadOf(pod))).values()].map((pods) => {
    const workload = cluster.workloadOf(pods[0]);
    const newest = maxBy(pods, (pod) => (showsSettings(pod) ? (pod.createdAt ?? -Number.MAX_VALUE) : -Infinity));
    const template = cluster.get(workload);
    const spec = template && showsSettings(template) ? template : newest;
    return { workload, pods, spec, calls: configuredCalls(spec, cluster) };
  });
}

function showsSettings(object: Resource): boolean {
  return podSpecOf(object).at('containers', 0, ...(object.partial ? ['env'] : [])) !== undefined;
}

export function clientOf(workload: Entity | undefined, cluster: Cluster): Client | undefined {
  return workload && cluster.derive(clientsByWorkload).get(workload)[0];
}

/** The Services that its settings name, telemetry aside. */
export function calledBy(workload: Entity | undefined, cluster: Cluster): Entity[] {
  return (clientOf(workload, cluster)?.calls ?? []).flatMap((call) =>
    call.service && !isSideCall(call) ? [call.service] : [],
  );
}

function clientsByWorkload(cluster: Cluster): EntityIndex<Client> {
  const index = new EntityIndex<Client>();
  for (const client of cluster.derive(allClients)) index.add(client.workload, client);
  return index;
}

export function callersOf(service: Entity, cluster: Cluster): readonly Caller[] {
  return cluster.derive(callersByService).get(service);
}

function callersByService(cluster: Cluster): EntityIndex<Caller> {
  const index = new EntityIndex<Caller>();
  for (const { workload, calls } of cluster.derive(allClients)) {
    for (const call of calls) {
      if (!call.service || isSideCall(call) || isOwnService(call.service, workload, cluster)) continue;
      index.add(call.service, {
        from: workload,
        port: call.port,
        call,
        cite: () => citeSetting(call.setting, call.host),
      });
    }
  }
  for (const route of cluster.derive(allRoutes)) {
    for (const backend of backendsOf(route)) {
      const port = numberOrName(backend.port);
      index.add(backend.service, { from: reference(route), port, backend, cite: () => backend.name.cite() });
    }
  }
  return index;
}

export function allRoutes(cluster: Cluster): Resource[] {
  return ROUTE_KINDS.flatMap((kind) => cluster.all(kind)).filter(({ group }) => group !== 'config.openshift.io');
}

/** Whether the Service is the workload's own. A ConfigMap that all workloads share gives each its own address too. */
export function isOwnService(service: Entity, workload: Entity, cluster: Cluster): boolean {
  const isNamesake = sameEntity({ ...service, kind: workload.kind }, workload);
  return isNamesake || workloadsBehind(service, cluster).some((each) => sameEntity(each, workload));
}

export function workloadsBehind(service: Entity, cluster: Cluster): Entity[] {
  return remembered(cluster.derive(workloadsByService), entityKey(service), () => {
    const selected = cluster.graph.from(service, 'selects');
    const stated = selected.filter(({ basis }) => basis !== 'guessed');
    const workloads = (stated.length > 0 ? stated : selected).map(({ to }) => cluster.workloadOf(to));
    return [...new Map(workloads.map((each) => [entityKey(each), each])).values()];
  });
}

function workloadsByService(): Map<string, Entity[]> {
  return new Map();
}

export function servicesIn(namespace: string | undefined, cluster: Cluster): readonly Resource[] {
  return cluster.derive(servicesByNamespace).get(namespace) ?? cluster.derive(servicesByNamespace).get(undefined) ?? [];
}

function servicesByNamespace(cluster: Cluster): Map<string | undefined, Resource[]> {
  return groupBy(cluster.all('Service'), ({ namespace }) => namespace);
}

/**
 * Whether most of a namespace's Services are named by no setting or route. Its programs then get the names from their
 * code, Secrets or a registry, so a Service without a known caller may still be called.
 */
export function hidesCallers(namespace: string | undefined, cluster: Cluster): boolean {
  return !isPlatform(namespace) && cluster.derive(namespacesHidingCallers).has(namespace);
}

function namespacesHidingCallers(cluster: Cluster): Set<string | undefined> {
  const hiding = [...cluster.derive(servicesByNamespace)].filter(([, services]) => {
    const selecting = services.filter((service) => selectorOf(service).length > 0);
    return 2 * selecting.filter((service) => callersOf(service, cluster).length > 0).length < selecting.length;
  });
  return new Set(hiding.map(([namespace]) => namespace));
}

/** The Deployment's ReplicaSets, the latest first. */
export function revisionsOf(workload: Entity, cluster: Cluster): Resource[] {
  const revision = (each: Resource): number => Number(each.annotation('deployment.kubernetes.io/revision') ?? 0);
  const owned = cluster.derive(replicaSetsByWorkload).get(entityKey(workload)) ?? [];
  return owned.filter(showsSettings).sort((a, b) => revision(b) - revision(a));
}

function replicaSetsByWorkload(cluster: Cluster): Map<string, Resource[]> {
  return groupBy(cluster.all('ReplicaSet'), (each) => entityKey(cluster.workloadOf(each)));
}

/** Whether the input holds a log of one of its pods, so that it could have shown failing calls. */
export function isLogged(workload: Entity, cluster: Cluster): boolean {
  return cluster.derive(loggedWorkloads).get(workload).length > 0;
}

function loggedWorkloads(cluster: Cluster): EntityIndex<true> {
  const index = new EntityIndex<true>();
  for (const { pod, namespace } of cluster.logs.map(({ source }) => source))
    if (pod) index.add(cluster.workloadOf({ kind: 'Pod', name: pod, namespace }), true);
  return index;
}
