import type { Cluster } from '../../model/cluster.ts';
import { maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest, formatDuration, seconds } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { countOf, incidents } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { askController, daemonOf, onNodeNamed, type OvnDaemon } from './context.ts';

type Poll = { pollMs: number; cpuMs?: number };

const longPoll = defineSignal<Poll>({
  id: 'ovn/long-poll',
  from: ['openvswitch/ovs lib/timeval.c', 'openvswitch/ovs lib/ovs-rcu.c'],
  anchors: ['Unreasonably long', 'ms waiting for'],
  patterns: [
    /Unreasonably long (?<poll>\d+)ms poll interval(?: \((?<user>\d+)ms user, (?<system>\d+)ms system\))?/,
    /blocked (?<poll>\d+) ms waiting for \S+ to quiesce/,
  ],
  fields: ({ poll, user, system }) => ({
    pollMs: Number(poll),
    cpuMs: user === undefined ? undefined : Number(user) + Number(system),
  }),
  key: [],
  peak: 'pollMs',
  samples: [
    { line: 'timeval|WARN|Unreasonably long 49623ms poll interval (1ms user, 2ms system)', pollMs: 49_623, cpuMs: 3 },
    { line: 'ovs_rcu(urcu2)|WARN|blocked 64000 ms waiting for main to quiesce', pollMs: 64_000 },
  ],
});

export const controllerStalled = defineDiagnosis({
  id: 'ovn/controller-stalled',
  summary: "The main loop of a node's ovn-controller or ovs-vswitchd was blocked for a long time.",
  component: OVN_COMPONENT,
  fix: 'If it was busy, cut what it must recompute (network policies, load balancers, ports). If it was not running, free CPU and memory on the node.',
  details:
    'It is logged from 1 s up, after the fact, and a few seconds at start or in a recompute are normal. CPU time near the interval means busy; near zero, blocked or starved. ' +
    'It explains only harm that overlaps it. The databases and northd log the same line; theirs is reported as a symptom.',
  signals: [longPoll],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofNodes('proxies', { lagMs: 0, when: ({ canBeRoot }) => canBeRoot }), degrades(['network'])],
  lacks: [ofNodes('hosts')],
  find(cluster) {
    const polls = cluster.observations(longPoll).map((poll) => ({ ...poll, start: beginningOf(poll) }));
    return incidents(polls, ({ node, source }) => `${node}|${daemonOf(source, cluster)}`).map((run) =>
      describeStall(run, cluster),
    );
  },
});

/** The line is written when the stall is over. */
function beginningOf({ first, peak }: Observation<Poll>): number | undefined {
  return earliest([first, peak!].map(({ time, fields }) => time && time - fields.pollMs));
}

const CENTRAL: (OvnDaemon | undefined)[] = ['ovsdb-server', 'ovn-northd'];

function describeStall(polls: NonEmpty<Observation<Poll>>, cluster: Cluster): Draft {
  const [{ node, pod, source }] = polls;
  const daemon = daemonOf(source, cluster);
  const worst = maxBy(polls, ({ peak }) => peak!.fields.pollMs).peak!;
  const { pollMs, cpuMs } = worst.fields;
  const count = countOf(polls);
  const wasBusy = cpuMs === undefined ? undefined : cpuMs > pollMs / 2;
  const why = wasBusy ? 'so it was busy computing' : 'so it was blocked, paused or starved of CPU';
  const sentences = [
    `Its main loop took ${formatDuration(pollMs)} for one round${count > 1 ? `, the longest of ${plural(count, 'long round')}` : ''}.`,
    cpuMs !== undefined && `It used ${formatDuration(cpuMs)} of CPU in that time, ${why}.`,
    'Meanwhile no new port or Service change took effect.',
  ];
  return {
    title: `${daemon ?? 'ovn-controller'} stalled for ${formatDuration(pollMs)}${onNodeNamed(node)}`,
    explanation: sentences.filter(Boolean).join(' '),
    confidence: daemon && pollMs >= seconds(30) ? 'high' : 'medium',
    variant: wasBusy === undefined ? undefined : ['blocked', 'busy'][Number(wasBusy)],
    basis: polls,
    evidence: [worst, ...polls.flatMap(({ first, last }) => [first, last])].flatMap(({ evidence }) => evidence),
    entities: [nodeEntity(node) ?? pod],
    related: [pod],
    measurements: { longestPollMs: pollMs, cpuMs },
    canBeRoot: !CENTRAL.includes(daemon),
    harmless: harmlessness(pollMs, count),
    next: [
      wasBusy === false
        ? {
            command: onNode(cluster, node, 'cat /proc/pressure/cpu /proc/pressure/memory'),
            why: 'shows whether the node is starved',
          }
        : { command: askController(cluster, node, 'inc-engine/show-stats'), why: 'shows what it keeps recomputing' },
    ],
  };
}

function harmlessness(pollMs: number, count: number): Draft['harmless'] {
  if (pollMs >= seconds(30) || (pollMs >= seconds(10) && count >= 3)) return undefined;
  const why = 'Rounds of a few seconds are normal at start and in a recompute.';
  // CNI ADD waits for 20 s at the least, so shorter rounds cannot make it fail unless they follow each other.
  return pollMs >= seconds(10) || (pollMs >= seconds(3) && count >= 5) ? { why, unless: 'harm' } : { why };
}
