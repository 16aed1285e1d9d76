import { Hono } from 'hono';
import type { Bundle } from '../../browse/store/bundle.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { discoveryRoutes } from './discovery.ts';
import { ObjectApi, type Target } from './objects.ts';
import { podLog } from './pod-logs.ts';
import { ApiError, noSuchPath } from './status.ts';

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
