import { ABSENT } from '../partial.ts';
import { integer, intOrString, items, labelSelector } from '../tables/table.ts';
import { annotationsOf, conditionsOf, labelsOf } from './common.ts';
import {
  cited,
  dateOf,
  entriesOf,
  flagOf,
  numberOf,
  parsed,
  shownAs,
  textOf,
  type DraftObject,
  type DraftValue,
  type Related,
} from './draft.ts';
import { find, runsOf, type Field } from './fields.ts';
import { podSpec } from './pod.ts';

const REVISION = 'deployment.kubernetes.io/revision';

/** The number before `word` in `3 desired | 2 updated` or `1 Running / 0 Waiting`. */
function countOf(field: Field | undefined, word: string): DraftValue {
  return parsed(field, (value) => integer(new RegExp(String.raw`\b(\d+) (?:${word})`).exec(value)?.[1]));
}

function controllerSpec(fields: readonly Field[]): DraftObject {
  const heading = find(fields, 'Pod Template');
  const template = heading?.children ?? [];
  const metadata = {
    labels: labelsOf(find(template, 'Labels')),
    annotations: annotationsOf(find(template, 'Annotations')),
  };
  const spec = podSpec(template);
  // A DaemonSet's stands at the top, even in versions that print none in templates.
  spec.nodeSelector ??= labelsOf(find(fields, 'Node-Selector'));
  if (find(template, 'Labels') && find(template, 'Containers')) spec.serviceAccountName ??= ABSENT;
  return {
    selector: parsed(find(fields, 'Selector'), labelSelector),
    template: cited({ metadata, spec }, heading ?? find(fields, 'Node-Selector')),
  };
}

/** A Deployment, ReplicaSet or ReplicationController. */
export function describedReplicas(fields: readonly Field[]): DraftObject {
  const replicas = find(fields, 'Replicas');
  return {
    spec: {
      ...controllerSpec(fields),
      // Some versions print the address of a StatefulSet's count.
      replicas: /^\d{10}/.test(replicas?.value ?? '') ? undefined : countOf(replicas, 'desired'),
      minReadySeconds: numberOf(find(fields, 'MinReadySeconds')),
      strategy: {
        type: textOf(find(fields, 'StrategyType')),
        rollingUpdate: parsed(find(fields, 'RollingUpdateStrategy'), (value) => {
          const [, unavailable, surge] = /^(\S+) max unavailable, (\S+) max surge/.exec(value) ?? [];
          return { maxUnavailable: intOrString(unavailable), maxSurge: intOrString(surge) };
        }),
      },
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

/** From `NewReplicaSet: cart-79f8c87485 (1/1 replicas created)`, and the same of the old ones. */
export function replicaSetsOfDeployment(fields: readonly Field[]): Related[] {
  const owner = { kind: 'Deployment', name: find(fields, 'Name')?.value, controller: true };
  const revision = entriesOf(find(fields, 'Annotations')).find(([text]) => text.startsWith(REVISION));
  return fields
    .filter(({ key }) => key === 'NewReplicaSet' || key === 'OldReplicaSets')
    .flatMap((at) =>
      [...at.value.matchAll(/(?<!\S)(\S+) \((\d+)\/(\d+) replicas created\)/g)].map(([, name, made, wanted]) => {
        const number =
          at.key === 'NewReplicaSet' ? cited(/\d+$/.exec(revision?.[0] ?? '')?.[0], revision?.[1]) : undefined;
        const metadata = { ownerReferences: owner.name && [owner], annotations: { [REVISION]: number } };
        const counts = { spec: cited({ replicas: Number(wanted) }, at), status: { replicas: Number(made) } };
        return { kind: 'ReplicaSet', name, at, draft: { metadata, ...counts } };
      }),
    );
}

export function describedStatefulSet(fields: readonly Field[]): DraftObject {
  const { spec, status } = describedReplicas(fields) as { spec: DraftObject; status: DraftObject };
  const [strategy, claims] = [find(fields, 'Update Strategy'), find(fields, 'Volume Claims')];
  const templates = runsOf(claims?.children, ({ key }) => key === 'Name').map((claim) => ({
    metadata: { name: textOf(claim[0]) },
    spec: {
      storageClassName: textOf(find(claim, 'StorageClass')),
      accessModes: parsed(find(claim, 'Access Modes'), (value) => value.match(/\w+/g) ?? []),
      resources: { requests: { storage: parsed(find(claim, 'Capacity'), (value) => /^\d\S*/.exec(value)?.[0]) } },
    },
  }));
  return {
    spec: {
      ...spec,
      serviceName: textOf(find(fields, 'Service Name')),
      podManagementPolicy: textOf(find(fields, 'Pod Management Policy')),
      updateStrategy: {
        type: textOf(strategy),
        rollingUpdate: { partition: numberOf(find(strategy?.children, 'Partition')) },
      },
      volumeClaimTemplates: cited(templates, claims),
    },
    status,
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

function jobSpec(fields: readonly Field[]): DraftObject {
  return {
    ...controllerSpec(fields),
    parallelism: numberOf(find(fields, 'Parallelism')),
    completions: numberOf(find(fields, 'Completions')),
    backoffLimit: numberOf(find(fields, 'Backoff Limit')),
    activeDeadlineSeconds: numberOf(find(fields, 'Active Deadline Seconds')),
  };
}

export function describedCronJob(fields: readonly Field[]): DraftObject {
  const active = (value: string): DraftValue =>
    items(value.replace('<none>', ''))?.map((name) => ({ kind: 'Job', name }));
  return {
    spec: {
      schedule: textOf(find(fields, 'Schedule')),
      concurrencyPolicy: textOf(find(fields, 'Concurrency Policy')),
      suspend: flagOf(find(fields, 'Suspend')),
      timeZone: textOf(find(fields, 'Time Zone')),
      startingDeadlineSeconds: numberOf(find(fields, 'Starting Deadline Seconds')),
      jobTemplate: { spec: jobSpec(fields) },
    },
    status: {
      lastScheduleTime: dateOf(find(fields, 'Last Schedule Time')),
      active: shownAs(find(fields, 'Active Jobs'), active),
    },
  };
}

export function describedJob(fields: readonly Field[]): DraftObject {
  const pods = find(fields, 'Pods Statuses');
  return {
    spec: { ...jobSpec(fields), suspend: flagOf(find(fields, 'Suspend')) },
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
      selector: parsed(find(fields, 'Selector'), labelSelector),
    },
    status: {
      disruptionsAllowed: numberOf(find(status, 'Allowed disruptions')),
      currentHealthy: numberOf(find(status, 'Current')),
      desiredHealthy: numberOf(find(status, 'Desired')),
      expectedPods: numberOf(find(status, 'Total')),
    },
  };
}
