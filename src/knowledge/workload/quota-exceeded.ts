import { harmTo } from '../../graph/harm.ts';
import { lookUp } from '../../graph/state.ts';
import { isFinished, isReady, isTerminating } from '../../kube/pod.ts';
import { allowancesOf, type Allowance } from '../../kube/quota.ts';
import { amountIn, amountOf } from '../../kube/requests.ts';
import { containersIn, podSpecOf, replicasOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, EntityIndex, qualifiedName, type Entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Defect, NextStep } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { plural, shorten } from '../../model/words.ts';
import { inNamespace, isPlainKubernetes } from '../shared/commands.ts';
import { fieldName, patch } from '../shared/defects.ts';
import { podsDown } from '../shared/needs.ts';
import { isOver, whoOf, type Incident } from '../shared/pods/incidents.ts';
import { failuresToCreate, lasting, latestOf } from '../shared/pods/stalls.ts';
import { chargeOf, quotaDefect, quotaType, usageOf } from './quotas.ts';
import { rejectionDraft, rejectionsOf } from './rejections.ts';

const overQuota = defineSignal({
  id: 'workload/over-quota',
  from: [
    'kubernetes/apiserver pkg/admission/plugin/resourcequota/controller.go',
    'kubernetes/kubernetes plugin/pkg/admission/limitranger/admission.go',
  ],
  anchors: [
    'exceeded quota',
    'failed quota',
    'usage per Container',
    'usage per Pod',
    'usage per PersistentVolumeClaim',
    'to request ratio per',
    'insufficient quota to',
  ],
  patterns: [
    /[Ee]xceeded quota: (?<quota>[\w.:-]+), (?<detail>requested: .{1,400})/,
    /[Ff]ailed quota: (?<quota>[\w.:-]+): (?<detail>must specify .{1,300})/,
    /(?<detail>(?:(?:max|min)imum [\w./-]+ usage|[\w./-]+ max limit to request ratio) per (?:Container|Pod|PersistentVolumeClaim) is .{1,200})/,
    /(?<detail>insufficient quota to (?:match these scopes|consume): .{1,200})/,
  ],
  key: ['quota'],
  samples: [
    {
      line: 'Error creating: pods "cart-1" is forbidden: exceeded quota: team, requested: pods=1, used: pods=10, limited: pods=10',
      quota: 'team',
    },
    { line: 'pods "cart-1" is forbidden: failed quota: team: must specify limits.cpu for: app', quota: 'team' },
    { line: 'pods "cart-1" is forbidden: maximum memory usage per Container is 1Gi, but limit is 2Gi' },
    {
      line: 'pods "cart-1" is forbidden: cpu max limit to request ratio per Container is 2, but provided ratio is 4.000000',
    },
    { line: 'Error creating: insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]' },
  ],
});

export const quotaExceeded = defineDiagnosis({
  id: 'workload/quota-exceeded',
  summary: 'A ResourceQuota or LimitRange rejects new pods or other objects.',
  component: 'Workload / quota',
  fix: "Raise the quota or limit range, or fit the workload's requests and limits to it.",
  details:
    "No pod exists, so the error is on the pod's controller. It is neither a cloud quota nor etcd's. " +
    '"status unknown for quota" just after a quota is created is not reported.',
  signals: [overQuota],
  canBeRoot: true,
  layer: 'request',
  breaks: podsDown('starts'),
  find: (cluster) => cluster.derive(findRejections),
});

function findRejections(cluster: Cluster): Draft[] {
  const told = rejectionsOf(cluster, overQuota).map((incident) => describeRejection(incident, cluster));
  const explained = new EntityIndex<Draft>();
  for (const draft of told.filter(({ harmless }) => !harmless))
    for (const each of draft.entities ?? []) if (each) explained.add(each, draft);
  const quotas = groupBy(cluster.all('ResourceQuota'), ({ namespace }) => namespace);
  const untold = [...cluster.all('Deployment'), ...cluster.all('StatefulSet')]
    .filter((workload) => explained.get(workload).length === 0)
    .flatMap((workload) => describeShortfall(workload, quotas.get(workload.namespace) ?? [], cluster));
  return [...told, ...untold];
}

/** The quotas that refuse something now; use it through `cluster.derive`. */
export function refusingQuotas(cluster: Cluster): EntityIndex<Draft> {
  const index = new EntityIndex<Draft>();
  for (const draft of cluster.derive(findRejections))
    if (draft.defect && !draft.harmless) index.add(draft.defect.object, draft);
  return index;
}

function nextSteps(namespace: string | undefined, cluster: Cluster): NextStep[] {
  const command = `${inNamespace(cluster, namespace)} describe quota,limitrange`;
  return [{ command, why: 'shows the limits and what is used of them' }];
}

function describeRejection(rejection: Incident<Groups>, cluster: Cluster): Draft {
  const { workload } = rejection;
  const latest = latestOf(rejection.seen)!;
  const { quota: name, detail = '' } = latest.last.fields;
  const quota = name ? entity('ResourceQuota', name, workload?.namespace) : undefined;
  const incident: Incident =
    quota && hasRoomNow(quota, detail, rejection, cluster) ? { ...rejection, status: 'recovered' } : rejection;
  const isLimitRange = detail.includes(' per ');
  const ofQuota = detail.startsWith('must specify') ? 'unspecified' : 'exceeded';
  const rule = isLimitRange ? 'A LimitRange' : 'A quota';
  const { defect, meaning } =
    (quota ? nameQuota(quota, detail, workload, cluster) : nameLimit(detail, workload, cluster)) ?? {};
  const draft = rejectionDraft(incident);
  return {
    ...draft,
    title: `${name ? `Quota ${name}` : rule} rejects ${workload ? `what ${whoOf(incident)} creates` : 'a new object'}${meaning ? `: ${meaning}` : ''}`,
    explanation: `The API server answers: ${shorten(detail, 240)}.${lasting(incident, cluster)}`,
    confidence: 'high',
    variant: isLimitRange ? 'limit-range' : ofQuota,
    defect: isOver(incident) ? undefined : defect,
    evidence: [...latest.last.evidence, ...rejection.seen[0]!.first.evidence],
    next: nextSteps(workload?.namespace, cluster),
  };
}

/** `requested: cpu=1,pods=1, used: cpu=4,pods=9, limited: cpu=4,pods=9` lists the resources that are exceeded. */
function exceededIn(quota: Entity, detail: string): (Allowance & { requested: number }) | undefined {
  const [, resource, ...amounts] =
    /requested: ([^=\s]+)=([\w.]*\w)\S* used: \1=([\w.]*\w)\S* limited: \1=([\w.]*\w)/.exec(detail) ?? [];
  const [requested, used, hard] = amounts.map(amountOf);
  if (!resource || requested === undefined || used === undefined || hard === undefined) return undefined;
  return { quota, resource, requested, used, hard };
}

/** Whether the quota has been deleted or raised since. A ClusterResourceQuota is in no namespace's list. */
function hasRoomNow(quota: Entity, detail: string, { seen }: Incident, cluster: Cluster): boolean {
  if (seen.some(({ source }) => source.medium === 'state' || source.chosen) || !quota.namespace) return false;
  const [known, then] = [lookUp(quota, cluster), exceededIn(quota, detail)];
  if (known.is !== 'present') return known.is === 'absent' && isPlainKubernetes(cluster);
  const allowances = allowancesOf(known.value);
  const now = allowances.find(({ resource }) => resource === then?.resource);
  return (
    then !== undefined && (now ? now.hard > then.hard && now.used + then.requested <= now.hard : allowances.length > 0)
  );
}

interface Named {
  defect: Defect;
  meaning?: string;
}

function nameQuota(quota: Entity, detail: string, workload: Entity | undefined, cluster: Cluster): Named | undefined {
  const exceeded = exceededIn(quota, detail);
  if (exceeded) {
    const object = workload && cluster.get(workload);
    const wanted = exceeded.requested * Math.max(object ? missingPods(object, cluster) : 1, 1);
    return { defect: quotaDefect(exceeded, wanted, cluster), meaning: `${usageOf(exceeded)} in use` };
  }
  const [, isUnset, resource] = /^(?:(must specify)|requested:) ([\w./-]+)/.exec(detail) ?? [];
  if (!resource) return undefined;
  const defect = { type: quotaType(resource), object: quota, field: fieldName(['spec', 'hard', resource]) };
  return isUnset
    ? {
        defect: { ...defect, expected: `${resource} on every container` },
        meaning: `its containers must state ${resource}`,
      }
    : { defect };
}

const OUT_OF_RANGE =
  /^(?:(?<bound>max|min)imum (?<resource>\S+) usage|.*ratio) per (?<scope>\w+) is (?<allowed>[\w.]*\w)(?:, but (?<side>limit|request) is (?<found>[\w.]*\w))?/;

function nameLimit(detail: string, workload: Entity | undefined, cluster: Cluster): Named | undefined {
  const { bound, resource, scope, allowed, side, found } = OUT_OF_RANGE.exec(detail)?.groups ?? {};
  if (!scope) return undefined;
  const object = workload ?? entity('Pod', UNNAMED);
  if (!resource || !allowed) return { defect: { type: 'limit-range', object } };
  const template = scope === 'Container' ? cluster.get(object) : undefined;
  const stated = (template ? containersIn(podSpecOf(template)) : [])
    .map((container) => amountIn(container, side === 'limit' ? 'limits' : 'requests', resource))
    .find((part) => part && amountOf(part.at()) === amountOf(found));
  const expected = `at ${bound === 'max' ? 'most' : 'least'} ${allowed}`;
  return {
    defect: {
      type: 'limit-range',
      object,
      field: stated && fieldName(stated.path),
      found: found ?? 'not set',
      expected,
      remedy: stated && patch(cluster, object, stated.path, allowed),
    },
    meaning: found ? `its ${resource} ${side} is ${found}, and must be ${expected}` : `it must state its ${resource}`,
  };
}

/** How many pods it lacks altogether, ready or not. */
function missingPods(workload: Resource, cluster: Cluster): number {
  const pods = cluster.podsOf(workload).filter((pod) => !isFinished(pod) && !isTerminating(pod));
  const made =
    workload.number('status', 'replicas') ?? (cluster.hasList('pods', workload.namespace) ? pods.length : Infinity);
  return (replicasOf(workload).wanted ?? 0) - made;
}

/** For a workload whose events have expired or were not collected. */
function describeShortfall(workload: Resource, quotas: readonly Resource[], cluster: Cluster): Draft[] {
  if (quotas.length === 0 || workload.manifest || harmTo(workload, cluster).length === 0) return [];
  const failure = workload.condition('ReplicaFailure');
  const missing = missingPods(workload, cluster);
  // A StatefulSet makes its next pod only once the others are ready.
  const isItsTurn = workload.kind === 'Deployment' || cluster.podsOf(workload).every(isReady);
  const hasOtherReason =
    failure?.message ||
    cluster
      .derive(failuresToCreate)
      .get(workload)
      .some(({ message }) => !/quota/.test(message));
  if (hasOtherReason || !isItsTurn || (missing <= 0 && failure?.status !== 'True')) return [];
  const charge = ({ resource }: Allowance): number => chargeOf(podSpecOf(workload), resource);
  const full = quotas
    .filter((quota) => quota.array('spec', 'scopes').length === 0 && !quota.at('spec', 'scopeSelector'))
    .flatMap(allowancesOf)
    .find((each) => charge(each) > 0 && each.used + charge(each) > each.hard);
  if (!full) return [];
  const wanted = Math.max(missing, 1);
  return [
    {
      title: `Quota ${full.quota.name} has no room for the pods of ${qualifiedName(workload)}: ${usageOf(full)} in use`,
      explanation: `It lacks ${plural(wanted, 'pod')}, and one more would exceed the quota.`,
      confidence: failure ? 'high' : 'medium',
      variant: 'exceeded',
      status: 'active',
      onset: 'standing',
      chosen: workload.source.chosen,
      defect: quotaDefect(full, charge(full) * wanted, cluster),
      entities: [workload],
      evidence: [
        cluster.get(full.quota)!.cite('status', 'used', full.resource),
        failure?.cite() ?? workload.cite('spec', 'replicas'),
      ],
      next: nextSteps(workload.namespace, cluster),
    },
  ];
}
