// What a pod says of itself.
import { harmTo } from '../graph/harm.ts';
import { containersOf, isReady, isTerminating, isUnwell } from '../kube/pod.ts';
import { sameEntity } from '../model/entity.ts';
import type { Finding } from '../model/report.ts';
import type { Resource } from '../model/resource.ts';
import { shorten } from '../model/words.ts';
import { broken, representatives, sound, unknown, type HopOutcome, type Walk } from './walk.ts';

/** Adds a hop for a few of them, the troubled first, and returns those. */
export function addPods(walk: Walk, pods: readonly Resource[]): Resource[] {
  const isTroubled = (pod: Resource): boolean =>
    podState(walk, pod).state === 'broken' || walk.findings.get(pod).some(({ role }) => role !== 'benign');
  return representatives(pods, isTroubled).map(([pod, alike]) => {
    const takes = ({ entities, defect }: Finding): boolean =>
      entities[0]?.kind === 'Pod' &&
      entities.some((each) => sameEntity(each, pod)) &&
      (!defect || sameEntity(defect.object, walk.cluster.workloadOf(pod)));
    walk.add('pod', pod, podState(walk, pod), { takes, alike });
    return pod;
  });
}

function podState(walk: Walk, pod: Resource): HopOutcome {
  const phase = pod.string('status', 'phase');
  const containers = containersOf(pod);
  if (phase === 'Succeeded') return sound('has completed', pod.cite('status', 'phase'));
  const scheduled = pod.condition('PodScheduled');
  if (scheduled?.status === 'False')
    return broken(`has no node: ${shorten(scheduled.message || scheduled.reason, 300)}`, scheduled.cite());
  if (isUnwell(pod) || phase === 'Failed') {
    const ending = isTerminating(pod) ? ', and is being deleted' : '';
    const waiting = containers.find(({ waitingReason }) => waitingReason && waitingReason !== 'PodInitializing');
    const named = (name = ''): string => (name ? `container ${name} ` : '');
    if (waiting)
      return broken(
        `${named(waiting.name)}waits: ${waiting.waitingReason}${ending}`,
        waiting.cite('state', 'waiting', 'reason'),
      );
    const dead = containers.find(({ exit }) => exit?.code);
    if (dead) return broken(`${named(dead.name)}exited with ${dead.exit!.code}${ending}`, dead.exit!.cite('exitCode'));
    if (phase !== 'Running' && phase) return broken(`is ${phase}${ending}`, pod.cite('status', 'phase'));
    return broken(`is not ready${ending}`, pod.condition('Ready')!.cite());
  }
  if (!isReady(pod)) return unknown('the input does not show its status', walk.toGet(pod.namespace, 'Pod'));
  const restarted = harmTo(pod, walk.cluster).find(({ type, shownBy }) => type === 'restarted' && shownBy === pod);
  const ready = pod.condition('Ready')!.cite();
  return restarted ? sound('is ready, and has just restarted', ready, restarted.cite()) : sound('is ready', ready);
}
