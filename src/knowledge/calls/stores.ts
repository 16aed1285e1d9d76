// Which workloads are databases and brokers, for errors that name the product and no host.
import { productIn, PRODUCTS, type Product } from '../../formats/call-error.ts';
import { declaredPorts, ownContainersOf, portsOf } from '../../kube/service.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { reference, type Entity } from '../../model/entity.ts';
import { isTelemetry } from '../shared/components.ts';
import { allClients, clientOf, type Client } from '../shared/traffic/clients.ts';
import { servicesOf } from '../shared/traffic/near-miss.ts';

/** By its ports or its image; by its name where the input shows neither. */
export function productOf({ spec, workload }: Client): Product | undefined {
  const containers = ownContainersOf(spec);
  const ports = declaredPorts(containers).map(({ port }) => port);
  const byPort = (Object.keys(PRODUCTS) as Product[]).find((product) =>
    PRODUCTS[product].ports.some((port) => ports.includes(port)),
  );
  const name = containers[0]?.string('image')?.split('/').at(-1) ?? workload.name;
  return (
    byPort ??
    (/exporter|operator|client|admin|backup|express|commander|-ui\b/.test(name) || isTelemetry(name)
      ? undefined
      : productIn(name))
  );
}

export function storesOf(product: Product, namespace: string | undefined, cluster: Cluster): Client[] {
  return cluster.derive(storesByProduct).get(`${product}/${namespace}`) ?? [];
}

function storesByProduct(cluster: Cluster): Map<string, Client[]> {
  return groupBy(cluster.derive(allClients), (each) => `${productOf(each)}/${each.workload.namespace}`);
}

/** The Services through which a client may reach that product: those that it names, else all in its namespace. */
export function storeServicesFor(client: Entity | undefined, product: Product, cluster: Cluster): Entity[] {
  const { pattern, ports } = PRODUCTS[product];
  const named = (clientOf(client, cluster)?.calls ?? []).filter(({ setting, scheme, host, port, service }) => {
    const offered = service && cluster.get(service);
    const numbers = [port, ...(offered ? portsOf(offered).map((each) => each.port) : [])];
    return pattern.test(`${setting.name} ${scheme} ${host}`) || ports.some((each) => numbers.includes(each));
  });
  if (named.length > 0) return named.flatMap(({ service }) => service ?? []);
  return storesOf(product, client?.namespace, cluster).flatMap(({ pods }) =>
    servicesOf(pods[0], cluster).map(reference),
  );
}
