// Ties a host's journal to its Machine, and says what a missing node costs.
import type { Cluster } from '../../model/cluster.ts';
import type { Dependence } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { hours } from '../../model/time.ts';
import { ofCluster, ofNodes } from '../shared/needs.ts';
import { nodeObject } from '../shared/nodes/state.ts';

export const MACHINE_API = 'oc -n openshift-machine-api';

export function phaseOf(machine: Resource): string | undefined {
  return machine.string('status', 'phase');
}

export function hasJoined(machine: Resource, cluster: Cluster): boolean {
  return (
    phaseOf(machine) === 'Running' ||
    machine.string('status', 'nodeRef', 'name') !== undefined ||
    nodeObject(cluster.nodeOf(machine), cluster) !== undefined
  );
}

/** Machines that have an instance and no Node. */
export function waitingMachines(cluster: Cluster): Resource[] {
  return cluster.all('Machine').filter((machine) => phaseOf(machine) === 'Provisioned' && !hasJoined(machine, cluster));
}

/**
 * The Machine whose journal names this host. A table has no addresses and Ignition runs before the host has a name,
 * so the lines of an unknown host are taken for those of the only Machine that is waiting.
 */
export function machineOf(host: string | undefined, cluster: Cluster): Resource | undefined {
  const named = host ? cluster.all('Machine').find((machine) => cluster.nodeOf(machine) === host) : undefined;
  if (named || nodeObject(host, cluster)) return named;
  const [only, another] = waitingMachines(cluster);
  return only && !another && (!host || only.array('status', 'addresses').length === 0) ? only : undefined;
}

/** A host's entity for a finding, with the Machines that it may be where that is not known. */
export function whoIs(
  host: string | undefined,
  cluster: Cluster,
): { name?: string; entities: Entity[]; related: Entity[]; isWaiting: boolean } {
  const machine = machineOf(host, cluster);
  if (machine)
    return {
      name: machine.name,
      entities: [machine],
      related: host ? [entity('Host', host)] : [],
      isWaiting: !hasJoined(machine, cluster),
    };
  const candidates = waitingMachines(cluster).filter(({ partial }) => partial);
  return { name: host, entities: host ? [entity('Host', host)] : [], related: candidates, isWaiting: false };
}

export const KEEPS_FROM_JOINING: readonly Dependence[] = [ofNodes('joins', { lagMs: hours(1) }), ofCluster('joins')];
