import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { formatDuration } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { inSeconds, spanOf } from '../shared/episodes.ts';
import { saying } from './operands.ts';
import { conditionChanged, degradedByReboots, lengthOf, type ConditionPeriod } from './periods.ts';

export const degradedDuringReboot = defineDiagnosis({
  id: 'operator/degraded-during-reboot',
  summary:
    "An operator was Degraded while a planned reboot took one of its pods away, and for no longer than that's usual.",
  component: 'Cluster operators',
  fix: 'Nothing: it clears when the node is back.',
  details:
    'A reboot may cost 15 minutes, and each further one in a row 8 more. Two replicas down, Available=False, a longer ' +
    'spell, or one that outlasts the node’s return by 5 minutes is operator/degraded.',
  signals: [conditionChanged],
  canBeRoot: false,
  find: (cluster) =>
    [...groupBy(cluster.derive(degradedByReboots).keys(), ({ operator }) => operator).values()].map((periods) =>
      describe(periods, cluster),
    ),
});

function describe(periods: NonEmpty<ConditionPeriod>, cluster: Cluster): Draft {
  const longest = maxBy(periods, (period) => lengthOf(period, cluster) ?? 0);
  const length = lengthOf(longest, cluster);
  const isOver = periods.every(({ status }) => status === 'recovered');
  const reboots = distinct(periods.flatMap((period) => cluster.derive(degradedByReboots).get(period) ?? []));
  const nodes = distinct(reboots.map(({ entities }) => entities[0]?.name));
  const lasting = length === undefined ? '' : `, for at most ${formatDuration(length)}`;
  return {
    title: `Operator ${longest.operator} ${isOver ? 'was' : 'is'} Degraded during ${reboots.length > 1 ? 'planned reboots' : 'a planned reboot'}`,
    explanation: `It went Degraded ${plural(periods.length, 'time')}${lasting}.${saying(longest.message)}`,
    confidence: 'high',
    ...spanOf(periods),
    status: isOver ? 'recovered' : 'active',
    chosen: longest.chosen,
    entities: [entity('ClusterOperator', longest.operator)],
    evidence: [...longest.evidence(), ...reboots.flatMap(({ evidence }) => evidence.slice(0, 1))],
    measurements: { longestSeconds: inSeconds(length), spells: periods.length },
    harmless: {
      why: `Its pod was away for the planned reboot of ${listOf(nodes) || 'a node'}, within the usual time.`,
    },
  };
}
