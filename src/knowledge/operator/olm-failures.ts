// What OLM's objects say has gone wrong, each traced to the package that it is about.
import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import { stringAt } from '../../model/json.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import { minutes, type Time } from '../../model/time.ts';

export interface OlmFailure {
  resource: Resource;
  package: string;
  message: string;
  start?: Time;
  /** Lower is nearer to the cause: a plan's error explains its CSV's unmet requirements. */
  depth: number;
  /** Only waiting, which is normal for some minutes. */
  waiting?: boolean;
  evidence: Evidence[];
}

const USUAL_INSTALL_MS = minutes(10);
const SUBSCRIPTION_FAILURES = [
  'ResolutionFailed',
  'BundleUnpackFailed',
  'InstallPlanFailed',
  'CatalogSourcesUnhealthy',
];

export function olmFailures(cluster: Cluster): OlmFailure[] {
  const installed = new Set(
    cluster
      .all('ClusterServiceVersion')
      .filter((csv) => phaseOf(csv) === 'Succeeded')
      .map(({ name }) => name),
  );
  return [
    ...cluster.all('InstallPlan').flatMap((plan) => planFailure(plan, installed)),
    ...cluster.all('Subscription').flatMap(subscriptionFailures),
    ...cluster.all('ClusterServiceVersion').flatMap((csv) => csvFailure(csv, cluster)),
  ];
}

const phaseOf = (resource: Resource): string | undefined => resource.string('status', 'phase');

/** `etcdoperator` for `etcdoperator.v0.9.4`. */
function packageOf(csv: string): string {
  return csv.replace(/\.v?\d.*$/, '');
}

function planFailure(plan: Resource, installed: Set<string>): OlmFailure[] {
  const csv = stringAt(plan.at('spec', 'clusterServiceVersionNames'), 0) ?? plan.name;
  const blocked = plan.conditions.find(
    ({ type, status, message }) => type === 'Installed' && status === 'False' && message,
  );
  // A failed plan is kept after a later one has succeeded.
  if ((phaseOf(plan) !== 'Failed' && !blocked) || installed.has(csv)) return [];
  const message = blocked?.message ?? plan.string('status', 'message') ?? '';
  const evidence = blocked ? citeWhole(plan, blocked) : [plan.cite('status', 'phase')];
  return [
    { resource: plan, package: packageOf(csv), message, start: blocked?.since ?? plan.createdAt, depth: 0, evidence },
  ];
}

function subscriptionFailures(subscription: Resource): OlmFailure[] {
  const csv = subscription.string('status', 'currentCSV') ?? subscription.string('status', 'installedCSV');
  const isCurrent = subscription.string('status', 'state') === 'AtLatestKnown';
  return subscription.conditions
    .filter(({ type, status }) => status === 'True' && SUBSCRIPTION_FAILURES.includes(type))
    .map((condition) => ({
      resource: subscription,
      package: csv ? packageOf(csv) : (subscription.string('spec', 'name') ?? subscription.name),
      message: condition.message || condition.reason,
      start: condition.since,
      depth: 1 + SUBSCRIPTION_FAILURES.indexOf(condition.type) / 10,
      waiting: condition.type === 'CatalogSourcesUnhealthy' && isCurrent,
      evidence: citeWhole(subscription, condition),
    }));
}

function csvFailure(csv: Resource, cluster: Cluster): OlmFailure[] {
  // An operator for all namespaces is copied into each of them.
  const isCopy = csv.string('status', 'reason') === 'Copied' || csv.labels['olm.copiedFrom'] !== undefined;
  if (isCopy || !/^(?:Failed|Pending|Installing|InstallReady)$/.test(phaseOf(csv) ?? '')) return [];
  const start = csv.time('status', 'lastTransitionTime') ?? csv.createdAt;
  const message = [csv.string('status', 'reason'), csv.string('status', 'message')].filter(Boolean).join(': ');
  return [
    {
      resource: csv,
      package: packageOf(csv.name),
      message: message || `its ClusterServiceVersion is ${phaseOf(csv)}`,
      start,
      depth: 2,
      waiting: phaseOf(csv) !== 'Failed' && (cluster.age(start) ?? 0) <= USUAL_INSTALL_MS,
      evidence: [csv.cite('status', csv.string('status', 'message') ? 'message' : 'phase')],
    },
  ];
}

function citeWhole(resource: Resource, condition: Condition): Evidence[] {
  if (!condition.message) return [condition.cite()];
  return resource.citeWithin(
    condition.message,
    'status',
    'conditions',
    resource.conditions.indexOf(condition),
    'message',
  );
}
