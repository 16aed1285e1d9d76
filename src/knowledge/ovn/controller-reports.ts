// What shows ovn-controller to be down where neither its log nor its pod does.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { firing } from '../shared/alerts.ts';
import { inNamespace } from '../shared/commands.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_NAMESPACE } from '../shared/ovn/names.ts';
import { askController, nodeOfOutput, nodePodLogs, onNodeNamed } from './context.ts';

export function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [{ command: askController(cluster, node, 'connection-status'), why: 'shows whether it is connected now' }];
}

export const LOSS = 'New pods on this node get no network, and its Services are not updated.';

const ANSWER = /^\s*(?:(?:not )?connected\s*$|ov[ns]-appctl: cannot (?:read pidfile|connect to))/;

/** From each node's last answer to `ovn-appctl -t ovn-controller connection-status`. */
export function fromConnectionStatus(cluster: Cluster): Draft[] {
  const answers = cluster.pastes.flatMap((lines) =>
    lines.filter(({ source, text }) => source.command?.includes(' connection-status') && ANSWER.test(text)),
  );
  return [...groupBy(answers, ({ source }) => nodeOfOutput(source, cluster))].flatMap(([node, own]): Draft[] => {
    const answer = own.at(-1)!;
    if (answer.text.trim() === 'connected') return [];
    const isRunning = answer.text.trim() === 'not connected';
    return [
      {
        title: `ovn-controller${onNodeNamed(node)} is not ${isRunning ? 'connected to the southbound database' : 'running'}`,
        explanation: `${isRunning ? 'It says so itself.' : 'ovn-appctl finds no process to ask.'} ${LOSS}`,
        confidence: 'medium',
        variant: isRunning ? 'disconnected' : 'not-running',
        chosen: true,
        status: 'active',
        evidence: [answer.cite()],
        entities: [nodeEntity(node)],
        next: [
          { command: nodePodLogs(cluster, node, 'ovn-controller'), why: 'shows why it stopped or cannot connect' },
        ],
      },
    ];
  });
}

export function fromAlerts(cluster: Cluster): Draft[] {
  return [...disconnected(cluster), ...withoutPod(cluster)];
}

function withoutPod(cluster: Cluster): Draft[] {
  return firing(cluster, 'NodeWithoutOVNKubeNodePodRunning').map((alert) => ({
    ...alert,
    title: `ovnkube-node is not running${onNodeNamed(alert.labels.node) || ' on a node'}`,
    explanation: `The alert ${alert.name} is firing. ${LOSS}`,
    confidence: 'medium',
    variant: 'not-running',
    entities: [nodeEntity(alert.labels.node)],
    next: [
      {
        command: `${inNamespace(cluster, OVN_NAMESPACE)} describe daemonset ovnkube-node`,
        why: 'shows why it has no pod there',
      },
    ],
  }));
}

function disconnected(cluster: Cluster): Draft[] {
  return firing(cluster, 'OVNKubernetesControllerDisconnectedSouthboundDatabase').map((alert) => {
    const pod = alert.labels.pod === undefined ? undefined : entity('Pod', alert.labels.pod, alert.labels.namespace);
    const node = pod && cluster.nodeOf(pod);
    return {
      ...alert,
      title: `ovn-controller${onNodeNamed(node)} is not connected to the southbound database`,
      explanation: `The alert ${alert.name} is firing. ${LOSS}`,
      confidence: 'medium',
      variant: 'disconnected',
      entities: [nodeEntity(node), pod],
      next: nextSteps(node, cluster),
    };
  });
}
