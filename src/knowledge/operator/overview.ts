// The report's header and the timeline's lanes for operators and alerts.
import { namespaceFor } from '../../kube/kinds.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Interval } from '../../model/interval.ts';
import type { ActiveAlert, ClusterSummary } from '../../model/report.ts';
import { toIso } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { alerts, type Alert } from '../shared/alerts.ts';
import { conditionPeriods, degradedByReboots, type ConditionPeriod } from './periods.ts';

const MOST_ALERTS = 200;
const SEVERITIES = ['none', 'info', 'warning', 'critical'];
// `pod` comes after the workloads, since on their alerts it names the exporter.
const LABELLED_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Pod', 'Node', 'Namespace'];

export function operatorSummary(cluster: Cluster): ClusterSummary {
  const operators = cluster.all('ClusterOperator');
  const having = (type: string, status: string): number =>
    operators.filter((each) => each.condition(type)?.status === status).length;
  const counted = (state: Alert['state']): number => alerts(cluster).filter((alert) => alert.state === state).length;
  const hasAlerts = cluster.all('PrometheusRules').length + cluster.all('AlertmanagerAlerts').length > 0;
  return {
    operators:
      operators.length === 0
        ? undefined
        : {
            total: operators.length,
            degraded: having('Degraded', 'True'),
            unavailable: having('Available', 'False'),
            progressing: having('Progressing', 'True'),
          },
    alerts: hasAlerts
      ? { firing: counted('firing'), pending: counted('pending'), active: activeAlerts(cluster) }
      : undefined,
  };
}

function activeAlerts(cluster: Cluster): ActiveAlert[] {
  const gravity = ({ labels }: Alert): number => SEVERITIES.indexOf(labels.severity ?? 'info');
  return alerts(cluster)
    .sort((a, b) => compareText(a.state, b.state) || gravity(b) - gravity(a) || compareText(a.name, b.name))
    .slice(0, MOST_ALERTS)
    .map(({ name, state, labels, message, start }) => ({
      name,
      state,
      severity: labels.severity,
      about: subjectOf(labels),
      message: message && shorten(message, 400),
      since: toIso(start) ?? undefined,
    }));
}

function subjectOf(labels: Alert['labels']): Entity | undefined {
  const kind = LABELLED_KINDS.find((each) => labels[each.toLowerCase()]);
  return kind ? entity(kind, labels[kind.toLowerCase()]!, namespaceFor(kind, labels.namespace)) : undefined;
}

export function operatorIntervals(cluster: Cluster): Interval[] {
  const levelOf = (period: ConditionPeriod): Interval['level'] => {
    if (period.type === 'Progressing' || cluster.derive(degradedByReboots).has(period)) return 'planned';
    return period.type === 'Degraded' ? 'warning' : 'error';
  };
  return cluster.derive(conditionPeriods).flatMap((period): Interval[] => {
    const { operator, type, start, end } = period;
    const state = type === 'Available' ? 'not Available' : type;
    const [evidence] = period.evidence();
    return start === undefined
      ? []
      : [
          {
            lane: 'operators',
            entity: entity('ClusterOperator', operator),
            state,
            level: levelOf(period),
            start,
            end,
            evidence,
          },
        ];
  });
}

export function alertIntervals(cluster: Cluster): Interval[] {
  return alerts(cluster).flatMap((alert): Interval[] => {
    const { name, state, start, labels } = alert;
    const isSerious = state === 'firing' && /^(?:warning|critical)$/.test(labels.severity ?? '');
    if (start === undefined) return [];
    return [
      {
        lane: 'alerts',
        entity: entity('Alert', name, labels.namespace),
        state,
        level: isSerious ? 'warning' : 'info',
        start,
        evidence: alert.cite(),
      },
    ];
  });
}
