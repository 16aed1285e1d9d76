import { rolesOf } from '../../kube/node.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Dependence } from '../../model/diagnosis.ts';
import type { Resource } from '../../model/resource.ts';
import { ofCluster } from '../shared/needs.ts';
import { MCO_PREFIX, nodeObject } from '../shared/nodes/state.ts';

export const MCO = 'oc -n openshift-machine-config-operator';

export function isDegraded(pool: Resource): boolean {
  const raised = pool.conditions.some(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  return raised || (pool.number('status', 'degradedMachineCount') ?? 0) > 0;
}

/** The pools that a node may be in: the one that its configuration names, else those of its roles. */
function poolsOf(name: string, cluster: Cluster): string[] {
  const node = nodeObject(name, cluster);
  const pool = /^rendered-(.+)-[\da-f]+$/.exec(node?.annotation(`${MCO_PREFIX}currentConfig`) ?? '')?.[1];
  return pool ? [pool] : (node && rolesOf(node)) || [];
}

function poolsIn({ entities }: Candidate, cluster: Cluster): string[] {
  return distinct(
    entities.flatMap(({ kind, name }) => ({ MachineConfigPool: [name], Node: poolsOf(name, cluster) })[kind] ?? []),
  );
}

export function sharePool(cause: Candidate, effect: Candidate, cluster: Cluster): boolean {
  const [own, other] = [poolsIn(cause, cluster), poolsIn(effect, cluster)];
  return own.length === 0 || other.length === 0 || own.some((pool) => other.includes(pool));
}

export const HOLDS_UP_UPDATES: readonly Dependence[] = [
  ofCluster('updates', { when: ({ status }) => status !== 'recovered' }),
];
