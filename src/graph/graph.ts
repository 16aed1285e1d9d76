import { remembered } from '../model/collections.ts';
import { entityKey, EntityIndex, type Entity } from '../model/entity.ts';
import type { Graph, Relation, RelationType } from '../model/graph.ts';
import type { Resource } from '../model/resource.ts';
import { calls } from './calls.ts';
import type { Objects, Relator } from './objects.ts';
import { Owns } from './owns.ts';
import { RunsOn } from './runs-on.ts';
import { Selects } from './selects.ts';
import { binds, limits, namedInSpec, routes } from './stated.ts';

/** Each relation is worked out when it is first asked for. */
export class ObjectGraph implements Graph {
  readonly owns: Owns;
  readonly runsOn: RunsOn;
  private readonly relators: Record<RelationType, Relator>;
  private readonly outgoing = new Map<string, readonly Relation[]>();
  private readonly incoming = new Map<RelationType, EntityIndex<Relation>>();

  constructor(private readonly objects: Objects) {
    this.owns = new Owns(objects);
    this.runsOn = new RunsOn(objects);
    this.relators = {
      owns: this.owns,
      'runs-on': this.runsOn,
      selects: new Selects(objects),
      routes: routes(objects),
      mounts: namedInSpec('mounts', objects),
      references: namedInSpec('references', objects),
      binds: binds(objects),
      limits: limits(objects),
      calls: calls(objects),
    };
  }

  from(source: Entity, type: RelationType): readonly Relation[] {
    const relator = this.relators[type];
    if (!relator.kinds.includes(source.kind)) return [];
    return remembered(this.outgoing, `${type} ${entityKey(source)}`, () => relator.from(source));
  }

  to(target: Entity, type: RelationType): readonly Relation[] {
    let index = this.incoming.get(type);
    if (!index) {
      this.incoming.set(type, (index = new EntityIndex()));
      for (const source of this.relators[type].kinds.flatMap((kind) => this.objects.all(kind))) {
        for (const each of this.from(source, type)) index.add(each.to, each);
      }
    }
    return index.get(target);
  }

  /** The pods that a Service, budget or policy selects, or that a workload owns. */
  podsOf(target: Entity): Resource[] {
    const selected = this.from(target, 'selects').filter(({ to }) => to.kind === 'Pod');
    return [...selected.flatMap(({ to }) => this.objects.get(to) ?? []), ...this.owns.podsOf(target)];
  }
}
