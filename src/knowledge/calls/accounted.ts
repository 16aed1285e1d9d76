// Which failed calls already have a finding, so that the diagnoses of DNS and of the datapath leave them alone.
import type { Cluster } from '../../model/cluster.ts';
import { remembered } from '../../model/collections.ts';
import { entityKey, type Entity } from '../../model/entity.ts';
import type { Observation, Sighting } from '../../model/observation.ts';
import { hasNoEndpoints, podsBehind } from '../shared/traffic/backends.ts';
import { allFailedCalls, isLookup } from '../shared/traffic/failed-calls.ts';
import { deniedConnections } from '../shared/traffic/policies.ts';
import { portMismatches } from '../shared/traffic/service-ports.ts';
import { misaddressedCalls } from './misaddressed.ts';
import { podsWithoutDns } from './pod-dns.ts';
import { missingServices } from './service-missing.ts';

/** Whether it is evidence of a defect in its client's settings, or of a policy. */
export function isClientsOwn({ first }: Observation, cluster: Cluster): boolean {
  return cluster.derive(clientsOwn).has(first);
}

function leadsNowhere(target: Entity, cluster: Cluster): boolean {
  const service = cluster.get(target);
  const mismatches = service ? portMismatches(service, podsBehind(target, cluster), false, cluster) : [];
  return hasNoEndpoints(target, cluster) || mismatches.some(({ certainty }) => certainty !== 'possible');
}

function clientsOwn(cluster: Cluster): Set<Sighting> {
  const drafts = [misaddressedCalls, podsWithoutDns, missingServices].flatMap((find) => cluster.derive(find));
  const denied = cluster.derive(deniedConnections).flatMap(({ seen }) => seen);
  return new Set([...drafts.flatMap(({ basis = [] }) => basis), ...denied].map(({ first }) => first));
}

export function isAccountedFor(seen: Observation, cluster: Cluster): boolean {
  return isClientsOwn(seen, cluster) || cluster.derive(ofTheirTarget).has(seen.first);
}

/** Calls to a Service that leads to no pod, and look-ups that failed while an application was being set up. */
function ofTheirTarget(cluster: Cluster): Set<Sighting> {
  const verdicts = new Map<string, boolean>();
  const isBroken = (target: Entity): boolean =>
    remembered(verdicts, entityKey(target), () => leadsNowhere(target, cluster));
  const calls = cluster.derive(allFailedCalls).filter((call) => {
    const { client, target, goesOn, reason, seen } = call;
    if (!client || target?.kind !== 'Service' || seen.source.chosen) return false;
    if (!goesOn) return reason === 'no-such-host' || (!isLookup(call) && seen.count <= 10);
    return (!isLookup(call) || cluster.get(target)?.string('spec', 'clusterIP') === 'None') && isBroken(target);
  });
  return new Set(calls.map(({ seen }) => seen.first));
}
