// What the load balancers should be: as the northbound database lists them, or else as the Services' endpoints do.
import type { Cluster } from '../../model/cluster.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { arrayAt, numberAt, stringAt } from '../../model/json.ts';
import type { PastedLine } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';

export interface Balancer {
  name: string;
  /** The virtual address, without its port. */
  address?: string;
  /** `IP:PORT`, with an IPv6 address in brackets. */
  backends: string[];
  evidence: Evidence;
}

export function expectedBalancers(cluster: Cluster): Balancer[] {
  const listed = cluster.pastes.flatMap((lines) => lines.flatMap(listedBalancer));
  return listed.length > 0 ? listed : cluster.all('Endpoints').flatMap((each) => serviceBalancers(each, cluster));
}

const TARGET = String.raw`(?:[\d.]+|\[[\da-f:]+\]):\d+`;
// A row of `ovn-nbctl lb-list`; a balancer's further addresses have no id or name.
const LISTED = new RegExp(String.raw`(?:^|\s)(?:tcp|udp|sctp)\s+(${TARGET})\s+(${TARGET}(?:,${TARGET})*)\s*$`);

function listedBalancer(line: PastedLine): Balancer[] {
  const [, vip, backends] = LISTED.exec(line.text) ?? [];
  // A balancer of one node's router or switch is on no other chassis.
  if (!vip || !backends || /_node_|169\.254\./.test(line.text)) return [];
  const address = vip.replace(/^\[|\]?:\d+$/g, '');
  return [{ name: vip, address, backends: backends.split(','), evidence: line.cite() }];
}

function serviceBalancers(endpoints: Resource, cluster: Cluster): Balancer[] {
  const service = cluster.get(entity('Service', endpoints.name, endpoints.namespace));
  const address = service?.string('spec', 'clusterIP');
  // Cluster DNS, like a Service with a local policy, is sent to the node's own backend only.
  const isLocal = service?.string('spec', 'internalTrafficPolicy') === 'Local' || endpoints.name === 'dns-default';
  if (address === 'None' || isLocal || (!service && endpoints.name !== 'kubernetes')) return [];
  const name = `the Service ${qualifiedName(endpoints)}${address ? ` at ${address}` : ''}`;
  return endpoints.array('subsets').flatMap((subset) => {
    const hosts = arrayAt(subset, 'addresses').flatMap((each) => stringAt(each, 'ip') ?? []);
    return arrayAt(subset, 'ports').flatMap((port) => {
      const backends = hosts.map((host) => `${host.includes(':') ? `[${host}]` : host}:${numberAt(port, 'port')}`);
      return backends.length > 0 ? [{ name, address, backends, evidence: endpoints.cite() }] : [];
    });
  });
}
