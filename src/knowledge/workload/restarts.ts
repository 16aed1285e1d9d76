// Jobs that keep failing, and what an exit status means.
import { allContainers } from '../../graph/state.ts';
import { isFinished, type Container, type Exit } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { entityKey } from '../../model/entity.ts';
import { lastWordsOf } from './last-words.ts';

/** The failed containers of Jobs that have tried more than once, each time in a new pod, and never succeeded. */
export function retriedJobContainers(cluster: Cluster): Container[] {
  return [...ofKnownJobs(cluster), ...ofListedJobs(cluster)];
}

// A table names no owners, but only a Job makes pod after pod from one name and leaves them failed.
function ofListedJobs(cluster: Cluster): Container[] {
  const listed = cluster
    .derive(allContainers)
    .filter(({ pod }) => pod.partial && /-[a-z\d]{5}$/.test(pod.name) && cluster.workloadOf(pod).kind === 'Pod');
  return [...groupBy(listed, ({ pod }) => `${pod.namespace}/${pod.name.slice(0, -6)}`).values()]
    .filter((attempts) => new Set(attempts.map(({ pod }) => pod)).size > 1)
    .filter((attempts) => attempts.every(({ pod, exit }) => isFinished(pod) && exit?.reason === 'Error'))
    .map((attempts) => attempts.find((each) => lastWordsOf(each.pod, each, cluster)) ?? attempts[0]);
}

function ofKnownJobs(cluster: Cluster): Container[] {
  const failed = cluster
    .derive(allContainers)
    .filter(({ pod, exit }) => pod.string('status', 'phase') === 'Failed' && !pod.string('status', 'reason') && exit)
    .filter(({ pod, exit }) => exit?.code !== 0 && cluster.workloadOf(pod).kind === 'Job');
  return [...groupBy(failed, ({ pod }) => entityKey(cluster.workloadOf(pod))).values()]
    .filter((attempts) => new Set(attempts.map(({ pod }) => pod)).size > 1)
    .filter(
      ([{ pod }]) =>
        !cluster.podsOf(cluster.workloadOf(pod)).some((each) => each.string('status', 'phase') === 'Succeeded'),
    )
    .flat();
}

const MEANINGS: Record<number, [variant: string, meaning: string]> = {
  0: ['completes', 'its command finishes, though the pod is meant to keep running'],
  126: ['not-executable', 'its command is not executable'],
  127: ['command-not-found', 'a command or library was not found'],
  132: ['crashed', 'SIGILL: the processor lacks an instruction that the program uses'],
  134: ['crashed', 'SIGABRT'],
  137: ['killed', 'SIGKILL; the runtime does not report it as an out-of-memory kill'],
  139: ['crashed', 'SIGSEGV'],
  143: ['killed', 'SIGTERM: it was told to stop'],
};

export function explainExit(exit: Exit | undefined): { variant?: string; sentence?: string } {
  if (exit?.reason === 'OOMKilled')
    return { variant: 'out-of-memory', sentence: 'It was last killed for lack of memory.' };
  if (exit?.code === undefined) return {};
  const [variant = 'exits', meaning] = MEANINGS[exit.code] ?? [];
  return { variant, sentence: `It last exited with status ${exit.code}${meaning ? ` (${meaning})` : ''}.` };
}
