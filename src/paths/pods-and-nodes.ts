// What pods and nodes say of themselves.
import { harmTo } from '../graph/harm.ts';
import { lookUp, podHealth } from '../graph/state.ts';
import { isComponent } from '../knowledge/shared/components.ts';
import { isCordoned, MCO_PREFIX, mcoState } from '../knowledge/shared/nodes/state.ts';
import { containersOf, isFinished, isTerminating, isUnwell } from '../kube/pod.ts';
import { sameEntity, type Entity } from '../model/entity.ts';
import type { Finding } from '../model/report.ts';
import type { Condition, Resource } from '../model/resource.ts';
import { listOf, shorten } from '../model/words.ts';
import { broken, representatives, sound, unknown, type HopOutcome, type Walk } from './walk.ts';

/** Whether a finding about a node harms the pods on it. One about an etcd member or a drain does not. */
export function harmsPodsOfNode({ id }: Finding): boolean {
  return /^(?:node|network|ovn)\/|^workload\/failing-on-one-node$/.test(id);
}

/** The nodes of a workload's pods. */
export function addNodes(walk: Walk, nodes: readonly Entity[]): void {
  const isUnhealthy = (node: Entity): boolean =>
    readiness(walk, node).state === 'broken' ||
    walk.findings.get(node).some((finding) => finding.role !== 'benign' && harmsPodsOfNode(finding));
  // An unhealthy node is shown once, at the first workload that it hurts.
  const unsaid = nodes.filter((node) => !isUnhealthy(node) || walk.isFirstVisit(node));
  for (const [node, alike] of representatives(unsaid, isUnhealthy))
    walk.add('node', node, readiness(walk, node), { alike });
}

export function walkNode(walk: Walk, target: Entity): void {
  const { cluster } = walk;
  walk.add('node', target, readiness(walk, target));
  const node = cluster.get(target);
  if (node && !node.manifest) {
    walk.add('pressure', node, pressure(walk, node), {
      takes: (each) => each.id.endsWith('-pressure') && names(each, node),
    });
    const cordon =
      isCordoned(node) && broken('is cordoned, so it takes no new pods', node.cite('spec', 'unschedulable'));
    walk.add('scheduling', node, cordon || sound('is not cordoned', node.cite()));
    const state = mcoState(node);
    if (state) {
      walk.add('machine-config', node, machineConfig(node, state), {
        takes: (finding) => finding.id.startsWith('mco/') && names(finding, node),
      });
    }
  }
  const pods = cluster.podsOn(target.name).filter((pod) => !isFinished(pod));
  const isAgent = (pod: Resource): boolean => isComponent(pod, 'network-plugin') || isComponent(pod, 'service-proxy');
  for (const agent of pods.filter(isAgent)) addPods(walk, [agent]);
  // A pod that is unwell for reasons of its own says nothing about its node.
  const others = pods.filter((pod) => !isAgent(pod));
  const isNodeBroken = walk.hops.some(({ state }) => state === 'broken');
  addPods(walk, isNodeBroken ? others : others.filter((pod) => !isUnwell(pod) && walk.findings.get(pod).length === 0));
}

function names({ entities }: Finding, node: Entity): boolean {
  return entities.some(({ kind, name }) => kind === 'Node' && name === node.name);
}

function readiness(walk: Walk, target: Entity): HopOutcome {
  const known = lookUp(target, walk.cluster);
  if (known.is === 'absent') return broken('does not exist', known.proof);
  const ready = known.is === 'present' ? known.value.condition('Ready') : undefined;
  if (!ready) return unknown('the input does not show its status', walk.toGet(undefined, 'Node'));
  if (ready.status === 'True') return sound('is Ready', ready.cite());
  return broken(`is not Ready${ready.message && `: ${shorten(ready.message, 300)}`}`, ready.cite());
}

function pressure(walk: Walk, node: Resource): HopOutcome {
  const conditions = node.conditions.filter(({ type }) => /Pressure$|^NetworkUnavailable$/.test(type));
  const types = (some: Condition[]): string => listOf(some.map(({ type }) => type));
  const raised = conditions.filter(({ status }) => status === 'True');
  if (raised.length > 0) return broken(`reports ${types(raised)}`, ...raised.map((each) => each.cite()));
  const clear = conditions.filter(({ type, status }) => status === 'False' && type.endsWith('Pressure'));
  return clear[0]
    ? sound(`reports none of ${types(clear)}`, clear[0].cite())
    : unknown('nothing shows its memory, disk and processes', walk.toGet(undefined, 'Node'));
}

function machineConfig(node: Resource, state: string): HopOutcome {
  const cited = node.cite('metadata', 'annotations', `${MCO_PREFIX}state`);
  const [current, desired, reason] = ['currentConfig', 'desiredConfig', 'reason'].map((key) =>
    node.annotation(`${MCO_PREFIX}${key}`),
  );
  if (state !== 'Done' && state !== 'Working')
    return broken(`its daemon is ${state}${reason ? `: ${shorten(reason, 300)}` : ''}`, cited);
  return sound(current === desired ? `has ${current ?? 'its configuration'}` : `is moving to ${desired}`, cited);
}

/** Adds a hop for a few of the pods, the unhealthy first, and returns those. */
export function addPods(walk: Walk, pods: readonly Resource[]): Resource[] {
  const isUnhealthy = (pod: Resource): boolean =>
    podState(walk, pod).state === 'broken' || walk.findings.get(pod).some(({ role }) => role !== 'benign');
  return representatives(pods, isUnhealthy).map(([pod, alike]) => {
    const takes = ({ entities, defect }: Finding): boolean =>
      entities[0]?.kind === 'Pod' &&
      entities.some((each) => sameEntity(each, pod)) &&
      (!defect || sameEntity(defect.object, walk.cluster.workloadOf(pod)));
    walk.add('pod', pod, podState(walk, pod), { takes, alike });
    return pod;
  });
}

function podState(walk: Walk, pod: Resource): HopOutcome {
  const phase = pod.string('status', 'phase');
  const containers = containersOf(pod);
  if (phase === 'Succeeded') return sound('has completed', pod.cite('status', 'phase'));
  const scheduled = pod.condition('PodScheduled');
  if (scheduled?.status === 'False')
    return broken(`has no node: ${shorten(scheduled.message || scheduled.reason, 300)}`, scheduled.cite());
  const health = podHealth(pod);
  if (health === 'bad') {
    const ending = isTerminating(pod) ? ', and is being deleted' : '';
    const waiting = containers.find(({ waitingReason }) => waitingReason && waitingReason !== 'PodInitializing');
    const named = (name = ''): string => (name ? `container ${name} ` : '');
    if (waiting)
      return broken(
        `${named(waiting.name)}waits: ${waiting.waitingReason}${ending}`,
        waiting.cite('state', 'waiting', 'reason'),
      );
    const dead = containers.find(({ exit }) => exit?.code);
    if (dead) return broken(`${named(dead.name)}exited with ${dead.exit!.code}${ending}`, dead.exit!.cite('exitCode'));
    if (phase !== 'Running' && phase) return broken(`is ${phase}${ending}`, pod.cite('status', 'phase'));
    return broken(`is not ready${ending}`, pod.condition('Ready')!.cite());
  }
  if (health === 'unknown') return unknown('the input does not show its status', walk.toGet(pod.namespace, 'Pod'));
  const restarted = harmTo(pod, walk.cluster).find(({ type, shownBy }) => type === 'restarted' && shownBy === pod);
  const ready = pod.condition('Ready')!.cite();
  return restarted ? sound('is ready, and has just restarted', ready, restarted.cite()) : sound('is ready', ready);
}
