import { parseTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, lastOf } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import type { Resource } from '../../model/resource.ts';
import { earliest, elapsed, hours, minutes, type Time } from '../../model/time.ts';
import {
  isControlPlane,
  isNodeReady,
  mcoState,
  nodeObject,
  usualDowntimeMs,
  usualJoinMs,
} from '../shared/nodes/state.ts';
import { stepsByNode } from '../shared/nodes/steps.ts';
import { firstStep, goingDown, maintenances, type Maintenance } from './maintenance.ts';
import { notReadyReports } from './outages.ts';

const USUAL_DRAIN_MS = minutes(20);
// From registering until the network plugin runs.
const USUAL_READY_MS = minutes(5);

/**
 * Maintenance with a drain, a reboot or an update. A cordon alone does not count, as people also cordon a sick node.
 */
export function plannedWork(cluster: Cluster): Maintenance[] {
  return maintenances(cluster).filter((maintenance) => {
    const node = nodeObject(maintenance.node, cluster);
    if (firstStep(maintenance, 'drain', 'drained', 'reboot', 'shutdown', 'updated')) return true;
    if (!maintenance.isOver && mcoState(node) === 'Working') return true;
    return goingDown(maintenance) !== undefined && firstStep(maintenance, 'booted', 'uncordon') !== undefined;
  });
}

/** How long after its start this maintenance should be over. */
export function usualLengthMs(maintenance: Maintenance, cluster: Cluster): number {
  const last = lastOf(maintenance.steps);
  // Once the daemon has given up, it is overdue.
  if (last.kind === 'degraded') return (elapsed(maintenance.start, last.start) ?? 0) - 1;
  const down = goingDown(maintenance);
  if (!down) return USUAL_DRAIN_MS;
  return (elapsed(maintenance.start, down.start) ?? 0) + usualDowntimeMs(nodeObject(maintenance.node, cluster));
}

export function rebootActivities(cluster: Cluster): Activity[] {
  return plannedWork(cluster).flatMap((maintenance): Activity[] => {
    const { node, start, end, steps, isOver } = maintenance;
    // With no start time it would excuse findings of any time, which is fair only while it is still running well.
    const hasFailed = /^(?:Degraded|Unreconcilable)$/.test(mcoState(nodeObject(node, cluster)) ?? '');
    if (start === undefined && (isOver || hasFailed || lastOf(steps).kind === 'degraded')) return [];
    const work = goingDown(maintenance) ? 'reboot' : 'drain';
    return [
      {
        kind: 'reboot',
        description: `the planned ${work} of ${node ?? 'a node'}`,
        entities: node ? [entity('Node', node)] : [],
        controlPlane: runsControlPlane(maintenance, cluster),
        start,
        end,
        usualMs: usualLengthMs(maintenance, cluster),
        evidence: [(firstStep(maintenance, 'reboot', 'shutdown') ?? steps[0]).evidence],
      },
    ];
  });
}

/** Where the input has no Nodes: if an operator says during an update that one master is not ready, it is rebooting. */
export function presumedReboots(cluster: Cluster): Activity[] {
  if (cluster.all('Node').length > 0) return [];
  const reports = notReadyReports(cluster).filter(({ fields, source }) => fields.node && source.medium === 'state');
  const [name, ...others] = distinct(reports.map(({ fields }) => fields.node));
  const isUpdating = cluster.activities('upgrade').some(({ end }) => end === undefined);
  const start = earliest(reports.map(({ last, start: raised }) => notReadySince(last.message) ?? raised));
  if (!name || others.length > 0 || !isUpdating || start === undefined) return [];
  return [
    {
      kind: 'reboot',
      description: `what seems to be the update's reboot of ${name}`,
      entities: [entity('Node', name)],
      controlPlane: true,
      start,
      usualMs: usualDowntimeMs(undefined),
      evidence: reports[0]!.last.evidence,
    },
  ];
}

function notReadySince(message: string): Time | undefined {
  const [, day, clock] = /not ready since (\S+) (\S+) \+0000/.exec(message) ?? [];
  return day ? parseTime(`${day}T${clock}Z`) : undefined;
}

function runsControlPlane({ node, steps }: Maintenance, cluster: Cluster): boolean | undefined {
  const config = steps.find((step) => step.config)?.config;
  const known = node ? isControlPlane(node, cluster) : undefined;
  if (known !== undefined || config) return known ?? config?.startsWith('rendered-master-');
  if (/master|control-?plane/.test(node ?? '')) return true;
  return node?.includes('worker') ? false : undefined;
}

export function joinActivities(cluster: Cluster): Activity[] {
  const machines = new Map(cluster.all('Machine').map((machine) => [cluster.nodeOf(machine), machine]));
  const names = new Set([...machines.keys(), ...cluster.all('Node').map(({ name }) => name)]);
  return [...names].flatMap((name): Activity[] => {
    const [machine, node] = [machines.get(name), nodeObject(name, cluster)];
    const host = (machine ?? node)!;
    const start = earliest([machine?.createdAt, node?.createdAt]);
    const phase = machine?.string('status', 'phase') ?? '';
    if (!name || start === undefined || (!node && !phase.startsWith('Provision') && phase !== '')) return [];
    const usualMs = node ? (elapsed(start, node.createdAt) ?? 0) + USUAL_READY_MS : usualJoinMs(host);
    // An age such as `12d` is too coarse to place a few minutes.
    if (start < 0 && -start > hours(3)) return [];
    return [
      {
        kind: 'node-join',
        description: `the joining of ${name}`,
        entities: [node, machine].flatMap((each) => (each ? [entity(each.kind, each.name, each.namespace)] : [])),
        controlPlane: isControlPlane(name, cluster),
        start,
        end: node && firstReady(node, cluster),
        usualMs,
        evidence: [host.cite('metadata', 'creationTimestamp')],
      },
    ];
  });
}

/** When it first became Ready. One long after its creation is a later recovery; the first one's event has expired. */
function firstReady(node: Resource, cluster: Cluster): Time | undefined {
  const { createdAt } = node;
  const ready = stepsByNode(cluster)
    .get(node.name)
    ?.find(({ kind }) => kind === 'ready');
  if ((elapsed(createdAt, ready?.start) ?? Infinity) <= minutes(20)) return ready?.start;
  // A kubelet that has fallen silent, or lost its runtime, had joined before.
  const condition = node.condition('Ready');
  if (/stopped posting|runtime is down/.test(condition?.message ?? '')) return createdAt;
  if (createdAt === undefined || (isNodeReady(node) !== true && !ready)) return undefined;
  // A node that is only minutes old, and Ready, has joined by now.
  return createdAt < 0 ? Math.min(createdAt + USUAL_READY_MS, -1) : earliest([createdAt + USUAL_READY_MS, cluster.now]);
}
