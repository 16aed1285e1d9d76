import { isUnwell } from '../../kube/pod.ts';
import { isProxied } from '../../kube/service.ts';
import { citeSetting } from '../../kube/settings.ts';
import { podSpecOf, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, qualifiedName, type Entity } from '../../model/entity.ts';
import { THE_CLUSTER, type Need } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import { listOf } from '../../model/words.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { isComponent } from '../shared/components.ts';
import { fieldName, patch, pathIn } from '../shared/defects.ts';
import { countOf } from '../shared/episodes.ts';
import { howOften } from '../shared/noise.ts';
import { allClients, clientOf, isOwnService, isSideCall, type Client } from '../shared/traffic/clients.ts';
import { failingCalls, failingCallsOf, isLookup, seenIn, type FailedCall } from '../shared/traffic/failed-calls.ts';
import { USUAL_CLUSTER_DNS } from '../shared/traffic/failed-requests.ts';
import { blocksDns } from '../shared/traffic/policies.ts';
import { misaddressedCalls } from './misaddressed.ts';
import { missingServices } from './service-missing.ts';

export const podDns = defineDiagnosis({
  id: 'calls/pod-dns',
  summary: "A workload's DNS settings keep it from resolving the names of Services.",
  component: 'Workload',
  fix: 'Set dnsPolicy to ClusterFirst, or to ClusterFirstWithHostNet on the host network.',
  details:
    '`describe` does not show these settings. There it is inferred when one workload alone cannot resolve Services that ' +
    "exist. Where several cannot, the cluster's DNS is at fault.",
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find: (cluster) => cluster.derive(podsWithoutDns),
});

export function podsWithoutDns(cluster: Cluster): Draft[] {
  const failing = cluster.derive(failingCalls).filter((call) => missesService(call, cluster));
  const isAlone =
    distinct(failing.map(({ client }) => client && entityKey(client))).length === 1 &&
    !cluster.all('Pod').some((pod) => isComponent(pod, 'dns') && isUnwell(pod));
  return cluster.derive(allClients).flatMap((client) => describeClient(client, isAlone, cluster) ?? []);
}

/** Whether it failed to resolve a name that the cluster's DNS has. */
function missesService(call: FailedCall, cluster: Cluster): boolean {
  if (!isLookup(call) || !call.client) return false;
  // gRPC does not say which name it was.
  if (!call.host) return !cluster.derive(explainedByAddress).has(call.seen) && callsServices(call.client, cluster);
  if (call.target?.kind !== 'Service') return false;
  const service = cluster.get(call.target);
  // A headless Service has a record only for its ready pods.
  if (service)
    return isProxied(service) || (cluster.podsOf(service).length > 0 && !cluster.podsOf(service).some(isUnwell));
  const { resolver } = call.seen.fields;
  return call.host.includes('.svc') && typeof resolver === 'string' && !isClusterDns(resolver, cluster);
}

function explainedByAddress(cluster: Cluster): Set<Observation> {
  const drafts = [...cluster.derive(misaddressedCalls), ...cluster.derive(missingServices)];
  return new Set(drafts.flatMap(({ basis = [] }) => basis));
}

function callsServices(workload: Entity, cluster: Cluster): boolean {
  return clientOf(workload, cluster)?.calls.some(({ service }) => service && cluster.get(service)) ?? false;
}

function isClusterDns(server: string, cluster: Cluster): boolean {
  return USUAL_CLUSTER_DNS.test(server) || server.startsWith('127.') || cluster.resolve(server)?.kind === 'Service';
}

interface Bypass {
  at: Part;
  found: string;
  expected: string;
  /** Its own name server may forward to the cluster's. */
  isSure: boolean;
}

/** As the kubelet decides: ClusterFirst on the host's network falls back to Default. */
function bypassOf(spec: Part, cluster: Cluster): Bypass | undefined {
  const at = spec.part('dnsPolicy');
  const policy = at.string() ?? 'ClusterFirst';
  const onHost = spec.at('hostNetwork') === true;
  const expected = onHost ? 'ClusterFirstWithHostNet' : 'ClusterFirst';
  if (policy === 'Default' || (policy === 'ClusterFirst' && onHost))
    return { at, found: policy, expected, isSure: true };
  const servers = spec.parts('dnsConfig', 'nameservers').flatMap((each) => each.string() ?? []);
  const isClusters = (server: string): boolean => isClusterDns(server, cluster);
  if (policy !== 'None' || (servers.some(isClusters) && spec.parts('dnsConfig', 'searches').length > 0))
    return undefined;
  return { at, found: `None, with the name server ${listOf(servers)}`, expected, isSure: !servers.some(isClusters) };
}

function describeClient(client: Client, isAlone: boolean, cluster: Cluster): Draft | undefined {
  const { workload, pods, spec, calls } = client;
  const bypass = [spec, ...pods].map((each) => bypassOf(podSpecOf(each), cluster)).find(Boolean);
  const lookups = failingCallsOf(workload, cluster).filter(isLookup);
  const missed = lookups.filter((call) => missesService(call, cluster));
  const aliases = podSpecOf(spec)
    .parts('hostAliases')
    .flatMap((each) => each.parts('hostnames').map((name) => name.string()));
  const needed = calls.find(
    (call) =>
      call.service &&
      cluster.get(call.service) &&
      !isSideCall(call) &&
      !aliases.includes(call.host) &&
      !isOwnService(call.service, workload, cluster),
  );
  const showsPolicy = [spec, ...pods].some((each) => !each.partial);
  // In a log without times, a few failed look-ups of a ready pod may be those of its start.
  const isCurrent = pods.some(isUnwell) || missed.some(({ seen }) => seen.end !== undefined);
  const isInferred =
    !showsPolicy && isAlone && countOf(seenIn(missed)) > (isCurrent ? 1 : 5) && !blocksDns(client, cluster);
  const isShown = bypass && (lookups.length > 0 || (bypass.isSure && needed && needed.setting.place !== 'file'));
  if (!isShown && !isInferred) return undefined;
  const names = listOf(distinct([...missed.map(({ host }) => host), needed?.host]));
  const path = bypass && pathIn(workload, bypass.at, cluster);
  const nodes = distinct(missed.map(({ seen }) => seen.node)).map((node) => entity('Node', node));
  const subject = `${workload.kind} ${qualifiedName(workload)}`;
  return {
    title: bypass
      ? `${subject} does not use the cluster's DNS: its dnsPolicy is ${bypass.found}`
      : `${subject} alone cannot resolve ${names}, which points at its DNS settings`,
    explanation: `${bypass ? `Only the cluster's DNS knows ${names || 'the names of Services'}.` : 'Those Services exist, and no other workload fails to resolve one.'}${lookups.length > 0 ? ` Look-ups failed ${howOften(seenIn(lookups))}.` : ''}`,
    confidence: bypass && lookups.length > 0 ? 'high' : 'medium',
    basis: seenIn(lookups),
    status: 'active',
    chosen: spec.source.chosen,
    defect: {
      type: 'pod-dns',
      object: workload,
      ...(bypass &&
        path && {
          field: fieldName(path),
          found: bypass.found,
          expected: bypass.expected,
          remedy: patch(cluster, workload, path, bypass.expected),
        }),
    },
    evidence: [
      ...(bypass ? [bypass.at.cite()] : []),
      ...(lookups[0]?.seen.first.evidence ?? []),
      ...(needed ? [citeSetting(needed.setting, needed.host)] : []),
    ],
    entities: [workload],
    breaks: [{ capability: 'calls', of: workload }],
    lacks: bypass
      ? []
      : [{ capability: 'resolves', of: THE_CLUSTER }, ...nodes.map((of): Need => ({ capability: 'proxies', of }))],
    missing: bypass ? undefined : [`the YAML of ${subject}, for its dnsPolicy and dnsConfig`],
    next: [
      {
        command: `${inNamespace(cluster, workload.namespace)} exec ${word(pods[0].name, 'POD')} -- cat /etc/resolv.conf`,
        why: 'shows which name servers it asks',
      },
    ],
  };
}
