// Walks from what a finding lacks, along the graph, to the findings that break it.
import { podState } from '../../graph/state.ts';
import { ROUTE_KINDS } from '../../kube/routes.ts';
import type { Cluster } from '../../model/cluster.ts';
import { addNew } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import { entity, entityKey, type Entity } from '../../model/entity.ts';
import type { Relation, RelationType } from '../../model/graph.ts';
import { ANY, THE_CLUSTER, UNNAMED, type Capability, type Need, type Timing } from '../../model/needs.ts';
import { fellowsOf, guessesFor, isPodLike, namesakesOf, Places } from './places.ts';

/** A capability of one kind of thing rests on another: of the same thing, or of the kind that a relation leads to. */
export interface Step {
  kind: string;
  has: Capability;
  needs: Capability;
  via?: RelationType;
  of?: string;
}

export const STEPS: readonly Step[] = [
  ...ROUTE_KINDS.map((kind): Step => ({ kind, has: 'serves', via: 'routes', of: 'Service', needs: 'serves' })),
  { kind: 'Service', has: 'serves', via: 'selects', of: 'Pod', needs: 'serves' },
  { kind: 'PodDisruptionBudget', has: 'serves', via: 'selects', of: 'Pod', needs: 'serves' },
  { kind: 'Pod', has: 'serves', needs: 'runs' },
  { kind: 'Pod', has: 'serves', needs: 'starts' },
  { kind: 'Pod', has: 'serves', via: 'runs-on', of: 'Node', needs: 'serves' },
  { kind: 'Pod', has: 'runs', needs: 'calls' },
  { kind: 'Pod', has: 'runs', via: 'runs-on', of: 'Node', needs: 'runs' },
  { kind: 'Pod', has: 'starts', via: 'mounts', of: 'PersistentVolumeClaim', needs: 'stores' },
  { kind: 'Pod', has: 'starts', via: 'runs-on', of: 'Node', needs: 'starts' },
  { kind: 'PersistentVolumeClaim', has: 'stores', via: 'binds', of: 'PersistentVolume', needs: 'stores' },
  { kind: 'Node', has: 'serves', needs: 'runs' },
  { kind: 'Node', has: 'starts', needs: 'runs' },
  { kind: 'Node', has: 'starts', needs: 'networks' },
  { kind: 'Node', has: 'runs', needs: 'hosts' },
  { kind: 'Node', has: 'proxies', needs: 'networks' },
  { kind: 'Node', has: 'networks', needs: 'cni' },
  { kind: 'Node', has: 'cni', of: 'Cluster', needs: 'cni' },
  { kind: 'Cluster', has: 'api', needs: 'stores' },
];

/** A finding that breaks what was sought, and the way to it. */
export interface Reached extends Timing {
  cause: Judged;
  path: readonly Relation[];
  /** A paste does not say whose lines they are. */
  assumed: boolean;
  /** Joined only by a name. */
  guessed: boolean;
  /** The two meet at a pod, or at its claim or Service, and not just at a node or the cluster. */
  close: boolean;
}

type Breaker = Timing & { cause: Judged };

// A thousand findings that break one thing explain no more than the first hundred do.
const MOST_REACHED = 100;

export class Walker {
  private readonly breakers = new Places<Breaker>();
  private readonly reachedByNeed = new Map<string, Reached[]>();

  constructor(private readonly cluster: Cluster) {}

  /** Add the likeliest causes first. */
  add(cause: Judged, breaks: readonly Need[]): void {
    const added = new Set<string>();
    const put = (capability: Capability, place: Entity, { leadMs, lagMs }: Timing): void => {
      if (addNew(added, `${capability} ${entityKey(place)}`))
        this.breakers.add(capability, place, { cause, leadMs, lagMs });
    };
    for (const need of breaks) {
      const place = this.canonical(need.of);
      put(need.capability, place, need);
      const fellows = place.kind === 'Pod' && place.name !== UNNAMED && fellowsOf(place, this.cluster);
      if (fellows) put(need.capability, fellows, need);
      // A pod whose own requests fail may well go on serving.
      const isDown = isPodLike(place) && need.capability !== 'calls';
      for (const namesake of isDown ? namesakesOf(place, this.cluster) : []) put('serves', namesake, need);
      if (place.namespace) put('serves', entity('Namespace', place.namespace), need);
    }
    if (cause.harmless?.unless !== 'explained') {
      const mentionable = cause.entities.filter(({ kind, name }) => name && /^(?:Pod|Node|Machine)$/.test(kind));
      for (const { name } of mentionable) put('works', entity('Mention', name), {});
    }
    if (!cause.harmless && cause.status !== 'recovered' && cause.layer !== 'test') put('works', THE_CLUSTER, {});
  }

  /** `node` is where the finding says that it is, for a pod that the graph does not place. */
  reach(capability: Capability, of: Entity, node?: string): Reached[] {
    const place = this.canonical(of);
    return this.visit(capability, place, isPodLike(place) ? (node ?? UNNAMED) : undefined);
  }

  /** Without `node`, the walk does not go on from a pod to its node. */
  private visit(capability: Capability, place: Entity, node: string | undefined): Reached[] {
    const key = `${capability} ${entityKey(place)} ${node}`;
    let reached = this.reachedByNeed.get(key);
    if (!reached) {
      // A walk that comes back to where it has been finds nothing more.
      this.reachedByNeed.set(key, []);
      reached = firmestFirst([...this.breakersAt(capability, place), ...this.beyond(capability, place, node)]);
      this.reachedByNeed.set(key, reached);
    }
    return reached;
  }

  private breakersAt(capability: Capability, place: Entity): Reached[] {
    const { cluster } = this;
    const close = !/^(?:Node|Cluster|ClusterOperator|Mention)$/.test(place.kind);
    const at = (where: Entity, guessed = false): Reached[] =>
      this.breakers
        .find(capability, where, MOST_REACHED)
        .map(({ item, assumed }) => ({ ...item, path: [], assumed, guessed, close }));
    const isNamed = place.name !== UNNAMED && place.name !== ANY;
    const fellows = isNamed && place.kind === 'Pod' && fellowsOf(place, cluster);
    const selects = isNamed && STEPS.some(({ kind, via }) => kind === place.kind && via === 'selects');
    return [
      ...at(place),
      ...(fellows ? at(fellows) : []),
      ...(selects ? guessesFor(place, cluster).flatMap((guess) => at(guess, true)) : []),
    ];
  }

  private beyond(capability: Capability, place: Entity, node: string | undefined): Reached[] {
    const { cluster } = this;
    const kind = isPodLike(place) ? 'Pod' : place.kind;
    const cross = (relation: Relation, needs: Capability): Reached[] => {
      // The walk stops at a pod that is well: a fault of its node is not why its Service or workload fails.
      const goesOn =
        isPodLike(relation.to) && (relation.to.kind !== 'Pod' || podState(relation.to, cluster) !== 'well');
      return this.visit(needs, relation.to, goesOn ? UNNAMED : undefined).map((reached) => ({
        ...reached,
        path: [relation, ...reached.path],
        guessed: reached.guessed || relation.basis === 'guessed',
      }));
    };
    const follow = ({ via, of, needs }: Step): Reached[] => {
      if (!via) return this.visit(needs, of ? THE_CLUSTER : place, node);
      if (via === 'runs-on' && node === undefined) return [];
      const relations = cluster.graph.from(place, via);
      if (relations.length > 0) return relations.flatMap((relation) => cross(relation, needs));
      // Where a paste does not say which pod it is, or which pods a Service has, any may be meant.
      if (via !== 'runs-on') return place.name === UNNAMED ? this.visit(needs, entity(of!, UNNAMED), UNNAMED) : [];
      const isUnscheduled = place.kind === 'Pod' ? cluster.get(place)?.partial === false : cluster.get(place);
      return isUnscheduled ? [] : this.visit(needs, entity('Node', cluster.nodeOf(place) ?? node!), undefined);
    };
    return [
      ...STEPS.filter((step) => step.kind === kind && step.has === capability).flatMap(follow),
      ...cluster.graph.from(place, 'owns').flatMap((relation) => cross(relation, capability)),
    ];
  }

  /** A machine, its host and its node are one place, and so are a ReplicaSet and its Deployment. */
  private canonical(place: Entity): Entity {
    if (place.name === UNNAMED || place.name === ANY) return place;
    if (place.kind === 'ReplicaSet') return this.cluster.workloadOf(place);
    const node = place.kind === 'Pod' ? undefined : this.cluster.nodeOf(place);
    return node ? entity('Node', node) : place;
  }
}

/** Each cause once, by its firmest way. */
function firmestFirst(reached: Reached[]): Reached[] {
  const doubt = ({ assumed, guessed }: Reached): number => 2 * Number(assumed) + Number(guessed);
  const seen = new Set<Judged>();
  return reached
    .sort((a, b) => doubt(a) - doubt(b))
    .filter(({ cause }) => addNew(seen, cause))
    .slice(0, MOST_REACHED);
}
