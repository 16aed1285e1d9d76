// Reads lists page by page, and stores their objects without credentials.
import { VALIDITY_ANNOTATION, validityOf } from '../kube/certificate.ts';
import { listPath, resourceId } from '../kube/kinds.ts';
import { distinct } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { arrayAt, isObject, objectAt, stringAt, type Json, type JsonObject } from '../model/json.ts';
import { nearest } from '../model/words.ts';
import { credentialFilter } from '../redact/parsed-objects.ts';
import { ApiFailure, attempt, inTurns, type Api, type RequestQuery } from './api.ts';
import { needsManagers, type ServedResource } from './resources.ts';
import type { CollectionWriter, PathInCollection } from './store.ts';

interface List {
  resource: ServedResource;
  namespace?: string;
}

const PAGE = 500;
const PAGE_OF_LARGE_OBJECTS = 100;
const LONGEST_CONFIG_VALUE = 64 * 1024;
const MOST_NAMESPACES_TRIED = 100;
const PODS = { apiVersion: 'v1', plural: 'pods' };
// Read even with --namespace: if DNS or the router fails, the harm is in the user's namespace and the cause in these.
const PLATFORM = ['kube-system', 'kube-node-lease', 'openshift-dns', 'openshift-ingress', 'openshift-ovn-kubernetes'];

/** The namespaces to read one by one; undefined where the whole cluster is wanted and may be read. */
export async function chooseNamespaces(
  api: Api,
  asked: string | undefined,
  own = 'default',
): Promise<string[] | undefined> {
  if (!asked && (await mayListPods(api))) return undefined;
  const all = await namesAt(api, '/api/v1/namespaces');
  if (asked && all && !all.includes(asked)) {
    const [near] = nearest(asked, all);
    throw new UsageError(`the cluster has no namespace ${asked}.${near ? ` Did you mean ${near}?` : ''}`);
  }
  // OpenShift shows any user the projects that they may see.
  const known = all ?? (await namesAt(api, '/apis/project.openshift.io/v1/projects'));
  const others = asked ? PLATFORM.filter((name) => known?.includes(name)) : (known ?? []);
  const readable = new Set(asked ? [asked] : []);
  const candidates = distinct([asked ?? own, ...others]).slice(0, MOST_NAMESPACES_TRIED);
  await inTurns(candidates, async (name) => {
    if (!readable.has(name) && (await mayListPods(api, name))) readable.add(name);
  });
  return readable.size > 0 ? candidates.filter((name) => readable.has(name)) : [own];
}

async function mayListPods(api: Api, namespace?: string): Promise<boolean> {
  const answer = await attempt(api.get(listPath(PODS, namespace), { limit: 1 }));
  return !(answer instanceof ApiFailure && answer.kind === 'forbidden');
}

async function namesAt(api: Api, path: string): Promise<string[] | undefined> {
  const answer = await attempt(api.json(path));
  if (answer instanceof ApiFailure) return undefined;
  return distinct(arrayAt(answer, 'items').map((item) => stringAt(item, 'metadata', 'name')));
}

export class ListReader {
  objects = 0;
  private readonly withoutCredentials = credentialFilter();

  constructor(
    private readonly api: Api,
    private readonly store: CollectionWriter,
    private readonly onProgress: (done: number, total: number) => void,
  ) {}

  async readAll(resources: readonly ServedResource[], namespaces: readonly string[] | undefined): Promise<void> {
    const lists = resources.flatMap((resource): List[] =>
      resource.namespaced && namespaces ? namespaces.map((namespace) => ({ resource, namespace })) : [{ resource }],
    );
    // A lease lasts seconds, so one that was read early would look stale by the time the rest is in.
    const isLease = ({ resource }: List): boolean => resource.plural === 'leases';
    let done = 0;
    for (const round of [lists.filter((list) => !isLease(list)), lists.filter(isLease)]) {
      await inTurns(round, async (list) => {
        await this.read(list, () => this.onProgress(done, lists.length));
        done++;
      });
    }
  }

  /** A list stays under `parts/` until its last page is in. */
  private async read({ resource, namespace }: List, onPage: () => void): Promise<void> {
    const { apiVersion, kind, group, plural } = resource;
    const name: PathInCollection = [...(namespace ? [namespace] : []), group || 'core', `${plural}.json`];
    const part = ['parts', ...name];
    this.store.append(part, `{"apiVersion": "${apiVersion}", "kind": "${kind}List", "items": [`);
    let count = 0;
    let failure: ApiFailure | undefined;
    for (let next: string | undefined = ''; next !== undefined;) {
      const query: RequestQuery = { ...queryFor(resource), continue: next || undefined };
      const page = await attempt(this.api.json(listPath(resource, namespace), query));
      if (page instanceof ApiFailure) {
        failure = page;
        break;
      }
      const items = arrayAt(page, 'items').filter(isObject);
      const texts = items.map(
        (item) => `${count++ ? ',' : ''}\n${JSON.stringify(this.stored(item, resource), null, 1)}`,
      );
      this.store.append(part, texts.join(''));
      this.objects += items.length;
      onPage();
      next = stringAt(page, 'metadata', 'continue') || undefined;
    }
    this.store.append(part, '\n]}\n');
    // A kind whose definition was deleted a moment ago has no objects.
    if (!failure || failure.kind === 'not-found') return this.store.move(part, ['lists', ...name]);
    if (count === 0) this.store.remove(part);
    const what = `${count > 0 ? 'some ' : ''}${resourceId(resource)}${namespace ? ` in ${namespace}` : ''}`;
    this.store.missed(what, failure, failure.kind !== 'forbidden' || resourceId(resource) === 'pods');
  }

  private stored(item: JsonObject, resource: ServedResource): Json {
    const { apiVersion, kind } = resource;
    const metadata = objectAt(item, 'metadata');
    if (!needsManagers(resource)) metadata.managedFields = undefined;
    if (resourceId(resource) === 'configmaps') shortenValues(item);
    const stored = this.withoutCredentials({ apiVersion, kind, ...item });
    const validity = resourceId(resource) === 'secrets' && validityOf(item);
    if (validity) {
      const dates = [validity.from, validity.to].map((time) => new Date(time).toISOString()).join('/');
      const own = objectAt(stored, 'metadata');
      own.annotations = { ...objectAt(own, 'annotations'), [VALIDITY_ANNOTATION]: dates };
    }
    return stored;
  }
}

function queryFor(resource: ServedResource): RequestQuery {
  // Helm keeps each revision of each release in a Secret, which nothing else refers to.
  if (resourceId(resource) === 'secrets')
    return { limit: PAGE_OF_LARGE_OBJECTS, fieldSelector: 'type!=helm.sh/release.v1' };
  return { limit: resourceId(resource) === 'configmaps' ? PAGE_OF_LARGE_OBJECTS : PAGE };
}

/** Keeps every key, but not dashboards, certificate bundles and key stores. */
function shortenValues(configMap: JsonObject): void {
  const [data, binaryData] = [objectAt(configMap, 'data'), objectAt(configMap, 'binaryData')];
  for (const key in binaryData) binaryData[key] = '';
  for (const [key, value] of Object.entries(data)) {
    if (typeof value === 'string' && value.length > LONGEST_CONFIG_VALUE) data[key] = `(${value.length} characters)`;
  }
}
