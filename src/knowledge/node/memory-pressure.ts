import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { listOf } from '../../model/words.ts';
import { client, onNode } from '../shared/commands.ts';
import { perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { fromTaints, pressureSignal, pressureObservations, underPressure } from './pressure.ts';

type Kill = Formed<'cgroup' | 'global' | 'reported'>;

const oomKill = defineSignal<Kill>({
  id: 'node/oom-kill',
  from: ['torvalds/linux mm/oom_kill.c', 'kubernetes/kubernetes pkg/kubelet/oom/oom_watcher_linux.go'],
  anchors: ['out of memory: Kill', 'constraint=CONSTRAINT_', 'System OOM encountered', 'no killable processes'],
  ...forms([
    ['cgroup', /Memory cgroup out of memory: Kill|constraint=CONSTRAINT_MEMCG/],
    ['global', /Out of memory: Kill(?:ed)? process \d+ \((?<detail>[^)]+)\)/],
    ['global', /constraint=CONSTRAINT_NONE(?:\S*?,task=(?<detail>[^,]+))?|Out of memory and no killable processes/],
    ['reported', /System OOM encountered(?:, victim process: (?<detail>[^,]+))?/],
  ]),
  key: ['form', 'detail'],
  samples: [
    { line: 'Out of memory: Killed process 4121 (java) total-vm:9000kB', form: 'global', detail: 'java' },
    { line: 'Out of memory: Kill process 4121 (java) score 1400 or sacrifice child', form: 'global' },
    {
      line: 'oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),global_oom,task_memcg=/kubepods.slice,task=java,pid=1',
      form: 'global',
      detail: 'java',
    },
    { line: 'Memory cgroup out of memory: Killed process 4121 (java)', form: 'cgroup' },
    { line: 'SystemOOM: System OOM encountered, victim process: java, pid: 4121', form: 'reported', detail: 'java' },
  ],
});

export const memoryPressure = defineDiagnosis({
  id: 'node/memory-pressure',
  summary: 'A node ran out of memory, so its kernel killed processes or its kubelet evicted pods.',
  component: 'Node / memory',
  fix: 'Give the largest consumers memory requests and limits, reserve more for the system, or use larger nodes.',
  details:
    'A kill by a "Memory cgroup" is one container reaching its own limit. A kill for the whole node also leaves the ' +
    'reason OOMKilled, on containers that were under their limit. The alert SystemMemoryExceedsReservation alone is no fault.',
  signals: [pressureSignal, oomKill],
  canBeRoot: true,
  breaks: [ofNodes('hosts', NODE_TIMING)],
  find(cluster) {
    const groups = perNode<Observation>([
      ...nodeWideKills(cluster),
      ...pressureObservations(cluster, 'MemoryPressure'),
    ]);
    return groups.length > 0 ? groups.map((seen) => describeShortage(seen, cluster)) : fromTaints(cluster, 'memory');
  },
});

/** Some kubelets report a container's own limit as a system OOM. The kernel's line is believed over theirs. */
function nodeWideKills(cluster: Cluster): Observation<Kill>[] {
  return perNode(cluster.observations(oomKill)).flatMap((kills) => {
    const has = (form: Kill['form']): boolean => kills.some(({ fields }) => fields.form === form);
    return has('cgroup') && !has('global') ? [] : kills.filter(({ fields }) => fields.form !== 'cgroup');
  });
}

function describeShortage(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const [{ node }] = seen;
  const { evictions, ...common } = underPressure(seen, 'MemoryPressure', cluster);
  const kills = seen.filter(({ signal }) => signal === oomKill.id);
  const victims = distinct(kills.map(({ fields }) => fields.detail?.toString()));
  const what =
    kills.length > 0
      ? `The kernel killed ${listOf(victims) || 'a process'} because the whole node had no memory left, not for a container's limit.`
      : "Available memory fell below the kubelet's eviction threshold.";
  return {
    ...common,
    title: `${node ?? 'A node'} ran out of memory`,
    explanation: `${what}${evictions}`,
    confidence: seen.every(({ fields }) => fields.form === 'reported') ? 'medium' : 'high',
    variant: kills.length > 0 ? 'system-oom' : 'eviction',
    next: [
      {
        command: `${client(cluster) === 'oc' ? 'oc adm' : 'kubectl'} top pods -A --sort-by=memory`,
        why: 'shows the largest consumers',
      },
      { command: onNode(cluster, node, 'journalctl -k -g oom'), why: 'shows what the kernel killed, and whose it was' },
    ],
  };
}
