import { lookUp } from '../../graph/state.ts';
import { allowancesOf, type Allowance } from '../../kube/quota.ts';
import { ROUTE_KINDS } from '../../kube/routes.ts';
import { WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Need } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { refusingQuotas } from './quota-exceeded.ts';
import { quotaDefect, quotaType, usageOf } from './quotas.ts';

const NEARLY_FULL = 0.9;
const COUNTED_KINDS: Record<string, string> = {
  services: 'Service',
  secrets: 'Secret',
  configmaps: 'ConfigMap',
  persistentvolumeclaims: 'PersistentVolumeClaim',
};

export const quotaFull = defineDiagnosis({
  id: 'workload/quota-full',
  summary: 'A ResourceQuota is used up, or nearly.',
  component: 'Workload / quota',
  fix: 'Raise the quota, or delete what is no longer needed; then create what was refused.',
  details:
    'It is a risk, until an object of a kind that it counts is called for and absent: whoever tried to create that was ' +
    'refused, which leaves no event. A limit of zero forbids something on purpose, and is no risk by itself.',
  signals: [],
  canBeRoot: true,
  onset: 'standing',
  find: (cluster) =>
    cluster
      .all('ResourceQuota')
      .filter((quota) => cluster.derive(refusingQuotas).get(quota).length === 0)
      .flatMap((quota) => describeQuota(quota, cluster)),
});

function kindCountedBy({ resource, used, hard }: Allowance): string | undefined {
  return used >= hard ? COUNTED_KINDS[resource.replace('count/', '')] : undefined;
}

/** The objects that something names and that do not exist, by namespace and kind. */
function absentees(cluster: Cluster): Map<string, Entity[]> {
  const named = [...WORKLOAD_KINDS, ...ROUTE_KINDS]
    .flatMap((kind) => cluster.all(kind))
    .flatMap((source) =>
      (['calls', 'routes', 'references', 'mounts'] as const).flatMap((type) => cluster.graph.from(source, type)),
    );
  const absent = uniqueEntities(named.map(({ to }) => to)).filter((each) => lookUp(each, cluster).is === 'absent');
  return groupBy(absent, ({ namespace, kind }) => `${namespace}/${kind}`);
}

function describeQuota(quota: Resource, cluster: Cluster): Draft[] {
  const absentFor = (allowance: Allowance): Entity[] => {
    const kind = kindCountedBy(allowance);
    return (kind && cluster.derive(absentees).get(`${quota.namespace}/${kind}`)) || [];
  };
  const tight = allowancesOf(quota).filter(
    (each) => each.used >= each.hard * NEARLY_FULL && (each.hard > 0 || kindCountedBy(each)),
  );
  const worst = maxBy(tight, (each) => {
    const kind = kindCountedBy(each);
    return (
      8 * Math.sign(absentFor(each).length) + (kind === 'Service' ? 4 : 0) + Math.min(each.used / each.hard || 0, 2)
    );
  });
  if (!worst || (worst.hard === 0 && absentFor(worst).length === 0)) return [];
  const [absent, isFull, kind] = [absentFor(worst), worst.used >= worst.hard, kindCountedBy(worst)];
  const breaks = absent.map((of): Need => ({ capability: 'serves', of }));
  // A Service that only a log names is not in the graph.
  if (kind === 'Service') breaks.push({ capability: 'starts', of: entity('Namespace', quota.namespace ?? '') });
  const isCount = quotaType(worst.resource) === 'quota-objects' || kind !== undefined;
  const names = absent.map(({ name }) => name);
  return [
    {
      title: `Quota ${qualifiedName(quota)} is ${isFull ? 'used up' : 'nearly used up'}: ${usageOf(worst)}`,
      explanation:
        `It has ${listOf(tight.map(usageOf))} in use.` +
        (isFull && kind ? ` No further ${kind} can be created.` : '') +
        (names.length > 0 ? ` ${listOf(names)} ${names.length > 1 ? 'are' : 'is'} called for, and absent.` : ''),
      confidence: 'high',
      status: 'active',
      chosen: quota.source.chosen,
      defect: isFull ? quotaDefect(worst, isCount ? Math.max(absent.length, 1) : undefined, cluster) : undefined,
      latent: `The next ${isCount ? 'such object' : 'rollout or scale-up'} ${isFull ? 'will' : 'may'} be refused.`,
      breaks,
      entities: [quota],
      evidence: [quota.cite('status', 'used', worst.resource), quota.cite('status', 'hard', worst.resource)],
      next: [{ command: describe(cluster, 'resourcequota', quota), why: 'shows the limits and what is used of them' }],
    },
  ];
}
