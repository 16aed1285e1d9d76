// The kubelet's three pressure conditions, and the evictions that go with them.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { plural } from '../../model/words.ts';
import { client, word } from '../shared/commands.ts';
import { placed } from '../shared/episodes.ts';
import { nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { forms, keyed, thenKeyed, type Formed } from '../shared/patterns.ts';

type Pressure = 'DiskPressure' | 'MemoryPressure' | 'PIDPressure';

function wordingsOf(pressure: Pressure, reason: string, resources: string, taint: string): [Pressure, RegExp][] {
  return [
    String.raw`Node (?<node>[\w.-]+) status is now: NodeHas${reason}`,
    String.raw`(?:Kubelet|Node)Has${reason}\b`,
    String.raw`(?:[Tt]he node was low on resource: \[?|(?:ttempting|evict pod\(s\)) to reclaim(?: |${thenKeyed('resourceName')}))(?:${resources})`,
    String.raw`[Tt]he node (?:had condition|was low on resource): \[[\w ]{0,30}${pressure}`,
    String.raw`(?:node has conditions: |${keyed('nodeCondition')})\[[\w ",]{0,30}${pressure}`,
    String.raw`taint \{node\.kubernetes\.io/${taint}-pressure`,
  ].map((source) => [pressure, new RegExp(source)]);
}

export const pressureSignal = defineSignal<Formed<Pressure>>({
  id: 'node/pressure',
  from: [
    'kubernetes/kubernetes pkg/kubelet/nodestatus/setters.go',
    'kubernetes/kubernetes pkg/kubelet/eviction/helpers.go',
    'kubernetes/kubernetes pkg/kubelet/eviction/eviction_manager.go',
    'kubernetes/kubernetes@1.17 pkg/kubelet/eviction/eviction_manager.go',
    'unconfirmed: Failed to admit pod to node',
  ],
  anchors: [
    'HasDiskPressure',
    'HasInsufficient',
    'was low on resource',
    'attempting to reclaim',
    'pod(s) to reclaim',
    'node had condition',
    'node has conditions',
    'admit pod to node',
    'io/disk-pressure',
    'io/memory-pressure',
    'io/pid-pressure',
  ],
  ...forms([
    ...wordingsOf('DiskPressure', 'DiskPressure', 'ephemeral-storage|nodefs|imagefs|containerfs|inodes', 'disk'),
    ...wordingsOf('MemoryPressure', 'InsufficientMemory', 'memory', 'memory'),
    ...wordingsOf('PIDPressure', 'InsufficientPID', 'pids', 'pid'),
  ]),
  samples: [
    { line: 'Node w-1 status is now: NodeHasDiskPressure', form: 'DiskPressure', node: 'w-1' },
    { line: 'KubeletHasInsufficientMemory: kubelet has insufficient memory available', form: 'MemoryPressure' },
    { line: 'KubeletHasInsufficientPID: kubelet has insufficient PID available', form: 'PIDPressure' },
    { line: 'The node was low on resource: ephemeral-storage. Container app was using 4Ki', form: 'DiskPressure' },
    { line: 'The node was low on resource: [DiskPressure].', form: 'DiskPressure' },
    { line: 'Pod was rejected: The node had condition: [MemoryPressure].', form: 'MemoryPressure' },
    { line: 'Failed to admit pod a_b(1f) - node has conditions: [DiskPressure]', form: 'DiskPressure' },
    { line: '"Failed to admit pod to node" pod="b/a" nodeCondition=["MemoryPressure"]', form: 'MemoryPressure' },
    { line: 'eviction manager: attempting to reclaim nodefsInodes', form: 'DiskPressure' },
    { line: '"Eviction manager: must evict pod(s) to reclaim" resourceName="pids"', form: 'PIDPressure' },
    { line: '1 node(s) had untolerated taint {node.kubernetes.io/disk-pressure: }', form: 'DiskPressure' },
    {
      line: '{"msg":"Eviction manager: attempting to reclaim","v":0,"resourceName":"ephemeral-storage"}',
      form: 'DiskPressure',
    },
  ],
});

export function pressureObservations(cluster: Cluster, pressure: Pressure): Observation<Formed<Pressure>>[] {
  return placed(
    cluster.observations(pressureSignal).filter(({ fields }) => fields.form === pressure),
    cluster,
  );
}

/** What the three kinds of pressure have in common: the node, its evicted pods, and whether it is over. */
export function underPressure(
  seen: NonEmpty<Observation>,
  pressure: Pressure,
  cluster: Cluster,
): Partial<Draft> & { evictions: string } {
  const [{ node }] = seen;
  const condition = nodeObject(node, cluster)?.condition(pressure)?.status;
  const evicted = seen.filter(({ first, pod }) => pod && /low on resource|had condition/.test(first.message));
  const count = distinct(evicted.map(({ pod }) => pod?.name)).length;
  // An evicted pod keeps its message for days, so only the node can say that the pressure is over.
  const current = seen.filter((each) => each.status === 'active' && !evicted.includes(each));
  const isOver = condition === 'False' && current.every(({ signal }) => signal === pressureSignal.id);
  return {
    basis: seen,
    entities: [nodeEntity(node)],
    related: evicted.map(({ pod }) => pod),
    status: isOver && !seen[0].source.chosen ? 'recovered' : undefined,
    measurements: { evictedPods: count || undefined },
    evictions: count > 0 ? ` The kubelet evicted or turned away ${plural(count, 'pod')}.` : '',
  };
}

/** For a paste that shows a node's taints and nothing else of the pressure. */
export function fromTaints(cluster: Cluster, resource: 'disk' | 'memory'): Draft[] {
  const key = `node.kubernetes.io/${resource}-pressure`;
  return cluster.all('Node').flatMap((node): Draft[] => {
    const index = node.array('spec', 'taints').findIndex((taint) => stringAt(taint, 'key') === key);
    if (index < 0) return [];
    return [
      {
        title: `${node.name} is under ${resource} pressure`,
        explanation: `It has the taint ${key}, so its kubelet is past an eviction threshold and no new pod is placed there.`,
        confidence: 'medium',
        variant: 'eviction',
        status: 'active',
        chosen: node.source.chosen,
        entities: [nodeEntity(node.name)],
        evidence: [node.cite('spec', 'taints', index, 'key')],
        next: [
          {
            command: `${client(cluster)} describe node ${word(node.name, 'NODE')}`,
            why: 'shows since when, and what was evicted',
          },
        ],
      },
    ];
  });
}
