// Finds the objects that a person means by a name, a URL or an address.
import { serviceNamed } from '../graph/calls.ts';
import { outagesIn } from '../knowledge/collection/index.ts';
import { rejectionOf } from '../knowledge/network/route-not-accepted.ts';
import { client } from '../knowledge/shared/commands.ts';
import { isPlatform } from '../knowledge/shared/components.ts';
import { hasNoEndpoints } from '../knowledge/shared/traffic/backends.ts';
import { allRoutes } from '../knowledge/shared/traffic/clients.ts';
import { failingCallsTo } from '../knowledge/shared/traffic/failed-calls.ts';
import { knownKind, namespaceFor, pluralOf } from '../kube/kinds.ts';
import { isAddress } from '../kube/names.ts';
import { backendsOf, hostsOf, ROUTE_KINDS, type Backend } from '../kube/routes.ts';
import { Part } from '../kube/workload.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, groupBy } from '../model/collections.ts';
import { entity, entityKey, sameEntity, uniqueEntities, type Entity } from '../model/entity.ts';
import { UsageError } from '../model/errors.ts';
import type { EntityPath } from '../model/path.ts';
import type { Finding } from '../model/report.ts';
import type { Resource } from '../model/resource.ts';
import { listOf, nearest } from '../model/words.ts';
import { PATH_KINDS, type PathFinder, type PathStart } from './index.ts';

export interface Lookup {
  cluster: Cluster;
  findings: readonly Finding[];
  pathOf: PathFinder;
  namespace?: string;
  /** Other names that the word may be a typo of. */
  alsoKnown?: readonly string[];
}

const MOST_LISTED = 20;

/** The paths of what `word` stands for. Throws a UsageError if that is nothing, or things in several namespaces. */
export function pathsNamed(word: string, lookup: Lookup): EntityPath[] {
  const paths: EntityPath[] = [];
  for (const start of startsNamed(word, lookup).slice(0, MOST_LISTED)) {
    // A Route, its Service and its Deployment often share a name, and the Route's path holds the others.
    const isCovered = paths.some(({ hops }) => hops.some((hop) => sameEntity(hop.entity, start.entity)));
    if (!isCovered) paths.push(lookup.pathOf(start));
  }
  return paths;
}

/** Adds that the cluster did not answer, if so: the thing may well exist. */
function notFound(message: string, cluster: Cluster): UsageError {
  const [outage] = outagesIn(cluster);
  return new UsageError(outage ? `${message} The cluster could not be read: ${outage.reason}.` : message);
}

function startsNamed(word: string, lookup: Lookup): PathStart[] {
  if (/^[a-z][a-z\d+]*:\/\//i.test(word)) return startsAt(word, lookup);
  const named = objectsNamed(word, lookup);
  const places = [...groupBy(named, ({ namespace }) => namespace).values()];
  if (places.length > 1) {
    const choices = places.map(([first]) => `\n  ${spellingOf(first)}`).slice(0, MOST_LISTED);
    const more = places.length > MOST_LISTED ? `\n  and ${places.length - MOST_LISTED} more` : '';
    throw new UsageError(`${word} names several things. Ask about one of these:${choices.join('')}${more}`);
  }
  if (named.length > 0) return named.map((each) => ({ entity: each }));
  if (/^50[234]$/.test(word)) return failingRoutes(word, lookup);
  const isIPv6 = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(word);
  if (isIPv6 || /^[\w.-]+(?:\.[\w-]+|:\d+)(?:\/|$)/.test(word)) {
    const isKind = word.includes('/') && knownKind(word.split('/')[0]!);
    if (!isKind) return startsAt(`http://${isIPv6 ? `[${word}]` : word}`, lookup);
  }
  throw noSuchName(word, lookup);
}

function spellingOf({ kind, name, namespace }: Entity): string {
  return [kind.toLowerCase(), namespace, name].filter(Boolean).join('/');
}

/** A table of pods also tells of their workloads and nodes, and a log of its pod. */
function everythingNamed({ cluster, findings }: Lookup): Entity[] {
  const pods = cluster.all('Pod');
  const nodes = distinct(pods.map((pod) => cluster.nodeOf(pod))).map((name) => entity('Node', name));
  const mentioned = [
    ...pods.map((pod) => cluster.workloadOf(pod)),
    ...nodes,
    ...findings.flatMap((each) => each.entities),
  ];
  const all = uniqueEntities([
    ...cluster.derive(allRoutes),
    ...PATH_KINDS.filter((kind) => !ROUTE_KINDS.includes(kind)).flatMap((kind) => cluster.all(kind)),
    ...mentioned.filter((each) => PATH_KINDS.includes(each.kind) && !cluster.get(each)),
  ]);
  return all.sort((a, b) => PATH_KINDS.indexOf(a.kind) - PATH_KINDS.indexOf(b.kind));
}

function kindIn(word: string | undefined): string | undefined {
  return /^operators?$/.test(word ?? '') ? 'ClusterOperator' : knownKind(word ?? '');
}

/** `NAME`, `KIND/NAME`, `NAMESPACE/NAME` or `KIND/NAMESPACE/NAME`. */
function objectsNamed(word: string, lookup: Lookup): Entity[] {
  const parts = word.split('/');
  const name = parts.pop()!;
  const all = everythingNamed(lookup);
  const having = (kind: string | undefined, namespace = lookup.namespace): Entity[] =>
    all.filter(
      (each) =>
        each.name === (each.kind === 'Node' && !isAddress(name) ? lookup.cluster.nodeNamed(name) : name) &&
        (!kind || each.kind === kind) &&
        (!namespace || !each.namespace || each.namespace === namespace),
    );
  const [first, second] = parts;
  const kind = kindIn(first);
  if (parts.length > 1) return kind && parts.length === 2 ? having(kind, second) : [];
  const ofKind = kind ? having(kind) : [];
  if (ofKind.length > 0) return ofKind;
  // If a namespace is given, an object in it is preferred to an operator or node of the same name.
  const namespace = first ?? lookup.namespace;
  const found = having(undefined, namespace);
  const inside = found.filter((each) => namespace && namespaceFor(each.kind, namespace));
  return first || inside.length > 0 ? inside : found;
}

function noSuchName(word: string, lookup: Lookup): UsageError {
  const { cluster, namespace, alsoKnown = [] } = lookup;
  const parts = word.split('/');
  const kind = parts.length > 1 ? kindIn(parts[0]) : undefined;
  const all = everythingNamed(lookup);
  const ids = nearest(word, alsoKnown);
  if (kind && ids.length === 0 && !PATH_KINDS.includes(kind)) {
    return new UsageError(`a ${kind} has no path. Ask about a workload, pod, Service, route, claim, node or operator.`);
  }
  const byName = groupBy(all, ({ name }) => name);
  const near = nearest(parts.at(-1)!, byName.keys()).map((name) => {
    const alike = byName.get(name)!;
    return spellingOf(alike.find((each) => each.kind === kind) ?? alike[0]);
  });
  const guesses = [...ids, ...near];
  const hint = guesses.length > 0 ? ` Near it: ${listOf(guesses)}.` : '';
  if (kind && ids.length === 0 && !cluster.hasList(pluralOf(kind), parts.length > 2 ? parts[1] : namespace)) {
    const everywhere = namespaceFor(kind, ' -A') ?? '';
    const collect = `${client(cluster)} get ${pluralOf(kind)}${everywhere} -o yaml`;
    return notFound(`the input does not list the ${pluralOf(kind)}; \`${collect}\` collects them.${hint}`, cluster);
  }
  return notFound(`the input has nothing called ${word}${namespace ? ` in ${namespace}` : ''}.${hint}`, cluster);
}

function startsAt(address: string, lookup: Lookup): PathStart[] {
  const { cluster } = lookup;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname) throw new UsageError(`${address} is no URL.`);
  const host = url.hostname.toLowerCase().replace(/^\[|\]$|\.$/g, '');
  const routes = cluster.derive(allRoutes);
  const exact = routes.filter((route) => hostsOf(route).includes(host));
  const serving = exact.length > 0 ? exact : routes.filter((route) => coversByWildcard(route, host));
  if (serving.length > 0) return startsOnRoutes(serving, host, url.pathname);

  const port = url.port ? Number(url.port) : undefined;
  const owner = isAddress(host)
    ? cluster.resolve(host)
    : cluster.get(serviceNamed(host, lookup.namespace, cluster) ?? entity('', ''));
  if (owner && PATH_KINDS.includes(owner.kind)) {
    const isBare = !isAddress(host) && !host.includes('.');
    return isBare
      ? startsNamed(`service/${host}`, lookup).map((each) => ({ ...each, port }))
      : [{ entity: owner, port }];
  }
  const near = nearest(host, [...routes.flatMap(hostsOf), ...cluster.all('Node').map(({ name }) => name)]);
  const hint = near.length > 0 ? ` Near it: ${listOf(near)}.` : '';
  const kinds = routeKindOf(cluster);
  const unlisted = cluster.hasList(kinds)
    ? ''
    : ` \`${client(cluster)} get ${kinds} -A -o yaml\` collects the ${kinds}.`;
  throw notFound(`no route, Service, pod or node in the input has the address ${host}.${hint}${unlisted}`, cluster);
}

function routeKindOf(cluster: Cluster): string {
  return client(cluster) === 'oc' ? 'routes' : 'ingresses';
}

function coversByWildcard(route: Resource, host: string): boolean {
  const parentOf = (name: string): string => name.slice(name.indexOf('.') + 1);
  const isWild = route.string('spec', 'wildcardPolicy') === 'Subdomain';
  return hostsOf(route).some((each) => (isWild || each.startsWith('*.')) && parentOf(each) === parentOf(host));
}

/** Of the routes and rules for one host, those with the longest path that fits. */
function startsOnRoutes(routes: readonly Resource[], host: string, path: string): PathStart[] {
  const ways = routes.flatMap((route) =>
    backendsOf(route).map((backend) => ({ route, backend, fit: fitOf(route, backend, host, path) })),
  );
  const best = ways.reduce((most, { fit }) => Math.max(most, fit), 0);
  const taken = groupBy(
    ways.filter(({ fit }) => fit === best),
    ({ route }) => entityKey(route),
  );
  if (taken.size === 0 && ways.length > 0) {
    const names = listOf(routes.map(spellingOf));
    throw new UsageError(
      `${host} belongs to ${names}, with no rule for the path ${path}: the router answers it itself.`,
    );
  }
  if (taken.size === 0) return routes.map((route) => ({ entity: route }));
  return [...taken.values()].map((each) => ({ entity: each[0].route, backends: each.map(({ backend }) => backend) }));
}

/** The length of the path by which a request reaches this backend, or -1 if it does not. */
function fitOf(route: Resource, { name }: Backend, host: string, path: string): number {
  const under = (prefix = '', type = 'Prefix'): number => {
    const stem = prefix.replace(/\/$/, '');
    // Other types of path are each controller's own, and often patterns.
    if (!/^(?:Exact|Prefix|PathPrefix)$/.test(type) && /[^\w/.-]/.test(prefix)) return 1;
    if (type === 'Exact') return path === prefix ? prefix.length + 2 : -1;
    return path === stem || path.startsWith(`${stem}/`) ? stem.length + 1 : -1;
  };
  if (route.kind === 'Route') return under(route.string('spec', 'path'));
  if (name.path[1] !== 'rules') return 0;
  const rule = new Part(route, name.path.slice(0, 3));
  if (route.kind !== 'Ingress') {
    const fits = rule.parts('matches').map((each) => under(each.string('path', 'value'), each.string('path', 'type')));
    return fits.length > 0 ? Math.max(...fits) : 1;
  }
  const own = rule.string('host');
  if (own && own !== host && !(own.startsWith('*.') && host.endsWith(own.slice(1)))) return -1;
  const entry = new Part(route, name.path.slice(0, 6));
  return under(entry.string('path'), entry.string('pathType'));
}

/**
 * For `why 503`. The router's error page names no route, so without a request in the input any broken route may be
 * meant.
 */
function failingRoutes(code: string, { cluster, findings, namespace }: Lookup): PathStart[] {
  const routes = cluster.derive(allRoutes).filter((route) => !namespace || route.namespace === namespace);
  const asked = routes.filter((route) => failingCallsTo(route, cluster).length > 0);
  const present = findings.filter(
    ({ role, latent, status }) => (latent ?? role !== 'benign') && status !== 'recovered',
  );
  const unhealthy = new Set(present.flatMap(({ entities }) => entities.map(entityKey)));
  // Only what lies between the router and the pods counts, and not what those pods call.
  const isBroken = (route: Resource): boolean =>
    unhealthy.has(entityKey(route)) ||
    rejectionOf(route) !== undefined ||
    backendsOf(route).some(({ service }) => unhealthy.has(entityKey(service)) || hasNoEndpoints(service, cluster));
  const failing = asked.length > 0 ? asked : routes.filter(isBroken);
  if (failing.length > 0) {
    const ownFirst = failing.toSorted((a, b) => Number(isPlatform(a.namespace)) - Number(isPlatform(b.namespace)));
    return ownFirst.map((route) => ({ entity: route }));
  }
  const kinds = `${routeKindOf(cluster)},services,endpoints,pods`;
  throw new UsageError(
    routes.length > 0
      ? `the input shows no request that got ${code}, and no route with a broken path. Give the URL.`
      : `the input has no route to tie a ${code} to; \`${client(cluster)} get ${kinds} -o yaml\` collects them.`,
  );
}
