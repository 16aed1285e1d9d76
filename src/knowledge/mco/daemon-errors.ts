// The daemon's error is repeated in its log, a node's annotation, the pool's condition and the operator's.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import { hours, minutes } from '../../model/time.ts';
import { listOf, shellWord } from '../../model/words.ts';
import { word } from '../shared/commands.ts';
import { durationOf, incidents } from '../shared/episodes.ts';
import { mcoState, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { isDegraded, MCO } from './pools.ts';

export interface DaemonError<T extends Observation> {
  errors: NonEmpty<T>;
  nodes: string[];
  /** For a title: `worker-1 and worker-2`, or `a node`. */
  where: string;
  /** What every such finding has in common. */
  draft: Pick<Draft, 'basis' | 'entities' | 'status' | 'harmless'>;
}

/** One per stretch of time, whichever nodes have it: a pool's nodes fail alike. */
export function daemonErrors<T extends Observation>(observations: readonly T[], cluster: Cluster): DaemonError<T>[] {
  return incidents(observations, undefined, hours(1)).map((errors) => {
    const nodes = distinct(errors.flatMap((error) => nodesOf(error, cluster)));
    const pools = errors.map(({ source }) => (source.about?.kind === 'MachineConfigPool' ? source.about : undefined));
    const status = statusOf(errors, nodes, cluster);
    const wasBrief = (status ?? errors[0].status) === 'recovered' && (durationOf(errors) ?? 0) < minutes(15);
    const harmless = wasBrief ? { why: 'It was tried again, and has passed.' } : undefined;
    const entities = [...nodes.map(nodeEntity), ...pools];
    return { errors, nodes, where: listOf(nodes, 2) || 'a node', draft: { basis: errors, entities, status, harmless } };
  });
}

function nodesOf({ first, node, source }: Observation, cluster: Cluster): string[] {
  const reports = [...first.message.matchAll(/Node ([\w.-]+) is reporting: (.*?)(?=Node [\w.-]+ is reporting|$)/g)];
  if (reports.length === 0)
    return node && !/machine-config-(?:controller|operator)/.test(source.pod ?? '') ? [node] : [];
  const telling = first.matched.slice(0, 20);
  return reports.filter(([, , text]) => text!.includes(telling)).map(([, name]) => cluster.nodeNamed(name!));
}

function statusOf(errors: readonly Observation[], nodes: readonly string[], cluster: Cluster): Draft['status'] {
  if (errors.some(({ source }) => source.medium === 'state')) return 'active';
  const states = nodes.map((node) => mcoState(nodeObject(node, cluster)));
  if (states.length > 0 && states.every((state) => state === 'Done')) return 'recovered';
  const pools = cluster.all('MachineConfigPool');
  const isSettled =
    pools.length > 0 && pools.every((pool) => !isDegraded(pool) && pool.condition('Updated')?.status === 'True');
  return isSettled && errors.every(({ status }) => status !== 'active') ? 'recovered' : undefined;
}

export function daemonLog(node: string | undefined, cluster: Cluster): NextStep {
  const pod = node && cluster.podsOn(node).find(({ name }) => name.startsWith('machine-config-daemon-'));
  const command = pod
    ? `${MCO} logs ${shellWord(pod.name)} -c machine-config-daemon`
    : `${MCO} logs -c machine-config-daemon "$(${MCO} get pods -o name -l k8s-app=machine-config-daemon --field-selector spec.nodeName=${word(node, 'NODE')})"`;
  return { command, why: "shows the daemon's error in full" };
}
