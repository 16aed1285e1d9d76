// From a workload to the Services that it calls.
import { lookUp } from '../graph/state.ts';
import { howTheyFail } from '../knowledge/calls/failing.ts';
import { endpointsOf, hasNoEndpoints, podsBehind } from '../knowledge/shared/traffic/backends.ts';
import { clientOf, isLogged, isOwnService, isSideCall } from '../knowledge/shared/traffic/clients.ts';
import { dnsService } from '../knowledge/shared/traffic/dns-service.ts';
import { failingCallsOf, failingCallsTo, type FailedCall } from '../knowledge/shared/traffic/failed-calls.ts';
import { blocksDns, denyingService, peerOf } from '../knowledge/shared/traffic/policies.ts';
import { offers } from '../knowledge/shared/traffic/service-ports.ts';
import { isReady } from '../kube/pod.ts';
import { citeSetting } from '../kube/settings.ts';
import { groupBy } from '../model/collections.ts';
import { entity, entityKey, sameEntity, type Entity } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Finding } from '../model/report.ts';
import { addDenial, walkService } from './service.ts';
import { broken, sound, unknown, type HopOutcome, type Walk } from './walk.ts';

/** A longer path would not be read, so further calls are only counted. */
const MOST_HOPS = 400;

interface Call {
  service: Entity;
  port?: number;
  /** The setting that names it, if one does. */
  setting?: string;
  cite(): Evidence;
}

function namesBoth({ id, entities }: Finding, target: Entity, client?: Entity): boolean {
  const names = (wanted: Entity): boolean => entities.some((each) => sameEntity(each, wanted));
  return id === 'calls/failing' && sameEntity(entities[0] ?? entity('', ''), target) && (!client || names(client));
}

/** The failures that clients log, or that a person pasted, of requests to where the path starts. */
export function addRequests(walk: Walk, target: Entity): void {
  const [call] = failingCallsTo(target, walk.cluster);
  if (!call) return;
  const says = `requests${call.client ? ` from ${call.client.name}` : ''} ${howTheyFail(call)}`;
  walk.add('requests', target, broken(says, call.seen.last.evidence[0]), {
    takes: (finding) => namesBoth(finding, target),
  });
}

export function followCalls(walk: Walk): void {
  for (const workload of walk.callers.splice(0)) addCalls(walk, workload);
}

function addCalls(walk: Walk, workload: Entity): void {
  const { cluster } = walk;
  const client = clientOf(workload, cluster);
  if (!client) return;
  const failing = failingCallsOf(workload, cluster);
  const configured = client.calls.flatMap((call): Call[] => {
    const { service, port, setting, host } = call;
    if (!service || isSideCall(call) || isOwnService(service, workload, cluster)) return [];
    return [{ service, port, setting: setting.name, cite: () => citeSetting(setting, host) }];
  });
  const logged = failing.flatMap(({ target, port, seen }): Call[] =>
    target?.kind === 'Service' ? [{ service: target, port, cite: () => seen.last.evidence[0] }] : [],
  );
  const calls = [...groupBy([...configured, ...logged], ({ service }) => entityKey(service)).values()];
  if (calls.length === 0) return;
  const dnsPolicy = blocksDns(client, cluster);
  if (dnsPolicy) addDenial(walk, { policy: dnsPolicy, direction: 'Egress', what: `DNS queries of ${workload.name}` });
  addDns(walk);
  const [pod] = client.pods;
  for (const [call] of calls) {
    if (walk.hops.length >= MOST_HOPS) {
      walk.unfollowed++;
      continue;
    }
    const { service, port } = call;
    const failure = failing.find(({ target }) => target && sameEntity(target, service));
    const outcome = callState(walk, workload, call, failure);
    const isMisaddressed = ({ defect }: Finding): boolean =>
      /^client-(?:address|port)$/.test(defect?.type ?? '') &&
      sameEntity(defect!.object, workload) &&
      outcome.state !== 'sound';
    walk.depth++;
    walk.add('call', workload, outcome, {
      takes: (finding) => namesBoth(finding, service, workload) || isMisaddressed(finding),
    });
    if (cluster.get(service)) {
      const isOnHost = pod.at('spec', 'hostNetwork') === true;
      const denial = isOnHost ? undefined : denyingService(peerOf(pod, cluster), service, port, cluster);
      walkService(walk, service, { from: workload, port, denial });
      followCalls(walk);
    }
    walk.depth--;
  }
}

function callState(walk: Walk, from: Entity, call: Call, failure: FailedCall | undefined): HopOutcome {
  const { service, port, setting } = call;
  const name = service.namespace === from.namespace ? service.name : `${service.name}.${service.namespace}`;
  const calls = `calls ${name}${port ? `:${port}` : ''}${setting ? ` (${setting})` : ''}`;
  const known = lookUp(service, walk.cluster);
  // A setting may be left over and never used; the log shows whether it is.
  const isUnused = !failure && isLogged(from, walk.cluster);
  const wrong = (says: string, proof: Evidence): HopOutcome =>
    isUnused
      ? unknown(`${says}; its log shows no such call`, walk.toGet(service.namespace, 'Service'), call.cite(), proof)
      : broken(says, call.cite(), proof);
  if (known.is === 'absent') return wrong(`${calls}, and there is no such Service`, known.proof);
  if (known.is === 'present' && !offers(known.value, { from, port }))
    return wrong(`${calls}, a port that the Service does not offer`, known.value.cite('spec', 'ports'));
  if (failure) return broken(`${calls}; the calls ${howTheyFail(failure)}`, failure.seen.last.evidence[0]);
  if (known.is === 'present') return sound(calls, call.cite());
  return unknown(`${calls}, which is not in the input`, walk.toGet(service.namespace, 'Service'), call.cite());
}

function addDns(walk: Walk): void {
  const { cluster } = walk;
  const service = cluster.derive(dnsService);
  if (!walk.isFirstVisit(service, 'dns')) return;
  const listed = endpointsOf(service, cluster);
  const pods = podsBehind(service, cluster);
  const cited = listed?.cite() ?? (pods.find(isReady) ?? pods[0])?.condition('Ready')?.cite();
  let outcome = unknown("the input does not show the cluster's DNS", walk.toGet(service.namespace, 'Service', 'Pod'));
  if (cited && hasNoEndpoints(service, cluster)) outcome = broken('has no ready pod', cited);
  else if (cited && (listed || pods.some(isReady))) outcome = sound('has a ready pod', cited);
  walk.add('dns', service, outcome);
}
