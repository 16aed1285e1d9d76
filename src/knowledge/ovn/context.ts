// What the OVN diagnoses share: which daemon wrote a line, and the commands that reach a node's OVN pod.
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Source } from '../../model/observation.ts';
import type { Signal } from '../../model/signal.ts';
import { inNamespace, podLogs, word } from '../shared/commands.ts';
import { OVN_NAMESPACE } from '../shared/ovn/names.ts';
import { electionTimeout, leaderElected, peerFailed, serverStarted } from '../shared/ovn/raft-signals.ts';

export type OvnDaemon = 'ovn-controller' | 'ovs-vswitchd' | 'ovn-northd' | 'ovsdb-server';

const DAEMONS: [OvnDaemon, RegExp][] = [
  ['ovn-controller', /ovn[-_]controller/],
  ['ovs-vswitchd', /vswitchd/],
  ['ovn-northd', /northd/],
  ['ovsdb-server', /[ns]bdb|ovsdb|[ns]b_db/],
];

/** Which daemon wrote a log. The words cannot tell, since all of them log through one library. */
export function daemonOf(source: Source, cluster: Cluster): OvnDaemon | undefined {
  const name = [source.container, source.unit, source.label, source.command].join(' ');
  const named = DAEMONS.find(([, pattern]) => pattern.test(source.container ?? name))?.[0];
  if (named) return named;
  return cluster.derive(raftLogs).has(logKey(source)) ? 'ovsdb-server' : undefined;
}

function raftLogs(cluster: Cluster): Set<string> {
  const signals: Signal[] = [serverStarted, leaderElected, electionTimeout, peerFailed];
  const sources = signals.flatMap((signal) => cluster.observations(signal)).map(({ source }) => source);
  return new Set(sources.filter(({ hearsay }) => !hearsay).map(logKey));
}

function logKey({ file, command, label }: Source): string {
  return JSON.stringify([file, command, label]);
}

export function isNodePod({ name }: Entity): boolean {
  return /^(?:ovnkube-node|ovn-controller|ovs-ovn|ovs-node)-/.test(name);
}

function nodePod(node: string | undefined, cluster: Cluster): Entity {
  const pod = node === undefined ? undefined : cluster.podsOn(node).find(isNodePod);
  return { kind: 'Pod', name: pod?.name ?? 'OVNKUBE_NODE', namespace: pod?.namespace ?? OVN_NAMESPACE };
}

export function nodePodLogs(cluster: Cluster, node: string | undefined, container: string): string {
  return podLogs(cluster, nodePod(node, cluster), container);
}

export function askController(cluster: Cluster, node: string | undefined, request: string): string {
  const pod = nodePod(node, cluster);
  return `${inNamespace(cluster, pod.namespace)} exec ${word(pod.name, 'POD')} -c ovn-controller -- ovn-appctl -t ovn-controller ${request}`;
}

export function onNodeNamed(node: string | undefined): string {
  return node ? ` on ${node}` : '';
}

/** The node of a command's output: by the command, else by the daemons' logs in the same folder. */
export function nodeOfOutput(source: Source, cluster: Cluster): string | undefined {
  if (source.node) return cluster.nodeNamed(source.node);
  if (source.pod) return cluster.nodeOf({ kind: 'Pod', name: source.pod, namespace: source.namespace });
  const folder = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);
  const beside = cluster.logs.filter((log) => folder(source.file) && folder(log.source.file) === folder(source.file));
  const nodes = distinct(beside.map(({ node }) => node));
  return nodes.length === 1 ? nodes[0] : undefined;
}
