// The single steps of a node's life, from whichever source tells of them.
import type { Cluster } from '../../../model/cluster.ts';
import { groupBy } from '../../../model/collections.ts';
import type { Evidence } from '../../../model/evidence.ts';
import { stringAt } from '../../../model/json.ts';
import type { Observation } from '../../../model/observation.ts';
import type { Resource } from '../../../model/resource.ts';
import { byStart, elapsed, minutes, type Time } from '../../../model/time.ts';
import { stepSignal, type StepKind } from './step-signal.ts';

export interface NodeStep {
  kind: StepKind;
  /** Unknown in a paste that does not name it. */
  node?: string;
  start?: Time;
  /** The rendered MachineConfig that it is for. */
  config?: string;
  /** How often it has happened, where an event counted it. */
  times?: number;
  evidence: Evidence;
  chosen: boolean;
}

/** Each node's steps in order. One step is often there several times, since several programs report it. */
export function stepsByNode(cluster: Cluster): Map<string | undefined, NodeStep[]> {
  return cluster.derive(readSteps);
}

function readSteps(cluster: Cluster): Map<string | undefined, NodeStep[]> {
  const reported = cluster.observations(stepSignal).filter(({ source }) => !source.hearsay && !source.quoted);
  const steps = [
    ...reported.flatMap((observation) => stepsOfMessage(observation, cluster)),
    ...cluster.all('Node').flatMap(stepsOfState),
  ];
  const byNode = groupBy(withNodes(steps).sort(byStart), ({ node }) => node);
  return new Map([...byNode].map(([node, own]) => [node, withoutFirstBoot(own)]));
}

function stepsOfMessage(
  observation: Observation<{ kind: StepKind; node?: string; config?: string }>,
  cluster: Cluster,
): NodeStep[] {
  const { fields, start, end, first, source } = observation;
  const node = fields.node ? cluster.nodeNamed(fields.node) : observation.node;
  const step = { ...fields, node, start, evidence: first.evidence[0], chosen: source.chosen };
  if (source.medium !== 'event' || observation.count === 1 || end === start) return [step];
  // A repeated event tells only its first and last time, so the first of many outages has no known end.
  const last = { ...step, start: end, times: observation.count };
  return fields.kind === 'not-ready' && observation.count > 2 ? [last] : [step, last];
}

function stepsOfState(node: Resource): NodeStep[] {
  const of = { node: node.name, chosen: node.source.chosen };
  const steps: NodeStep[] = [];
  const ready = node.condition('Ready');
  if (ready?.since !== undefined) {
    steps.push({
      ...of,
      kind: ready.status === 'True' ? 'ready' : 'not-ready',
      start: ready.since,
      evidence: ready.cite(),
    });
  }
  const taint = node
    .array('spec', 'taints')
    .findIndex((each) => stringAt(each, 'key') === 'node.kubernetes.io/unschedulable');
  const start = node.time('spec', 'taints', taint, 'timeAdded');
  if (start !== undefined)
    steps.push({ ...of, kind: 'cordon', start, evidence: node.cite('spec', 'taints', taint, 'key') });
  return steps;
}

/**
 * A pasted log seldom names its node. If all other steps are of one node, its steps are taken to be of that one too.
 */
function withNodes(steps: NodeStep[]): NodeStep[] {
  const named = new Set(steps.filter(({ kind, node }) => node && kind !== 'ready').map(({ node }) => node));
  const [only] = named.size === 1 ? named : [];
  return steps.map((step) => (step.node || !step.chosen ? step : { ...step, node: only }));
}

const OF_A_REBOOT = new Set<StepKind>(['reboot', 'shutdown', 'booted']);

/** A new host reboots once before it is a node. That is part of joining. */
function withoutFirstBoot(steps: NodeStep[]): NodeStep[] {
  const firstBoots = steps.filter(({ kind }) => kind === 'first-boot');
  const isOfFirstBoot = ({ kind, start }: NodeStep): boolean =>
    OF_A_REBOOT.has(kind) &&
    firstBoots.some((each) => Math.abs(elapsed(each.start, start) ?? 0) <= minutes(kind === 'booted' ? 20 : 3));
  return steps.filter((step) => !isOfFirstBoot(step));
}
