// What a pod's status says.
import type { Evidence } from '../model/evidence.ts';
import { numberAt, stringAt, valueAt, type Json, type Path } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import type { Time } from '../model/time.ts';

export interface Exit {
  code?: number;
  reason?: string;
  message?: string;
  startedAt?: Time;
  finishedAt?: Time;
  cite(field: 'exitCode' | 'reason'): Evidence;
}

/** A container's status. A table's row gives one container with no name, which stands for the whole pod. */
export interface Container {
  pod: Resource;
  name?: string;
  init: boolean;
  ready?: boolean;
  restarts: number;
  runningSince?: Time;
  /** Such as `CrashLoopBackOff`. */
  waitingReason?: string;
  /** How it ended, if it is dead now. */
  exit?: Exit;
  /** How its previous run ended. */
  lastExit?: Exit;
  /** Its entry in the pod's spec. */
  spec?: Json;
  cite(...path: Path): Evidence;
}

const knownContainers = new WeakMap<Resource, readonly Container[]>();

export function containersOf(pod: Resource): readonly Container[] {
  let containers = knownContainers.get(pod);
  if (!containers) knownContainers.set(pod, (containers = readContainers(pod)));
  return containers;
}

function readContainers(pod: Resource): Container[] {
  return (['initContainer', 'container'] as const).flatMap((list) =>
    pod.array('status', `${list}Statuses`).map((status, index): Container => {
      const path = ['status', `${list}Statuses`, index];
      const name = stringAt(status, 'name');
      const ready = valueAt(status, 'ready');
      return {
        pod,
        name,
        init: list === 'initContainer',
        ready: typeof ready === 'boolean' ? ready : undefined,
        restarts: numberAt(status, 'restartCount') ?? 0,
        runningSince: pod.time(...path, 'state', 'running', 'startedAt'),
        waitingReason: stringAt(status, 'state', 'waiting', 'reason'),
        exit: exitOf(pod, [...path, 'state', 'terminated']),
        lastExit: exitOf(pod, [...path, 'lastState', 'terminated']),
        spec: pod.array('spec', `${list}s`).find((each) => stringAt(each, 'name') === name),
        cite: (...below) => pod.cite(...path, ...below),
      };
    }),
  );
}

function exitOf(pod: Resource, path: Path): Exit | undefined {
  if (!pod.at(...path)) return undefined;
  return {
    code: pod.number(...path, 'exitCode'),
    reason: pod.string(...path, 'reason'),
    message: pod.string(...path, 'message'),
    startedAt: pod.time(...path, 'startedAt'),
    finishedAt: pod.time(...path, 'finishedAt'),
    cite: (field) => pod.cite(...path, field),
  };
}

export function isFinished(pod: Resource): boolean {
  return /^(?:Succeeded|Failed)$/.test(pod.string('status', 'phase') ?? '');
}

/** Meant to be running, and not ready. */
export function isUnwell(pod: Resource): boolean {
  if (isFinished(pod)) return false;
  return pod.string('status', 'phase') === 'Pending' || pod.condition('Ready')?.status === 'False';
}

export function isReady(pod: Resource): boolean {
  return pod.condition('Ready')?.status === 'True';
}

export function isTerminating(object: Resource): boolean {
  return object.at('metadata', 'deletionTimestamp') !== undefined;
}

/**
 * When a pod stopped being ready, or when it was created if it is still Pending. A table's row gives only the creation.
 */
export function unwellSince(pod: Resource): Time | undefined {
  if (isReady(pod)) return undefined;
  return pod.condition('Ready')?.since ?? (pod.string('status', 'phase') === 'Pending' ? pod.createdAt : undefined);
}
