import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { formatDuration } from '../../model/time.ts';
import { inSeconds } from '../shared/episodes.ts';
import { saying } from './operands.ts';
import { conditionChanged } from './periods.ts';
import { progressing, type OperatorProgress } from './progress.ts';
import { isStuck } from './progressing-stuck.ts';

export const rolloutInProgress = defineDiagnosis({
  id: 'operator/rollout-in-progress',
  summary: 'A static-pod revision or a workload is rolling out, within its usual time.',
  component: 'Cluster operators',
  fix: 'Wait for it to finish.',
  details:
    'A replacement pod may be Pending while the old one fails its readiness probe. One that stops advancing becomes ' +
    'operator/progressing-stuck.',
  signals: [conditionChanged],
  canBeRoot: false,
  find: (cluster) => [
    ...cluster
      .derive(progressing)
      .filter((progress) => progress.status === 'active' && !isStuck(progress) && isWell(progress.operator, cluster))
      .map(describeOperator),
    ...cluster.activities('rollout').flatMap((rollout) => describeWorkload(rollout, cluster)),
  ],
});

function isWell(name: string, cluster: Cluster): boolean {
  const operator = cluster.get(entity('ClusterOperator', name));
  return operator?.condition('Degraded')?.status !== 'True' && operator?.condition('Available')?.status !== 'False';
}

function describeOperator(progress: OperatorProgress): Draft {
  const { operator, idleMs, message, start, chosen } = progress;
  return {
    title: `Operator ${operator} is rolling out a change`,
    explanation: `It is Progressing.${saying(message)}`,
    confidence: idleMs === undefined ? 'low' : 'high',
    start,
    status: 'active',
    chosen,
    entities: [entity('ClusterOperator', operator)],
    evidence: progress.evidence(),
    measurements: { idleSeconds: inSeconds(idleMs) },
    harmless: {
      why: idleMs === undefined ? 'Nothing shows that it has stopped advancing.' : 'It is within its usual time.',
    },
  };
}

function describeWorkload({ entities, start, end, usualMs, evidence }: Activity, cluster: Cluster): Draft[] {
  const [workload] = entities;
  const age = cluster.age(start);
  if (!workload || workload.kind === 'ClusterOperator' || end !== undefined || (age ?? 0) > usualMs) return [];
  return [
    {
      title: `${workload.kind} ${workload.name} is replacing its pods`,
      explanation: `Its rollout is under way${age === undefined ? '' : `, and began ${formatDuration(Math.max(age, 0))} before the input ends`}.`,
      confidence: 'high',
      component: 'Workloads',
      start,
      status: 'active',
      entities: [workload],
      evidence,
      harmless: { why: 'It is within its usual time.' },
    },
  ];
}
