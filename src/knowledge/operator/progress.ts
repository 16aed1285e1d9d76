import type { Cluster } from '../../model/cluster.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { latest, minutes } from '../../model/time.ts';
import { isNodeReady } from '../shared/nodes/state.ts';
import { namespacesOf } from './operands.ts';
import { operatorSpells, type Spell } from './spells.ts';

/** Three API servers, each with its graceful shutdown, take about this long at worst. */
export const USUAL_PROGRESS_MS = minutes(30);

export interface OperatorProgress extends Spell {
  /** Since it started or its message last changed; undefined where a table does not tell. */
  idleMs: number | undefined;
  /** It waits for a pod on every node, and one of them is down outside planned work. */
  waitsForLostNode: boolean;
}

/** The operators that are Progressing now. */
export function progressing(cluster: Cluster): OperatorProgress[] {
  const changes = cluster
    .events()
    .filter(
      ({ reason, message }) => reason === 'OperatorStatusChanged' && message.includes('Progressing message changed'),
    );
  return cluster
    .derive(operatorSpells)
    .filter(({ type, status }) => type === 'Progressing' && status !== 'recovered')
    .map((spell) => {
      // A message that flips back and forth is one event with a count, and is no advance.
      const advances = changes.filter(
        ({ message, count }) => count === 1 && message.includes(`clusteroperator/${spell.operator} `),
      );
      const idleSince =
        spell.start === undefined ? undefined : latest([spell.start, ...advances.map(({ end }) => end)]);
      const idleMs = spell.status === 'active' ? cluster.age(idleSince) : undefined;
      const waitsForLostNode = idleMs === undefined && WAITS_FOR_NODES.test(spell.message) && hasLostNode(cluster);
      return { ...spell, idleMs, waitsForLostNode };
    });
}

const WAITS_FOR_NODES = /awaiting \d+ nodes|Have \d+ available/;

function hasLostNode(cluster: Cluster): boolean {
  const isPlanned = cluster
    .activities('reboot', 'node-join', 'upgrade', 'install')
    .some(({ end }) => end === undefined);
  return !isPlanned && cluster.all('Node').some((node) => isNodeReady(node) === false);
}

const STATIC_POD_OPERATORS = /^(?:etcd|kube-apiserver|kube-controller-manager|kube-scheduler)$/;
const REPLACES_PODS = /latest generation|observed generation|updated to the latest|update is rolling out/;

export function operatorRollouts(cluster: Cluster): Activity[] {
  return cluster.derive(operatorSpells).flatMap((spell): Activity[] => {
    const { operator, start, end, type, message, status } = spell;
    const isRevision = STATIC_POD_OPERATORS.test(operator);
    if (type !== 'Progressing' || status === 'unknown' || !(isRevision || REPLACES_PODS.test(message))) return [];
    // A table does not tell for how long it has been Progressing; with Degraded beside it, that is no normal rollout.
    const isDegraded = cluster.get(entity('ClusterOperator', operator))?.condition('Degraded')?.status === 'True';
    if (status === 'active' && start === undefined && isDegraded) return [];
    return [
      {
        kind: isRevision ? 'revision' : 'rollout',
        description: isRevision ? `the rollout of a new ${operator} revision` : `the ${operator} operator's rollout`,
        entities: [entity('ClusterOperator', operator), ...namespacesOf(operator, cluster)],
        controlPlane: isRevision,
        start,
        end,
        usualMs: USUAL_PROGRESS_MS,
        evidence: spell.evidence(),
      },
    ];
  });
}
