// A node from its registration on: each cordon, drain, reboot and outage.
import { crashes } from '../../knowledge/node/crashes.ts';
import { firstStep, maintenances, type Maintenance } from '../../knowledge/node/maintenance.ts';
import { ovnkubeChanges } from '../../knowledge/ovn/restarts.ts';
import { nodeObject, usualDowntimeMs } from '../../knowledge/shared/nodes/state.ts';
import type { StepKind } from '../../knowledge/shared/nodes/step-signal.ts';
import { stepsByNode, type NodeStep } from '../../knowledge/shared/nodes/steps.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import { minutes, overlap } from '../../model/time.ts';
import { asidesOf, stepsOf, type Life, type StepDraft } from './steps.ts';

const NAMES: Record<StepKind, string> = {
  'first-boot': 'first boot',
  cordon: 'cordoned',
  drain: 'drain began',
  drained: 'drained',
  reboot: 'reboot ordered',
  shutdown: 'shut down',
  'power-off': 'powered off',
  'not-ready': 'NotReady',
  booted: 'booted',
  ready: 'Ready',
  updated: 'updated',
  degraded: 'update',
  uncordon: 'uncordoned',
};
const DRAIN_LIMIT_MS = minutes(10);
// Several programs report one step: the kubelet and the node controller both log NotReady. Reports this close together
// count once.
const ECHO_MS = minutes(2);

export function knownNodes(cluster: Cluster): string[] {
  return distinct([...cluster.all('Node').map(({ name }) => name), ...stepsByNode(cluster).keys()]);
}

export function nodeLife(node: string, cluster: Cluster): Life {
  const object = nodeObject(node, cluster);
  const work = maintenances(cluster).filter((each) => each.node === node);
  const drafts: StepDraft[] = object
    ? [{ name: 'registered', state: 'reached', time: object.createdAt, evidence: object.cite() }]
    : [];
  const steps = withoutEchoes(stepsByNode(cluster).get(node) ?? []);
  for (const [index, step] of steps.entries()) {
    const during = work.find((each) => each.steps.includes(step));
    const previous = steps[index - 1];
    const follows = during
      ? previous && during.steps.includes(previous)
      : /booted|^ready/.test(step.kind) && previous?.kind !== 'ready';
    const limitMs = step.kind === 'drained' ? DRAIN_LIMIT_MS : usualDowntimeMs(object);
    drafts.push({ ...draftOf(step, during, cluster), ...(follows && { after: [...drafts], limitMs }) });
  }
  const awaited = awaitedStep(
    steps,
    work.find(({ isOver }) => !isOver),
  );
  if (awaited)
    drafts.push({ name: NAMES[awaited], state: object ? 'missing' : 'unknown', note: 'not by the end of the input' });
  const restarts = cluster.derive(ovnkubeChanges).filter((each) => each.kind === 'node-started' && each.node === node);
  const alongside = asidesOf(restarts.map((each) => ({ ...each, what: 'ovnkube started' })));
  return { entity: entity('Node', node), node, steps: stepsOf(drafts), alongside, siblings: [] };
}

function withoutEchoes(steps: readonly NodeStep[]): NodeStep[] {
  const kept: NodeStep[] = [];
  for (const step of steps) {
    const twin = kept.findLastIndex(({ kind }) => kind === step.kind);
    const hasFlipped = isReadiness(step) && kept.slice(twin + 1).some(isReadiness);
    if (twin < 0 || hasFlipped || overlap(kept[twin]!, step, ECHO_MS) === false) kept.push(step);
  }
  return kept;
}

function isReadiness({ kind }: NodeStep): boolean {
  return kind === 'ready' || kind === 'not-ready';
}

function draftOf(step: NodeStep, during: Maintenance | undefined, cluster: Cluster): StepDraft {
  const { kind, node, start, evidence, config } = step;
  const draft: StepDraft = { name: NAMES[kind], state: 'reached', time: start, evidence, note: config };
  if (kind === 'degraded') return { ...draft, state: 'failed', note: 'the machine-config daemon gave up' };
  if (kind === 'not-ready' && !during)
    return { ...draft, name: NAMES.ready, state: 'failed', note: 'NotReady outside any planned work' };
  const crashed =
    kind === 'booted' && crashes(cluster).some((each) => each.node === node && each.boots.includes(evidence));
  return crashed ? { ...draft, name: 'unexpected reboot', state: 'failed' } : draft;
}

function awaitedStep(steps: readonly NodeStep[], unfinished: Maintenance | undefined): StepKind | undefined {
  if (steps.findLast(isReadiness)?.kind === 'not-ready') return 'ready';
  if (!unfinished) return undefined;
  if (firstStep(unfinished, 'booted')) return 'uncordon';
  if (firstStep(unfinished, 'reboot', 'shutdown', 'power-off')) return 'booted';
  return firstStep(unfinished, 'drain') && !firstStep(unfinished, 'drained') ? 'drained' : 'uncordon';
}
