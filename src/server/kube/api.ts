import { Hono } from 'hono';
import type { APIGroup, APIResource, APIResourceList } from 'kubernetes-types/meta/v1.js';
import { textAt } from '../../browse/fields.ts';
import type { Bundle } from '../../browse/store/bundle.ts';
import { joinApiVersion, type ApiResource } from '../../kube/kinds.ts';
import { distinct } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { ApiError, noSuchPath } from './http.ts';
import { ObjectApi, podLog, type Target } from './objects.ts';

const USER = 'faultline';
/** A reading verb in an access review, in JSON or, as newer clients send it, in protobuf. */
const READING_VERB = /"verb"\s*:\s*"(?:get|list|watch)"|\x12(?:\x03get|\x04list|\x05watch)/;

/** A read-only Kubernetes API over a bundle. */
export function kubeApi(bundle: Bundle): Hono {
  const objects = new ObjectApi(bundle);
  const serve = async (request: Request, group: string, parts: string[]): Promise<Response> => {
    const { subresource, ...target } = parseTarget(bundle, group, parts);
    const { resource, namespace, name } = target;
    if (subresource === undefined || subresource === 'status') return objects.respond(target, request);
    if (subresource === 'log' && resource.kind === 'Pod' && namespace && name)
      return podLog(bundle, namespace, name, request);
    throw new ApiError(405, `${resource.plural}/${subresource} needs a live cluster, and this is a gathered bundle`);
  };
  return new Hono()
    .onError((error) => asApiError(error).toResponse())
    .route('/', identityRoutes())
    .route('/', discoveryRoutes(bundle))
    .get('/api/v1/:path{.+}', ({ req }) => serve(req.raw, '', req.param('path').split('/')))
    .get('/apis/:group/:version/:path{.+}', ({ req }) =>
      serve(req.raw, req.param('group'), req.param('path').split('/')),
    )
    .get('*', () => noSuchPath().toResponse())
    .all('*', () => new ApiError(405, 'this is a gathered bundle, and it is read-only').toResponse());
}

/** Clients ask who they are and what they may do with a POST, which writes nothing. k9s shows nothing without it. */
function identityRoutes(): Hono {
  const created = (apiVersion: string, kind: string, status: object): Response =>
    Response.json({ apiVersion, kind, status }, { status: 201 });
  return new Hono()
    .post('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', async ({ req }) =>
      created('authorization.k8s.io/v1', 'SelfSubjectAccessReview', { allowed: READING_VERB.test(await req.text()) }),
    )
    .post('/apis/authentication.k8s.io/v1/selfsubjectreviews', () =>
      created('authentication.k8s.io/v1', 'SelfSubjectReview', { userInfo: { username: USER } }),
    )
    .get('/apis/user.openshift.io/v1/users/~', () =>
      Response.json({ apiVersion: 'user.openshift.io/v1', kind: 'User', metadata: { name: USER } }),
    );
}

/** Reads `[namespaces/NS/]PLURAL[/NAME[/SUBRESOURCE]]`. Any version is served, since a bundle holds only one. */
function parseTarget(bundle: Bundle, group: string, parts: string[]): Target & { subresource?: string } {
  const isNamespaced = parts[0] === 'namespaces' && parts.length > 2;
  const [plural, name, subresource] = parts.slice(isNamespaced ? 2 : 0);
  const resource = bundle.kinds.all().find((each) => each.group === group && each.plural === plural);
  if (!resource || (isNamespaced && !resource.namespaced) || (!isNamespaced && resource.namespaced && name))
    throw noSuchPath();
  return { resource, namespace: isNamespaced ? parts[1] : undefined, name: name || undefined, subresource };
}

function asApiError(error: Error): ApiError {
  if (error instanceof ApiError) return error;
  if (!(error instanceof UsageError)) return new ApiError(500, messageOf(error));
  return new ApiError(error.message.includes('(NotFound)') ? 404 : 400, error.message);
}

/** The routes by which a client learns the server's version and kinds. */
function discoveryRoutes(bundle: Bundle): Hono {
  const resources = bundle.kinds.all();
  const groups = distinct(resources.map(({ group }) => group))
    .filter(Boolean)
    .map((name) => describeGroup(name, resources));
  const resourceList = (groupVersion: string): Response => {
    const served = resources.filter((resource) => joinApiVersion(resource) === groupVersion);
    if (served.length === 0) throw noSuchPath();
    return Response.json({
      kind: 'APIResourceList',
      apiVersion: 'v1',
      groupVersion,
      resources: served.flatMap(describeResource),
    } satisfies APIResourceList);
  };
  return new Hono()
    .on('GET', ['/healthz', '/livez', '/readyz'], (context) => context.text('ok'))
    .on('GET', ['/version', '/version/'], () => Response.json(serverVersion(bundle)))
    .get('/api', () => Response.json({ kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] }))
    .get('/api/v1', () => resourceList('v1'))
    .get('/apis', () => Response.json({ kind: 'APIGroupList', apiVersion: 'v1', groups }))
    .get('/apis/:group', ({ req }) => {
      const group = groups.find(({ name }) => name === req.param('group'));
      if (!group) throw noSuchPath();
      return Response.json({ kind: 'APIGroup', apiVersion: 'v1', ...group });
    })
    .get('/apis/:group/:version', ({ req }) => resourceList(`${req.param('group')}/${req.param('version')}`));
}

function describeGroup(name: string, resources: ApiResource[]): APIGroup {
  const versions = distinct(resources.filter(({ group }) => group === name).map(({ version }) => version)).map(
    (version) => ({
      groupVersion: `${name}/${version}`,
      version,
    }),
  );
  return { name, versions, preferredVersion: versions[0] };
}

function describeResource({
  plural,
  singular,
  namespaced,
  kind,
  shortNames,
  categories,
  group,
}: ApiResource): APIResource[] {
  const described = {
    name: plural,
    singularName: singular,
    namespaced,
    kind,
    verbs: ['get', 'list', 'watch'],
    shortNames,
    categories,
  };
  const log = { name: 'pods/log', singularName: '', namespaced, kind, verbs: ['get'] };
  return group === '' && plural === 'pods' ? [described, log] : [described];
}

// A gather does not record the API server's version. A kubelet's is the nearest thing to it.
function serverVersion(bundle: Bundle): JsonObject {
  const gitVersion = textAt(bundle.objects('Node')[0], 'status', 'nodeInfo', 'kubeletVersion') || 'v0.0.0';
  const [major, minor] = gitVersion.slice(1).split('.');
  return { major, minor, gitVersion, platform: 'faultline' };
}
