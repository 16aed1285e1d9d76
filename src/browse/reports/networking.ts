import { distinct } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { isObject, valueAt, type Json, type JsonObject } from '../../model/json.ts';
import { nodeRoles } from '../columns/cluster.ts';
import { column, textColumn, wide, type Column } from '../columns/column.ts';
import { annotationOf, asText, nameOf, parseEmbeddedJson } from '../fields.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import { readText } from '../store/file-content.ts';
import { printRecords, type ListingOptions } from './listing.ts';

/** The values in the first of these annotations that a node has: versions name and shape them differently. */
function annotated(name: string, keys: string[]): Column {
  return column(name, (node) => {
    const text = keys.map((key) => annotationOf(node, `k8s.ovn.org/${key}`)).find(Boolean) ?? '';
    const value = parseEmbeddedJson(text);
    return typeof value === 'object' ? leaves(valueAt(value, 'default') ?? value).join(',') : text;
  });
}

function leaves(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(leaves);
  return isObject(value) ? Object.values(value).flatMap(leaves) : [asText(value)];
}

function gatewayAddresses(node: JsonObject): string {
  const gateway = valueAt(parseEmbeddedJson(annotationOf(node, 'k8s.ovn.org/l3-gateway-config')), 'default');
  return leaves(valueAt(gateway, 'next-hops') ?? valueAt(gateway, 'next-hop')).join(',');
}

const OVN_VIEWS = {
  subnets: [
    annotated('Node Subnet', ['node-subnets']),
    annotated('Node GW-Router-IP', ['node-gateway-router-lrp-ifaddrs', 'node-gateway-router-lrp-ifaddr']),
    annotated('Node Transit-Switch-IP', ['node-transit-switch-port-ifaddr']),
    ...wide(annotated('Node Masquerade-Subnet', ['node-masquerade-subnet'])),
  ],
  hostnetinfo: [
    annotated('Host IP-Addresses', ['host-cidrs', 'host-addresses']),
    annotated('Primary IF-Address', ['node-primary-ifaddr']),
    column('Host Gateway-IP', gatewayAddresses),
    ...wide(annotated('Host Encap-IPs', ['node-encap-ips'])),
  ],
  extrainfo: [
    annotated('Node ID', ['node-id']),
    annotated('Node Chassis-ID', ['node-chassis-id']),
    ...wide(
      annotated('Node Zone-Name', ['zone-name']),
      annotated('Node Remote-Zone-Migrated', ['remote-zone-migrated']),
    ),
  ],
};

export type OvnView = keyof typeof OVN_VIEWS;

/** What OVN-Kubernetes noted on each node. */
export async function ovn(bundle: Bundle, view: OvnView, options: ListingOptions): Promise<Reply> {
  const nodes = bundle.objects('Node');
  if (nodes.length === 0) throw new UsageError('nodes were not gathered.');
  const columns = OVN_VIEWS[view].filter(({ cell }) => nodes.some((node) => cell(node, undefined)));
  if (columns.length === 0)
    throw new UsageError(
      'no node has these k8s.ovn.org annotations, so this is probably not an OVN-Kubernetes cluster.',
    );
  return printRecords(bundle, nodes, [column('Host/Node', nameOf), column('Role', nodeRoles), ...columns], options);
}

export interface BackendOptions extends ListingOptions {
  /** Left out, all namespaces but OpenShift's own. */
  namespace?: string;
  includeOpenshift?: boolean;
}

const BACKEND = /^backend (be_\w+):([^:\s]+):(\S+)\r?\n((?:[ \t].*\n|\r?\n)*)/gm;
const SERVER = /^\s*server (?:pod:[^:]+|ept):([^:]+):([^:]*):\S*?(\d+) /gm;
const TERMINATIONS: Record<string, string> = {
  be_http: 'http',
  be_edge_http: 'edge',
  be_secure: 'reencrypt',
  be_tcp: 'passthrough',
};

/** The routes in each router's haproxy.config. */
export async function haproxyBackends(bundle: Bundle, options: BackendOptions): Promise<Reply> {
  const files = await bundle.files('ingress_controllers', ({ path }) => path.endsWith('/haproxy.config'));
  if (files.length === 0) throw new UsageError("the routers' haproxy.config was not gathered.");
  const backends = new Map<string, JsonObject>();
  for (const file of files) {
    const [ingressController, router] = file.path.split('/').slice(-3);
    for (const [, type = '', namespace = '', name, body = ''] of (await readText(bundle, file)).matchAll(BACKEND)) {
      if (
        options.namespace
          ? namespace !== options.namespace
          : !options.includeOpenshift && namespace.startsWith('openshift-')
      )
        continue;
      const backend = {
        namespace,
        name,
        ingressController,
        ...serversIn(body),
        termination: TERMINATIONS[type] ?? type,
      };
      // The routers of one controller should agree; where they do not, each version gets a row.
      const key = JSON.stringify(backend);
      backends.set(key, {
        ...backend,
        routers: [backends.get(key)?.routers, router].filter(Boolean).map(asText).join(','),
      });
    }
  }
  const columns = ['namespace', 'name', 'ingressController', 'services', 'port', 'termination'].map((key) =>
    textColumn(key, key),
  );
  const answer = await printRecords(
    bundle,
    [...backends.values()],
    [...columns, ...wide(textColumn('Servers', 'servers'), textColumn('Routers', 'routers'))],
    options,
  );
  const mayHide = backends.size === 0 && !options.namespace && !options.includeOpenshift;
  return mayHide
    ? { ...answer, notes: ["No backends outside OpenShift's own namespaces; see --include-openshift."] }
    : answer;
}

function serversIn(backend: string): JsonObject {
  const servers = [...backend.matchAll(SERVER)];
  return {
    services: distinct(servers.map(([, service]) => service)).join(','),
    port: distinct(servers.map(([, , portName, port]) => (portName ? `${portName}(${port})` : port))).join(','),
    servers: servers.length,
  };
}
