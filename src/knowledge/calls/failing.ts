import type { CallReason } from '../../formats/call-error.ts';
import { podState } from '../../graph/state.ts';
import { isReady } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, qualifiedName, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { THE_CLUSTER, type Capability, type Need } from '../../model/needs.ts';
import { seconds } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { describe, inNamespace, podLogs } from '../shared/commands.ts';
import { countOf, durationOf } from '../shared/episodes.ts';
import { clientsOf, howOften } from '../shared/noise.ts';
import { hasNoEndpoints } from '../shared/traffic/backends.ts';
import { calledBy, callersOf, clientOf, isLogged, workloadsBehind } from '../shared/traffic/clients.ts';
import {
  callFailure,
  failingCalls,
  isLookup,
  isVague,
  routesByHost,
  seenIn,
  wasPassedOn,
  type FailedCall,
} from '../shared/traffic/failed-calls.ts';
import { sinceItStarted } from '../shared/traffic/going-on.ts';
import { isClientsOwn } from './accounted.ts';
import { storeServicesFor } from './stores.ts';

export const callsFailing = defineDiagnosis({
  id: 'calls/failing',
  summary: "An application's calls to a Service or route fail, and go on failing.",
  component: 'Workload',
  fix: 'Mend the target, or whatever it calls in turn.',
  details:
    'It is a symptom of whatever breaks the target, and it explains a client that crashes or is not ready. Where the error ' +
    "names no target, any Service in the client's settings may be meant. Errors that have stopped are not reported, and " +
    'those that a ready pod has logged since it started, about a target with no defect, are noise.',
  signals: [callFailure],
  canBeRoot: false,
  layer: 'outcome',
  // A log is cut at its start, so the first error in it is seldom the first that there was.
  onset: 'standing',
  find(cluster) {
    const calls = cluster
      .derive(failingCalls)
      .filter((call) => (isPlaced(call, cluster) || isPastedAlone(call, cluster)) && !isClientsOwn(call.seen, cluster));
    const groups = groupBy(calls, (call) => groupOf(call, cluster));
    return [...groups.values()].map((each) =>
      isPlaced(each[0], cluster) ? describeCalls(each, cluster) : describePasted(each, cluster),
    );
  },
});

function groupOf(call: FailedCall, cluster: Cluster): string | undefined {
  if (call.target) return entityKey(call.target);
  return call.client && isPlaced(call, cluster) ? `from ${entityKey(call.client)}` : call.host;
}

function isPlaced(call: FailedCall, cluster: Cluster): boolean {
  return call.target ? cluster.get(call.target) !== undefined : isVague(call) && targetsOf(call, cluster).length > 0;
}

/** A pasted call that no other diagnosis reports: those of DNS and of the datapath read only `requestFailure`. */
function isPastedAlone({ host, seen }: FailedCall, cluster: Cluster): boolean {
  return cluster.chosen && host !== undefined && seen.signal === callFailure.id;
}

const HOW: Partial<Record<CallReason, string>> = {
  refused: 'are refused',
  'dial-timeout': 'get no answer',
  'no-route': 'find no route',
  timeout: 'time out',
  'server-error': 'are answered with errors',
  'not-found': 'are answered with 404',
};

export function howTheyFail(call: FailedCall): string {
  return HOW[call.reason] ?? (isLookup(call) ? 'cannot resolve their host' : 'fail');
}

function describePasted(calls: NonEmpty<FailedCall>, cluster: Cluster): Draft {
  const [call] = calls;
  const { host, port, client, seen } = call;
  return {
    title: `Calls to ${host}${port ? `:${port}` : ''} ${howTheyFail(call)}`,
    explanation: `They failed ${howOften(seenIn(calls))}. The input does not show what is behind that address.`,
    confidence: 'low',
    variant: call.reason,
    basis: seenIn(calls),
    entities: [client],
    missing: ["the namespace's Services, endpoints and pods"],
    next: [
      {
        command: `${inNamespace(cluster, seen.pod?.namespace)} get services,endpoints,pods -o wide`,
        why: 'shows whose address it is',
      },
    ],
  };
}

function describeCalls(calls: NonEmpty<FailedCall>, cluster: Cluster): Draft {
  const [{ target }] = calls;
  const seen = seenIn(calls);
  const clients = uniqueEntities(calls.map(({ client }) => client));
  const suspects = uniqueEntities(calls.flatMap((call) => targetsOf(call, cluster)));

  const main = maxBy(calls, (call) => call.seen.count);
  const pods = clientsOf(seen);
  const isHurt = pods.some((pod) => podState(pod, cluster) === 'unwell');
  const isServed = target !== undefined && !hasNoEndpoints(target, cluster);
  const unanswered = calls.filter((call) => call.reason !== 'server-error' && call.reason !== 'not-found');
  const nodes =
    isServed || !target ? distinct(unanswered.map((call) => call.seen.node)).map((node) => entity('Node', node)) : [];
  const who = listOf(clients.map(({ name }) => name)) || 'a client';
  const needs = (capability: Capability, all: readonly Entity[]): Need[] => all.map((of) => ({ capability, of }));
  return {
    title: `Calls from ${who}${target ? ` to ${target.kind} ${qualifiedName(target)}` : ''} ${howTheyFail(main)}`,
    explanation:
      `They failed ${howOften(seen)}${main.port ? `, on port ${main.port}` : ''}. ${spreadOf(calls, clients, suspects, cluster)}`.trim(),
    confidence: target ? 'medium' : 'low',
    variant: main.reason,
    // If the client is down and the target looks well, nothing else will be the cause, so this may.
    canBeRoot: isHurt && isServed && !calls.some(wasPassedOn),
    basis: seen,
    status: 'active',
    entities: [target, ...clients],
    // An error that names no target is too weak to explain a crash.
    breaks: target || suspects.some((each) => hasNoEndpoints(each, cluster)) || !isHurt ? needs('calls', pods) : [],
    lacks: [
      ...needs('serves', calls.some(wasPassedOn) ? downstreamOf(suspects, cluster) : suspects),
      ...needs('proxies', nodes),
      ...needs('resolves', calls.some(isLookup) ? [THE_CLUSTER] : []),
      ...needs('ingress', cluster.derive(routesByHost).has(main.host ?? '') ? [THE_CLUSTER] : []),
    ],
    harmless: asNoise(calls, isHurt, cluster),
    next: [
      { command: podLogs(cluster, pods[0], main.seen.source.container), why: 'shows the whole error' },
      ...(target ? [{ command: describe(cluster, target.kind, target), why: 'shows what is behind it' }] : []),
    ],
  };
}

function targetsOf({ target, host, client, product }: FailedCall, cluster: Cluster): Entity[] {
  if (target)
    return (
      cluster
        .derive(routesByHost)
        .get(host ?? '')
        ?.map(({ route }) => route) ?? [target]
    );
  return product ? storeServicesFor(client, product, cluster) : calledBy(client, cluster);
}

const MOST_DOWNSTREAM = 60;

/** A proxy passes errors on without logging them, so the fault may be in anything that the target calls. */
function downstreamOf(targets: readonly Entity[], cluster: Cluster): Entity[] {
  const found = new Map(targets.map((each) => [entityKey(each), each]));
  for (const target of found.values()) {
    if (found.size >= MOST_DOWNSTREAM) break;
    const routed = cluster.graph.from(target, 'routes').map(({ to }) => to);
    const workloads = target.kind === 'Service' ? workloadsBehind(target, cluster) : [target];
    for (const next of [...routed, ...workloads.flatMap((each) => calledBy(each, cluster))])
      found.set(entityKey(next), next);
  }
  return [...found.values()];
}

/** One client points at its own settings, the clients of one node at that node, and all clients at the target. */
function spreadOf(
  calls: NonEmpty<FailedCall>,
  clients: readonly Entity[],
  suspects: readonly Entity[],
  cluster: Cluster,
): string {
  const [{ target }] = calls;
  if (!target) return `The error names no target; the client may mean ${listOf(suspects.map(({ name }) => name))}.`;
  const callers = uniqueEntities([...callersOf(target, cluster).map(({ from }) => from), ...clients]).filter((each) =>
    isLogged(each, cluster),
  );
  const failing = new Set(calls.map(({ seen }) => seen.pod?.name));
  const quiet = callers
    .flatMap((each) => clientOf(each, cluster)?.pods ?? [])
    .filter((pod) => isReady(pod) && !failing.has(pod.name));
  const nodes = distinct(calls.map(({ seen }) => seen.node));
  if (quiet.length === 0) return failing.size > 1 ? 'All of its clients fail, which points at the target.' : '';
  if (nodes.length === 1 && failing.size > 1 && quiet.every((pod) => cluster.nodeOf(pod) !== nodes[0]))
    return `Only its clients on ${nodes[0]} fail, which points at that node.`;
  const isAlone = clients.length === 1 && quiet.every((pod) => !sameEntity(cluster.workloadOf(pod), clients[0]!));
  return isAlone ? `Its other clients log no failure, which points at the settings of ${clients[0]!.name}.` : '';
}

function asNoise(calls: NonEmpty<FailedCall>, isHurt: boolean, cluster: Cluster): Draft['harmless'] {
  const seen = seenIn(calls);
  if (!calls[0].target) return { why: 'Nothing that it may call is seen to be broken.', unless: 'explained' };
  if (isHurt || cluster.chosen) return undefined;
  if (countOf(seen) < 5 || (durationOf(seen) ?? Infinity) < seconds(30))
    return { why: 'A few calls failed, and the client is ready.', unless: 'explained' };
  return seen.every((each) => sinceItStarted(each, cluster))
    ? {
        why: 'The client has logged it since it started and is ready, and the target has no defect.',
        unless: 'explained',
      }
    : undefined;
}
