// Which containers keep dying.
import { allContainers } from '../../../graph/state.ts';
import { isFinished, type Container, type Exit } from '../../../kube/pod.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { elapsed, minutes } from '../../../model/time.ts';

// The kubelet forgets a container's failures once it has run for this long.
export const STABLE_AFTER_MS = minutes(10);

export function latestExit({ exit, lastExit }: Container): Exit | undefined {
  return exit ?? lastExit;
}

/** Use it through `cluster.derive`. */
export function loopingContainers(cluster: Cluster): Container[] {
  return cluster.derive(allContainers).filter((container) => isLooping(container, cluster));
}

function isLooping(container: Container, cluster: Cluster): boolean {
  const { pod, waitingReason, restarts, ready, exit, init } = container;
  if (isFinished(pod) || pod.at('metadata', 'deletionTimestamp')) return false;
  if (waitingReason) return waitingReason === 'CrashLoopBackOff';
  const last = latestExit(container);
  // The kubelet says Unknown of containers that it lost when the host went down.
  if (last?.reason?.endsWith('Unknown')) return false;
  if (exit) return restarts >= 2 && !(init && exit.code === 0);
  if (restarts < 3) return false;
  if ((cluster.age(last?.finishedAt) ?? 0) > STABLE_AFTER_MS) return false;
  return ready ? mayDieAgain(container, cluster) : (usualRunOf(container, cluster) ?? 0) <= 6 * STABLE_AFTER_MS;
}

function usualRunOf(container: Container, cluster: Cluster): number | undefined {
  const last = latestExit(container);
  const age = cluster.age(container.pod.createdAt);
  return elapsed(last?.startedAt, last?.finishedAt) ?? (age === undefined ? undefined : age / container.restarts);
}

/** Whether a restarted container has not yet run as long as its last run did. Being ready then proves nothing. */
export function mayDieAgain(container: Container, cluster: Cluster, slackMs = 0): boolean {
  const { runningSince, lastExit, restarts, pod } = container;
  const [running, usualRun] = [cluster.age(runningSince ?? lastExit?.finishedAt), usualRunOf(container, cluster)];
  if (restarts === 0 || isFinished(pod) || running === undefined || usualRun === undefined) return false;
  return usualRun <= STABLE_AFTER_MS && running <= usualRun + slackMs;
}
