// Checks `ovs-ofctl dump-groups` and `dump-flows` against what the load balancers should be.
// ovn-controller turns each Service port into a flow that selects a group, with a bucket for each backend.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, maxBy } from '../../model/collections.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { arrayAt, numberAt, stringAt } from '../../model/json.ts';
import type { PastedLine } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf } from '../../model/words.ts';
import { nodeOfOutput } from './context.ts';

export interface DatapathGap {
  node?: string;
  /** Completes "Its datapath has …". */
  description: string;
  evidence: Evidence[];
  /** Known only from another chassis, which may differ for good reasons. */
  byComparison: boolean;
}

interface Dump {
  node?: string;
  /** The header line, if nothing was filtered out after it. */
  whole?: PastedLine;
  groups: { id: string; backends: string[]; line: PastedLine }[];
  flows: PastedLine[];
  wholeFlows?: PastedLine;
}

const BACKEND = /nat\(dst=([^),]+)/g;
// Each node reaches its own host-network backends through these addresses.
const MASQUERADE = /^(?:169\.254\.|\[?fd69:)/;
const FILTERED = /\|\s*(?:e?grep|rg|head|tail|awk|sed)\b|table=/;

export function datapathGaps(cluster: Cluster): DatapathGap[] {
  const dumps = readDumps(cluster);
  if (dumps.length === 0) return [];
  const balancers = expectedBalancers(cluster);
  return dumps.flatMap((dump) => {
    const others = dumps.filter((other) => other !== dump);
    const gaps = [
      ...danglingFlows(dump),
      ...balancers.flatMap((balancer) => missingGroup(dump, balancer) ?? missingFlow(dump, balancer) ?? []),
    ];
    return gaps.length > 0 || balancers.length > 0 ? gaps : missingBeside(dump, others);
  });
}

function readDumps(cluster: Cluster): Dump[] {
  const lines = cluster.pastes.flatMap((paste) =>
    paste.filter(({ text }) =>
      /^\s*(?:group_id=\d|cookie=0x\w+, ?duration|[A-Z]{4,5}_(?:GROUP_DESC|FLOW) reply)/.test(text),
    ),
  );
  const byNode = groupBy(lines, ({ source }) => nodeOfOutput(source, cluster) ?? `\0${source.file}`);
  return [...byNode].map(([node, own]) => {
    const header = (kind: string): PastedLine | undefined =>
      own.find(({ text, source }) => text.includes(`_${kind} reply`) && !FILTERED.test(source.command ?? ''));
    const groups = own.flatMap((line) => {
      const id = /^\s*group_id=(\d+)/.exec(line.text)?.[1];
      return id ? [{ id, line, backends: [...line.text.matchAll(BACKEND)].map(([, backend]) => backend!) }] : [];
    });
    const flows = own.filter(({ text }) => text.includes('cookie=0x'));
    return {
      node: node.startsWith('\0') ? undefined : node,
      groups,
      flows,
      whole: header('GROUP_DESC'),
      wholeFlows: header('FLOW'),
    };
  });
}

function gap({ node }: Dump, description: string, evidence: Evidence[], byComparison = false): DatapathGap {
  return { node, description, evidence, byComparison };
}

function missingGroup(dump: Dump, { name, backends, evidence }: Balancer): DatapathGap | undefined {
  const shared = (group: Dump['groups'][number]): number =>
    backends.filter((each) => group.backends.includes(each)).length;
  const best = maxBy(dump.groups, shared);
  if (!best || shared(best) === 0) {
    return dump.whole && gap(dump, `no group for ${name} (${listOf(backends)})`, [dump.whole.cite(), evidence]);
  }
  const absent = backends.filter((backend) => !best.backends.includes(backend));
  const substitutes = best.backends.filter((backend) => MASQUERADE.test(backend)).length;
  if (absent.length <= substitutes) return undefined;
  return gap(dump, `no bucket for ${listOf(absent)} in group ${best.id}, which serves ${name}`, [
    best.line.cite(),
    evidence,
  ]);
}

function missingFlow(dump: Dump, { name, address, evidence }: Balancer): DatapathGap | undefined {
  if (!dump.wholeFlows || !address || address.includes(':')) return undefined;
  // Newer versions match the address in a register.
  const inHex = `0x${Buffer.from(address.split('.').map(Number)).toString('hex').replace(/^0/, '')}`;
  const exact = new RegExp(`=(?:${address.replaceAll('.', '\\.')}|${inHex})\\b`);
  if (dump.flows.some(({ text }) => exact.test(text))) return undefined;
  return gap(dump, `no flow for ${name}`, [dump.wholeFlows.cite(), evidence]);
}

function danglingFlows(dump: Dump): DatapathGap[] {
  const { whole, groups, flows } = dump;
  const ids = new Set(groups.map(({ id }) => id));
  return flows.flatMap((flow) => {
    const id = /\bgroup:(\d+)/.exec(flow.text)?.[1];
    return whole && id && !ids.has(id)
      ? [gap(dump, `no group ${id}, though a flow uses it`, [flow.cite(), whole.cite()])]
      : [];
  });
}

function missingBeside(dump: Dump, others: readonly Dump[]): DatapathGap[] {
  const { whole } = dump;
  const present = new Set(dump.groups.flatMap(({ backends }) => backends));
  return others.slice(0, 1).flatMap((other) =>
    other.groups.flatMap(({ backends, line }) => {
      const absent = backends.filter((backend) => !present.has(backend) && !MASQUERADE.test(backend));
      if (!whole || absent.length === 0) return [];
      const description = `no bucket for ${listOf(absent)}, which ${other.node ?? 'another chassis'} has`;
      return [gap(dump, description, [whole.cite(), line.cite()], true)];
    }),
  );
}

export interface Balancer {
  name: string;
  /** The virtual address, without its port. */
  address?: string;
  /** `IP:PORT`, with an IPv6 address in brackets. */
  backends: string[];
  evidence: Evidence;
}

function expectedBalancers(cluster: Cluster): Balancer[] {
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
