// Which kinds a bundle has, and which of them a name such as `mcp` means.
import {
  BUILT_IN,
  builtIn,
  joinApiVersion,
  pluralOf,
  resourceId,
  splitApiVersion,
  type ApiResource,
} from '../../kube/kinds.ts';
import { compareText, distinct, groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { didYouMean, nearest } from '../../model/words.ts';
import { namespaceOf, objectsAt, textAt, textsAt } from '../fields.ts';
import type { ObjectQuery, StoredResource } from './source.ts';

const DEFINITIONS = builtIn('CustomResourceDefinition');
const BULK_OF_DEFINITIONS = ['openAPIV3Schema', 'managedFields', 'annotations'];

/** The kinds of a bundle: the built-in ones, those that it defines, and those that it merely holds. */
export class Catalogue {
  private everything: { resources: ApiResource[]; gathered: Set<ApiResource> } | undefined;

  constructor(
    private readonly stored: () => StoredResource[],
    private readonly objectsOf: (resource: ApiResource, query: ObjectQuery) => JsonObject[],
  ) {}

  all(): ApiResource[] {
    return this.load().resources;
  }

  /** Whether the bundle has files for `resource`, though they may be empty lists. */
  isGathered(resource: ApiResource): boolean {
    return this.load().gathered.has(resource) || resource === builtIn('Project');
  }

  /** Every resource that goes by `name`: a plural, singular, kind or short name, with `.VERSION.GROUP` or `.GROUP`. */
  named(name: string): ApiResource[] {
    return matching(this.all(), name);
  }

  /** The resource that `name` means, or those of the category, such as `all`. */
  resolve(name: string): ApiResource[] {
    // Most names are settled without reading the bundle's definitions.
    const [known] = matching(BUILT_IN, name, false);
    if (known) return [known];
    const [found] = this.named(name);
    if (found) return [found];
    const members = this.all().filter(({ categories }) => categories.includes(name));
    if (members.length > 0) return members;
    const guesses = nearest(
      name,
      this.all()
        .flatMap((each) => [each.plural, ...each.shortNames, resourceId(each)])
        .filter((each) => each.includes('.') === name.includes('.')),
    );
    const advice = didYouMean(guesses) ?? '`api-resources` lists those that it has.';
    throw new UsageError(`the bundle doesn't have a resource type "${name}". ${advice}`);
  }

  definitionOf(resource: ApiResource): JsonObject | undefined {
    return this.objectsOf(DEFINITIONS, { name: resourceId(resource), skipKeys: BULK_OF_DEFINITIONS })[0];
  }

  private load(): { resources: ApiResource[]; gathered: Set<ApiResource> } {
    if (this.everything) return this.everything;
    const defined = this.objectsOf(DEFINITIONS, { skipKeys: BULK_OF_DEFINITIONS }).map(definedResource);
    const known = [...groupBy([...BUILT_IN, ...defined.filter(({ plural }) => plural)], resourceId).values()].map(
      ([first]) => first,
    );
    const gathered = new Set<ApiResource>();
    for (const [stored] of groupBy(this.stored(), ({ group, plural, kind }) => `${plural ?? kind}.${group}`).values()) {
      const isSame = ({ group, plural, kind }: ApiResource): boolean =>
        group === stored.group && (plural === stored.plural || kind === stored.kind);
      const resource = known.find(isSame) ?? this.undefinedResource(stored);
      if (!known.includes(resource)) known.push(resource);
      gathered.add(resource);
    }
    // Of two custom kinds with one name, the one that was gathered is meant.
    const custom = known
      .slice(BUILT_IN.length)
      .sort((a, b) => Number(gathered.has(b)) - Number(gathered.has(a)) || compareText(a.group, b.group));
    this.everything = { resources: [...BUILT_IN, ...custom], gathered };
    return this.everything;
  }

  /** What the objects themselves tell of a kind that has no definition in the bundle. */
  private undefinedResource({ group, plural, kind = '', namespaced }: StoredResource): ApiResource {
    const guess: ApiResource = {
      kind,
      plural: plural ?? pluralOf(kind),
      singular: '',
      shortNames: [],
      group,
      version: 'v1',
      namespaced,
      categories: [],
    };
    const [sample] = this.objectsOf(guess, { skipKeys: ['spec', 'status', 'managedFields'] });
    const trueKind = textAt(sample, 'kind') || kind || guess.plural.replace(/ies$/, 'y').replace(/s$/, '');
    const { version } = splitApiVersion(textAt(sample, 'apiVersion') || joinApiVersion(guess));
    return {
      ...guess,
      kind: trueKind,
      singular: trueKind.toLowerCase(),
      version,
      namespaced: sample ? !!namespaceOf(sample) : namespaced,
    };
  }
}

function definedResource(definition: JsonObject): ApiResource {
  const names = valueAt(definition, 'spec', 'names');
  const versions = objectsAt(definition, 'spec', 'versions');
  return {
    kind: textAt(names, 'kind'),
    plural: textAt(names, 'plural'),
    singular: textAt(names, 'singular') || textAt(names, 'kind').toLowerCase(),
    shortNames: textsAt(names, 'shortNames'),
    group: textAt(definition, 'spec', 'group'),
    version:
      textAt(versions.find(({ storage }) => storage) ?? versions[0], 'name') ||
      textAt(definition, 'spec', 'version') ||
      'v1',
    namespaced: textAt(definition, 'spec', 'scope') !== 'Cluster',
    categories: textsAt(names, 'categories'),
  };
}

/** Those whose group is given in full come first; as in `oc`, the start of a group is enough. */
function matching(resources: ApiResource[], written: string, byPrefix = true): ApiResource[] {
  const [name = '', ...rest] = written.toLowerCase().split('.');
  const named = resources.filter(({ plural, singular, kind, shortNames }) =>
    [plural, singular, kind.toLowerCase(), ...shortNames].includes(name),
  );
  if (rest.length === 0) return named;
  const group = rest.slice(/^v\d/.test(rest[0] ?? '') ? 1 : 0).join('.');
  const exact = named.filter((each) => each.group === group || (each.group === '' && group === 'core'));
  return distinct([...exact, ...named.filter((each) => byPrefix && each.group.startsWith(group))]);
}
