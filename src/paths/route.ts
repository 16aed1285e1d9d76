// From a request outside the cluster to the Services behind a route, and from a workload back to those that lead to it.
import { lookUp } from '../graph/state.ts';
import { rejectionOf, verdictsOn } from '../knowledge/network/route-not-accepted.ts';
import { client } from '../knowledge/shared/commands.ts';
import { isComponent } from '../knowledge/shared/components.ts';
import { deniedToRouter } from '../knowledge/shared/traffic/policies.ts';
import { offers } from '../knowledge/shared/traffic/service-ports.ts';
import { isFinished, isReady, isUnwell } from '../kube/pod.ts';
import { backendsOf, hostsOf, type Backend } from '../kube/routes.ts';
import { numberOrName } from '../kube/service.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, groupBy } from '../model/collections.ts';
import { entity, entityKey, sameEntity, uniqueEntities, type Entity } from '../model/entity.ts';
import type { Resource } from '../model/resource.ts';
import { listOf, plural } from '../model/words.ts';
import { addRequests, followCalls } from './calls.ts';
import { walkService } from './service.ts';
import { broken, sound, unknown, type HopOutcome, type Walk } from './walk.ts';

/** `backends` are those that one URL leads to. */
export function walkRoute(walk: Walk, route: Resource, backends: Backend[] = backendsOf(route)): void {
  const { cluster } = walk;
  addRequests(walk, route);
  addRouter(walk, route);
  walk.add('route', route, admission(walk, route));
  const ways = groupBy(backends, ({ service, port }) => `${entityKey(service)} ${numberOrName(port)}`);
  for (const [backend] of ways.values()) {
    const outcome = backendOf(walk, route, backend);
    walk.add('backend', route, outcome, {
      takes: ({ defect }) =>
        defect?.type === 'route-backend' && sameEntity(defect.object, route) && outcome.state !== 'sound',
    });
    if (lookUp(backend.service, cluster).is === 'absent') continue;
    const [denial] = deniedToRouter(route, cluster, [backend]);
    walkService(walk, backend.service, { from: route, port: numberOrName(backend.port), denial });
    followCalls(walk);
  }
}

function routerPods(cluster: Cluster): Resource[] {
  return cluster.all('Pod').filter((pod) => isComponent(pod, 'router') && !isFinished(pod));
}

function addRouter(walk: Walk, route: Resource): void {
  const { cluster } = walk;
  // A Gateway's proxies have no name by which to know them.
  if (route.kind !== 'Route' && route.kind !== 'Ingress') return;
  const shards = route.array('status', 'ingress').map((_, at) => route.string('status', 'ingress', at, 'routerName'));
  const all = cluster.derive(routerPods);
  const own = all.filter((pod) => shards.some((shard) => cluster.workloadOf(pod).name === `router-${shard}`));
  const pods = own.length > 0 ? own : all;
  const ready = pods.filter(isReady);
  const shown = ready[0] ?? pods[0];
  if (!shown || (ready.length === 0 && !pods.every(isUnwell))) {
    const collect = route.kind === 'Route' ? 'oc -n openshift-ingress get pods' : `${client(cluster)} get pods -A`;
    return walk.add('router', route, unknown("the input does not show the router's pods", `${collect} -o yaml`));
  }
  const says = `${ready.length} of ${plural(pods.length, 'pod is', 'pods are')} ready`;
  const evidence = shown.condition('Ready')?.cite() ?? shown.cite();
  walk.add('router', cluster.workloadOf(shown), (ready.length > 0 ? sound : broken)(says, evidence));
}

function admission(walk: Walk, route: Resource): HopOutcome {
  const hosts = listOf(hostsOf(route)) || 'any host';
  const rejection = rejectionOf(route);
  if (rejection) {
    const reason = route.string(...rejection, 'reason');
    return broken(`is not accepted${reason ? `: ${reason}` : ''}`, route.cite(...rejection, 'status'));
  }
  const accepted = verdictsOn(route).find((path) => route.string(...path, 'status') === 'True');
  if (accepted) return sound(`is admitted for ${hosts}`, route.cite(...accepted, 'status'));
  if (route.array('status', 'loadBalancer', 'ingress').length > 0)
    return sound(`has an address for ${hosts}`, route.cite('status', 'loadBalancer', 'ingress'));
  const collect = walk.toGet(route.namespace, route.kind);
  return unknown(`nothing shows that a router has taken on ${hosts}`, collect, route.cite());
}

function backendOf(walk: Walk, route: Resource, { service, name, port }: Backend): HopOutcome {
  const known = lookUp(service, walk.cluster);
  const dialled = numberOrName(port);
  const to = `sends requests to Service ${service.name}${dialled === undefined ? '' : `, port ${dialled}`}`;
  if (known.is === 'absent') return broken(`${to}, and there is no such Service`, name.cite(), known.proof);
  if (known.is === 'unknown')
    return unknown(`${to}, which is not in the input`, walk.toGet(service.namespace, 'Service'), name.cite());
  return offers(known.value, { from: route, port: dialled })
    ? sound(to, name.cite())
    : broken(`${to}, which it does not offer`, port!.cite(), known.value.cite('spec', 'ports'));
}

const MOST_SERVICES = 5;
const MOST_ROUTES = 3;

/** Adds the routes and Services that lead to a workload. */
export function addFronts(walk: Walk, target: Entity): void {
  const { cluster } = walk;
  const { graph } = cluster;
  const workload = cluster.workloadOf(target);
  const selecting = [target, ...cluster.podsOf(target).slice(0, 1)].flatMap((each) => graph.to(each, 'selects'));
  // A Service of its name that selects nothing was meant for it.
  const namesake = cluster.get(entity('Service', workload.name, workload.namespace));
  const stray = namesake?.at('spec', 'selector') && graph.from(namesake, 'selects').length === 0 ? [namesake] : [];
  const services = uniqueEntities([...stray, ...selecting.map(({ from }) => from)]).filter(
    ({ kind }) => kind === 'Service',
  );
  walk.unfollowed += Math.max(services.length - MOST_SERVICES, 0);
  for (const service of services.slice(0, MOST_SERVICES)) {
    const routes = distinct(graph.to(service, 'routes').map(({ from }) => cluster.get(from)));
    walk.unfollowed += Math.max(routes.length - MOST_ROUTES, 0);
    addRequests(walk, service);
    for (const route of routes.slice(0, MOST_ROUTES))
      walkRoute(
        walk,
        route,
        backendsOf(route).filter((backend) => sameEntity(backend.service, service)),
      );
    walkService(walk, service);
  }
}
