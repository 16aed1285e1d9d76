import type { Cluster } from '../../model/cluster.ts';
import type { TimedChange } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Interval } from '../../model/interval.ts';
import { overlap, type Time } from '../../model/time.ts';
import type { NodeStep } from '../shared/nodes/steps.ts';
import { plannedWork } from './activities.ts';
import { crashes } from './crashes.ts';
import { firstStep, goingDown, maintenances, type Maintenance } from './maintenance.ts';
import { outages } from './outages.ts';

/** Cordons, drains, reboots and periods of NotReady. */
export function nodeIntervals(cluster: Cluster): Interval[] {
  const planned = plannedWork(cluster);
  const periods = outages(cluster).flatMap(({ node, start, end, status, evidence }) => {
    const isPlanned = planned.some((work) => work.node === node && work.isOver && overlap(work, { start }));
    return interval(
      node,
      'NotReady',
      isPlanned ? 'planned' : 'error',
      { start, evidence: evidence[0] },
      status === 'recovered' ? (end ?? start) : undefined,
    );
  });
  const reboots = crashes(cluster).flatMap(({ node, start, boots }) =>
    interval(node, 'unexpected reboot', 'error', { start, evidence: boots[0] }, start),
  );
  return [...maintenances(cluster).flatMap(phasesOf), ...periods, ...reboots];
}

function phasesOf(work: Maintenance): Interval[] {
  const { node, end } = work;
  const down = goingDown(work);
  return [
    ...interval(node, 'cordoned', 'planned', firstStep(work, 'cordon'), end),
    ...interval(
      node,
      'draining',
      'planned',
      firstStep(work, 'drain'),
      (firstStep(work, 'drained') ?? down)?.start ?? end,
    ),
    ...interval(
      node,
      'rebooting',
      'planned',
      down,
      (firstStep(work, 'booted') ?? firstStep(work, 'ready'))?.start ?? end,
    ),
  ];
}

function interval(
  node: string | undefined,
  state: string,
  level: Interval['level'],
  from: Partial<NodeStep> | undefined,
  end: Time | undefined,
): Interval[] {
  if (!node || from?.start === undefined) return [];
  return [
    { lane: 'nodes', entity: entity('Node', node), state, level, start: from.start, end, evidence: from.evidence },
  ];
}

export function rebootChanges(cluster: Cluster): TimedChange[] {
  return plannedWork(cluster).flatMap((work) => {
    const down = goingDown(work);
    if (!work.node || down?.start === undefined) return [];
    const config = work.steps.find((step) => step.config)?.config;
    return [
      {
        time: down.start,
        entity: entity('Node', work.node),
        description: `${work.node} rebooted${config ? ` into ${config}` : ''}`,
        ...(config && { by: 'machine-config-daemon' }),
        cite: () => down.evidence,
      },
    ];
  });
}
