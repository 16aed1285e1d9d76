import { qualifiedKind } from '../../kube/kinds.ts';
import { controllerOf, groupOf } from '../../kube/metadata.ts';
import { formatSelector } from '../../kube/selector.ts';
import { valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { conditionOf, countAt, joinOrNone, NONE, objectsAt, pairsAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import {
  AGE,
  column,
  countColumn,
  eachColumn,
  firstFew,
  NAME,
  optionalColumn,
  textColumn,
  textOr,
  wide,
  type Column,
  type ColumnSets,
} from './column.ts';

function containerColumns(...spec: Path): Column[] {
  const containers = [...spec, 'template', 'spec', 'containers'];
  return wide(eachColumn('Containers', containers, 'name'), eachColumn('Images', containers, 'image'));
}

function templateColumns(...spec: Path): Column[] {
  const selector = column('Selector', (object) => formatSelector(valueAt(object, ...spec, 'selector')) || NONE);
  return [...containerColumns(...spec), ...wide(selector)];
}

const READY = column(
  'Ready',
  (set) => `${countAt(set, 'status', 'readyReplicas')}/${countAt(set, 'spec', 'replicas')}`,
);

const REPLICA_COLUMNS = [
  NAME,
  countColumn('Desired', 'spec', 'replicas'),
  countColumn('Current', 'status', 'replicas'),
  countColumn('Ready', 'status', 'readyReplicas'),
  AGE,
  ...templateColumns('spec'),
];

function jobStatus(job: JsonObject): string {
  const holds = (type: string): boolean => conditionOf(job, type)?.status === 'True';
  const deleted = valueAt(job, 'metadata', 'deletionTimestamp') ? 'Terminating' : undefined;
  return ['Complete', 'Failed'].find(holds) ?? deleted ?? ['Suspended', 'FailureTarget'].find(holds) ?? 'Running';
}

function jobCompletions(job: JsonObject): string {
  const parallelism = countAt(job, 'spec', 'parallelism');
  const wanted = textAt(job, 'spec', 'completions') || (parallelism > 1 ? `1 of ${parallelism}` : '1');
  return `${countAt(job, 'status', 'succeeded')}/${wanted}`;
}

function jobDuration(job: JsonObject, now: Time | undefined): string {
  const start = timeAt(job, 'status', 'startTime');
  return start === undefined ? '' : ageOf(start, timeAt(job, 'status', 'completionTime') ?? now);
}

function lastSchedule(cronJob: JsonObject, now: Time | undefined): string {
  const time = timeAt(cronJob, 'status', 'lastScheduleTime');
  return time === undefined ? NONE : ageOf(time, now);
}

function autoscalerTargets(autoscaler: JsonObject): string {
  const oldTarget = textAt(autoscaler, 'spec', 'targetCPUUtilizationPercentage');
  if (oldTarget) {
    const current = textAt(autoscaler, 'status', 'currentCPUUtilizationPercentage');
    return `cpu: ${current ? `${current}%` : '<unknown>'}/${oldTarget}%`;
  }
  const targets = objectsAt(autoscaler, 'spec', 'metrics').map((metric, index) =>
    metricTarget(metric, valueAt(autoscaler, 'status', 'currentMetrics', index)),
  );
  return firstFew(targets, 2).replaceAll(',', ', ') || NONE;
}

function metricTarget(metric: JsonObject, status: Json | undefined): string {
  const source = textAt(metric, 'type').replace(/^./, (initial) => initial.toLowerCase());
  const measure =
    ['averageUtilization', 'averageValue'].find((key) => textAt(metric, source, 'target', key)) ?? 'value';
  const show = (amount: string): string => (amount && measure === 'averageUtilization' ? `${amount}%` : amount);
  const name = textAt(metric, source, 'name');
  const current = show(textAt(status, source, 'current', measure)) || '<unknown>';
  return `${name ? `${name}: ` : ''}${current}/${show(textAt(metric, source, 'target', measure))}`;
}

function controllerName(object: JsonObject): string {
  const owner = controllerOf(object);
  if (!owner) return NONE;
  return `${qualifiedKind({ kind: textAt(owner, 'kind'), group: groupOf(owner) })}/${textAt(owner, 'name')}`;
}

export const WORKLOAD_COLUMNS: ColumnSets = {
  'deployments.apps': [
    NAME,
    READY,
    countColumn('Up-to-date', 'status', 'updatedReplicas'),
    countColumn('Available', 'status', 'availableReplicas'),
    AGE,
    ...templateColumns('spec'),
  ],
  'replicasets.apps': REPLICA_COLUMNS,
  replicationcontrollers: REPLICA_COLUMNS,
  'statefulsets.apps': [NAME, READY, AGE, ...containerColumns('spec')],
  'daemonsets.apps': [
    NAME,
    countColumn('Desired', 'status', 'desiredNumberScheduled'),
    countColumn('Current', 'status', 'currentNumberScheduled'),
    countColumn('Ready', 'status', 'numberReady'),
    countColumn('Up-to-date', 'status', 'updatedNumberScheduled'),
    countColumn('Available', 'status', 'numberAvailable'),
    column('Node Selector', (set) => joinOrNone(pairsAt(set, 'spec', 'template', 'spec', 'nodeSelector'))),
    AGE,
    ...templateColumns('spec'),
  ],
  'controllerrevisions.apps': [NAME, column('Controller', controllerName), countColumn('Revision', 'revision'), AGE],
  'jobs.batch': [
    NAME,
    column('Status', jobStatus),
    column('Completions', jobCompletions),
    column('Duration', jobDuration),
    AGE,
    ...templateColumns('spec'),
  ],
  'cronjobs.batch': [
    NAME,
    textColumn('Schedule', 'spec', 'schedule'),
    optionalColumn('Timezone', 'spec', 'timeZone'),
    column('Suspend', (cronJob) => (valueAt(cronJob, 'spec', 'suspend') ? 'True' : 'False')),
    column('Active', (cronJob) => objectsAt(cronJob, 'status', 'active').length),
    column('Last Schedule', lastSchedule),
    AGE,
    ...templateColumns('spec', 'jobTemplate', 'spec'),
  ],
  'horizontalpodautoscalers.autoscaling': [
    NAME,
    column('Reference', (each) => ['kind', 'name'].map((key) => textAt(each, 'spec', 'scaleTargetRef', key)).join('/')),
    column('Targets', autoscalerTargets),
    textOr('<unset>', 'MinPods', 'spec', 'minReplicas'),
    countColumn('MaxPods', 'spec', 'maxReplicas'),
    countColumn('Replicas', 'status', 'currentReplicas'),
    AGE,
  ],
  'poddisruptionbudgets.policy': [
    NAME,
    textOr('N/A', 'Min Available', 'spec', 'minAvailable'),
    textOr('N/A', 'Max Unavailable', 'spec', 'maxUnavailable'),
    countColumn('Allowed Disruptions', 'status', 'disruptionsAllowed'),
    AGE,
  ],
};
