import { serviceStem, stemsOf } from '../kube/names.ts';
import { labelValue, meets, requirementsOf, type Requirement } from '../kube/selector.ts';
import { podLabelsOf } from '../kube/workload.ts';
import { append, groupBy, maxBy, remembered, type NonEmpty } from '../model/collections.ts';
import type { Entity } from '../model/entity.ts';
import type { Relation } from '../model/graph.ts';
import { isObject } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { relation, type Objects, type Relator } from './objects.ts';

// A workload is selected through its template, which still holds when it has no pod.
const SELECTABLE = ['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'DeploymentConfig'];

/**
 * Objects by keys of theirs, so that no selector reads all pods. A namespace is indexed when it is first asked about.
 */
class Index {
  /** All of them are also under `undefined`. */
  private readonly byNamespace: Map<string | undefined, Resource[]>;
  private readonly indexes = new Map<string | undefined, Map<string, NonEmpty<Resource>>>();

  constructor(
    all: Resource[],
    private readonly keysOf: (object: Resource) => string[],
  ) {
    this.byNamespace = new Map([...groupBy(all, ({ namespace = '' }) => namespace), [undefined, all]]);
  }

  /** An unknown namespace, on either side, matches any. */
  get(key: string, namespace: string | undefined): Resource[] {
    const under = (home: string | undefined): Resource[] =>
      remembered(this.indexes, home, () => this.indexOf(home)).get(key) ?? [];
    if (!namespace) return under(undefined);
    return this.byNamespace.has('') ? [...under(namespace), ...under('')] : under(namespace);
  }

  private indexOf(home: string | undefined): Map<string, NonEmpty<Resource>> {
    const index = new Map<string, NonEmpty<Resource>>();
    for (const object of this.byNamespace.get(home) ?? [])
      for (const key of this.keysOf(object)) append(index, key, object);
    return index;
  }
}

export class Selects implements Relator {
  readonly kinds = ['Service', 'PodDisruptionBudget', 'NetworkPolicy'];
  /** Everything is also under the empty key. */
  private readonly byLabel: Index;
  private readonly byStem: Index;
  private readonly hasUnlabelled: boolean;

  constructor(private readonly objects: Objects) {
    const all = SELECTABLE.flatMap((kind) => objects.all(kind));
    this.byLabel = new Index(all, (object) => [
      '',
      ...Object.entries(podLabelsOf(object) ?? {}).map(([key, value]) => `${key}=${labelValue(value)}`),
    ]);
    this.byStem = new Index(all, ({ name }) => stemsOf(name));
    this.hasUnlabelled = all.some(hidesLabels);
  }

  from(source: Entity): Relation[] {
    const selecting = this.objects.get(source);
    const field = source.kind === 'NetworkPolicy' ? 'podSelector' : 'selector';
    const selector = selecting?.at('spec', field);
    const namespace = source.namespace ?? selecting?.namespace;
    if (!selecting || !isObject(selector)) {
      return selecting?.partial === false ? [] : this.guess(source, namespace, () => true);
    }
    const requirements = requirementsOf(selector);
    if (requirements.length === 0 && source.kind === 'Service') return [];
    const stated = this.candidates(requirements, namespace)
      .filter((object) => {
        const labels = podLabelsOf(object);
        return labels && requirements.every((requirement) => meets(requirement, labels));
      })
      .map((object) => relation('selects', source, object, () => selecting.cite('spec', field)));
    return this.hasUnlabelled ? [...stated, ...this.guess(source, namespace, hidesLabels)] : stated;
  }

  private candidates(requirements: readonly Requirement[], namespace: string | undefined): Resource[] {
    const equalities = requirements.filter(({ operator, values }) => operator === 'In' && values.length === 1);
    const keys = equalities.map(({ key, values }) => `${key}=${values[0]}`);
    const lists = (keys.length > 0 ? keys : ['']).map((key) => this.byLabel.get(key, namespace));
    return maxBy(lists, ({ length }) => -length)!;
  }

  /** Without labels or a selector to go by, as in a table, a shared name is the best hint there is. */
  private guess(source: Entity, namespace: string | undefined, mayFit: (object: Resource) => boolean): Relation[] {
    if (source.kind === 'NetworkPolicy') return [];
    const stem = serviceStem(source.name);
    const fullyNamed = stem === source.name ? [] : this.byStem.get(source.name, namespace);
    return (fullyNamed.length > 0 ? fullyNamed : this.byStem.get(stem, namespace))
      .filter(mayFit)
      .map((object) => relation('selects', source, object, () => object.cite(), { basis: 'guessed' }));
  }
}

function hidesLabels(object: Resource): boolean {
  return object.partial && !podLabelsOf(object);
}
