import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { formatDuration } from '../../model/time.ts';
import { inSeconds } from '../shared/episodes.ts';
import { ofIts } from '../shared/needs.ts';
import { namespacesOf, OPERATOR_NEEDS, operatorSteps, saying } from './operands.ts';
import { conditionChanged } from './periods.ts';
import { progressing, USUAL_PROGRESS_MS, type OperatorProgress } from './progress.ts';

export const progressingStuck = defineDiagnosis({
  id: 'operator/progressing-stuck',
  summary: 'A ClusterOperator stays Progressing without advancing.',
  component: 'Cluster operators',
  fix: 'Find the pod or node that it waits for; the number that it misses is usually the number of bad nodes.',
  details:
    'It is stuck after 30 minutes with no change in its message, or when it says that a deadline has passed. ' +
    'In an update, the operators that visit every node may take longer.',
  signals: [conditionChanged],
  canBeRoot: false,
  layer: 'operator',
  onset: 'standing',
  breaks: [ofIts('ClusterOperator', 'works')],
  lacks: OPERATOR_NEEDS,
  excusedBy: [
    { activity: 'install', scope: 'cluster', when: ({ end }) => end === undefined },
    {
      activity: 'upgrade',
      scope: 'cluster',
      when: (_update, { entities }) => /^(?:machine-config|network|dns)$/.test(entities[0]?.name ?? ''),
    },
  ],
  find: (cluster) =>
    cluster
      .derive(progressing)
      .filter(isStuck)
      .map((progress) => describe(progress, cluster)),
});

export function isStuck({ idleMs, message, waitsForLostNode }: OperatorProgress): boolean {
  return (
    waitsForLostNode ||
    (idleMs ?? 0) > USUAL_PROGRESS_MS ||
    /ProgressDeadlineExceeded|not making progress/.test(message)
  );
}

function describe(progress: OperatorProgress, cluster: Cluster): Draft {
  const { operator, idleMs, message, start, status, chosen } = progress;
  const idle =
    (idleMs ?? 0) > USUAL_PROGRESS_MS
      ? `It has not advanced for ${formatDuration(idleMs!)}.`
      : 'Its rollout has passed its deadline.';
  return {
    title: `Operator ${operator} is stuck Progressing`,
    explanation: `${progress.waitsForLostNode ? 'It waits for a pod on a node that is NotReady.' : idle}${saying(message)}`,
    confidence: 'high',
    component: `Cluster operators / ${operator}`,
    start,
    status,
    chosen,
    entities: [entity('ClusterOperator', operator)],
    related: namespacesOf(operator, cluster),
    messages: [message],
    evidence: progress.evidence(),
    measurements: { idleSeconds: inSeconds(idleMs) },
    next: operatorSteps(operator, cluster),
  };
}
