import type { Cluster } from '../../model/cluster.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { latest, minutes } from '../../model/time.ts';
import { isNodeReady } from '../shared/nodes/state.ts';
import { namespacesOf } from './operands.ts';
import { conditionPeriods, type ConditionPeriod } from './periods.ts';

/** Three API servers, each with its graceful shutdown, take about this long at worst. */
export const USUAL_PROGRESS_MS = minutes(30);

export interface OperatorProgress extends ConditionPeriod {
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
    .derive(conditionPeriods)
    .filter(({ type, status }) => type === 'Progressing' && status !== 'recovered')
    .map((period) => {
      // A message that alternates between two texts shows as one event with a count. That is not progress.
      const advances = changes.filter(
        ({ message, count }) => count === 1 && message.includes(`clusteroperator/${period.operator} `),
      );
      const idleSince =
        period.start === undefined ? undefined : latest([period.start, ...advances.map(({ end }) => end)]);
      const idleMs = period.status === 'active' ? cluster.age(idleSince) : undefined;
      const waitsForLostNode = idleMs === undefined && WAITS_FOR_NODES.test(period.message) && hasLostNode(cluster);
      return { ...period, idleMs, waitsForLostNode };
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
  return cluster.derive(conditionPeriods).flatMap((period): Activity[] => {
    const { operator, start, end, type, message, status } = period;
    const isRevision = STATIC_POD_OPERATORS.test(operator);
    if (type !== 'Progressing' || status === 'unknown' || !(isRevision || REPLACES_PODS.test(message))) return [];
    // A table does not say for how long an operator has been Progressing. If it is also Degraded, the rollout is taken
    // to be stuck.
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
        evidence: period.evidence(),
      },
    ];
  });
}
