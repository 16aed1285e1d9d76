import type { Program } from '../../programs.ts';
import { withRole } from '../application/shape.ts';
import { PROXY_LABEL } from '../cluster/add-ons.ts';
import type { Machine } from '../cluster/machine.ts';
import { CNI_CONFIG } from '../cluster/node.ts';
import { fault, type Fault } from './fault.ts';
import type { FaultStage } from './stage.ts';

/** Breaks the node that the victim runs on. */
function nodeFault(
  type: string,
  summary: string,
  why: RegExp,
  inject: (stage: FaultStage, node: Machine) => Promise<void>,
): Fault {
  return fault(
    type,
    summary,
    async (stage, victim) => {
      const name = (await stage.watch.pods(victim))[0]?.spec.nodeName as string;
      await inject(stage, stage.cluster.nodes.find((node) => node.name === name) as Machine);
      return { description: summary, object: { kind: 'Node', name }, harm: stage.watch.notReady(name, why) };
    },
    { alone: true },
  );
}

function controllerFault(type: string, program: Program): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const { api, control } = stage.cluster;
    await stage.kill(control, program);
    // Otherwise its successor would wait the lease out once more.
    stage.onUndo(() => api.delete({ kind: 'Lease', name: program, namespace: 'kube-system' }));
    await stage.scale(victim, victim.replicas + 1);
    return {
      description: `${victim.name} was scaled up after ${program} was killed`,
      object: null,
      harm: stage.watch.leaderless(victim, program),
    };
  };
  return fault(type, `${program} is killed, and a workload is scaled up`, inject, { alone: true });
}

export const PLATFORM_FAULTS: Fault[] = [
  nodeFault('kubelet-down', "a node's kubelet is killed", /stopped posting/, (stage, node) =>
    stage.kill(node, 'kubelet'),
  ),
  nodeFault('runtime-down', "a node's containerd is killed", /container runtime is down/, (stage, node) =>
    stage.kill(node, 'containerd'),
  ),
  nodeFault(
    'network-plugin-down',
    "a node's CNI configuration is removed",
    /NetworkPluginNotReady/,
    async (stage, node) => {
      await node.shell(`mv ${CNI_CONFIG} /run/cni/removed`);
      stage.onUndo(() => node.shell(`cp /run/cni/removed ${CNI_CONFIG}`));
    },
  ),
  fault(
    'kube-proxy-down',
    "a node loses its kube-proxy, and then a Service's pods are replaced",
    async (stage, victim) => {
      const front = withRole(stage.shape, 'front');
      const name = (await stage.watch.pods(front))[0]?.spec.nodeName as string;
      const object = await stage.edit({ kind: 'Node', name }, ({ metadata }) => delete metadata.labels[PROXY_LABEL]);
      const query = { labelSelector: 'k8s-app=kube-proxy', fieldSelector: `spec.nodeName=${name}` };
      await stage.cluster.waitFor(
        'kube-proxy to end',
        async () => (await stage.cluster.api.list('Pod', 'kube-system', query)).length === 0,
      );
      await stage.restart(victim);
      const description = `the node lost the label that kube-proxy selects, and ${victim.name} was restarted`;
      const callsFail = stage.watch.logging(front);
      return { description, object, harm: async () => (await stage.watch.hasSettled(victim)) && callsFail() };
    },
    { suits: ({ role }) => role === 'backend', alone: true },
  ),
  controllerFault('scheduler-down', 'kube-scheduler'),
  controllerFault('controller-manager-down', 'kube-controller-manager'),
];
