import { rolesOf } from '../../kube/node.ts';
import { isFinished, isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText } from '../../model/collections.ts';
import type { ClusterSummary, NodeHealth } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { isCordoned, isNodeReady } from '../shared/nodes/state.ts';

export function summariseNodes(cluster: Cluster): ClusterSummary {
  const nodes = cluster.all('Node').map((node) => healthOf(node, cluster));
  return nodes.length > 0 ? { nodes: nodes.sort((a, b) => compareText(a.name, b.name)) } : {};
}

function healthOf(node: Resource, cluster: Cluster): NodeHealth {
  const pods = cluster.podsOn(node.name).filter((pod) => !isFinished(pod));
  const raised = node.conditions.filter(
    ({ type, status }) => status === 'True' && /Pressure$|^NetworkUnavailable$|^OutOfDisk$/.test(type),
  );
  return {
    name: node.name,
    roles: rolesOf(node),
    ready: isNodeReady(node) ?? null,
    flags: [...(isCordoned(node) ? ['SchedulingDisabled'] : []), ...raised.map(({ type }) => type)],
    pods: pods.length,
    unhealthyPods: pods.filter(isUnwell).length,
  };
}
