// Which Service is an application's front door, when no route or load balancer says so.
import { isExposed } from '../../kube/service.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import { isTelemetry } from '../shared/components.ts';
import { allRoutes, callersOf, clientOf, isOwnService, isSideCall } from '../shared/traffic/clients.ts';
import { namesakeOf } from '../shared/traffic/near-miss.ts';

/**
 * Its workload calls others, nothing calls it, and its namespace has no other way in. Its callers are then outside
 * the input: in another namespace, or behind a port-forward.
 */
export function isEntry(service: Entity, cluster: Cluster): boolean {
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
