import { formatSelector } from '../../kube/selector.ts';
import { valueAt, type Json, type JsonObject } from '../../model/json.ts';
import {
  annotationOf,
  countAt,
  joinOrNone,
  nameOf,
  namespaceOf,
  NONE,
  objectsAt,
  pairsAt,
  textAt,
  textsAt,
  timeAt,
} from '../fields.ts';
import { ageOf, longTime } from '../print/age.ts';
import { writePodTemplate } from './pod.ts';
import type { RelatedObjects } from './related.ts';
import { writeController, writeIdentity, writeMetadata, type DescribeSheet } from './sheet.ts';

const REVISION = 'deployment.kubernetes.io/revision';

export function describeDeployment(sheet: DescribeSheet, deployment: JsonObject, related: RelatedObjects): void {
  const status = (key: string): number => countAt(deployment, 'status', key);
  writeIdentity(sheet, deployment);
  writeCreation(sheet, deployment);
  writeMetadata(sheet, deployment);
  writeSelector(sheet, deployment);
  sheet.field(
    'Replicas',
    `${countAt(deployment, 'spec', 'replicas')} desired | ${status('updatedReplicas')} updated | ${status('replicas')} total | ` +
      `${status('availableReplicas')} available | ${status('unavailableReplicas')} unavailable`,
  );
  sheet.field('StrategyType', textAt(deployment, 'spec', 'strategy', 'type'));
  sheet.field('MinReadySeconds', countAt(deployment, 'spec', 'minReadySeconds'));
  const rolling = valueAt(deployment, 'spec', 'strategy', 'rollingUpdate');
  if (rolling)
    sheet.field(
      'RollingUpdateStrategy',
      `${textAt(rolling, 'maxUnavailable')} max unavailable, ${textAt(rolling, 'maxSurge')} max surge`,
    );
  writePodTemplate(sheet, valueAt(deployment, 'spec', 'template'));
  writeConditions(sheet, deployment);
  writeReplicaSets(sheet, deployment, related);
}

function writeReplicaSets(sheet: DescribeSheet, deployment: JsonObject, related: RelatedObjects): void {
  if (!related.has('ReplicaSet', namespaceOf(deployment))) return sheet.field('ReplicaSets', '<not gathered>');
  const sets = related.ownedBy(deployment, 'ReplicaSet');
  const isNew = (set: JsonObject): boolean => annotationOf(set, REVISION) === annotationOf(deployment, REVISION);
  const summary = (set: JsonObject): string =>
    `${nameOf(set)} (${countAt(set, 'status', 'replicas')}/${countAt(set, 'spec', 'replicas')} replicas created)`;
  const created = (set: JsonObject): number => timeAt(set, 'metadata', 'creationTimestamp') ?? 0;
  sheet.field(
    'OldReplicaSets',
    joinOrNone(
      sets
        .filter((set) => !isNew(set))
        .sort((a, b) => created(a) - created(b))
        .map(summary),
      ', ',
    ),
  );
  sheet.field('NewReplicaSet', joinOrNone(sets.filter(isNew).map(summary)));
}

export function describeReplicaSet(sheet: DescribeSheet, set: JsonObject, related: RelatedObjects): void {
  writeIdentity(sheet, set);
  writeSelector(sheet, set);
  writeMetadata(sheet, set);
  writeController(sheet, set);
  sheet.field(
    'Replicas',
    `${countAt(set, 'status', 'replicas')} current / ${countAt(set, 'spec', 'replicas')} desired`,
  );
  writePods(sheet, set, related);
  writeConditions(sheet, set);
}

export function describeDaemonSet(sheet: DescribeSheet, set: JsonObject, related: RelatedObjects): void {
  const status = (key: string): number => countAt(set, 'status', key);
  writeIdentity(sheet, set);
  writeSelector(sheet, set);
  sheet.field('Node-Selector', joinOrNone(pairsAt(set, 'spec', 'template', 'spec', 'nodeSelector')));
  writeMetadata(sheet, set);
  sheet.row(`Desired Number of Nodes Scheduled: ${status('desiredNumberScheduled')}`);
  sheet.row(`Current Number of Nodes Scheduled: ${status('currentNumberScheduled')}`);
  sheet.row(`Number of Nodes Scheduled with Up-to-date Pods: ${status('updatedNumberScheduled')}`);
  sheet.row(`Number of Nodes Scheduled with Available Pods: ${status('numberAvailable')}`);
  sheet.row(`Number of Nodes Misscheduled: ${status('numberMisscheduled')}`);
  writePods(sheet, set, related);
}

export function describeStatefulSet(sheet: DescribeSheet, set: JsonObject, related: RelatedObjects): void {
  writeIdentity(sheet, set);
  writeCreation(sheet, set);
  writeSelector(sheet, set);
  writeMetadata(sheet, set);
  sheet.field('Replicas', `${countAt(set, 'spec', 'replicas')} desired | ${countAt(set, 'status', 'replicas')} total`);
  sheet.field('Update Strategy', textAt(set, 'spec', 'updateStrategy', 'type'));
  sheet.inner.optional('Partition', textAt(set, 'spec', 'updateStrategy', 'rollingUpdate', 'partition'));
  writePods(sheet, set, related);
  const claims = objectsAt(set, 'spec', 'volumeClaimTemplates');
  if (claims.length === 0) return sheet.field('Volume Claims', NONE);
  const inner = sheet.section('Volume Claims');
  for (const claim of claims) {
    inner.field('Name', nameOf(claim));
    inner.field('StorageClass', textAt(claim, 'spec', 'storageClassName'));
    writeMetadata(inner, claim);
    inner.field('Capacity', textAt(claim, 'spec', 'resources', 'requests', 'storage'));
    inner.field('Access Modes', `[${textsAt(claim, 'spec', 'accessModes').join(' ')}]`);
  }
}

export function describeJob(sheet: DescribeSheet, job: JsonObject): void {
  const status = (key: string): number => countAt(job, 'status', key);
  writeIdentity(sheet, job);
  writeSelector(sheet, job);
  writeMetadata(sheet, job);
  writeController(sheet, job);
  sheet.optional('Parallelism', textAt(job, 'spec', 'parallelism'));
  sheet.field('Completions', textAt(job, 'spec', 'completions') || '<unset>');
  sheet.optional('Completion Mode', textAt(job, 'spec', 'completionMode'));
  sheet.optional('Suspend', textAt(job, 'spec', 'suspend'));
  sheet.optional('Backoff Limit', textAt(job, 'spec', 'backoffLimit'));
  sheet.optional('TTL Seconds After Finished', textAt(job, 'spec', 'ttlSecondsAfterFinished'));
  const [start, end] = [timeAt(job, 'status', 'startTime'), timeAt(job, 'status', 'completionTime')];
  if (start !== undefined) sheet.field('Start Time', longTime(start));
  if (end !== undefined) sheet.field('Completed At', longTime(end));
  if (end !== undefined) sheet.field('Duration', ageOf(start, end));
  sheet.optional('Active Deadline Seconds', secondsText(job.spec, 'activeDeadlineSeconds'));
  const ready = textAt(job, 'status', 'ready');
  sheet.field(
    'Pods Statuses',
    `${status('active')} Active${ready && ` (${ready} Ready)`} / ${status('succeeded')} Succeeded / ${status('failed')} Failed`,
  );
  writePodTemplate(sheet, valueAt(job, 'spec', 'template'));
}

export function describeCronJob(sheet: DescribeSheet, cronJob: JsonObject): void {
  const job = valueAt(cronJob, 'spec', 'jobTemplate', 'spec');
  const setting = (label: string, value: string): void => sheet.field(label, value || '<unset>');
  writeIdentity(sheet, cronJob);
  writeMetadata(sheet, cronJob);
  setting('Schedule', textAt(cronJob, 'spec', 'schedule'));
  setting('Concurrency Policy', textAt(cronJob, 'spec', 'concurrencyPolicy'));
  setting('Suspend', valueAt(cronJob, 'spec', 'suspend') ? 'True' : 'False');
  setting('Successful Job History Limit', textAt(cronJob, 'spec', 'successfulJobsHistoryLimit'));
  setting('Failed Job History Limit', textAt(cronJob, 'spec', 'failedJobsHistoryLimit'));
  setting('Starting Deadline Seconds', secondsText(cronJob.spec, 'startingDeadlineSeconds'));
  setting('Selector', formatSelector(valueAt(job, 'selector')));
  setting('Parallelism', textAt(job, 'parallelism'));
  setting('Completions', textAt(job, 'completions'));
  sheet.optional('Active Deadline Seconds', secondsText(job, 'activeDeadlineSeconds'));
  writePodTemplate(sheet, valueAt(job, 'template'));
  sheet.field('Last Schedule Time', longTime(timeAt(cronJob, 'status', 'lastScheduleTime')));
  sheet.field(
    'Active Jobs',
    joinOrNone(
      objectsAt(cronJob, 'status', 'active').map((each) => textAt(each, 'name')),
      ', ',
    ),
  );
}

function secondsText(spec: Json | undefined, key: string): string {
  return textAt(spec, key) && `${textAt(spec, key)}s`;
}

function writeCreation(sheet: DescribeSheet, object: JsonObject): void {
  sheet.field('CreationTimestamp', longTime(timeAt(object, 'metadata', 'creationTimestamp')));
}

function writeSelector(sheet: DescribeSheet, object: JsonObject): void {
  sheet.field('Selector', formatSelector(valueAt(object, 'spec', 'selector')) || NONE);
}

function writePods(sheet: DescribeSheet, owner: JsonObject, related: RelatedObjects): void {
  const phases = related.ownedBy(owner, 'Pod').map((pod) => textAt(pod, 'status', 'phase'));
  const count = (phase: string): number => phases.filter((each) => each === phase).length;
  const counts = `${count('Running')} Running / ${count('Pending')} Waiting / ${count('Succeeded')} Succeeded / ${count('Failed')} Failed`;
  sheet.field('Pods Status', related.has('Pod', namespaceOf(owner)) ? counts : '<not gathered>');
  writePodTemplate(sheet, valueAt(owner, 'spec', 'template'));
}

function writeConditions(sheet: DescribeSheet, object: JsonObject): void {
  const rows = objectsAt(object, 'status', 'conditions').map((each) => [
    `${textAt(each, 'type')} `,
    textAt(each, 'status'),
    textAt(each, 'reason'),
  ]);
  if (rows.length > 0) sheet.section('Conditions').table(['Type', 'Status', 'Reason'], rows);
}
