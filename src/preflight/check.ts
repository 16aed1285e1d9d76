import { alerts } from '../knowledge/shared/alerts.ts';
import { pluralOf } from '../kube/kinds.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, groupBy } from '../model/collections.ts';
import { uniqueEntities, type Entity } from '../model/entity.ts';
import { THE_CLUSTER } from '../model/needs.ts';
import type { Obstacle, Severity, Unseen } from '../model/preflight.ts';
import type { Resource } from '../model/resource.ts';
import { plural } from '../model/words.ts';
import type { PreflightPlan } from './plan.ts';

export interface PreflightCheck {
  id: string;
  /** What holds if it passes. */
  summary: string;
  isOfOpenShift?: boolean;
  /** It also bears on a drain by itself. */
  isOfDrains?: boolean;
  /** Returns what it looked at. */
  run(plan: PreflightPlan, sheet: CheckSheet): string;
}

export const COLLECT_ALL = 'faultline collect --output cluster.tar.gz';

/** What one check has found, and what it could not see. */
export class CheckSheet {
  readonly obstacles: Obstacle[] = [];
  readonly unseen: Unseen[] = [];

  constructor(private readonly cluster: Cluster) {}

  add(severity: Severity, about: Entity | readonly Entity[], obstacle: Omit<Obstacle, 'severity' | 'entities'>): void {
    this.obstacles.push({ severity, ...obstacle, entities: uniqueEntities([about].flat()) });
  }

  lacks(what: string, collect: string): void {
    this.unseen.push({ what, collect });
  }

  /** A warning for each firing alert whose name fits. */
  warnOfAlerts(names: RegExp, advice: Pick<Obstacle, 'explanation' | 'remedy'>): void {
    const firing = alerts(this.cluster).filter(({ name, state }) => state === 'firing' && names.test(name));
    for (const [name, [alert]] of groupBy(firing, (each) => each.name))
      this.add('warning', THE_CLUSTER, { title: `Alert ${name} is firing`, evidence: [alert.cite()], ...advice });
  }

  /** The stored objects of a kind, all of which the check needs. */
  all(kind: string): Resource[] {
    this.needsAll(kind);
    return this.cluster.all(kind).filter(({ manifest }) => !manifest);
  }

  /** Notes a kind as unseen unless the input has its whole list. */
  needsAll(kind: string): void {
    const { cluster } = this;
    if (hasWholeList(kind, cluster)) return;
    const resource = pluralOf(kind);
    const shown = namespacesIn(cluster).filter((namespace) => cluster.hasList(resource, namespace)).length;
    const others = `the ${resource} outside the ${plural(shown, 'namespace')} that it has`;
    this.lacks(shown > 0 ? others : `the whole list of ${resource}`, COLLECT_ALL);
  }
}

function namespacesIn(cluster: Cluster): string[] {
  return distinct([
    ...cluster.all('Namespace').map(({ name }) => name),
    ...cluster.all('Pod').map(({ namespace }) => namespace),
  ]);
}

/** A must-gather has only the platform's namespaces, and does not say which others there are. */
export function hasWholeList(kind: string, cluster: Cluster): boolean {
  const resource = pluralOf(kind);
  // `oc adm inspect` writes the few objects that it was asked for just as a must-gather writes all of them.
  if (
    cluster.layouts.has('must-gather') &&
    !cluster.layouts.has('collection') &&
    cluster.all('ClusterVersion').length === 0
  )
    return false;
  const everywhere = '';
  return (
    cluster.hasList(resource, everywhere) ||
    (cluster.hasList('namespaces', everywhere) &&
      namespacesIn(cluster).every((each) => cluster.hasList(resource, each)))
  );
}
