import { toTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { numberAt, stringAt, valueAt, type Json, type Path } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import type { Time } from '../../model/time.ts';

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

export function containersOf(pod: Resource): Container[] {
  return (['initContainer', 'container'] as const).flatMap((list) =>
    pod.array('status', `${list}Statuses`).map((status, index): Container => {
      const cite = (...path: Path): Evidence => pod.cite('status', `${list}Statuses`, index, ...path);
      const name = stringAt(status, 'name');
      const ready = valueAt(status, 'ready');
      return {
        pod,
        name,
        init: list === 'initContainer',
        ready: typeof ready === 'boolean' ? ready : undefined,
        restarts: numberAt(status, 'restartCount') ?? 0,
        runningSince: toTime(valueAt(status, 'state', 'running', 'startedAt')),
        waitingReason: stringAt(status, 'state', 'waiting', 'reason'),
        exit: exitOf(status, 'state', cite),
        lastExit: exitOf(status, 'lastState', cite),
        spec: pod.array('spec', `${list}s`).find((each) => stringAt(each, 'name') === name),
        cite,
      };
    }),
  );
}

function exitOf(status: Json, state: string, cite: Container['cite']): Exit | undefined {
  const terminated = valueAt(status, state, 'terminated');
  if (!terminated) return undefined;
  return {
    code: numberAt(terminated, 'exitCode'),
    reason: stringAt(terminated, 'reason'),
    message: stringAt(terminated, 'message'),
    startedAt: toTime(valueAt(terminated, 'startedAt')),
    finishedAt: toTime(valueAt(terminated, 'finishedAt')),
    cite: (field) => cite(state, 'terminated', field),
  };
}

/** Every container of every pod; use it through `cluster.derive`. */
export function allContainers(cluster: Cluster): Container[] {
  return cluster.all('Pod').flatMap(containersOf);
}

export function isFinished(pod: Resource): boolean {
  return /^(?:Succeeded|Failed)$/.test(pod.string('status', 'phase') ?? '');
}

/** Meant to be running, and not ready. */
export function isUnwell(pod: Resource): boolean {
  if (isFinished(pod)) return false;
  return pod.string('status', 'phase') === 'Pending' || pod.condition('Ready')?.status === 'False';
}

/** Undefined where a paste does not tell. In a wide table, pods that share an address are on the host's network. */
export function usesHostNetwork(pod: Resource, cluster: Cluster): boolean | undefined {
  if (!pod.partial) return pod.at('spec', 'hostNetwork') === true;
  const address = pod.string('status', 'podIP');
  const node = cluster.nodeOf(pod);
  if (!address || !node) return undefined;
  const shared = cluster
    .podsOn(node)
    .some((other) => other !== pod && !isFinished(other) && other.string('status', 'podIP') === address);
  return shared || cluster.nodeNamed(address) === node;
}

/** What the input says of a pod now: `gone` only where its namespace's whole list is there and lacks it. */
export function podState(pod: Entity, cluster: Cluster): 'well' | 'unwell' | 'finished' | 'gone' | 'unknown' {
  const resource = cluster.get(pod);
  if (!resource) return pod.namespace && cluster.hasList('pods', pod.namespace) ? 'gone' : 'unknown';
  if (isFinished(resource)) return 'finished';
  if (isUnwell(resource)) return 'unwell';
  return resource.condition('Ready') ? 'well' : 'unknown';
}

export function nodeEntity(name: string | undefined): Entity | undefined {
  return name ? entity('Node', name) : undefined;
}

export function rolesOf(node: Resource): string[] {
  const prefix = 'node-role.kubernetes.io/';
  return Object.keys(node.labels)
    .filter((label) => label.startsWith(prefix))
    .map((label) => label.slice(prefix.length));
}

/** By its labels, else by the pods that it runs; undefined where the input has neither. */
export function isControlPlane(node: string, cluster: Cluster): boolean | undefined {
  const resource = cluster.get(entity('Node', cluster.nodeNamed(node)));
  const roles = resource ? rolesOf(resource) : [];
  if (roles.length > 0) return roles.some((role) => /^(?:master|control-?plane|etcd)$/.test(role));
  return cluster.podsOn(node).some(({ name }) => /^(?:etcd|kube-apiserver)-/.test(name)) || undefined;
}
