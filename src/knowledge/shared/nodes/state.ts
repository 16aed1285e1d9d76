// What the input shows of a node at the time of gathering.
import { rolesOf } from '../../../kube/node.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { entity, type Entity } from '../../../model/entity.ts';
import type { Resource } from '../../../model/resource.ts';
import { minutes } from '../../../model/time.ts';

export const MCO_PREFIX = 'machineconfiguration.openshift.io/';

export function nodeObject(name: string | undefined, cluster: Cluster): Resource | undefined {
  return name ? cluster.get(entity('Node', name)) : undefined;
}

/** Undefined where the input does not say. */
export function isNodeReady(node: Resource | undefined): boolean | undefined {
  const ready = node?.condition('Ready');
  return ready && ready.status === 'True';
}

export function isCordoned(node: Resource | undefined): boolean {
  return node?.at('spec', 'unschedulable') === true;
}

/** The state that its machine-config daemon reports: `Done`, `Working`, `Degraded` or `Unreconcilable`. */
export function mcoState(node: Resource | undefined): string | undefined {
  return node?.annotation(`${MCO_PREFIX}state`);
}

/** A node that names no cloud provider may be a physical server, which spends many minutes in its firmware. */
function mayBeBareMetal(host: Resource | undefined): boolean {
  const provider = host?.string('spec', 'providerID');
  if (provider) return /^(?:baremetalhost|metal3)/.test(provider);
  return host !== undefined && !host.partial;
}

/** How long a rebooting node may stay away. */
export function usualDowntimeMs(node: Resource | undefined): number {
  return minutes(mayBeBareMetal(node) ? 20 : 12);
}

export function nodeEntity(name: string | undefined): Entity | undefined {
  return name ? entity('Node', name) : undefined;
}

/** By its labels, else by the pods that it runs; undefined where the input has neither. */
export function isControlPlane(node: string, cluster: Cluster): boolean | undefined {
  const resource = cluster.get(entity('Node', cluster.nodeNamed(node)));
  const roles = resource ? rolesOf(resource) : [];
  if (roles.length > 0) return roles.some((role) => /^(?:master|control-?plane|etcd)$/.test(role));
  return cluster.podsOn(node).some(({ name }) => /^(?:etcd|kube-apiserver)-/.test(name)) || undefined;
}

/** How long a host takes from its creation until it is a Ready node. */
export function usualJoinMs(host: Resource): number {
  return minutes(host.string('spec', 'providerID') && mayBeBareMetal(host) ? 60 : 15);
}

/** Whether fewer than two workers are ready, which the routers and monitoring need. */
export function lacksWorkers(cluster: Cluster): boolean {
  return cluster.all('Node').filter((node) => rolesOf(node).includes('worker') && isNodeReady(node)).length < 2;
}
