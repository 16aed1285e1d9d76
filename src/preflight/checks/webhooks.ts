import { lookUp } from '../../graph/state.ts';
import { isPlatform } from '../../knowledge/shared/components.ts';
import { onObject } from '../../knowledge/shared/defects.ts';
import { hasNoEndpoints, podsBehind } from '../../knowledge/shared/traffic/backends.ts';
import { isReady, isTerminating } from '../../kube/pod.ts';
import { matches } from '../../kube/selector.ts';
import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { entity, entityKey, qualifiedName, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { arrayAt } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural, shellWord } from '../../model/words.ts';
import { COLLECT_ALL, type CheckSheet, type PreflightCheck } from '../check.ts';
import { drainsNothing, isEvicted } from '../drain-simulation.ts';
import type { PreflightPlan } from '../plan.ts';

export const webhooks: PreflightCheck = {
  id: 'webhooks',
  summary: 'Every admission webhook that fails closed stays up while any one node is drained.',
  isOfDrains: true,
  run(plan, sheet) {
    const configurations = ['Validating', 'Mutating'].flatMap((type) => sheet.all(`${type}WebhookConfiguration`));
    if (configurations.some(({ partial }) => partial)) sheet.lacks("the webhooks' policies and Services", COLLECT_ALL);
    const closed = configurations
      .flatMap((each) => new Part(each, []).parts('webhooks'))
      .filter((hook) => hook.string('failurePolicy') !== 'Ignore' && hook.string('clientConfig', 'service', 'name'));
    for (const hooks of groupBy(closed, (hook) => entityKey(serviceOf(hook))).values())
      checkBackend(hooks, plan, sheet);
    return `${plural(closed.length, 'webhook')} with failurePolicy Fail`;
  },
};

function serviceOf(hook: Part): Entity {
  const service = hook.part('clientConfig', 'service');
  return entity('Service', service.string('name')!, service.string('namespace'));
}

function checkBackend(hooks: NonEmpty<Part>, plan: PreflightPlan, sheet: CheckSheet): void {
  const { cluster } = plan;
  const service = serviceOf(hooks[0]);
  // The API server serves the hooks of OpenShift's own aggregated APIs.
  if (service.name === 'kubernetes' && service.namespace === 'default') return;
  const known = lookUp(service, cluster);
  const ready = podsBehind(service, cluster).filter((pod) => isReady(pod) && !isTerminating(pod));
  const names = `${hooks.length > 1 ? 'Webhooks' : 'Webhook'} ${listOf(distinct(hooks.map((hook) => hook.string('name'))), 2)}`;
  const about = [...hooks.map(({ holder }) => holder), service];
  const covered = listOf(
    distinct(
      hooks
        .flatMap((hook) => hook.parts('rules'))
        .flatMap((rule) => rule.parts('resources').map((each) => each.string())),
    ),
  );
  const policy = (hook: Part): Evidence => hook.cite(hook.at('failurePolicy') ? 'failurePolicy' : 'name');
  if (known.is === 'absent' || (known.is === 'present' && hasNoEndpoints(service, cluster))) {
    return sheet.add('blocker', about, {
      title: `${names}: Service ${qualifiedName(service)} ${known.is === 'absent' ? 'does not exist' : 'has no ready pod'}`,
      explanation: `The policy is Fail, so the requests that it covers are refused: ${covered}.`,
      evidence: [policy(hooks[0]), known.is === 'absent' ? known.proof : known.value.cite()],
      remedy: 'Bring its pods back, or delete the configuration if its product is gone.',
      command:
        known.is === 'absent'
          ? onObject(cluster, 'describe', hooks[0].holder)
          : `faultline why ${shellWord(`service/${qualifiedName(service)}`)} --live`,
    });
  }
  const [pod] = ready;
  if (known.is === 'unknown' || !pod)
    return sheet.lacks(`the pods behind webhook Service ${qualifiedName(service)}`, COLLECT_ALL);
  const nodes = distinct(ready.map((each) => cluster.nodeOf(each)));
  const isSpread = nodes.length > 1 || (nodes.length === 0 && ready.length > 1);
  if (isSpread || drainsNothing(plan) || (plan.drain && nodes[0] !== plan.drain)) return;
  const deadlock = ready.every(isEvicted) ? hooks.find((hook) => coversCreationOf(pod, hook, cluster)) : undefined;
  // OpenShift runs some of its own with one replica, and its update allows for that.
  if (!deadlock && plan.distribution === 'OpenShift' && isPlatform(service.namespace)) return;
  const workload = cluster.workloadOf(pod);
  sheet.add(deadlock ? 'blocker' : 'warning', [...about, workload], {
    title: `${names}: ${ready.length > 1 ? 'all pods are on one node' : 'there is only one replica'}, and the policy is Fail`,
    explanation: deadlock
      ? `It must admit its own pods, so after the drain of ${nodes[0] ?? 'its node'} they cannot be created, nor can any other that it covers.`
      : `While ${nodes[0] ?? 'its node'} is drained, the requests that it covers are refused: ${covered}.`,
    evidence: [policy(deadlock ?? hooks[0]), pod.cite()],
    remedy: `Run a replica on a second node${deadlock ? ', and leave its own namespace out with a namespaceSelector' : ''}.`,
    command: /^(?:Deployment|StatefulSet)$/.test(workload.kind)
      ? `${onObject(cluster, 'scale', workload)} --replicas=${ready.length + 1}`
      : undefined,
  });
}

function coversCreationOf(pod: Resource, hook: Part, cluster: Cluster): boolean {
  const lists = (rule: Part, field: string, ...wanted: string[]): boolean =>
    arrayAt(rule.at(field)).some((each) => each === '*' || wanted.some((word) => word === each));
  const labels = {
    ...cluster.get(entity('Namespace', pod.namespace ?? ''))?.labels,
    'kubernetes.io/metadata.name': pod.namespace,
  };
  return (
    hook
      .parts('rules')
      .some(
        (rule) =>
          lists(rule, 'apiGroups', '') &&
          lists(rule, 'resources', 'pods', '*/*') &&
          lists(rule, 'operations', 'CREATE'),
      ) &&
    hook.parts('matchConditions').length === 0 &&
    matches(hook.at('namespaceSelector'), labels) &&
    matches(hook.at('objectSelector'), pod.labels)
  );
}
