// What a Node object says of itself at the time of gathering.
import type { Cluster } from '../../model/cluster.ts';
import { entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { minutes } from '../../model/time.ts';

export const MCO_PREFIX = 'machineconfiguration.openshift.io/';

export function nodeObject(name: string | undefined, cluster: Cluster): Resource | undefined {
  return name ? cluster.get(entity('Node', name)) : undefined;
}

/** Undefined where the input does not say. */
export function isReady(node: Resource | undefined): boolean | undefined {
  const ready = node?.condition('Ready');
  return ready && ready.status === 'True';
}

export function isCordoned(node: Resource | undefined): boolean {
  return node?.at('spec', 'unschedulable') === true;
}

/** The machine-config daemon's own word: `Done`, `Working`, `Degraded` or `Unreconcilable`. */
export function daemonState(node: Resource | undefined): string | undefined {
  return node?.annotation(`${MCO_PREFIX}state`);
}

/** A physical server spends many minutes in its firmware. Without a cloud's name on it, a node may be one. */
export function mayBeBareMetal(host: Resource | undefined): boolean {
  const provider = host?.string('spec', 'providerID');
  if (provider) return /^(?:baremetalhost|metal3)/.test(provider);
  return host !== undefined && !host.partial;
}

/** How long a rebooting node may stay away. */
export function usualDowntimeMs(node: Resource | undefined): number {
  return minutes(mayBeBareMetal(node) ? 20 : 12);
}
