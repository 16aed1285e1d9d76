import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { formatDuration, minutes, overlap } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { client, describe } from '../shared/commands.ts';
import { countOf, durationOf, incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { ofIts } from '../shared/needs.ts';
import { isCordoned, nodeEntity } from '../shared/nodes/state.ts';
import { budgetOf, drainFailed, evictionRefused, heldPods, podEvicted, spentBudgets, type HeldPod } from './drains.ts';
import { HOLDS_UP_UPDATES } from './pools.ts';

const USUAL_WAIT_MS = minutes(10);
// These are refused in every drain, until their replacement is ready.
const USUALLY_HELD = /-guard-|^(?:router|prometheus|alertmanager|thanos|apiserver|rook-ceph|virt-launcher)-/;

export const drainBlockedByPdb = defineDiagnosis({
  id: 'mco/drain-blocked-by-pdb',
  summary: 'A drain cannot evict a pod, because its PodDisruptionBudget allows no disruption.',
  component: "Workload / the budget's owner",
  fix: 'Add a replica, mend the unhealthy ones, or relax the budget. Deleting the pod lets this one drain go on.',
  details:
    'Refusals for some minutes that end in an eviction are normal for guards, routers and Prometheus. If the budget is spent ' +
    'because a sibling is unhealthy, that is the deeper cause. A drain that times out without refusals has a stuck pod or a webhook.',
  signals: [evictionRefused, podEvicted, drainFailed],
  canBeRoot: true,
  onset: 'standing',
  breaks: HOLDS_UP_UPDATES,
  lacks: [ofIts('PodDisruptionBudget', 'serves'), ofIts('Pod', 'serves')],
  find(cluster) {
    const held = heldPods(cluster).map((each) => ({ ...each, ...spanOf(each.refusals) }));
    if (held.length === 0) return fromBudgets(cluster);
    return incidents(held, ({ wasEvicted }) => String(wasEvicted)).map((pods) => describeHeld(pods, cluster));
  },
});

function describeHeld(held: HeldPod[], cluster: Cluster): Draft {
  const refusals = held.flatMap((each) => each.refusals);
  const pods = distinct(held.map(({ pod }) => pod));
  const budgets = distinct(pods.map((pod) => budgetOf(pod, cluster)));
  const wasEvicted = held.every((each) => each.wasEvicted);
  const failures = cluster
    .observations(drainFailed)
    .filter((each) => !wasEvicted && (overlap(each, spanOf(refusals), minutes(90)) ?? true));
  const lasted = durationOf(refusals);
  const isLong = (lasted ?? 0) > USUAL_WAIT_MS || failures.some(({ fields }) => fields.isFinal);
  const node = drainedNode(pods, refusals, failures, cluster);
  const mayPass = !refusals[0]!.source.chosen || (pods.length > 0 && pods.every(({ name }) => USUALLY_HELD.test(name)));
  const budget = budgets.length > 0 ? ` The budget ${listOf(budgets.map(qualifiedName))} allows no disruption.` : '';
  return {
    title: `The drain of ${node ?? 'a node'} ${wasEvicted ? 'waited for' : 'is blocked by'} the disruption budget of ${listOf(pods.map(qualifiedName), 2) || 'a pod'}`,
    explanation: `Eviction was refused ${plural(countOf(refusals), 'time')}${lasted ? ` over ${formatDuration(lasted)}` : ''}.${budget}`,
    confidence: isLong || budgets.length > 0 ? 'high' : 'medium',
    basis: [...refusals, ...failures],
    entities: [nodeEntity(node), ...pods, ...budgets],
    measurements: { count: countOf(refusals), blockedSeconds: inSeconds(lasted) },
    ...(!isLong &&
      mayPass && {
        harmless: {
          why: 'The budget has held the pod for only minutes, as while a replacement starts.',
          unless: 'harm',
        },
      }),
    ...(wasEvicted && {
      status: 'recovered',
      harmless: (lasted ?? 0) < minutes(60) ? { why: 'The eviction went through in the end.' } : undefined,
    }),
    next: nextSteps(budgets[0], cluster),
  };
}

// The controller drains every node from its own, so only the daemon's log is on the drained one.
function drainedNode(
  pods: Entity[],
  refusals: Observation[],
  failures: Observation<{ node?: string }>[],
  cluster: Cluster,
): string | undefined {
  const cordoned = cluster.all('Node').filter(isCordoned);
  const named = failures.find(({ fields }) => fields.node)?.fields.node;
  return (
    (named && cluster.nodeNamed(named)) ??
    refusals.find(({ source }) => source.pod?.startsWith('machine-config-daemon'))?.node ??
    (cordoned.length === 1 ? cordoned[0]!.name : pods.map((pod) => cluster.nodeOf(pod)).find(Boolean))
  );
}

/** Without the drain's log: it has failed, and a spent budget covers a pod that is still on the cordoned node. */
function fromBudgets(cluster: Cluster): Draft[] {
  const failures = cluster.observations(drainFailed).filter(({ status }) => status !== 'recovered');
  const [failure] = failures;
  if (!failure || failures.some(({ first }) => /to terminate|webhook/.test(first.message))) return [];
  const node = drainedNode([], [], failures, cluster);
  const named = failures
    .map(({ first }) => /evicting pods?[/ ]"([^"]+)"(?: -n "([^"]+)")?: global timeout/.exec(first.message))
    .find(Boolean);
  const pods = named ? [{ kind: 'Pod', name: named[1]!, namespace: named[2] }] : cluster.podsOn(node ?? '');
  const budgets = pods.length > 0 ? distinct(pods.map((pod) => budgetOf(pod, cluster))) : spentBudgets(cluster);
  if (budgets.length === 0) return [];
  return [
    {
      title: `The drain of ${node ?? 'a node'} is probably blocked by the budget ${listOf(budgets.map(qualifiedName), 2)}`,
      explanation:
        'The drain has failed, and that budget allows no disruption. The refusals themselves are not in the input.',
      confidence: pods.length > 0 ? 'medium' : 'low',
      basis: failures,
      entities: [nodeEntity(node), ...budgets],
      evidence: [...failure.first.evidence, ...budgets.map((budget) => budget.cite('status', 'disruptionsAllowed'))],
      missing: ["the machine-config controller's log"],
      next: nextSteps(budgets[0], cluster),
    },
  ];
}

function nextSteps(budget: Entity | undefined, cluster: Cluster): Draft['next'] {
  if (!budget) return [{ command: `${client(cluster)} get pdb -A`, why: 'shows which budgets allow no disruption' }];
  return [
    { command: describe(cluster, 'pdb', budget), why: 'shows whether it is too strict, or spent on an unhealthy pod' },
  ];
}
