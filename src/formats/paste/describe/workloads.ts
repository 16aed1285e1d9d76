import { integer, intOrString } from '../tables/table.ts';
import { conditionsOf, labelsOf } from './common.ts';
import { dateOf, type Draft, type DraftObject, numberOf, parsed, textOf } from './draft.ts';
import { type Field, find } from './fields.ts';
import { podSpec } from './pod.ts';

/** The number before `word` in `3 desired | 2 updated` or `1 Running / 0 Waiting`. */
function countOf(field: Field | undefined, word: string): Draft {
  return parsed(field, (value) => integer(new RegExp(String.raw`\b(\d+) (?:${word})`).exec(value)?.[1]));
}

function controllerSpec(fields: readonly Field[]): DraftObject {
  const template = find(fields, 'Pod Template')?.children ?? [];
  return {
    selector: { matchLabels: labelsOf(find(fields, 'Selector')) },
    template: {
      metadata: template.length > 0 ? { labels: labelsOf(find(template, 'Labels')) } : undefined,
      spec: podSpec(template),
    },
  };
}

/** A Deployment, ReplicaSet, ReplicationController or StatefulSet. */
export function describedReplicas(fields: readonly Field[]): DraftObject {
  const replicas = find(fields, 'Replicas');
  return {
    spec: {
      ...controllerSpec(fields),
      replicas: countOf(replicas, 'desired'),
      strategy: { type: textOf(find(fields, 'StrategyType')) },
    },
    status: {
      replicas: countOf(replicas, 'total|current'),
      updatedReplicas: countOf(replicas, 'updated'),
      availableReplicas: countOf(replicas, 'available'),
      unavailableReplicas: countOf(replicas, 'unavailable'),
      conditions: conditionsOf(fields),
    },
  };
}

export function describedDaemonSet(fields: readonly Field[]): DraftObject {
  return {
    spec: controllerSpec(fields),
    status: {
      desiredNumberScheduled: numberOf(find(fields, 'Desired Number of Nodes Scheduled')),
      currentNumberScheduled: numberOf(find(fields, 'Current Number of Nodes Scheduled')),
      updatedNumberScheduled: numberOf(find(fields, 'Number of Nodes Scheduled with Up-to-date Pods')),
      numberAvailable: numberOf(find(fields, 'Number of Nodes Scheduled with Available Pods')),
      numberMisscheduled: numberOf(find(fields, 'Number of Nodes Misscheduled')),
    },
  };
}

export function describedJob(fields: readonly Field[]): DraftObject {
  const pods = find(fields, 'Pods Statuses');
  return {
    spec: {
      ...controllerSpec(fields),
      parallelism: numberOf(find(fields, 'Parallelism')),
      completions: numberOf(find(fields, 'Completions')),
      backoffLimit: numberOf(find(fields, 'Backoff Limit')),
      activeDeadlineSeconds: numberOf(find(fields, 'Active Deadline Seconds')),
    },
    status: {
      startTime: dateOf(find(fields, 'Start Time')),
      completionTime: dateOf(find(fields, 'Completed At')),
      active: countOf(pods, 'Active|Running'),
      succeeded: countOf(pods, 'Succeeded'),
      failed: countOf(pods, 'Failed'),
    },
  };
}

export function describedAutoscaler(fields: readonly Field[]): DraftObject {
  const pods = fields.find(({ key }) => key.endsWith(' pods'));
  return {
    spec: {
      scaleTargetRef: parsed(find(fields, 'Reference'), (value) => ({
        kind: value.split('/')[0],
        name: value.split('/')[1],
      })),
      minReplicas: numberOf(find(fields, 'Min replicas')),
      maxReplicas: numberOf(find(fields, 'Max replicas')),
    },
    status: {
      currentReplicas: countOf(pods, 'current'),
      desiredReplicas: countOf(pods, 'desired'),
      conditions: conditionsOf(fields),
    },
  };
}

export function describedBudget(fields: readonly Field[]): DraftObject {
  const status = find(fields, 'Status')?.children;
  return {
    spec: {
      minAvailable: parsed(find(fields, 'Min available'), intOrString),
      maxUnavailable: parsed(find(fields, 'Max unavailable'), intOrString),
      selector: { matchLabels: labelsOf(find(fields, 'Selector')) },
    },
    status: {
      disruptionsAllowed: numberOf(find(status, 'Allowed disruptions')),
      currentHealthy: numberOf(find(status, 'Current')),
      desiredHealthy: numberOf(find(status, 'Desired')),
      expectedPods: numberOf(find(status, 'Total')),
    },
  };
}
