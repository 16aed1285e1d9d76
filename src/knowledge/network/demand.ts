// Whether anything wants a Service. One that leads nowhere is a fault only if something does.
import { isExposed, portsOf } from '../../kube/service.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { isPlatform, isTelemetry } from '../shared/components.ts';
import { howOften } from '../shared/noise.ts';
import type { Backends } from '../shared/traffic/backends.ts';
import {
  allRoutes,
  callersOf,
  clientOf,
  hidesCallers,
  isOwnService,
  isSideCall,
  type Caller,
} from '../shared/traffic/clients.ts';
import { failingCallsOf, failingCallsTo, isLookup, isVague, seenIn } from '../shared/traffic/failed-calls.ts';
import { namesakeOf } from '../shared/traffic/near-miss.ts';
import type { PortMismatch } from '../shared/traffic/service-ports.ts';

// The labels and annotations of workloads that are scaled up again at the first request.
const WAKES_ON_DEMAND = /idling\.alpha\.openshift\.io|knative\.dev|keda\.sh/;

/** Who wants a Service, or one of its ports. */
export interface Demand {
  callers: readonly Caller[];
  /** Failing calls that name it. */
  failing: Observation[];
  /** A route to it fails, or one of its callers logs failing calls and names no target. */
  callersFail: boolean;
  /** Its callers are outside the input, by its type or its place in the application. */
  isExposed: boolean;
}

export function demandFor(target: Entity, cluster: Cluster, dialled?: PortMismatch['dialled']): Demand {
  const service = cluster.get(target);
  const isOnlyPort = !dialled || !service || portsOf(service).length === 1;
  const wants = ({ port }: { port?: number | string }): boolean =>
    port === undefined ? isOnlyPort : !dialled || dialled.includes(port);
  const callers = callersOf(target, cluster).filter((caller) => (isOnlyPort && caller.backend) || wants(caller));
  const failing = failingCallsTo(target, cluster).filter((call) => wants(call) && !(dialled && isLookup(call)));
  return {
    callers,
    failing: seenIn(failing),
    callersFail: callers.some(
      ({ from }) => failingCallsTo(from, cluster).length > 0 || failingCallsOf(from, cluster).some(isVague),
    ),
    isExposed:
      isOnlyPort &&
      service !== undefined &&
      (isExposed(service) ? !isTelemetry(target.name) : isEntry(target, cluster)),
  };
}

export function isWanted(
  service: Entity,
  demand: Demand,
  { variant, strandsPods, defect }: Backends,
  cluster: Cluster,
): boolean {
  if (demand.failing.length > 0 || demand.callersFail) return true;
  const objects = [cluster.get(service), defect && cluster.get(defect.object)];
  if (
    isPlatform(service.namespace) ||
    objects.some((each) => WAKES_ON_DEMAND.test(JSON.stringify(each?.at('metadata') ?? '')))
  )
    return false;
  // A route that was left behind with its Service, when the workload was removed, does not show that it is used.
  if (demand.callers.some(({ call }) => call !== undefined || variant !== 'no-pods' || !defect)) return true;
  if (variant === 'selector-mismatch')
    return demand.isExposed || (strandsPods === true && hidesCallers(service.namespace, cluster));
  const wasJustStopped = (): boolean =>
    cluster
      .events(defect!.object)
      .some(({ message, end }) => /^Scaled down .* to 0\b/.test(message) && (cluster.age(end) ?? 0) <= minutes(30));
  return variant === 'scaled-to-zero' && hidesCallers(service.namespace, cluster) && wasJustStopped();
}

export function demandInWords({ callers, failing }: Demand, calls: Observation[]): string {
  const names = distinct(callers.map(({ from }) => `${from.kind} ${from.name}`));
  const seen = [...calls, ...failing];
  return [
    names.length > 0 ? ` ${listOf(names)} ${names.length === 1 ? 'names' : 'name'} it.` : '',
    seen.length > 0 ? ` Its clients failed ${howOften(seen)}.` : '',
  ].join('');
}

/**
 * Whether it is the application's front door, though no route or load balancer says so: its workload calls others,
 * nothing calls it, and its namespace has no other way in. Its callers are then outside the input, as behind a
 * port-forward.
 */
function isEntry(service: Entity, cluster: Cluster): boolean {
  if (isTelemetry(service.name) || callersOf(service, cluster).length > 0) return false;
  if (cluster.derive(namespacesWithAWayIn).has(service.namespace)) return false;
  const client = clientOf(namesakeOf(service, cluster)?.workload, cluster);
  return (client?.calls ?? []).some(
    (call) =>
      call.service &&
      cluster.get(call.service) &&
      !isSideCall(call) &&
      !isOwnService(call.service, client!.workload, cluster),
  );
}

function namespacesWithAWayIn(cluster: Cluster): Set<string | undefined> {
  const ways = [...cluster.derive(allRoutes), ...cluster.all('Service').filter(isExposed)];
  return new Set(ways.map(({ namespace }) => namespace));
}
