// The hops of one path, as they are gathered.
import { client, inNamespace } from '../knowledge/shared/commands.ts';
import { pluralOf } from '../kube/kinds.ts';
import type { Cluster } from '../model/cluster.ts';
import { addNew } from '../model/collections.ts';
import { entityKey, qualifiedName, reference, type Entity, type EntityIndex } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import type { HopStep, PathHop } from '../model/path.ts';
import type { Finding } from '../model/report.ts';
import { shellWord } from '../model/words.ts';

export type HopOutcome = Pick<PathHop, 'state' | 'says' | 'evidence' | 'collect'>;

export function sound(says: string, ...evidence: [Evidence, ...Evidence[]]): HopOutcome {
  return { state: 'sound', says, evidence };
}

export function broken(says: string, ...evidence: Evidence[]): HopOutcome {
  return { state: 'broken', says, evidence };
}

export function unknown(says: string, collect: string, ...evidence: Evidence[]): HopOutcome {
  return { state: 'unknown', says, collect, evidence };
}

/** A finding's title as a hop says it, after the entity's name. */
export function withoutName(title: string, about: Entity): string {
  const name = `${about.kind} ${qualifiedName(about)} `;
  return title.startsWith(name) ? title.slice(name.length) : title;
}

export interface OpenHop extends PathHop {
  /** Picks the findings that belong here, where their entity has several hops. */
  takes?(finding: Finding): boolean;
}

export class Walk {
  readonly hops: OpenHop[] = [];
  /** Workloads that were reached, and whose calls are still to be followed. */
  readonly callers: Entity[] = [];
  depth = 0;
  unfollowed = 0;
  private readonly visited = new Set<string>();

  /** `findings` holds those that are not over, under each entity that they name. */
  constructor(
    readonly cluster: Cluster,
    readonly findings: EntityIndex<Finding>,
  ) {}

  add(step: HopStep, about: Entity, outcome: HopOutcome, more: Pick<OpenHop, 'takes' | 'alike'> = {}): void {
    const { takes, alike } = more;
    const hop = { step, entity: reference(about), ...outcome, depth: this.depth, findings: [] };
    this.hops.push({ ...hop, ...(takes && { takes }), ...(alike ? { alike } : {}) });
  }

  /** True the first time that it is asked of an entity, so that none is walked twice. */
  isFirstVisit(target: Entity, aspect = ''): boolean {
    return addNew(this.visited, `${aspect} ${entityKey(target)}`);
  }

  /** The command that prints the objects of these kinds in full. */
  toGet(namespace: string | undefined, ...kinds: string[]): string {
    const isClusterWide = kinds.includes('Node') || kinds.includes('ClusterOperator');
    const start = isClusterWide ? client(this.cluster) : inNamespace(this.cluster, namespace);
    return `${start} get ${shellWord(kinds.map(pluralOf).join(','))} -o yaml`;
  }
}

const MOST_SHOWN = 3;

/** A few of the unhealthy, and one of the rest. The last of each group stands for those that are left out. */
export function representatives<T>(items: readonly T[], isUnhealthy: (item: T) => boolean): [T, alike: number][] {
  const pick = (group: T[], most: number): [T, number][] =>
    group.slice(0, most).map((item, index) => [item, index === most - 1 ? group.length - most : 0]);
  return [
    ...pick(items.filter(isUnhealthy), MOST_SHOWN),
    ...pick(
      items.filter((item) => !isUnhealthy(item)),
      1,
    ),
  ];
}
