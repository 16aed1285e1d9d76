import { groupOf, newestFirst } from '../../kube/metadata.ts';
import { compareText, groupBy, remembered, type NonEmpty } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import { stringAt, valueAt } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import type { ScannedValue } from '../scan/harvest.ts';
import { isManifest, ScannedResource } from './resource.ts';

/** Every object but events, once, by kind and name. */
export class ResourceStore {
  readonly everything: Resource[];
  private readonly byKind: Map<string, Resource[]>;
  private readonly byName: Map<string, NonEmpty<Resource>>;
  private readonly namesakes = new Map<Resource[], Map<string | undefined, Resource[]>>();

  constructor(values: readonly ScannedValue[]) {
    const copies = groupBy(values, identityOf);
    adoptNamespaceless(copies);
    dropStandIns(copies);
    this.everything = [...copies.keys()].sort().map((key) => new ScannedResource(copies.get(key)!.sort(byTrust)));
    this.byKind = groupBy(this.everything, kindKey);
    this.byName = groupBy(this.everything, (resource) => `${kindKey(resource)}/${resource.name}`);
  }

  all(kind: string): Resource[] {
    return this.byKind.get(kind) ?? [];
  }

  get({ kind, name, namespace }: Entity): Resource | undefined {
    const named = this.byName.get(`${kind}/${name}`) ?? [];
    // A thousand namespaces may each have their `web`.
    const exact =
      named.length > 1
        ? remembered(this.namesakes, named, () => groupBy(named, (each) => each.namespace)).get(namespace)?.[0]
        : named.find((each) => each.namespace === namespace);
    // A paste may leave the namespace out, on either side.
    return exact ?? (named.length === 1 && !(namespace && named[0]?.namespace) ? named[0] : undefined);
  }
}

// Other groups reuse the core group's kinds: `Node` in config.openshift.io is a setting, not a node.
function kindKey({ kind, group }: Resource): string {
  return (kind === 'Node' || kind === 'Service') && group ? `${kind}.${group}` : kind;
}

function identityOf({ located, source, documentKind }: ScannedValue): string {
  const { value } = located;
  const name = documentKind ? undefined : stringAt(value, 'metadata', 'name');
  const kind = documentKind ?? stringAt(value, 'kind');
  if (!name) {
    const line = String(located.linesAt([])[0]?.line).padStart(9, '0');
    return `${kind}\0\0${source.input}/${source.file}/${line}\0`;
  }
  // A table's row names no group, and must still meet the same object's YAML.
  const group = /^(?:Node|Service|Network|DNS|Ingress|Config|Console|Authentication)$/.test(kind ?? '')
    ? groupOf(value)
    : '';
  return `${kind}\0${group}\0${name}\0${stringAt(value, 'metadata', 'namespace') ?? ''}`;
}

/** A row from `get pods` without `-n` belongs to the one known pod of that name. */
function adoptNamespaceless(copies: Map<string, NonEmpty<ScannedValue>>): void {
  const orphans = [...copies].filter(([key, [first]]) => key.endsWith('\0') && first.source.loose);
  if (orphans.length === 0) return;
  const placed = groupBy(
    [...copies.keys()].filter((key) => !key.endsWith('\0')),
    (key) => key.slice(0, key.lastIndexOf('\0') + 1),
  );
  for (const [key, values] of orphans) {
    const homes = placed.get(key);
    if (homes?.length !== 1) continue;
    for (const value of values) copies.get(homes[0])?.push(value);
    copies.delete(key);
  }
}

/**
 * A node's description mentions its pods but not how they are, so that only adds to a pod that is shown. A namespace's
 * has its limit ranges without names, which the ranges' own descriptions replace.
 */
function dropStandIns(copies: Map<string, NonEmpty<ScannedValue>>): void {
  const has = ({ located }: ScannedValue, ...path: string[]): boolean => valueAt(located.value, ...path) !== undefined;
  const namespaceOf = ({ located }: ScannedValue): unknown => valueAt(located.value, 'metadata', 'namespace');
  const ranges = [...copies].filter(([key]) => key.startsWith('LimitRange\0'));
  const described = ranges.flatMap(([, values]) =>
    values.filter((each) => has(each, 'spec') && !has(each, 'secondhand')),
  );
  const namespaces = new Set(described.map(namespaceOf));
  for (const [key, [first]] of ranges)
    if (!has(first, 'metadata', 'name') && namespaces.has(namespaceOf(first))) copies.delete(key);
  for (const [key, values] of copies) if (values.every((each) => has(each, 'mention'))) copies.delete(key);
}

// Lower is better: the stored object, its description, its row, another object's description, its manifest.
function formOf({ located: { value } }: ScannedValue): number {
  if (valueAt(value, 'partial') === undefined) return isManifest(value) ? 4 : 0;
  if (valueAt(value, 'secondhand')) return 3;
  return valueAt(value, 'columns') ? 2 : 1;
}

/** A hosted cluster's object before its management cluster's of the same name, then by form, then the later one. */
function byTrust(a: ScannedValue, b: ScannedValue): number {
  const line = ({ located }: ScannedValue): number => located.linesAt([])[0]?.line ?? 0;
  return (
    Number(b.source.hosted) - Number(a.source.hosted) ||
    formOf(a) - formOf(b) ||
    newestFirst(a.located.value, b.located.value) ||
    b.source.input - a.source.input ||
    compareText(a.source.file, b.source.file) ||
    line(b) - line(a)
  );
}
