import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { countOf, incidents, spanOf } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { unlessFixed } from '../shared/versions.ts';
import { askController, onNodeNamed } from './context.ts';
import { datapathGaps, type DatapathGap } from './groups.ts';

const rejected = defineSignal({
  id: 'ovn/openflow-error',
  from: ['ovn-org/ovn controller/ofctrl.c', 'openvswitch/ovs ofproto/connmgr.c'],
  anchors: ['OpenFlow error: OFPT_ERROR', 'error reply to OFPT_'],
  patterns: [
    /OpenFlow error: OFPT_ERROR(?: \(OF[\d.]+\))? \(xid=0x[\da-f]+\): (?<code>\w+)/,
    /br-int<->\S+ sending (?<code>\w+) error reply to OFPT_\w+ message/,
  ],
  samples: [
    { line: 'ofctrl|INFO|OpenFlow error: OFPT_ERROR (OF1.5) (xid=0x1c): OFPBFC_MSG_FAILED', code: 'OFPBFC_MSG_FAILED' },
    { line: 'ofctrl|INFO|OpenFlow error: OFPT_ERROR (OF1.3) (xid=0x9): OFPGMFC_GROUP_EXISTS' },
    { line: 'connmgr|INFO|br-int<->unix#1: sending OFPFMFC_TABLE_FULL error reply to OFPT_BUNDLE_ADD_MESSAGE message' },
  ],
});

const BUNDLE_BUG = {
  title: "Pods on one node lost the API's Service address after Open vSwitch rejected a bundle from ovn-controller",
  url: 'https://access.redhat.com/errata/RHSA-2022:7399',
  fixedIn: ['4.12.0'],
};

export const openflowProgrammingFailed = defineDiagnosis({
  id: 'ovn/openflow-programming-failed',
  summary: "Open vSwitch rejected flows or groups from ovn-controller, leaving one node's datapath incomplete.",
  component: OVN_COMPONENT,
  fix: 'Restart ovn-controller on that node, which installs everything again. If the errors return, the code in them says why.',
  details:
    'A bundle fails as a whole. Pod-network pods on that node lose Services, while its host-network pods and other nodes are fine. ' +
    'Output of ovs-ofctl dump-groups or dump-flows is checked against ovn-nbctl lb-list, the endpoints, or another chassis. One error with no harm after it is harmless.',
  signals: [rejected],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofNodes('networks', { lagMs: minutes(60) }), degrades(['network'])],
  // What was rejected stays missing, however long ago the error was logged.
  find(cluster) {
    const gaps = datapathGaps(cluster);
    const runs = incidents(cluster.observations(rejected), ({ node }) => node, minutes(30));
    // A paste with one log and one dump need not say that both are of the same node.
    const runOf = ({ node }: DatapathGap): Observation[] | undefined =>
      runs.findLast(([error]) => error.node === node || (runs.length === 1 && !(error.node && node)));
    const byRun = groupBy(gaps, runOf);
    const unlogged = groupBy(byRun.get(undefined) ?? [], ({ node }) => node);
    return [
      ...runs.map((errors) => describeErrors(errors, byRun.get(errors) ?? [], cluster)),
      ...[...unlogged.values()].map((own) => describeGaps(own, cluster)),
    ];
  },
});

function about(node: string | undefined, cluster: Cluster): Pick<Draft, 'title' | 'entities' | 'next'> {
  return {
    title: `ovn-controller could not program OpenFlow${onNodeNamed(node)}`,
    entities: [nodeEntity(node)],
    next: [
      {
        command: onNode(cluster, node, 'ovs-ofctl -O OpenFlow15 dump-groups br-int'),
        why: 'shows whether the group of a Service is missing; analyse its output together with this input',
      },
      { command: askController(cluster, node, 'group-table-list'), why: 'shows the groups that there should be' },
    ],
  };
}

function sentenceOf(gaps: readonly DatapathGap[]): string {
  return `Its datapath has ${listOf(distinct(gaps.map(({ description }) => description)), 2)}.`;
}

// Errors of bundles, groups, flows, actions, matches and instructions; not those of meters or probes for features.
const LOSES_FLOWS = /^OFP(?:BFC|GMFC|FMFC|BAC|BMC|BIC|BRC_BAD_LEN)/;

function describeErrors(errors: NonEmpty<Observation>, gaps: DatapathGap[], cluster: Cluster): Draft {
  const node = errors[0].node ?? gaps[0]?.node;
  const codes = distinct(errors.map(({ fields }) => String(fields.code)));
  // Both ends log each error; ovn-controller's own line is the one that people search for.
  const own = errors.filter(({ first }) => first.matched.startsWith('OpenFlow error'));
  const basis = [...own, ...errors.filter((each) => !own.includes(each))];
  const count = countOf(own.length > 0 ? own : errors);
  const isSerious =
    gaps.length > 0 || (codes.some((code) => LOSES_FLOWS.test(code)) && !hasPassed(errors, count, cluster));
  const loss =
    gaps.length > 0
      ? sentenceOf(gaps)
      : "Traffic of this node's pods that needs the rejected flows is lost; its host-network pods do not use them.";
  return {
    ...about(node, cluster),
    explanation: `Open vSwitch answered ${listOf(codes)}${count > 1 ? `, ${plural(count, 'time')}` : ''}. ${loss}`,
    confidence: node || count > 1 ? 'high' : 'medium',
    variant: codes[0],
    basis,
    ...(gaps.length > 0 && {
      status: 'active',
      evidence: [...basis[0]!.first.evidence, ...gaps.flatMap((each) => each.evidence)],
    }),
    related: errors.map(({ pod }) => pod),
    measurements: { errors: count, gaps: gaps.length > 0 ? gaps.length : undefined },
    missing: gaps.length > 0 ? [] : [`OVS groups and flows${node ? ` of ${node}` : ''}`],
    knownBugs:
      codes.includes('OFPBFC_MSG_FAILED') && !codes.includes('OFPFMFC_TABLE_FULL')
        ? unlessFixed(cluster, BUNDLE_BUG)
        : [],
    harmless: isSerious
      ? undefined
      : { why: 'It did not recur, and nothing on that node failed after it.', unless: 'harm' },
  };
}

function hasPassed(errors: NonEmpty<Observation>, count: number, cluster: Cluster): boolean {
  if (!errors[0].source.chosen) return count <= 2 || errors.every(({ status }) => status === 'recovered');
  const log = cluster.logs.find(({ source }) => source.file === errors[0].source.file);
  return count === 1 && (elapsed(spanOf(errors).end, log?.end) ?? 0) >= minutes(1);
}

function describeGaps(gaps: NonEmpty<DatapathGap>, cluster: Cluster): Draft {
  const [{ node, byComparison }] = gaps;
  return {
    ...about(node, cluster),
    title: `A load balancer is missing from the datapath${onNodeNamed(node)}`,
    explanation: `${sentenceOf(gaps)} Pods on this node cannot reach what is missing.`,
    confidence: byComparison ? 'low' : 'medium',
    variant: 'missing-group',
    chosen: true,
    status: 'active',
    evidence: gaps.flatMap(({ evidence }) => evidence),
    measurements: { gaps: gaps.length },
    harmless: byComparison ? { why: 'Chassis can differ, and no harm shows on this one.', unless: 'harm' } : undefined,
  };
}
