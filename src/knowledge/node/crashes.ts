// Reboots that nobody announced, and what the kernel said before and after them.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation, PastedLine } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, minutes, overlap, type Time } from '../../model/time.ts';
import { incidents } from '../shared/episodes.ts';
import { stepsByNode } from '../shared/nodes/steps.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { maintenances } from './maintenance.ts';

export type Stall = Formed<'hung-task' | 'lockup' | 'nfs'>;

export const kernelStall = defineSignal<Stall>({
  id: 'node/kernel-stall',
  from: [
    'torvalds/linux kernel/hung_task.c',
    'torvalds/linux kernel/watchdog.c',
    'torvalds/linux kernel/rcu/tree_stall.h',
    'torvalds/linux net/sunrpc/clnt.c',
  ],
  anchors: ['blocked for more than', 'soft lockup', 'detected stall', 'not responding, '],
  ...forms([
    ['hung-task', /task (?<detail>\S+):\d+ blocked for more than \d+ seconds/],
    ['lockup', /soft lockup - CPU#\d+ stuck for \d+s|rcu_\w+ (?:self-)?detected stall/],
    ['nfs', /nfs: server (?<detail>\S+) not responding/],
  ]),
  key: ['form', 'detail'],
  samples: [
    { line: 'INFO: task jbd2/sda1-8:412 blocked for more than 120 seconds.', form: 'hung-task', detail: 'jbd2/sda1-8' },
    { line: 'watchdog: BUG: soft lockup - CPU#3 stuck for 23s! [java:4121]', form: 'lockup' },
    { line: 'rcu: INFO: rcu_sched self-detected stall on CPU', form: 'lockup' },
    { line: 'nfs: server files.example.test not responding, still trying', form: 'nfs' },
  ],
});

export const kernelCrash = defineSignal<Formed<'panic' | 'unclean'>>({
  id: 'node/kernel-crash',
  from: [
    'torvalds/linux kernel/panic.c',
    'torvalds/linux kernel/watchdog_hld.c',
    'systemd/systemd src/journal/managed-journal-file.c',
    'dosfstools/dosfstools src/check.c',
  ],
  anchors: ['panic - not syncing', 'hard LOCKUP', 'uncleanly shut down', 'Dirty bit is set'],
  ...forms([
    ['panic', /Kernel panic - not syncing: (?<detail>.{1,120})/],
    ['panic', /(?<detail>Watchdog detected hard LOCKUP)/],
    ['unclean', /corrupted or uncleanly shut down|Dirty bit is set/],
  ]),
  samples: [
    { line: 'Kernel panic - not syncing: Fatal exception in interrupt', form: 'panic' },
    { line: 'NMI watchdog: Watchdog detected hard LOCKUP on cpu 4', form: 'panic' },
    {
      line: 'File /var/log/journal/1f/system.journal corrupted or uncleanly shut down, renaming and replacing.',
      form: 'unclean',
    },
  ],
});

export interface Crash {
  node?: string;
  start?: Time;
  /** The lines that show a new boot. */
  boots: Evidence[];
  /** The journal runs up to the boot, and has no shutdown in it. */
  isAbrupt: boolean;
  /** Panics, stalls and traces of an unclean stop. */
  seen: Observation<Formed<string>>[];
  chosen: boolean;
}

export function crashes(cluster: Cluster): Crash[] {
  return cluster.derive(findCrashes);
}

const NEAR_MS = minutes(20);

function findCrashes(cluster: Cluster): Crash[] {
  const told = cluster.observations(kernelCrash).map((each): Crash => ({
    node: each.node,
    start: each.start,
    boots: [],
    isAbrupt: false,
    seen: [each],
    chosen: each.source.chosen,
  }));
  const marked = cluster.pastes.flatMap((lines) => bootMarkers(lines, cluster));
  const unplanned = [...reportedBoots(cluster), ...marked.filter(({ isAbrupt }) => isAbrupt), ...told].filter(
    (crash) =>
      isPanic(crash) || (!wasPlanned(crash, cluster) && !marked.some((each) => !each.isAbrupt && isNear(each, crash))),
  );
  const named = [...groupBy(unplanned, ({ node }) => node).keys()].filter(Boolean);
  const withNode = unplanned.map((crash) => ({
    ...crash,
    node: crash.node ?? (named.length === 1 ? named[0] : undefined),
  }));
  return incidents(withNode, ({ node }) => node, NEAR_MS).map((parts) => merge(parts, cluster));
}

const isPanic = ({ seen }: Crash): boolean => seen.some(({ fields }) => fields.form === 'panic');

function isNear(a: Pick<Crash, 'node' | 'start'>, b: { node?: string; start?: Time; end?: Time }): boolean {
  return (!a.node || !b.node || a.node === b.node) && (overlap({ start: a.start }, b, NEAR_MS) ?? true);
}

// Only the kubelet's report of a new boot id counts. The kernel's BOOT_IMAGE line starts every journal.
function reportedBoots(cluster: Cluster): Crash[] {
  return [...stepsByNode(cluster).values()]
    .flat()
    .filter(({ kind, evidence }) => kind === 'booted' && !evidence.text.includes('BOOT_IMAGE'))
    .map(({ node, start, evidence, chosen }) => ({
      node,
      start,
      boots: [evidence],
      isAbrupt: false,
      seen: [],
      chosen,
    }));
}

function wasPlanned({ node, start }: Crash, cluster: Cluster): boolean {
  const isFirstBoot = stepsByNode(cluster)
    .get(node)
    ?.some((step) => step.kind === 'first-boot' && isNear(step, { start }));
  return (
    isFirstBoot ||
    maintenances(cluster).some(
      (work) =>
        (!node || !work.node || work.node === node) &&
        (elapsed(work.start, start) ?? 0) >= 0 &&
        (elapsed(start, work.end) ?? 0) >= -minutes(2),
    )
  );
}

const MARKER = /^-- (?:Reboot|Boot [\da-f]{32}) --$/;
const SHUTDOWN =
  /\bStopp(?:ing|ed) [A-Za-z]|[Ss]hutting down|Journal stopped|Unmount(?:ing|ed) \/|SIGTERM|System is (?:rebooting|powering)|[Rr]ebooting node|initiating reboot/;
const LINES_OF_SHUTDOWN = 15;

/** journalctl prints a marker between boots. */
function bootMarkers(lines: readonly PastedLine[], cluster: Cluster): Crash[] {
  return lines.flatMap((line, index): Crash[] => {
    if (!MARKER.test(line.text.trim())) return [];
    const before = lines.slice(Math.max(index - LINES_OF_SHUTDOWN, 0), index).filter(({ time }) => time !== undefined);
    const last = before.at(-1);
    // Filtered by priority or pattern, or to the kernel, a journal would not show a shutdown.
    if (!last || /\bgrep\b| -[gpk]\b/.test(last.source.command ?? '')) return [];
    const host = last.source.node;
    const isAbrupt = !before.some(({ text }) => SHUTDOWN.test(text));
    return [
      {
        node: host && cluster.nodeNamed(host),
        start: last.time,
        boots: [line.cite(), last.cite()],
        isAbrupt,
        seen: [],
        chosen: true,
      },
    ];
  });
}

function merge(parts: NonEmpty<Crash>, cluster: Cluster): Crash {
  const [first] = parts;
  return {
    ...first,
    boots: parts.flatMap(({ boots }) => boots),
    isAbrupt: parts.some(({ isAbrupt }) => isAbrupt),
    seen: [
      ...parts.flatMap(({ seen }) => seen),
      ...cluster.observations(kernelStall).filter((stall) => isNear(first, stall)),
    ],
  };
}
