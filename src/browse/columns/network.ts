import { formatSelector } from '../../kube/selector.ts';
import { distinct } from '../../model/collections.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { joinOrNone, NONE, objectsAt, pairsAt, textAt, textsAt } from '../fields.ts';
import { AGE, column, firstFew, NAME, optionalColumn, textColumn, wide, type ColumnSets } from './column.ts';

function loadBalancerAddresses(object: JsonObject): string[] {
  const points = objectsAt(object, 'status', 'loadBalancer', 'ingress');
  return distinct(points.map((point) => textAt(point, 'ip') || textAt(point, 'hostname'))).sort();
}

function externalAddress(service: JsonObject): string {
  const type = textAt(service, 'spec', 'type');
  const fixed = textsAt(service, 'spec', 'externalIPs');
  if (type === 'ExternalName') return textAt(service, 'spec', 'externalName');
  if (type === 'LoadBalancer') return [...loadBalancerAddresses(service), ...fixed].join(',') || '<pending>';
  return joinOrNone(fixed);
}

function servicePorts(service: JsonObject): string {
  const ports = objectsAt(service, 'spec', 'ports').map((port) => {
    const numbers = [textAt(port, 'port'), textAt(port, 'nodePort')].filter(Boolean);
    return `${numbers.join(':')}/${textAt(port, 'protocol') || 'TCP'}`;
  });
  return joinOrNone(ports);
}

function endpointAddresses(endpoints: JsonObject): string {
  const subsets = objectsAt(endpoints, 'subsets');
  const addresses = subsets.flatMap((subset) => {
    const ips = objectsAt(subset, 'addresses').map((address) => textAt(address, 'ip'));
    const ports = objectsAt(subset, 'ports').map((port) => textAt(port, 'port'));
    const hosts = ips.map((ip) => (ip.includes(':') ? `[${ip}]` : ip));
    return ports.length === 0 ? ips : ports.flatMap((port) => hosts.map((host) => `${host}:${port}`));
  });
  return subsets.length === 0 ? NONE : firstFew(addresses);
}

function slicePorts(slice: JsonObject): string {
  return (
    firstFew(objectsAt(slice, 'ports').map((port) => textAt(port, 'port') || textAt(port, 'name') || '*')) || '<unset>'
  );
}

function sliceAddresses(slice: JsonObject): string {
  return firstFew(objectsAt(slice, 'endpoints').flatMap((endpoint) => textsAt(endpoint, 'addresses'))) || '<unset>';
}

function ingressHosts(ingress: JsonObject): string {
  const hosts = objectsAt(ingress, 'spec', 'rules').map((rule) => textAt(rule, 'host'));
  return firstFew(hosts.filter(Boolean)) || '*';
}

export const NETWORK_COLUMNS: ColumnSets = {
  services: [
    NAME,
    textColumn('Type', 'spec', 'type'),
    optionalColumn('Cluster-IP', 'spec', 'clusterIP'),
    column('External-IP', externalAddress),
    column('Port(s)', servicePorts),
    AGE,
    ...wide(column('Selector', (service) => joinOrNone(pairsAt(service, 'spec', 'selector')))),
  ],
  endpoints: [NAME, column('Endpoints', endpointAddresses), AGE],
  'endpointslices.discovery.k8s.io': [
    NAME,
    textColumn('AddressType', 'addressType'),
    column('Ports', slicePorts),
    column('Endpoints', sliceAddresses),
    AGE,
  ],
  'ingresses.networking.k8s.io': [
    NAME,
    optionalColumn('Class', 'spec', 'ingressClassName'),
    column('Hosts', ingressHosts),
    column('Address', (ingress) => loadBalancerAddresses(ingress).join(',')),
    column('Ports', (ingress) => (objectsAt(ingress, 'spec', 'tls').length > 0 ? '80, 443' : '80')),
    AGE,
  ],
  'ingressclasses.networking.k8s.io': [
    NAME,
    textColumn('Controller', 'spec', 'controller'),
    column('Parameters', (ingressClass) => {
      const [kind, group, name] = ['kind', 'apiGroup', 'name'].map((key) =>
        textAt(ingressClass, 'spec', 'parameters', key),
      );
      return kind ? `${kind}${group ? `.${group}` : ''}/${name}` : NONE;
    }),
    AGE,
  ],
  'networkpolicies.networking.k8s.io': [
    NAME,
    column('Pod-Selector', (policy) => formatSelector(valueAt(policy, 'spec', 'podSelector')) || NONE),
    AGE,
  ],
};
