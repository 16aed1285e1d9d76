import type { NodeSpec, PodAffinityTerm } from 'kubernetes-types/core/v1.js';
import { AGENT_HOST_PORT, HOSTNAME, nodesWith, workloadRef, ZONE } from '../application/manifests.ts';
import { fault, podFault, type Fault, type PodChange } from './fault.ts';
import type { FaultStage } from './stage.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

function request(resource: string, amount: string): PodChange {
  return (_, { resources }) => (resources.requests[resource] = resources.limits[resource] = amount);
}

function podsNamed({ shape }: FaultStage, name: string): PodAffinityTerm {
  return { labelSelector: { matchLabels: { [shape.labelKey]: name } }, topologyKey: HOSTNAME };
}

/** Closes each node that the victim may use, and restarts it. */
function closedNodes(type: string, what: string, why: RegExp, close: (spec: NodeSpec) => unknown): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const nodes = stage.shape.workers.slice(0, victim.traits.includes('pinned') ? 1 : undefined);
    for (const name of nodes) await stage.edit({ kind: 'Node', name }, ({ spec }) => close(spec));
    await stage.restart(victim);
    return { description: `restarted with ${nodes.join(' and ')} ${what}`, harm: stage.watch.blocked(victim, why) };
  };
  return fault(type, `the nodes that fit a workload are ${what}`, inject, { alone: true });
}

export const SCHEDULING_FAULTS: Fault[] = [
  podFault('request-cpu', 'a workload asks for more CPU than a node has', 'blocked', /Insufficient cpu/, {
    'it requests 500 cores': (_, { resources }) => {
      resources.requests.cpu = '500';
      delete resources.limits.cpu;
    },
  }),
  podFault('request-memory', 'a workload asks for more memory than a node has', 'blocked', /Insufficient memory/, {
    'it requests 4096Gi': request('memory', '4096Gi'),
  }),
  podFault(
    'request-other',
    'a workload asks for a GPU or disk space that no node has',
    'blocked',
    /Insufficient (?!cpu|memory)/,
    {
      'it requests a GPU': request('nvidia.com/gpu', '1'),
      'it requests 200Gi of ephemeral storage': request('ephemeral-storage', '200Gi'),
    },
  ),
  podFault('node-selector', "a workload's nodeSelector matches no node", 'blocked', /node affinity\/selector/, {
    'it selects a value that no node has': (pod) => (pod.nodeSelector = { disktype: 'nvme' }),
    'it selects a label that no node has': (pod) => (pod.nodeSelector = { ...pod.nodeSelector, pool: 'batch' }),
  }),
  podFault(
    'node-affinity',
    "a workload's required node affinity matches no node",
    'blocked',
    /node affinity\/selector/,
    {
      'it requires a zone that has no node': (pod) =>
        (pod.affinity = { nodeAffinity: { [REQUIRED]: nodesWith(ZONE, 'eu-west-1c') } }),
    },
  ),
  podFault('pod-affinity', 'a workload must run beside a pod that does not exist', 'blocked', /pod affinity rules/, {
    'it must run beside memcached': (pod, _, stage) =>
      (pod.affinity = { podAffinity: { [REQUIRED]: [podsNamed(stage, 'memcached')] } }),
  }),
  fault('pod-anti-affinity', "a workload's anti-affinity excludes every node", async (stage, victim) => {
    const [description, shunned] = stage.choose({
      'it wants a node for each of three replicas': victim.name,
      'it shuns a DaemonSet': 'node-metrics',
    });
    await stage.edit(workloadRef(stage.shape, victim), ({ spec }) => {
      if (shunned === victim.name) spec.replicas = 3;
      spec.template.spec.affinity = { podAntiAffinity: { [REQUIRED]: [podsNamed(stage, shunned)] } };
    });
    return { description, harm: stage.watch.blocked(victim, /anti-affinity rules/) };
  }),
  podFault(
    'topology-spread',
    "a workload's spread constraint cannot be met",
    'blocked',
    /topology spread constraints/,
    {
      'it spreads over a label that no node has': (pod, _, stage, { name }) => {
        const spread = { topologyKey: 'topology.corp.example/rack', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
        pod.topologySpreadConstraints = [{ ...podsNamed(stage, name), ...spread }];
      },
    },
  ),
  closedNodes(
    'taint',
    'tainted',
    /untolerated taint/,
    (spec) => (spec.taints = [{ key: 'dedicated', value: 'batch', effect: 'NoSchedule' }]),
  ),
  closedNodes('cordon', 'cordoned', /were unschedulable/, (spec) => (spec.unschedulable = true)),
  podFault('host-port', "a workload's host port is taken on every node", 'blocked', /free ports/, {
    'it wants the host port of a DaemonSet': (_, { ports }) => (ports[0].hostPort = AGENT_HOST_PORT),
  }),
  podFault(
    'scheduler-name',
    'a workload names a scheduler that does not run',
    'blocked',
    /^\{"phase":"Pending","qosClass"/m,
    {
      'it names another scheduler': (pod, _, { random }) =>
        (pod.schedulerName = random.pick(['volcano', 'bin-packing-scheduler'])),
    },
  ),
];
