import { readCluster, type AnalyzeOptions } from '../../engine/analyze.ts';
import { machineOf } from '../../knowledge/machine/hosts.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { qualifiedName, type Entity } from '../../model/entity.ts';
import { UsageError } from '../../model/errors.ts';
import { listOf } from '../../model/words.ts';
import { resultOf, unknownName, type ResultHeader } from '../result.ts';
import { firstBootHosts, hostLife, machineLife } from './machine.ts';
import { knownNodes, nodeLife } from './node.ts';
import { podLife } from './pod.ts';
import { knownPods } from './pod-facts.ts';
import type { Life } from './steps.ts';

export type TraceKind = 'pod' | 'machine' | 'node';
export interface LifeTrace extends ResultHeader, Life {}

/** One thing's life across all components. A pod is `NAME` or `NAMESPACE/NAME`; an unknown name is a UsageError. */
export async function trace(
  kind: TraceKind,
  name: string,
  inputs: readonly string[],
  options: AnalyzeOptions = {},
): Promise<LifeTrace> {
  const cluster = await readCluster(inputs, options);
  const life = lifeOf(kind, name, options.namespace, cluster);
  return { ...resultOf(inputs, cluster), ...life };
}

function lifeOf(kind: TraceKind, name: string, namespace: string | undefined, cluster: Cluster): Life {
  if (kind === 'pod') return podLife(pick(kind, knownPods(cluster), name, namespace), cluster);
  if (kind === 'machine') return machineOrHostLife(name, namespace, cluster);
  const node = cluster.nodeNamed(name);
  const nodes = knownNodes(cluster);
  if (nodes.includes(node)) return nodeLife(node, cluster);
  if ([...cluster.all('Machine'), ...firstBootHosts(cluster)].some((machine) => cluster.nodeOf(machine) === node)) {
    throw new UsageError(`the input has no node ${name}, but it has such a Machine. Try: trace machine ${name}`);
  }
  throw unknownName(kind, name, nodes);
}

function machineOrHostLife(name: string, namespace: string | undefined, cluster: Cluster): Life {
  const [machines, hosts] = [cluster.all('Machine'), firstBootHosts(cluster)];
  if (machines.length + hosts.length === 0) {
    throw new UsageError(
      'the input has no Machines and no journal of a first boot. ' +
        'Add the output of: oc -n openshift-machine-api get machines -o yaml',
    );
  }
  const isNamed = (each: Entity): boolean => cluster.nodeOf(each) === cluster.nodeNamed(name);
  const unclaimed = hosts.filter((host) => !machineOf(host.name, cluster));
  const chosen =
    machines.find(isNamed) ??
    (hosts.some(isNamed) ? machineOf(cluster.nodeNamed(name), cluster) : undefined) ??
    pick('machine', [...machines, ...unclaimed], name, namespace);
  return unclaimed.includes(chosen) ? hostLife(chosen, cluster) : machineLife(chosen, cluster);
}

function pick<T extends Entity>(kind: TraceKind, known: readonly T[], given: string, inNamespace?: string): T {
  const [name = '', namespace = inNamespace] = given
    .replace(new RegExp(`^${kind}s?/`), '')
    .split('/')
    .reverse();
  const named = known.filter((each) => each.name === name);
  const matches = named.filter((each) => !namespace || !each.namespace || each.namespace === namespace);
  const [match, another] = matches;
  if (match && !another) return match;
  if (match) {
    throw new UsageError(`${name} is in several namespaces. Give one of ${listOf(matches.map(qualifiedName), 5)}.`);
  }
  if (named.length > 0) {
    throw new UsageError(`${namespace} has no ${kind} ${name}. There is ${listOf(named.map(qualifiedName))}.`);
  }
  throw unknownName(kind, name, distinct(known.map((each) => each.name)));
}
