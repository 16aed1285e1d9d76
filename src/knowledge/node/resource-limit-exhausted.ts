import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { onNode } from '../shared/commands.ts';
import { countOf, perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofIts, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { isSure } from '../shared/predicates.ts';
import { pressureSignal, pressureObservations, underPressure } from './pressure.ts';

const LIMITS = {
  'inotify-watches': { what: 'inotify watches', check: 'sysctl fs.inotify', setting: 'fs.inotify.max_user_watches' },
  'inotify-instances': {
    what: 'inotify instances',
    check: 'sysctl fs.inotify',
    setting: 'fs.inotify.max_user_instances',
  },
  files: { what: 'file handles', check: 'sysctl fs.file-nr', setting: 'fs.file-max' },
  descriptors: { what: 'file descriptors', check: 'lsof -n', setting: "the service's LimitNOFILE" },
  pids: {
    what: 'process ids',
    check: 'ps -eo nlwp,pid,comm --sort=-nlwp',
    setting: "kernel.pid_max or the kubelet's podPidsLimit",
  },
  cgroups: {
    what: 'memory cgroups',
    check: 'cat /proc/cgroups',
    setting: 'the kernel version, as old ones leak cgroups',
  },
  neighbours: {
    what: 'neighbour-table entries',
    check: 'ip -s neighbour',
    setting: 'net.ipv4.neigh.default.gc_thresh3',
  },
};
type Limit = keyof typeof LIMITS;

const limitReached = defineSignal<Formed<Limit>>({
  id: 'node/limit-reached',
  from: [
    'golang/go src/syscall/zerrors_linux_amd64.go',
    'golang/go src/runtime/os_linux.go',
    'torvalds/linux kernel/cgroup/pids.c',
    'torvalds/linux fs/file_table.c',
    'torvalds/linux net/core/neighbour.c',
    "unconfirmed: the wordings of Node.js, Python's watchdog and the JDK",
  ],
  anchors: [
    'no space left on device',
    'too many open files',
    'resource temporarily unavailable',
    'failed to create new OS thread',
    'fork rejected by pids',
    'number of file watchers',
    'inotify watch limit',
    'inotify instance',
    'file-max limit',
    'table overflow',
    'new native thread',
    'create native thread',
    'cannot allocate memory',
  ],
  ...forms([
    [
      'inotify-watches',
      /(?:inotify|fsnotify|\bwatch).{0,400}?no space left on device|System limit for number of file watchers|inotify watch limit reached/i,
    ],
    ['cgroups', /\/sys\/fs\/cgroup\S{0,300} no space left on device/i],
    ['cgroups', /mkdir \/sys\/fs\/cgroup\/memory\S{0,300} cannot allocate memory/i],
    ['files', /too many open files in system|file-max limit \d+ reached/i],
    [
      'inotify-instances',
      /(?:inotify|fsnotify|\bwatch(?:er)?\b|file ?watcher).{0,200}?too many open files|inotify instance limit reached|number of inotify instances has been reached/i,
    ],
    ['descriptors', /too many open files/i],
    [
      'pids',
      /(?:fork|pthread_create|clone|spawn|(?:create|start) (?:new )?thread).{0,200}?resource temporarily unavailable/i,
    ],
    [
      'pids',
      /failed to create new OS thread(?! \(have \d+ already; errno=(?!11))|fork rejected by pids controller|unable to create (?:new )?native thread/,
    ],
    ['neighbours', /neighbou?r table overflow/i],
  ]),
  samples: [
    {
      line: 'Failed to start cAdvisor inotify_add_watch /sys/fs/cgroup/cpu/a: no space left on device',
      form: 'inotify-watches',
    },
    { line: 'Error: ENOSPC: System limit for number of file watchers reached', form: 'inotify-watches' },
    { line: 'failed to create fsnotify watcher: too many open files', form: 'inotify-instances' },
    { line: 'Failed to allocate directory watch: Too many open files', form: 'inotify-instances' },
    { line: 'mkdir /sys/fs/cgroup/memory/kubepods/pod1: no space left on device', form: 'cgroups' },
    { line: 'mkdir /sys/fs/cgroup/memory/kubepods/pod1: cannot allocate memory', form: 'cgroups' },
    { line: 'open /proc/1/stat: too many open files in system', form: 'files' },
    { line: 'accept unix /run/crio/crio.sock: accept4: too many open files', form: 'descriptors' },
    { line: 'fork/exec /usr/bin/conmon: resource temporarily unavailable', form: 'pids' },
    { line: 'runtime/cgo: pthread_create failed: Resource temporarily unavailable', form: 'pids' },
    { line: 'runtime: failed to create new OS thread (have 9 already; errno=11)', form: 'pids' },
    { line: 'cgroup: fork rejected by pids controller in /kubepods.slice/a.scope', form: 'pids' },
    { line: 'neighbour: arp_cache: neighbor table overflow!', form: 'neighbours' },
  ],
});

export const resourceLimitExhausted = defineDiagnosis({
  id: 'node/resource-limit-exhausted',
  summary: "One of a node's kernel limits is used up: process ids, open files, inotify watches or the like.",
  component: 'Node / kernel',
  fix: 'Stop the process that leaks the resource, or raise the limit with a sysctl.',
  details:
    'The disks have room, though the error may say "no space left on device". One process that fails alone may have ' +
    "reached its own limit or its pod's. EAGAIN on a read does not mean this.",
  signals: [limitReached, pressureSignal],
  canBeRoot: true,
  layer: 'reason',
  breaks: [ofNodes('hosts', { ...NODE_TIMING, when: isSure }), ofIts('Pod', 'runs')],
  find(cluster) {
    const seen: Observation[] = [
      ...cluster.observations(limitReached),
      ...pressureObservations(cluster, 'PIDPressure'),
    ];
    const byLimit = groupBy(seen, ({ fields }) => (fields.form === 'PIDPressure' ? 'pids' : (fields.form as Limit)));
    return [...byLimit].flatMap(([limit, alike]) =>
      perNode(alike).map((group) => describeLimit(limit, group, cluster)),
    );
  },
});

function describeLimit(limit: Limit, seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const [{ node, source }] = seen;
  const { what, check, setting } = LIMITS[limit];
  const { evictions, ...common } = underPressure(seen, 'PIDPressure', cluster);
  const pods = seen.map(({ pod }) => pod);
  const fromHost = seen.some(
    (each) => (each.source.unit && !each.first.message.includes('fork rejected')) || each.signal === pressureSignal.id,
  );
  const isNodeWide =
    fromHost || (limit !== 'pids' && limit !== 'descriptors') || distinct(pods.map((pod) => pod?.name)).length > 1;
  const isPassing = !source.chosen && countOf(seen) < 5 && seen.every(({ signal }) => signal === limitReached.id);
  return {
    ...common,
    title: isNodeWide
      ? `${node ?? 'A node'} has run out of ${what}`
      : `${pods[0]?.name ?? 'A process'} has run out of ${what}`,
    explanation: isNodeWide
      ? `The kernel refuses further ${what}${seen.some(({ first }) => /no space left/i.test(first.message)) ? '; "no space left on device" here is not about the disk' : ''}.${evictions}`
      : `The kernel refuses it further ${what}. Only one process says so, so the limit may be its own rather than the node's.`,
    confidence: isNodeWide ? 'high' : 'medium',
    variant: limit,
    entities: isNodeWide ? [nodeEntity(node)] : [pods[0], nodeEntity(node)],
    related: pods,
    harmless: isPassing
      ? { why: 'It happened only a few times, and nothing failed for it.', unless: 'harm' }
      : undefined,
    fix: `Stop the process that leaks ${what}, or raise ${setting}.`,
    next: [{ command: onNode(cluster, node, check), why: `shows the limit on ${what}, or who uses them` }],
  };
}
