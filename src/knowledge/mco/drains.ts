// Evictions that a budget refused, and how each ended.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, latest } from '../../model/time.ts';
import { podState } from '../../graph/state.ts';

type Eviction = { pod?: string; namespace?: string };

export const evictionRefused = defineSignal<Eviction>({
  id: 'mco/eviction-refused',
  from: [
    'kubernetes/kubernetes pkg/registry/core/pod/storage/eviction.go',
    'kubernetes/kubectl pkg/drain/drain.go',
    'unconfirmed: Eviction failed with Too many Requests',
  ],
  anchors: ['would violate the pod', 'more than one PodDisruptionBudget', 'Eviction failed with Too many'],
  patterns: [
    /evicting pods?[/ ]"(?<pod>[^"]+)"(?: -n "(?<namespace>[^"]+)")?[^"]{0,60}?(?:Cannot evict pod as it would violate the pod'+s disruption budget|more than one PodDisruptionBudget)/,
    /evicting pod (?<pod>[\w.-]+\w)\. Eviction failed with Too many Requests/i,
    /would violate the pod'+s disruption budget|more than one PodDisruptionBudget/,
  ],
  samples: [
    {
      line: 'Drain node w-1 failed when evicting pod db-0. Eviction failed with Too many Requests error.',
      pod: 'db-0',
    },
    {
      line: `error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`,
      pod: 'db-0',
      namespace: 'shop',
    },
    {
      line: `error when evicting pod "db-0" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`,
      pod: 'db-0',
    },
    {
      line: 'error when evicting pods/"db-0" -n "shop": This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.',
      pod: 'db-0',
    },
  ],
});

export const podEvicted = defineSignal<Eviction>({
  id: 'mco/pod-evicted',
  from: [
    'openshift/machine-config-operator pkg/controller/drain/drain_controller.go',
    'openshift/machine-api-operator pkg/controller/machine/drain_controller.go',
  ],
  anchors: ['Evicted pod '],
  patterns: [
    /Evicted pod from Node"? +"?pod"?="(?<pod>[^/"]+)\/(?<namespace>[^"]+)/,
    /Evicted pod (?:(?<namespace>[\w-]+)\/)?(?<pod>[\w.-]+)/,
  ],
  samples: [
    { line: 'Evicted pod shop/db-0', pod: 'db-0', namespace: 'shop' },
    { line: '"msg"="Evicted pod from Node" "pod"="db-0/shop"', pod: 'db-0' },
  ],
});

export const drainFailed = defineSignal<{ node?: string; isFinal: boolean }>({
  id: 'mco/drain-failed',
  from: [
    'openshift/machine-config-operator pkg/daemon/drain.go',
    'openshift/machine-config-operator pkg/controller/drain/drain_controller.go',
    'kubernetes/kubectl pkg/cmd/drain/drain.go',
    'unconfirmed: the wordings of AKS and EKS',
  ],
  anchors: [
    'failed to drain node',
    'Drain failed',
    'drain exceeded timeout',
    'unable to drain node',
    'Drain did not complete',
    'failed when evicting pod',
    'retries while trying to evict pods',
  ],
  patterns: [
    /(?:failed|unable) to drain node(?: ?: | ")(?<node>[\w.-]+\w)/i,
    /node (?<node>[\w.-]+): drain (?:failed|exceeded timeout)/i,
    /Drain node (?<node>[\w.-]+) failed when evicting pod/,
    /failed to drain node|drain failed for machine|drain did not complete within|Reached max retries while trying to evict pods/i,
    /Drain failed(?:[.,:]| with| on |$)/,
  ],
  // The controller reports a failure every 90 seconds of an ordinary drain.
  fields: ({ node }, message) => ({ node, isFinal: !/Drain failed\. Waiting|Drain failed with/i.test(message) }),
  samples: [
    { line: 'Marking Degraded due to: failed to drain node : w-1 after 1 hour', node: 'w-1', isFinal: true },
    {
      line: 'node w-1: Drain failed. Waiting 1 minute then retrying. Error message from drain: global timeout reached: 1m30s',
      node: 'w-1',
      isFinal: false,
    },
    { line: 'node w-1: drain exceeded timeout: 1h0m0s. Will continue to retry.', node: 'w-1', isFinal: true },
    { line: 'error: unable to drain node "w-1" due to error: global timeout reached: 2m0s', node: 'w-1' },
    { line: 'Drain node w-1 failed when evicting pod db-0.', node: 'w-1' },
    { line: 'Reached max retries while trying to evict pods from nodes in node group a', isFinal: true },
    { line: 'failed to drain node (5 tries): timed out waiting for the condition', isFinal: true },
  ],
});

export interface HeldPod {
  pod?: Entity;
  refusals: NonEmpty<Observation<Eviction>>;
  wasEvicted: boolean;
}

export function heldPods(cluster: Cluster): HeldPod[] {
  const evictions = groupBy(cluster.observations(podEvicted), ({ fields }) => fields.pod);
  const all = cluster.observations(evictionRefused);
  const named = all.filter(({ fields }) => fields.pod);
  // kubectl's "pod/NAME evicted" is too short for an anchor, so pastes are searched for it here.
  const pasted = new Set(
    all.length > 0 ? cluster.pastes.flat().map(({ text }) => /^pod\/(\S+) evicted/.exec(text)?.[1]) : [],
  );
  return [...groupBy(named.length > 0 ? named : all, ({ fields }) => fields.pod)].map(([name, refusals]) => {
    const pod = name ? entity('Pod', name, refusals[0].fields.namespace) : undefined;
    const end = latest(refusals.map((each) => each.end));
    const isLogged = evictions.get(name)?.some((eviction) => (elapsed(end, eviction.end) ?? 0) >= 0);
    return {
      pod,
      refusals,
      wasEvicted: pod !== undefined && (isLogged || pasted.has(name) || podState(pod, cluster) === 'gone'),
    };
  });
}

export function spentBudgets(cluster: Cluster): Resource[] {
  return cluster
    .all('PodDisruptionBudget')
    .filter(
      (budget) => budget.number('status', 'disruptionsAllowed') === 0 && budget.number('status', 'expectedPods') !== 0,
    );
}

/** By its selector where the pod is known, else by name, else as the only spent one of that namespace. */
export function budgetOf(pod: Entity, cluster: Cluster): Resource | undefined {
  const near = spentBudgets(cluster).filter(
    ({ namespace }) => !namespace || !pod.namespace || namespace === pod.namespace,
  );
  return (
    near.find((budget) => cluster.podsOf(budget).some(({ name }) => name === pod.name)) ??
    near.find(({ name }) => pod.name.startsWith(name.replace(/-(?:pdb|budget)$/, ''))) ??
    (near.length === 1 && pod.namespace ? near[0] : undefined)
  );
}
