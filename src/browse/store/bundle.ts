import { builtIn, joinApiVersion, resourceId, type ApiResource } from '../../kube/kinds.ts';
import { newestFirst } from '../../kube/metadata.ts';
import { compareText, distinct } from '../../model/collections.ts';
import type { Problem } from '../../model/evidence.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import { latest, type Time } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { lastSeen } from '../columns/events.ts';
import { nameOf, namespaceOf, objectsAt, timeAt } from '../fields.ts';
import { Catalogue } from './catalogue.ts';
import type { Listing, ObjectQuery, ObjectSource, SourceOptions, StoredFile } from './source.ts';

/** Gathered files, to be asked what a cluster would be asked. `openBundle` makes one. */
export class Bundle {
  readonly kinds: Catalogue;
  readonly limits: Limits;
  readonly warn: (problem: Problem) => void;
  private gathering: { time: Time | undefined } | undefined;

  constructor(
    readonly sources: readonly ObjectSource[],
    { limits, onProblem }: SourceOptions,
  ) {
    this.limits = limits;
    this.warn = onProblem;
    this.kinds = new Catalogue(
      () => sources.flatMap((source) => source.resources()),
      (resource, query) => this.list(resource, query).items,
    );
  }

  /** The objects of a resource, by namespace and name. */
  list(resource: ApiResource, query: ObjectQuery = {}): Listing {
    const namespace = resource.namespaced ? query.namespace : undefined;
    const { items, gathered } = this.listEverywhere(resource, { ...query, namespace });
    const wanted = items.filter(
      (item) =>
        (namespace === undefined || namespaceOf(item) === namespace) &&
        (query.name === undefined || nameOf(item) === query.name),
    );
    for (const item of wanted) {
      if (resource.kind) item.kind ||= resource.kind;
      item.apiVersion ||= joinApiVersion(resource);
    }
    return { items: newestCopies(wanted), gathered };
  }

  /** The objects of a built-in kind. */
  objects(kind: string, query?: ObjectQuery): JsonObject[] {
    return this.list(builtIn(kind), query).items;
  }

  namespaces(): string[] {
    return distinct(this.sources.flatMap((source) => source.namespaces())).sort();
  }

  /** The namespace to use when none is named. */
  defaultNamespace(): string {
    const [first = 'default', second] = this.namespaces();
    return second === undefined ? first : 'default';
  }

  /** The files that pass `test`. `folder` is where a must-gather keeps them, which spares walking the rest of one. */
  async files(folder: string, test: (file: StoredFile) => boolean): Promise<StoredFile[]> {
    return (await Promise.all(this.sources.map((source) => source.files(folder)))).flat().filter(test);
  }

  /** The moment of gathering, from which ages count. File times are never used: copying loses them. */
  get now(): Time | undefined {
    this.gathering ??= { time: latest(this.sources.map((source) => source.gatheredAt())) ?? this.newestTime() };
    return this.gathering.time;
  }

  private listEverywhere(resource: ApiResource, query: ObjectQuery): Listing {
    const id = resourceId(resource);
    if (id === 'projects.project.openshift.io') {
      const { items, gathered } = this.listEverywhere(builtIn('Namespace'), query);
      return {
        items: items.map((item) => ({ ...item, kind: resource.kind, apiVersion: joinApiVersion(resource) })),
        gathered,
      };
    }
    const listings = this.sources.map((source) => ({ root: source.root, ...source.list(resource, query) }));
    const roots = listings.filter(({ items }) => items.length > 0).map(({ root }) => root || './');
    if (roots.length > 1)
      this.warn({ file: listOf(roots), reason: `each holds ${id}; the newest copy of each object is shown` });
    const gathered = listings.some((listing) => listing.gathered);
    if (id === 'namespaces' && !gathered) {
      const items = this.namespaces().map((name) => ({ metadata: { name } }));
      return { items, gathered: items.length > 0 };
    }
    return { items: listings.flatMap(({ items }) => items), gathered };
  }

  private newestTime(): Time | undefined {
    const withConditions = ['Node', 'Pod', 'ClusterOperator'].flatMap((kind) =>
      this.objects(kind, { skipKeys: ['spec', 'managedFields'] }),
    );
    const conditions = withConditions.flatMap((object) => objectsAt(object, 'status', 'conditions'));
    const time = latest([
      ...conditions.map(
        (condition) => timeAt(condition, 'lastHeartbeatTime') ?? timeAt(condition, 'lastTransitionTime'),
      ),
      ...withConditions.map((object) => timeAt(object, 'metadata', 'creationTimestamp')),
      ...this.objects('Event', { skipKeys: ['managedFields'] }).map(lastSeen),
    ]);
    const gather = this.sources.find((source) => source.isGather);
    if (gather)
      this.warn({
        file: `${gather.root}timestamp`,
        reason: 'is missing or unreadable; ages count from the newest time in the bundle',
      });
    return time;
  }
}

/** Sorted, and with one copy of each object: that with the highest resource version, else the first. */
function newestCopies(objects: JsonObject[]): JsonObject[] {
  const compare = (a: JsonObject, b: JsonObject): number =>
    compareText(namespaceOf(a), namespaceOf(b)) || compareText(nameOf(a), nameOf(b));
  return objects
    .sort((a, b) => compare(a, b) || newestFirst(a, b))
    .filter((object, index) => index === 0 || compare(object, objects[index - 1]!) !== 0 || !nameOf(object));
}
