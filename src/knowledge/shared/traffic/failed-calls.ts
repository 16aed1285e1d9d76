// The failed calls that applications log, each tied to its client and its target.
import {
  CALL_ERROR_ANCHORS,
  CALL_ERROR_PATTERN,
  callFailureOf,
  targetIn,
  type CallFailure,
} from '../../../formats/call-error.ts';
import { serviceNamed } from '../../../graph/calls.ts';
import { isAddress } from '../../../kube/names.ts';
import { isReady } from '../../../kube/pod.ts';
import { hostsOf } from '../../../kube/routes.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { distinctBy, groupBy } from '../../../model/collections.ts';
import { EntityIndex, entityKey, reference, sameEntity, uniqueEntities, type Entity } from '../../../model/entity.ts';
import type { Observation } from '../../../model/observation.ts';
import { defineSignal } from '../../../model/signal.ts';
import { earliest, elapsed, seconds } from '../../../model/time.ts';
import { isPlatform, isTelemetry } from '../components.ts';
import { isProbe } from '../noise.ts';
import { allRoutes, callersOf, clientOf, isSideCall, workloadsBehind } from './clients.ts';
import { requestFailure } from './failed-requests.ts';
import { goesOn } from './going-on.ts';

export const callFailure = defineSignal<CallFailure>({
  id: 'calls/failure',
  from: [
    'bminor/glibc sysdeps/posix/gai_strerror-strs.h',
    'bminor/glibc sysdeps/gnu/errlist.h',
    'grpc/grpc-go balancer/base/balancer.go',
    'nginx/nginx src/http/ngx_http_upstream.c',
    'curl/curl lib/http.c',
    'urllib3/urllib3 src/urllib3/connectionpool.py',
    'mirror/busybox libbb/xconnect.c',
    'pgjdbc/pgjdbc pgjdbc/src/main/java/org/postgresql/core/v3/ConnectionFactoryImpl.java',
    'unconfirmed: the wordings of the JDK, Node.js, .NET, Ruby, PHP, Envoy, and other clients of gRPC and of stores',
  ],
  anchors: CALL_ERROR_ANCHORS,
  patterns: [CALL_ERROR_PATTERN],
  fields: callFailureOf,
  key: ['reason', 'host', 'port'],
  samples: [
    { line: 'java.net.ConnectException: Connection refused', reason: 'refused' },
    {
      line: 'AnnotatedConnectException: finishConnect(..) failed: Connection refused: cart/10.96.4.4:80',
      host: 'cart',
      port: 80,
    },
    {
      line: 'ResourceAccessException: I/O error on GET request for "http://cart:8080/items": Read timed out',
      reason: 'timeout',
      host: 'cart',
    },
    { line: 'IOException: Server returned HTTP response code: 500 for URL: http://cart/items', reason: 'server-error' },
    { line: 'com.mysql.cj.jdbc.exceptions.CommunicationsException: Communications link failure', product: 'MySQL' },
    { line: 'System.Net.Http.HttpRequestException: Name or service not known (cart:80)', host: 'cart', port: 80 },
    {
      line: 'Errno::ECONNREFUSED: Failed to open TCP connection to cart:80 (Connection refused - connect(2) for "cart" port 80)',
      host: 'cart',
      port: 80,
    },
    {
      line: 'SQLSTATE[HY000] [2002] php_network_getaddresses: getaddrinfo for db failed: Name or service not known',
      reason: 'no-such-host',
      host: 'db',
    },
    { line: 'HTTPError: 503 Server Error: Service Unavailable for url: http://cart:80/items', host: 'cart' },
    { line: 'Error 113 connecting to cache:6380. No route to host.', reason: 'no-route', port: 6380 },
    { line: "wget: can't connect to remote host (10.96.4.4): Connection refused", host: '10.96.4.4' },
    { line: 'GET http://a.test/ failed: curl: (22) The requested URL returned error: 404', reason: 'not-found' },
    {
      line: 'connect() failed (111: Connection refused) while connecting to upstream, client: 10.0.0.2, server: , request: "GET / HTTP/1.1", upstream: "http://10.96.4.4:80/", host: "a.test"',
      host: '10.96.4.4',
    },
    {
      line: '"POST /Cart/Get HTTP/2" 503 UH no_healthy_upstream - "-" 0 19 0 - "-" "grpc-go" "cart:7070" "-" outbound|7070||cart.shop.svc.cluster.local - 10.96.4.4:7070',
      reason: 'unavailable',
      host: 'cart.shop.svc.cluster.local',
    },
    {
      line: 'rpc error: code = Unavailable desc = name resolver error: produced zero addresses',
      reason: 'no-such-host',
    },
    { line: 'Error: 14 UNAVAILABLE: Name resolution failed for target dns:cart:7070', host: 'cart', port: 7070 },
  ],
});

export interface FailedCall extends CallFailure {
  seen: Observation;
  /** The workload that logged it. A person's own `curl` has none. */
  client?: Entity;
  /** A Service (which may not exist), a route, or the workload whose pod was dialled. */
  target?: Entity;
  goesOn: boolean;
  /** It is telemetry, which the client works without. */
  onTheSide: boolean;
}

export function isLookup({ reason }: CallFailure): boolean {
  return reason === 'no-such-host' || reason.startsWith('dns-');
}

/** The target was reached, or may have been, so the fault can lie further down. */
export function wasPassedOn({ reason }: CallFailure): boolean {
  return /^(?:server-error|timeout|unavailable|reset)$/.test(reason);
}

/** Use it through `cluster.derive`. */
export function allFailedCalls(cluster: Cluster): FailedCall[] {
  const parsed = cluster
    .observations(requestFailure)
    .filter(({ fields }) => !fields.proxied && !ANSWERED.test(fields.reason));
  const calls = [...parsed, ...cluster.observations(callFailure)]
    .filter(isOfApplication)
    .flatMap((seen) => placeCall(seen, cluster) ?? []);
  // A stack trace repeats the reason on several lines, so only the one that names the target is kept. Two signals may
  // also match one line.
  const lineOf = ({ seen: { first } }: FailedCall): string =>
    `${first.evidence[0].input}|${first.evidence[0].file}|${first.evidence[0].line}`;
  const writerOf = ({ seen, reason, goesOn: isOn }: FailedCall): string => `${seen.pod?.name}|${reason}|${isOn}`;
  const named = new Set(calls.filter(({ host }) => host).map(writerOf));
  return distinctBy(
    calls.filter((call) => call.host ?? !named.has(writerOf(call))),
    lineOf,
  );
}

const ANSWERED = /^(?:x509|unauthorized|forbidden|rate-limited)$/;

export function isOfApplication(seen: Observation): boolean {
  const { source, pod } = seen;
  if (source.quoted || source.unit || isPlatform(pod?.namespace)) return false;
  const isOwn = source.medium === 'termination' || (source.medium === 'log' && !source.about);
  return (
    isOwn && (pod !== undefined || source.chosen || /\b(?:curl|wget)\b/.test(source.command ?? '')) && !isProbe(seen)
  );
}

function placeCall(seen: Observation<CallFailure>, cluster: Cluster): FailedCall | undefined {
  const { reason, product } = seen.fields;
  const client = seen.pod && cluster.workloadOf(seen.pod);
  const configured = clientOf(client, cluster)?.calls ?? [];
  const said = seen.fields.host ? seen.fields : targetIn(seen.source.command ?? '');
  const found = said.host ? targetNamed(said.host, seen.pod?.namespace, cluster) : undefined;
  // Text such as `status:503` looks like a host and a port, so a bare name that nothing else knows is dropped.
  const isDoubtful =
    seen.signal === callFailure.id &&
    found !== undefined &&
    !cluster.get(found) &&
    !isLookup(seen.fields) &&
    !/[.]/.test(said.host!) &&
    !configured.some(({ host }) => host === said.host);
  const [host, port, target] = isDoubtful ? [] : [said.host, said.port, found];
  if (target?.kind === 'Node' || (target?.name === 'kubernetes' && target.kind === 'Service')) return undefined;
  if (reason === 'not-found' && !cluster.derive(routesByHost).has(host ?? '')) return undefined;
  const isSideSetting = configured.some((call) => call.host === host && isSideCall(call));
  return {
    reason,
    host,
    port,
    product,
    seen,
    client:
      client && target && seen.first.message.includes('rpc error') ? callerBehind(client, target, cluster) : client,
    target,
    goesOn: goesOn(seen, cluster) && !cameUpSince(target, seen, cluster),
    onTheSide: isSideSetting || isTelemetry(host ? `${host} ${target?.name}` : seen.first.message),
  };
}

/**
 * The workload that made the call. gRPC passes errors up unchanged, so `web` may log the error that `cart` got from
 * `db`.
 */
function callerBehind(writer: Entity, target: Entity, cluster: Cluster): Entity {
  const callers = uniqueEntities(callersOf(target, cluster).flatMap(({ from, call }) => (call ? [from] : [])));
  if (callers.length !== 1 || sameEntity(callers[0]!, writer)) return writer;
  const called = (clientOf(writer, cluster)?.calls ?? []).flatMap(({ service }) =>
    service ? workloadsBehind(service, cluster) : [],
  );
  return called.find((each) => sameEntity(each, callers[0]!)) ?? writer;
}

export function targetNamed(host: string, namespace: string | undefined, cluster: Cluster): Entity | undefined {
  const route = cluster.derive(routesByHost).get(host)?.[0].route;
  if (route) return reference(route);
  const owner = isAddress(host) ? cluster.resolve(host) : serviceNamed(host, namespace, cluster);
  return owner?.kind === 'Pod' ? cluster.workloadOf(owner) : owner;
}

/** Several routes may share a host, each with its own paths. */
export function routesByHost(cluster: Cluster): Map<string, [{ route: Entity }, ...{ route: Entity }[]]> {
  const served = cluster.derive(allRoutes).flatMap((route) => hostsOf(route).map((host) => ({ host, route })));
  return groupBy(served, ({ host }) => host);
}

// The time that a ready pod takes to get into every node's rules, and a name to leave the DNS caches.
const SETTLING_MS = seconds(30);

/** Whether the target was created, or got its first ready pod, as the errors ended. */
function cameUpSince(target: Entity | undefined, seen: Observation, cluster: Cluster): boolean {
  const { end } = seen;
  if (!target || (cluster.age(end) ?? 0) <= seconds(15)) return false;
  const service = cluster.get(target);
  const ready = cluster.podsOf(target).filter(isReady);
  const times = [
    service?.partial ? undefined : service?.createdAt,
    earliest(ready.map((pod) => pod.condition('Ready')?.since)),
  ];
  return times.some((time) => (elapsed(time, end) ?? Infinity) <= SETTLING_MS);
}

/** The failed calls that go on and are not telemetry. */
export function failingCalls(cluster: Cluster): FailedCall[] {
  return cluster.derive(allFailedCalls).filter((call) => call.goesOn && !call.onTheSide);
}

export function failingCallsTo(target: Entity, cluster: Cluster): readonly FailedCall[] {
  return cluster.derive(byTarget).get(target);
}

export function failingCallsOf(client: Entity, cluster: Cluster): readonly FailedCall[] {
  return cluster.derive(byClient).get(entityKey(client)) ?? [];
}

function byTarget(cluster: Cluster): EntityIndex<FailedCall> {
  const index = new EntityIndex<FailedCall>();
  for (const call of cluster.derive(failingCalls)) {
    const routes = cluster.derive(routesByHost).get(call.host ?? '');
    for (const target of routes?.map(({ route }) => route) ?? [call.target]) if (target) index.add(target, call);
  }
  return index;
}

function byClient(cluster: Cluster): Map<string | undefined, FailedCall[]> {
  return groupBy(cluster.derive(failingCalls), ({ client }) => client && entityKey(client));
}

/** It names no target, or an address that no object has any longer. */
export function isVague({ host, target }: FailedCall): boolean {
  return !target && (host === undefined || /^(?:10|172|192\.168|100)\.[\d.]+$/.test(host));
}

export function seenIn(calls: readonly FailedCall[]): Observation[] {
  return calls.map(({ seen }) => seen);
}
