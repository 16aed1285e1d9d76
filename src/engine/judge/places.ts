// Finds things by where they are, so that no finding is compared with all the others.
import { serviceStem, stemsOf } from '../../kube/names.ts';
import { podLabelsOf, isController } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { addNew, distinct } from '../../model/collections.ts';
import type { Scope } from '../../model/diagnosis.ts';
import { entity, EntityIndex, type Entity } from '../../model/entity.ts';
import { ANY, THE_CLUSTER, UNNAMED } from '../../model/needs.ts';

export interface Found<T> {
  item: T;
  /** One side does not say where it is, so they are only assumed to be in one place. */
  assumed: boolean;
}

// A finding from a paste that names no pod or node would otherwise be compared with every other.
const MOST_ASSUMED = 20;

/** Items under a topic and an entity. */
export class Places<T> {
  private readonly index = new EntityIndex<T>();

  add(topic: string, place: Entity, item: T): void {
    this.index.add({ ...place, kind: `${topic} ${place.kind}` }, item);
    const family = familyOf(topic, place);
    this.index.add({ kind: family, name: ANY }, item);
    if (place.name === UNNAMED) this.index.add({ kind: family, name: UNNAMED }, item);
  }

  /** At most `most` of those that are there, and a few that may be. */
  find(topic: string, place: Entity, most = Infinity): Found<T>[] {
    const at = (where: Entity, assumed: boolean): Found<T>[] =>
      this.index
        .get(where)
        .slice(0, assumed ? Math.min(most, MOST_ASSUMED) : most)
        .map((item) => ({ item, assumed }));
    const family = familyOf(topic, place);
    if (place.name === UNNAMED || place.name === ANY) return at({ kind: family, name: ANY }, place.name === UNNAMED);
    return [...at({ ...place, kind: `${topic} ${place.kind}` }, false), ...at({ kind: family, name: UNNAMED }, true)];
  }
}

// An unnamed pod may be one of any workload.
function familyOf(topic: string, place: Entity): string {
  return `${topic} any ${isPodLike(place) ? 'Pod' : place.kind}`;
}

export function isPodLike(place: Entity): boolean {
  return place.kind === 'Pod' || isController(place);
}

/** The workload whose pods are interchangeable with this one. Each of a DaemonSet's serves its own node. */
export function fellowsOf(pod: Entity, cluster: Cluster): Entity | undefined {
  const workload = cluster.workloadOf(pod);
  return workload.kind === 'DaemonSet' || workload.kind === pod.kind ? undefined : workload;
}

/**
 * For a pod whose labels are unknown, the names of Services that may select it: `cart` and `cart-db` for `cart-db-0`.
 */
export function namesakesOf(member: Entity, cluster: Cluster): Entity[] {
  const object = cluster.get(member);
  if (object && podLabelsOf(object)) return [];
  return stemsOf(member.name).map((stem) => entity('Namesake', stem, member.namespace));
}

/** Where to look for the pods of a Service or budget when the graph may not know them. */
export function guessesFor(selecting: Entity, cluster: Cluster): Entity[] {
  const object = cluster.get(selecting);
  const hasSelector = object?.at('spec', 'selector') !== undefined;
  if (object?.partial === false && !hasSelector) return [];
  const { name, namespace } = selecting;
  // A namespace such as `cert-manager` holds one add-on, so any workload in it may serve a Service with unknown pods.
  const isAddOn =
    !hasSelector && namespace && !/^(?:kube-system|default)$/.test(namespace) && cluster.podsOf(selecting).length === 0;
  return [entity('Namesake', serviceStem(name), namespace), ...(isAddOn ? [entity('Namespace', namespace)] : [])];
}

interface Placed {
  entities: readonly Entity[];
  related?: readonly Entity[];
}

export function nodesOf({ entities, related = [] }: Placed, cluster: Cluster): string[] {
  return distinct([...entities, ...related].map((each) => cluster.nodeOf(each)));
}

export function areOnOtherNodes(a: Placed, b: Placed, cluster: Cluster): boolean {
  const [ours, theirs] = [new Set(nodesOf(a, cluster)), nodesOf(b, cluster)];
  return ours.size > 0 && theirs.length > 0 && !theirs.some((node) => ours.has(node));
}

/** Findings or activities, by the scope of an edge or an excuse. */
export class Neighbours<T extends Placed> {
  private readonly places = new Places<T>();

  constructor(
    items: readonly T[],
    private readonly scope: Exclude<Scope, 'quoted'>,
    private readonly cluster: Cluster,
  ) {
    for (const item of items) {
      const { own, used } = this.footprint(item);
      for (const place of own) this.places.add('own', place, item);
      for (const place of used) this.places.add('used', place, item);
    }
  }

  near(other: Placed, most?: number): Found<T>[] {
    const { own, used } = this.footprint(other);
    const found = [
      ...[...own, ...used].flatMap((place) => this.places.find('own', place, most)),
      ...own.flatMap((place) => this.places.find('used', place, most)),
    ].sort((a, b) => Number(a.assumed) - Number(b.assumed));
    const seen = new Set<T>();
    return found.filter(
      ({ item, assumed }) => addNew(seen, item) && !(assumed && areOnOtherNodes(item, other, this.cluster)),
    );
  }

  /** What it is about, and what those objects belong to, use or back. */
  private footprint(item: Placed): { own: Entity[]; used: Entity[] } {
    const { scope, cluster } = this;
    if (scope === 'cluster') return { own: [THE_CLUSTER], used: [] };
    const unnamed = [entity('Place', UNNAMED)];
    // Kinds are folded into the name, so that what is unnamed fits an object of any kind.
    const asPlace = ({ kind, name, namespace }: Entity): Entity => entity('Place', `${kind}/${name}`, namespace);
    if (scope === 'node') {
      const nodes = nodesOf(item, cluster).map((node) => entity('Place', node));
      return { own: nodes.length > 0 ? nodes : unnamed, used: [] };
    }
    const objects = [...item.entities, ...(item.related ?? [])].filter(
      ({ kind }) => !/^(?:Node|Machine|Host|Test)$/.test(kind),
    );
    const own = objects.flatMap((each) => [each, ...this.standInsFor(each)]);
    return {
      own: own.length > 0 ? own.map(asPlace) : unnamed,
      used: objects.flatMap((each) => this.usedBy(each)).map(asPlace),
    };
  }

  private standInsFor(object: Entity): Entity[] {
    if (isPodLike(object)) return distinct([fellowsOf(object, this.cluster)]);
    return /^(?:Service|PodDisruptionBudget)$/.test(object.kind) ? guessesFor(object, this.cluster) : [];
  }

  private usedBy(object: Entity): Entity[] {
    const { cluster } = this;
    const namespace = object.namespace ?? cluster.get(object)?.namespace;
    const home = namespace ? [entity('Namespace', namespace)] : [];
    if (!isPodLike(object)) return home;
    return [
      ...home,
      cluster.workloadOf(object),
      ...namesakesOf(object, cluster),
      ...cluster.graph.to(object, 'selects').map(({ from }) => from),
      ...cluster.graph.from(object, 'mounts').map(({ to }) => to),
    ];
  }
}
