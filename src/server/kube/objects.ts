// Get, list and watch, and a pod's log.
import { columnsOf } from '../../browse/columns/index.ts';
import { nameOf } from '../../browse/fields.ts';
import { fieldFilter, labelFilter } from '../../browse/select/filters.ts';
import { notGatheredNote } from '../../browse/select/objects.ts';
import type { Bundle } from '../../browse/store/bundle.ts';
import type { Listing } from '../../browse/store/source.ts';
import { logs } from '../../browse/verbs/logs.ts';
import { parseTime } from '../../formats/time.ts';
import { joinApiVersion, resourceId, type ApiResource } from '../../kube/kinds.ts';
import type { JsonObject } from '../../model/json.ts';
import { seconds } from '../../model/time.ts';
import { ApiError, countIn, flagIn, streamResponse, untilClientLeaves } from './http.ts';

export interface Target {
  resource: ApiResource;
  namespace?: string;
  name?: string;
}

/** The version of every list, since none ever changes. */
const RESOURCE_VERSION = '1';

export class ObjectApi {
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly bundle: Bundle) {}

  respond(target: Target, request: Request): Response {
    const query = new URL(request.url).searchParams;
    const { resource, namespace, name } = target;
    const { items, gathered } = this.listing(target);
    const filters = [labelFilter(query.get('labelSelector') ?? ''), fieldFilter(query.get('fieldSelector') ?? '')];
    const objects = items.filter(
      (item) => (name ?? nameOf(item)) === nameOf(item) && filters.every((passes) => passes(item)),
    );
    const wantsTable = request.headers.get('Accept')?.includes('as=Table') ?? false;
    const table = (rows: JsonObject[]): JsonObject => this.table(resource, rows, query.get('includeObject'));
    const show = (object: JsonObject): JsonObject => (wantsTable ? table([object]) : object);
    // Clients print this header, which keeps an empty list from passing for "none exist".
    const warning = JSON.stringify(notGatheredNote([resource], namespace).replace(/[^ -~]/g, '?'));
    const headers: Record<string, string> = gathered ? {} : { Warning: `299 - ${warning}` };

    if (flagIn(query, 'watch')) {
      const events = watchEvents(resource, objects.map(show), request, countIn(query, 'timeoutSeconds'));
      return streamResponse(events, 'application/json', headers);
    }
    if (name !== undefined) return Response.json(show(objects[0] ?? this.standIn(resource, name, gathered)));
    const list = {
      kind: `${resource.kind}List`,
      apiVersion: joinApiVersion(resource),
      metadata: { resourceVersion: RESOURCE_VERSION },
      items: objects,
    };
    return Response.json(wantsTable ? table(objects) : list, { headers });
  }

  private listing({ resource, namespace }: Target): Listing {
    // Only what the bundle has is remembered, so that requests for made-up namespaces cannot fill the memory.
    if (namespace !== undefined && !this.bundle.namespaces().includes(namespace))
      return this.bundle.list(resource, { namespace });
    const key = `${resourceId(resource)}/${namespace ?? ''}`;
    const listing = this.listings.get(key) ?? this.bundle.list(resource, { namespace });
    this.listings.set(key, listing);
    return listing;
  }

  /** A gather may hold a namespace's contents without the Namespace itself, which clients ask for to check a name. */
  private standIn(resource: ApiResource, name: string, gathered: boolean): JsonObject {
    const { kind, plural, group } = resource;
    if (['Namespace', 'Project'].includes(kind) && this.bundle.namespaces().includes(name)) {
      return { apiVersion: joinApiVersion(resource), kind, metadata: { name } };
    }
    const remark = gathered ? '' : `: ${plural} were not gathered`;
    throw new ApiError(404, `${resourceId(resource)} "${name}" not found${remark}`, { name, group, kind: plural });
  }

  private table(resource: ApiResource, objects: JsonObject[], include: string | null): JsonObject {
    const columns = columnsOf(this.bundle, resource, objects);
    const { now } = this.bundle;
    const attached = (object: JsonObject): JsonObject =>
      include === 'Object'
        ? object
        : { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: object.metadata };
    return {
      kind: 'Table',
      apiVersion: 'meta.k8s.io/v1',
      metadata: { resourceVersion: RESOURCE_VERSION },
      columnDefinitions: columns.map(({ name, wide }) => ({
        name,
        type: 'string',
        format: name === 'Name' ? 'name' : '',
        description: '',
        priority: wide ? 1 : 0,
      })),
      rows: objects.map((object) => ({
        cells: columns.map(({ cell }) => cell(object, now)),
        object: include === 'None' ? null : attached(object),
      })),
    };
  }
}

async function* watchEvents(
  resource: ApiResource,
  objects: JsonObject[],
  request: Request,
  timeoutSeconds: number | undefined,
): AsyncGenerator<string> {
  const query = new URL(request.url).searchParams;
  const event = (type: string, object: JsonObject): string => `${JSON.stringify({ type, object })}\n`;
  const wantsBookmark = flagIn(query, 'sendInitialEvents');
  // A client that names a resource version has the list already, so it gets no events. The line feed makes the server
  // send the headers.
  const hasListed = !wantsBookmark && !['', '0'].includes(query.get('resourceVersion') ?? '');
  yield hasListed || objects.length === 0 ? '\n' : objects.map((object) => event('ADDED', object)).join('');
  if (wantsBookmark) {
    const metadata = { resourceVersion: RESOURCE_VERSION, annotations: { 'k8s.io/initial-events-end': 'true' } };
    yield event('BOOKMARK', { kind: resource.kind, apiVersion: joinApiVersion(resource), metadata });
  }
  await untilClientLeaves(request, timeoutSeconds);
}

export async function podLog(bundle: Bundle, namespace: string, pod: string, request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const sinceSeconds = countIn(query, 'sinceSeconds');
  const sinceTime = parseTime(query.get('sinceTime') ?? '');
  if (query.has('sinceTime') && sinceTime === undefined) throw new ApiError(400, 'sinceTime must be an RFC 3339 time');
  const { text } = await logs(bundle, `pods/${pod}`, {
    namespace,
    container: query.get('container') ?? undefined,
    previous: flagIn(query, 'previous'),
    timestamps: flagIn(query, 'timestamps'),
    tail: countIn(query, 'tailLines'),
    since: sinceSeconds === undefined ? undefined : seconds(sinceSeconds),
    sinceTime,
  });
  const follows = flagIn(query, 'follow') && !flagIn(query, 'previous');
  return streamResponse(
    body(text, countIn(query, 'limitBytes') ?? Infinity, follows ? request : undefined),
    'text/plain; charset=utf-8',
  );
}

async function* body(
  text: AsyncIterable<string>,
  limitBytes: number,
  follower: Request | undefined,
): AsyncGenerator<Buffer> {
  let room = limitBytes;
  for await (const chunk of text) {
    const bytes = Buffer.from(chunk).subarray(0, room);
    yield bytes;
    room -= bytes.length;
    if (room === 0) return;
  }
  // A viewer such as k9s would take the end of a followed log for a lost connection, and fetch it again.
  if (follower) await untilClientLeaves(follower);
}
