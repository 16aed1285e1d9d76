// From `pods,svc`, `pod a b` or `pod/a svc/b` to the objects meant.
import { resourceId, type ApiResource } from '../../kube/kinds.ts';
import { distinct } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { didYouMean, listOf, nearest } from '../../model/words.ts';
import { nameOf, namespaceOf } from '../fields.ts';
import type { Bundle } from '../store/bundle.ts';
import { fieldFilter, labelFilter } from './filters.ts';

export interface NamespaceScope {
  /** Defaults to the bundle's only namespace, else `default`. */
  namespace?: string;
  allNamespaces?: boolean;
}

export interface SelectOptions extends NamespaceScope {
  selector?: string;
  fieldSelector?: string;
}

interface Reading {
  skipKeys: (resource: ApiResource) => readonly string[];
  /** A name that no object has stands for those that start with it, as in `oc describe`. */
  byPrefix?: boolean;
}

export interface KindGroup {
  resource: ApiResource;
  objects: JsonObject[];
}

export interface ObjectSelection {
  /** In the order asked for; none is empty. */
  groups: KindGroup[];
  severalKinds: boolean;
  /** Whether exactly one name was asked for, which `oc` prints without a List around it. */
  single: boolean;
  notes: string[];
  errors: string[];
}

interface Request {
  resource: ApiResource;
  name?: string;
  /** Asked for through a category such as `all`, so not worth a note if it was not gathered. */
  implied?: boolean;
}

/** The namespace that `scope` stands for; undefined for all. */
export function namespaceIn(bundle: Bundle, { namespace, allNamespaces }: NamespaceScope): string | undefined {
  return allNamespaces ? undefined : namespace || bundle.defaultNamespace();
}

export function selectObjects(
  bundle: Bundle,
  words: readonly string[],
  options: SelectOptions,
  reading: Reading,
): ObjectSelection {
  const requests = parseRequests(bundle, words);
  const filters = [labelFilter(options.selector ?? ''), fieldFilter(options.fieldSelector ?? '')];
  const namespace = requests.some(({ resource }) => resource.namespaced) ? namespaceIn(bundle, options) : undefined;
  const groups: KindGroup[] = [];
  const errors: string[] = [];
  const ungathered: Request[] = [];
  for (const request of requests) {
    const { resource, name } = request;
    const query = { namespace, skipKeys: reading.skipKeys(resource) };
    let { items, gathered } = bundle.list(resource, { ...query, name });
    if (name !== undefined && items.length === 0) {
      const others = bundle.list(resource, query);
      gathered = others.gathered;
      if (reading.byPrefix) items = others.items.filter((item) => nameOf(item).startsWith(name));
      if (items.length === 0) errors.push(notFound(bundle, resource, name, gathered ? others.items : undefined));
    }
    if (!gathered) ungathered.push(request);
    addTo(
      groups,
      resource,
      items.filter((item) => filters.every((passes) => passes(item))),
    );
  }
  const nothingGathered = ungathered.length === requests.length;
  const notes = notGathered(
    bundle,
    ungathered.filter(({ implied }) => nothingGathered || !implied),
    namespace,
  );
  if (groups.length === 0 && errors.length === 0 && !nothingGathered) {
    notes.push(namespace === undefined ? 'No resources found' : `No resources found in ${namespace} namespace.`);
  }
  const severalKinds = distinct(requests.map(({ resource }) => resource)).length > 1;
  return { groups, severalKinds, single: requests.length === 1 && requests[0]?.name !== undefined, notes, errors };
}

function addTo(groups: KindGroup[], resource: ApiResource, objects: JsonObject[]): void {
  const last = groups.at(-1);
  if (last?.resource === resource) last.objects = last.objects.concat(objects);
  else if (objects.length > 0) groups.push({ resource, objects });
}

function parseRequests(bundle: Bundle, words: readonly string[]): Request[] {
  const [types, ...names] = words;
  if (!types) throw new UsageError('name a resource type, such as `pods`. `api-resources` lists them.');
  if (words.some((word) => word.includes('/'))) return words.flatMap((word) => parsePair(bundle, word));
  const kinds = distinct(types.split(','))
    .filter(Boolean)
    .flatMap((type) => {
      const resources = bundle.kinds.resolve(type);
      return resources.map((resource) => ({ resource, implied: resources.length > 1 }));
    });
  return names.length === 0 ? kinds : kinds.flatMap((kind) => names.map((name) => ({ ...kind, name })));
}

function parsePair(bundle: Bundle, word: string): Request[] {
  const [type, name, extra] = word.split('/');
  if (!type || !name || extra !== undefined) {
    throw new UsageError(`cannot read "${word}". Write either TYPE NAME... or TYPE/NAME..., and do not mix the two.`);
  }
  return bundle.kinds.resolve(type).map((resource) => ({ resource, name }));
}

/** `others` is undefined where the kind was not gathered. */
function notFound(bundle: Bundle, resource: ApiResource, name: string, others: JsonObject[] | undefined): string {
  const error = `Error from server (NotFound): ${resourceId(resource)} "${name}" not found`;
  const elsewhere = resource.namespaced ? bundle.list(resource, { name }).items.map(namespaceOf) : [];
  if (elsewhere.length > 0) return `${error}. It is in ${listOf(elsewhere)}; give -n.`;
  if (!others) return `${error} in the bundle`;
  const advice = didYouMean(nearest(name, others.map(nameOf)));
  return advice ? `${error}. ${advice}` : error;
}

function notGathered(bundle: Bundle, requests: Request[], namespace: string | undefined): string[] {
  const resources = distinct(requests.map(({ resource }) => resource));
  if (resources.length === 0) return [];
  if (
    namespace !== undefined &&
    resources.every(({ namespaced }) => namespaced) &&
    !bundle.namespaces().includes(namespace)
  ) {
    const advice = namespaceAdvice(bundle, namespace);
    return [`Namespace ${namespace} was not gathered, so the bundle cannot tell what is in it. ${advice}`];
  }
  const namesakes = resources
    .flatMap(({ plural }) => bundle.kinds.named(plural))
    .filter((each) => !resources.includes(each) && bundle.kinds.isGathered(each));
  const advice = namesakes.length > 0 ? ` It does have ${listOf(namesakes.map(resourceId))}.` : '';
  return [notGatheredNote(resources, namespace) + advice];
}

export function notGatheredNote(resources: ApiResource[], namespace: string | undefined): string {
  const where =
    namespace !== undefined && resources.every(({ namespaced }) => namespaced) ? ` in namespace ${namespace}` : '';
  return `${listOf(resources.map(resourceId))} were not gathered${where}, so the bundle cannot tell whether any exist.`;
}

/** What to try in place of a namespace that was not gathered. */
export function namespaceAdvice(bundle: Bundle, namespace: string): string {
  return didYouMean(nearest(namespace, bundle.namespaces())) ?? '`projects` lists those that were.';
}
