// The periods for which a node was not Ready.
import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import { defineSignal } from '../../model/signal.ts';
import type { Span } from '../../model/time.ts';
import { placed } from '../shared/episodes.ts';
import { notReadyMasters } from '../shared/nodes/reported.ts';
import { isNodeReady, nodeObject } from '../shared/nodes/state.ts';
import { stepsByNode, type NodeStep } from '../shared/nodes/steps.ts';

export const reportedNotReady = defineSignal<{ node?: string }>({
  id: 'node/reported-not-ready',
  from: [
    'openshift/library-go pkg/operator/staticpod/controller/node/node_controller.go',
    'kubernetes/kubernetes pkg/controller/nodelifecycle/node_lifecycle_controller.go',
  ],
  anchors: ['master nodes not ready', 'stopped posting node status', 'never posted node status'],
  patterns: [
    /master nodes not ready: node "(?<node>[\w.-]+)" not ready/,
    /Kubelet (?:stopped posting|never posted) node status/,
  ],
  samples: [
    {
      line: 'NodeControllerDegraded: The master nodes not ready: node "m-1" not ready since 2025-03-04 10:00:00 +0000 UTC',
      node: 'm-1',
    },
    { line: 'NodeStatusUnknown: Kubelet stopped posting node status.' },
  ],
});

/** `says` is the message of the node's Ready condition, where an operator repeats it. */
export type NotReadyReport = Observation<{ node?: string; says?: string }>;

/** One for each node that a message names. */
export function notReadyReports(cluster: Cluster): NotReadyReport[] {
  const reports = cluster.observations(reportedNotReady).flatMap((report): NotReadyReport[] => {
    const masters = notReadyMasters(report.first.message);
    if (masters.length === 0) return [report];
    // Each keeps only its own text, or one node's reason would be taken to explain the other.
    return masters.map(({ node, says, text }) => {
      const own = { ...report.first, evidence: report.first.evidence, message: text };
      return { ...report, fields: { node, says }, ...(masters.length > 1 && { first: own, last: own }) };
    });
  });
  return placed(reports, cluster);
}

export interface NodeOutage extends Span {
  node?: string;
  status: Status;
  /** How many outages the node has had up to this one, where an event counted them. */
  times?: number;
  evidence: Evidence[];
  chosen: boolean;
}

export function outages(cluster: Cluster): NodeOutage[] {
  return cluster.derive(findOutages);
}

function findOutages(cluster: Cluster): NodeOutage[] {
  const steps = stepsByNode(cluster);
  const names = new Set([...steps.keys(), ...cluster.all('Node').map(({ name }) => name)]);
  return [...names].flatMap((name) => withPresentState(periodsOf(steps.get(name) ?? []), name, cluster));
}

function periodsOf(steps: readonly NodeStep[]): NodeOutage[] {
  const periods: NodeOutage[] = [];
  for (const { kind, node, start, times, evidence, chosen } of steps) {
    const last = periods.at(-1);
    const open = last?.status === 'unknown' ? last : undefined;
    if (kind === 'not-ready' && !open)
      periods.push({ node, start, times, status: 'unknown', evidence: [evidence], chosen });
    if (open && (kind === 'ready' || kind === 'updated')) {
      Object.assign(open, { end: start, status: 'recovered', evidence: [...open.evidence, evidence] });
    }
  }
  return periods;
}

/** The Node's Ready condition decides whether the latest period is over. */
function withPresentState(periods: NodeOutage[], name: string | undefined, cluster: Cluster): NodeOutage[] {
  const node = nodeObject(name, cluster);
  const last = periods.at(-1);
  const open = last?.status === 'unknown' ? last : undefined;
  const closed = periods.filter((period) => period !== open);
  if (node && isNodeReady(node) === false) {
    const evidence = [node.condition('Ready')!.cite(), ...(open?.evidence ?? [])];
    return [
      ...closed,
      { node: name, start: open?.start, times: open?.times, status: 'active', evidence, chosen: node.source.chosen },
    ];
  }
  const isOver = node ? isNodeReady(node) : cluster.hasList('nodes');
  return open && isOver ? [...closed, { ...open, status: 'recovered' }] : periods;
}
