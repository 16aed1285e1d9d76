import { Hono } from 'hono';
import type { APIGroup, APIResource, APIResourceList } from 'kubernetes-types/meta/v1.js';
import { textAt } from '../../browse/fields.ts';
import type { Bundle } from '../../browse/store/bundle.ts';
import { joinApiVersion, type ApiResource } from '../../kube/kinds.ts';
import { distinct } from '../../model/collections.ts';
import type { JsonObject } from '../../model/json.ts';
import { noSuchPath } from './status.ts';

/** The routes by which a client learns the server's version and kinds. */
export function discoveryRoutes(bundle: Bundle): Hono {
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
