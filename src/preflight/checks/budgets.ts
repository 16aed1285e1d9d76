// Follows the API server's rules for an eviction.
import { describe } from '../../knowledge/shared/commands.ts';
import { isPlatform } from '../../knowledge/shared/components.ts';
import { onObject } from '../../knowledge/shared/defects.ts';
import { isReady } from '../../kube/pod.ts';
import { groupBy } from '../../model/collections.ts';
import { qualifiedName } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural } from '../../model/words.ts';
import { COLLECT_ALL, type CheckSheet, type PreflightCheck } from '../check.ts';
import { budgetsByPod, drainsNothing, isEvicted } from '../drain-simulation.ts';
import type { PreflightPlan } from '../plan.ts';

export const budgets: PreflightCheck = {
  id: 'budgets',
  summary: 'Every PodDisruptionBudget lets a pod be evicted.',
  isOfDrains: true,
  run(plan, sheet) {
    const { cluster, drain } = plan;
    if (drainsNothing(plan)) return 'a single node is not drained';
    const all = sheet.all('PodDisruptionBudget');
    // Eviction asks no budget about a pod that has not started.
    const isGuarded = (pod: Resource): boolean =>
      isEvicted(pod) && pod.string('status', 'phase') !== 'Pending' && (!drain || cluster.nodeOf(pod) === drain);
    for (const budget of all) {
      const selected = cluster.podsOf(budget);
      // Where its pods are not in the input, they may be anywhere.
      if (selected.length === 0 || selected.some(isGuarded))
        checkBudget(budget, selected.filter(isGuarded), plan, sheet);
    }
    const shared = [...cluster.derive(budgetsByPod)].filter(([pod, own]) => own.length > 1 && isGuarded(pod));
    for (const group of groupBy(shared, ([, own]) => own.map(qualifiedName).join()).values()) {
      const [[pod, own]] = group;
      sheet.add('blocker', own, {
        title: `Budgets ${listOf(own.map(qualifiedName))} select the same ${group.length > 1 ? 'pods' : 'pod'}`,
        explanation: `A pod with more than one budget, such as ${pod.name}, cannot be evicted at all.`,
        evidence: own.map((budget) => budget.cite('spec', 'selector')),
        remedy: 'Delete all but one, or narrow their selectors.',
        command: describe(cluster, 'pdb', own[0]),
      });
    }
    return plural(all.length, 'budget');
  },
};

function checkBudget(budget: Resource, pods: readonly Resource[], { cluster }: PreflightPlan, sheet: CheckSheet): void {
  const [allowed, healthy, desired, expected] = [
    'disruptionsAllowed',
    'currentHealthy',
    'desiredHealthy',
    'expectedPods',
  ].map((field) => budget.number('status', field));
  const field = budget.at('spec', 'maxUnavailable') === undefined ? 'minAvailable' : 'maxUnavailable';
  const value = budget.string('spec', field) ?? budget.number('spec', field)?.toString() ?? 'unset';
  const isNever = field === 'maxUnavailable' ? /^0%?$/.test(value) : value === '100%';
  // KubeVirt holds a machine's pod with a budget while it migrates the machine.
  if ((expected === 0 && pods.length === 0) || budget.name.startsWith('kubevirt-')) return;
  const name = qualifiedName(budget);
  if (allowed === undefined && !isNever) return sheet.lacks(`the status of budget ${name}`, COLLECT_ALL);
  if (allowed !== 0 && !isNever) return;
  const unreadyMayGo =
    budget.string('spec', 'unhealthyPodEvictionPolicy') === 'AlwaysAllow' || (desired && (healthy ?? 0) >= desired);
  if (unreadyMayGo && (pods.length > 0 ? !pods.some(isReady) : healthy === 0)) return;

  const nodes = listOf([...groupBy(pods, (pod) => cluster.nodeOf(pod) ?? 'its node').keys()]) || 'its nodes';
  const hangs = `The drain of ${nodes} will hang`;
  const evidence = [
    budget.cite('spec', field),
    ...(allowed === 0 ? [budget.cite('status', 'disruptionsAllowed')] : []),
  ];
  const isTooStrict = isNever || healthy === undefined || expected === undefined || (desired ?? healthy) >= expected;
  if (isTooStrict) {
    const change = `{"spec":{"minAvailable":null,"maxUnavailable":1}}`;
    // A table does not show whether it selects any pod.
    return sheet.add(expected === undefined && pods.length === 0 && !isNever ? 'warning' : 'blocker', budget, {
      title: `Budget ${name} allows no disruption`,
      explanation: `${hangs}: with ${field} ${value}${expected ? ` and ${plural(expected, 'pod')}` : ''}, none may ever be evicted.`,
      evidence,
      remedy: isNever ? 'Let one pod be unavailable.' : 'Add a replica, or let one pod be unavailable.',
      command: `${onObject(cluster, 'patch', budget)} --type=merge -p '${change}'`,
    });
  }
  // The platform's own pods are often out for a moment, in a rollout.
  sheet.add(isPlatform(budget.namespace) ? 'warning' : 'blocker', budget, {
    title: `Budget ${name} is used up: ${healthy} of ${plural(expected, 'pod is', 'pods are')} healthy`,
    explanation: `${hangs} until more of them are ready.`,
    evidence: [budget.cite('status', 'currentHealthy'), budget.cite('status', 'disruptionsAllowed')],
    remedy: 'Get its pods ready.',
    command: describe(cluster, 'pdb', budget),
  });
}
