// A node's cordons, drains and planned reboots, put together from its steps.
import { rolesOf } from '../../kube/node.ts';
import type { Cluster } from '../../model/cluster.ts';
import { lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, minutes, type Time } from '../../model/time.ts';
import { isCordoned, isNodeReady, MCO_PREFIX, mcoState, nodeObject, usualDowntimeMs } from '../shared/nodes/state.ts';
import type { StepKind } from '../shared/nodes/step-signal.ts';
import { stepsByNode, type NodeStep } from '../shared/nodes/steps.ts';

export interface Maintenance {
  node?: string;
  steps: NonEmpty<NodeStep>;
  start?: Time;
  /** When the node was Ready and schedulable again. */
  end?: Time;
  isOver: boolean;
}

/** Every stretch for which a node was taken out of service on purpose, a mere cordon too. */
export function maintenances(cluster: Cluster): Maintenance[] {
  return cluster.derive(findMaintenances);
}

export function firstStep({ steps }: Pick<Maintenance, 'steps'>, ...kinds: StepKind[]): NodeStep | undefined {
  return steps.find(({ kind }) => kinds.includes(kind));
}

/** The step at which the node went down, or was about to. */
export function goingDown(maintenance: Pick<Maintenance, 'steps'>): NodeStep | undefined {
  return firstStep(maintenance, 'reboot', 'shutdown', 'power-off', 'not-ready', 'booted');
}

const OPENERS = new Set<StepKind>(['cordon', 'drain', 'drained', 'reboot', 'shutdown', 'power-off']);
// The programs that report one step do so within this long of each other.
const ECHO_MS = minutes(2);

function findMaintenances(cluster: Cluster): Maintenance[] {
  const told = [...stepsByNode(cluster)].flatMap(([node, steps]) => {
    const object = nodeObject(node, cluster);
    return splitIntoRuns(steps, object).map((run, index, runs) => conclude(run, index === runs.length - 1, object));
  });
  const running = new Set(told.filter(({ isOver }) => !isOver).map(({ node }) => node));
  const untold = cluster.all('Node').filter(({ name }) => !running.has(name));
  return [...told, ...untold.flatMap((node) => updateInProgress(node, cluster))];
}

function splitIntoRuns(steps: readonly NodeStep[], node: Resource | undefined): NonEmpty<NodeStep>[] {
  const runs: NonEmpty<NodeStep>[] = [];
  let loose: NodeStep[] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    if (run && loose.length === 0 && belongs(step, run, node)) {
      run.push(step);
    } else if (OPENERS.has(step.kind)) {
      runs.push([step]);
      loose = [];
    } else {
      loose.push(step);
      const update = step.kind === 'updated' ? endOfUpdate(loose, step) : undefined;
      if (update) runs.push(update);
      if (update) loose = [];
    }
  }
  return runs;
}

/** A boot shortly before an update ends was that update's reboot, even if the lines of the drain are gone. */
function endOfUpdate(loose: readonly NodeStep[], updated: NodeStep): NonEmpty<NodeStep> | undefined {
  const recent = loose.filter(({ start }) => (elapsed(start, updated.start) ?? 0) <= minutes(20));
  const isFirstBoot = recent.some(({ kind }) => kind === 'first-boot');
  return !isFirstBoot && recent.some(({ kind }) => kind === 'booted') ? (recent as NonEmpty<NodeStep>) : undefined;
}

function belongs(step: NodeStep, steps: NonEmpty<NodeStep>, node: Resource | undefined): boolean {
  const end = closingStep(steps);
  if (end) {
    const isEcho = step.kind === 'uncordon' || step.kind === 'updated' || step.kind === 'ready';
    return isEcho && (elapsed(end.start, step.start) ?? 0) <= 2 * ECHO_MS;
  }
  const gap = elapsed(lastOf(steps).start, step.start) ?? 0;
  // A node that was left cordoned, or whose return went unrecorded, is not under maintenance for ever.
  if (step.kind === 'not-ready' || OPENERS.has(step.kind)) {
    const isAway = goingDown({ steps }) !== undefined;
    return gap <= (isAway ? usualDowntimeMs(node) : minutes(90));
  }
  return true;
}

function closingStep(steps: NonEmpty<NodeStep>): NodeStep | undefined {
  const wasCordoned = firstStep({ steps }, 'cordon', 'drain', 'drained') !== undefined;
  const down = steps.findLastIndex(
    ({ kind }) => kind === 'not-ready' || kind === 'reboot' || kind === 'shutdown' || kind === 'power-off',
  );
  const after = steps.slice(down + 1);
  const released = after.findLast(({ kind }) => kind === 'uncordon' || kind === 'updated');
  const ready = after.find(({ kind }) => kind === 'ready');
  if (released) return released;
  if (down < 0 || !ready) return undefined;
  return !wasCordoned || steps.some(({ kind }) => kind === 'uncordon') ? ready : undefined;
}

function conclude(steps: NonEmpty<NodeStep>, isLast: boolean, node: Resource | undefined): Maintenance {
  const last = lastOf(steps);
  const inService = node
    ? isNodeReady(node) === true && !isCordoned(node) && mcoState(node) !== 'Working'
    : last.kind === 'booted';
  const end = closingStep(steps) ?? (!isLast || inService ? last : undefined);
  return { node: steps[0].node, steps, start: steps[0].start, end: end?.start, isOver: end !== undefined };
}

/** A cordoned node that the machine-config daemon is working on, where no message says since when. */
function updateInProgress(node: Resource, cluster: Cluster): Maintenance[] {
  const state = mcoState(node);
  const isUpdating = state === undefined ? poolIsUpdating(node, cluster) : state === 'Working';
  if (!isCordoned(node) || !isUpdating) return [];
  const since = isNodeReady(node) === false ? node.condition('Ready')?.since : undefined;
  const step: NodeStep = {
    kind: isNodeReady(node) === false ? 'reboot' : 'drain',
    node: node.name,
    start: since,
    config: node.annotation(`${MCO_PREFIX}desiredConfig`),
    evidence: state ? node.cite('metadata', 'annotations', `${MCO_PREFIX}state`) : node.cite('spec', 'unschedulable'),
    chosen: node.source.chosen,
  };
  return [{ node: node.name, steps: [step], start: since, isOver: false }];
}

function poolIsUpdating(node: Resource, cluster: Cluster): boolean {
  return cluster
    .all('MachineConfigPool')
    .filter(({ name }) => rolesOf(node).includes(name))
    .some((pool) => pool.condition('Updating')?.status === 'True' && pool.condition('Degraded')?.status !== 'True');
}
