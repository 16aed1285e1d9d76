import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { countOf, incidents } from '../shared/episodes.ts';
import { ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';

const tableFull = defineSignal({
  id: 'network/conntrack-table-full',
  from: ['torvalds/linux net/netfilter/nf_conntrack_core.c'],
  anchors: ['table full, dropping packet'],
  patterns: [/conntrack: table full(?: in netns \d+)?, dropping packet/],
  samples: [
    { line: 'Mar 04 10:00:01 worker-1 kernel: nf_conntrack: nf_conntrack: table full, dropping packet' },
    { line: '[81234.512345] nf_conntrack: table full, dropping packet.' },
  ],
});

export const conntrackFull = defineDiagnosis({
  id: 'network/conntrack-full',
  summary: "A node's connection-tracking table is full, so its kernel drops new connections.",
  component: 'Node / kernel',
  fix: 'Find the workload that opens or leaks so many connections, or raise net.netfilter.nf_conntrack_max.',
  details:
    'Timeouts of every kind come and go on that one node, even those of local probes. ' +
    "kube-proxy's line that sets the table's size at start is not a sign of it.",
  signals: [tableFull],
  canBeRoot: true,
  layer: 'reason',
  breaks: [ofNodes('networks', { leadMs: minutes(5) })],
  find: (cluster) =>
    incidents(cluster.observations(tableFull), ({ node }) => node).map((drops) => describeDrops(drops, cluster)),
});

function describeDrops(drops: NonEmpty<Observation>, cluster: Cluster): Draft {
  const [{ node }] = drops;
  return {
    title: `The connection-tracking table is full on ${node ?? 'a node'}`,
    explanation: `The kernel reported dropped packets ${plural(countOf(drops), 'time')}; it limits how often it says so. New connections to and from this node's pods time out at random.`,
    confidence: 'high',
    basis: drops,
    entities: [nodeEntity(node)],
    next: [
      {
        command: onNode(cluster, node, 'sysctl net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max'),
        why: 'shows how full the table is',
      },
      { command: onNode(cluster, node, 'conntrack -L'), why: 'shows whose connections fill it' },
    ],
  };
}
