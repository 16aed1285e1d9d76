import { sumBy } from '../../model/collections.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { latest, type Time } from '../../model/time.ts';
import { conditionOf, countAt, NONE, objectsAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import { AGE, column, NAME, optionalColumn, wide, type Column } from './column.ts';

/** The bulk of a pod that its table does not show, and that need not be read for it. */
export const POD_KEYS_NOT_IN_TABLE = [
  'affinity',
  'annotations',
  'args',
  'command',
  'env',
  'livenessProbe',
  'ownerReferences',
  'ports',
  'readinessProbe',
  'resources',
  'securityContext',
  'startupProbe',
  'tolerations',
  'volumeMounts',
  'volumes',
];

export function isFinished(pod: JsonObject): boolean {
  return ['Succeeded', 'Failed'].includes(textAt(pod, 'status', 'phase'));
}

/** Init containers that keep running beside the others. */
export function sidecarsOf(pod: JsonObject): JsonObject[] {
  return objectsAt(pod, 'spec', 'initContainers').filter((container) => container.restartPolicy === 'Always');
}

interface Progress {
  /** `Init:…`, while an init container holds the pod up. */
  initStatus?: string;
  /** The statuses of the init containers up to the one that does. */
  reached: JsonObject[];
  sidecars: JsonObject[];
  /** Empty until the pod is initialised. */
  main: JsonObject[];
}

function progressOf(pod: JsonObject): Progress {
  const sidecarNames = sidecarsOf(pod).map(({ name }) => name);
  const isSidecar = (status: JsonObject): boolean => sidecarNames.includes(status.name);
  const inits = objectsAt(pod, 'status', 'initContainerStatuses');
  const blocking = inits.findIndex((status) => !hasSucceeded(status) && !(isSidecar(status) && status.started));
  const reached = blocking < 0 ? inits : inits.slice(0, blocking + 1);
  const initialised = blocking < 0 || conditionOf(pod, 'Initialized')?.status === 'True';
  return {
    initStatus: blocking < 0 ? undefined : `Init:${initReason(pod, reached)}`,
    reached,
    sidecars: reached.filter(isSidecar),
    main: initialised ? objectsAt(pod, 'status', 'containerStatuses') : [],
  };
}

function hasSucceeded(status: JsonObject): boolean {
  return !!valueAt(status, 'state', 'terminated') && countAt(status, 'state', 'terminated', 'exitCode') === 0;
}

function initReason(pod: JsonObject, reached: JsonObject[]): string {
  const reason = stateReason(reached.at(-1) ?? {});
  if (reason && reason !== 'PodInitializing') return reason;
  return `${reached.length - 1}/${objectsAt(pod, 'spec', 'initContainers').length}`;
}

/** Why a container is not running; empty if it is. */
function stateReason(status: JsonObject): string {
  const terminated = valueAt(status, 'state', 'terminated');
  if (!terminated) return textAt(status, 'state', 'waiting', 'reason');
  const signal = countAt(terminated, 'signal');
  return textAt(terminated, 'reason') || (signal ? `Signal:${signal}` : `ExitCode:${countAt(terminated, 'exitCode')}`);
}

function isServing(status: JsonObject): boolean {
  return status.ready === true && !!valueAt(status, 'state', 'running');
}

function podStatus(pod: JsonObject): string {
  if (valueAt(pod, 'metadata', 'deletionTimestamp')) {
    if (textAt(pod, 'status', 'reason') === 'NodeLost') return 'Unknown';
    if (!isFinished(pod)) return 'Terminating';
  }
  const { initStatus, main } = progressOf(pod);
  const reason = main.map(stateReason).find(Boolean) ?? initStatus ?? podReason(pod);
  if (reason !== 'Completed' || !main.some(isServing)) return reason;
  return conditionOf(pod, 'Ready')?.status === 'True' ? 'Running' : 'NotReady';
}

function podReason(pod: JsonObject): string {
  if (conditionOf(pod, 'PodScheduled')?.reason === 'SchedulingGated') return 'SchedulingGated';
  return textAt(pod, 'status', 'reason') || textAt(pod, 'status', 'phase');
}

function readyContainers(pod: JsonObject): string {
  const { sidecars, main } = progressOf(pod);
  const ready = sidecars.filter((status) => status.started && status.ready).length + main.filter(isServing).length;
  return `${ready}/${objectsAt(pod, 'spec', 'containers').length + sidecarsOf(pod).length}`;
}

function restarts(pod: JsonObject, now: Time | undefined): string {
  const { initStatus, reached, sidecars, main } = progressOf(pod);
  const counted = initStatus && main.length === 0 ? reached : [...sidecars, ...main];
  const count = sumBy(counted, (status) => countAt(status, 'restartCount'));
  if (count === 0) return '0';
  const last = latest(counted.map((status) => timeAt(status, 'lastState', 'terminated', 'finishedAt')));
  return last === undefined ? String(count) : `${count} (${ageOf(last, now)} ago)`;
}

function readinessGates(pod: JsonObject): string {
  const gates = objectsAt(pod, 'spec', 'readinessGates');
  const open = gates.filter((gate) => conditionOf(pod, textAt(gate, 'conditionType'))?.status === 'True');
  return gates.length > 0 ? `${open.length}/${gates.length}` : NONE;
}

export const POD_COLUMNS: Column[] = [
  NAME,
  column('Ready', readyContainers),
  column('Status', podStatus),
  column('Restarts', restarts),
  AGE,
  ...wide(
    column('IP', (pod) => textAt(pod, 'status', 'podIPs', 0, 'ip') || textAt(pod, 'status', 'podIP') || NONE),
    optionalColumn('Node', 'spec', 'nodeName'),
    optionalColumn('Nominated Node', 'status', 'nominatedNodeName'),
    column('Readiness Gates', readinessGates),
  ),
];
