// A client's settings name a host or port that no Service has.
import { productIn, PRODUCTS } from '../../formats/call-error.ts';
import { configuredCalls, type ConfiguredCall } from '../../graph/calls.ts';
import { lookUp } from '../../graph/state.ts';
import { serviceStem } from '../../kube/names.ts';
import { isUnwell } from '../../kube/pod.ts';
import { isProxied, portsOf } from '../../kube/service.ts';
import { citeSetting, hasCredentials, settingsOf, type Setting } from '../../kube/settings.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, distinctBy, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName, sameEntity, type Entity } from '../../model/entity.ts';
import type { Defect } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, shellWord } from '../../model/words.ts';
import { describe, inNamespace } from '../shared/commands.ts';
import { fieldName, onObject, patch, pathIn } from '../shared/defects.ts';
import { howOften } from '../shared/noise.ts';
import {
  allClients,
  callersOf,
  isLogged,
  isOwnService,
  isSideCall,
  revisionsOf,
  servicesIn,
  type Client,
} from '../shared/traffic/clients.ts';
import {
  failingCallsOf,
  isLookup,
  isVague,
  seenIn,
  wasPassedOn,
  type FailedCall,
} from '../shared/traffic/failed-calls.ts';
import { isMissingService, isTypoOf } from '../shared/traffic/near-miss.ts';
import { movedPort, offers } from '../shared/traffic/service-ports.ts';
import { isAbsent } from './service-missing.ts';
import { storeServicesFor } from './stores.ts';

export const misaddressed = defineDiagnosis({
  id: 'calls/misaddressed',
  summary: "A workload's configuration names a host that does not exist, or a port that the Service does not offer.",
  component: 'Workload',
  fix: "Correct the host or port in the workload's variables, arguments or ConfigMap.",
  details:
    'Hosts and ports are read from variables, arguments and ConfigMaps, never from Secrets. A name that leads nowhere is ' +
    'only a risk while no call to it fails and no Service was evidently meant, since many settings are never used.',
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find: (cluster) => cluster.derive(misaddressedCalls),
});

export function misaddressedCalls(cluster: Cluster): Draft[] {
  return cluster.derive(allClients).flatMap((client) => {
    const calls = distinctBy(client.calls, ({ host, port }) => `${host}:${port}`);
    const drafts = calls.flatMap((call) => wrongHost(client, call, cluster) ?? wrongPort(client, call, cluster) ?? []);
    return [...drafts, ...strayPorts(client, cluster)];
  });
}

const isLoopback = (host = ''): boolean => /^(?:localhost$|127\.|::1$)/.test(host);

function failuresOf({ workload }: Client, { host, port, service }: ConfiguredCall, cluster: Cluster): FailedCall[] {
  return failingCallsOf(workload, cluster).filter(
    (call) =>
      (call.host === host ||
        (isLoopback(host) && isLoopback(call.host)) ||
        (service && call.target && sameEntity(call.target, service))) &&
      (!call.port || !port || call.port === port),
  );
}

/** What the same setting said in the revision before, if that differs. */
function callBefore({ workload }: Client, call: ConfiguredCall, cluster: Cluster): ConfiguredCall | undefined {
  const [, previous] = revisionsOf(workload, cluster);
  const same =
    previous && call.setting.place !== 'file'
      ? configuredCalls(previous, cluster).filter(({ setting }) => setting.name === call.setting.name)
      : [];
  return same.some(({ host, port }) => host === call.host && port === call.port) ? undefined : same[0];
}

const squashed = (name: string): string =>
  serviceStem(name.toLowerCase().replaceAll('_', '-')).replace(/[^a-z\d]|service$/g, '');
const MOST_COMPARED = 300;

/** The Service that was evidently meant: the one named before, the one that the variable is named after, or one of nearly that name. */
function meantService(client: Client, call: ConfiguredCall, cluster: Cluster): Resource | undefined {
  const before = callBefore(client, call, cluster)?.service;
  const others = servicesIn(client.workload.namespace, cluster)
    .slice(0, MOST_COMPARED)
    .filter(
      (each) => !(call.service && sameEntity(each, call.service)) && !isOwnService(each, client.workload, cluster),
    );
  const subject = squashed(
    call.setting.name.replace(
      /(?:[_.-](?:api|grpc|http|base))?[_.-]?(?:host(?:name)?|addr(?:ess)?|server|endpoint|url|uri)$/i,
      '',
    ),
  );
  const [name = ''] = call.host.split('.');
  const alike = others.filter((each) => each.name === name || (call.service && isTypoOf(name, each.name)));
  return (
    (before && before.name !== call.service?.name ? cluster.get(before) : undefined) ??
    others.find((each) => squashed(each.name) === subject) ??
    maxBy(
      alike,
      (each) => 1000 * Number(offers(each, { from: client.workload, port: call.port })) + each.name.length,
    ) ??
    (call.service && (cluster.derive(servicesByName).get(name) ?? onlyUncalled(others, call, cluster)))
  );
}

/** The one Service that offers this very port, and that nothing calls. Any web server has 80 or 8080. */
function onlyUncalled(services: readonly Resource[], { port }: ConfiguredCall, cluster: Cluster): Resource | undefined {
  if (!port || [80, 443, 8080, 8443].includes(port)) return undefined;
  const offering = services.filter((service) => portsOf(service).some((each) => each.port === port));
  return offering.length === 1 && callersOf(offering[0]!, cluster).length === 0 ? offering[0] : undefined;
}

function servicesByName(cluster: Cluster): Map<string, Resource> {
  return new Map(cluster.all('Service').map((service) => [service.name, service]));
}

function wrongHost(client: Client, call: ConfiguredCall, cluster: Cluster): Draft | undefined {
  const { workload } = client;
  const { host, service, setting } = call;
  const present = service && cluster.get(service);
  if (present && offers(present, { from: workload, port: call.port })) return undefined;
  const named = failuresOf(client, call, cluster).filter((each) => each.reason !== 'server-error');
  const isNowhere = service !== undefined && isAbsent(service, workload.namespace, cluster);
  if (isNowhere && (isMissingService(service, cluster) || isOwnService(service, workload, cluster))) return undefined;
  const vague = failingCallsOf(workload, cluster).filter(isVague);
  const hasChanged = (callBefore(client, call, cluster)?.host ?? host) !== host;
  if (!isNowhere && !present && !hasChanged && named.length + vague.length === 0) return undefined;
  const meant = meantService(client, call, cluster);
  const isOther = meant !== undefined && meant !== present && offers(meant, { from: workload, port: call.port });
  // A host outside the cluster, or another Service, is wrong only if we can say which was meant.
  const isSuspect = (): boolean => {
    if (present) return hasChanged || !squashed(setting.name).includes(squashed(present.name));
    if (named.length > 0 || vague.some(isLookup)) return true;
    // Moving a dependency out of the cluster is a change too, and then the client's log is quiet.
    return hasChanged && (vague.length > 0 || !isLogged(workload, cluster) || host.includes(meant!.name));
  };
  if (!isNowhere && !(isOther && isSuspect())) return undefined;
  const failures = named.length > 0 || !meant ? named : vague;
  const isStranded = meant !== undefined && callersOf(meant, cluster).every(({ from }) => !sameEntity(from, workload));
  const isEvident =
    isStranded && setting.place !== 'file' && (isOther || hasChanged || callersOf(meant, cluster).length === 0);
  const hurts = failures.length > 0 && (meant !== undefined || hasChanged || client.pods.some(isUnwell));
  const isHarmful = !isSideCall(call) && (hurts || isEvident);
  if (!isHarmful && failures.length === 0 && setting.place === 'file') return undefined;
  const expected =
    meant &&
    (meant.namespace && meant.namespace !== workload.namespace ? `${meant.name}.${meant.namespace}` : meant.name);
  const what = isNowhere ? 'and no Service has that name' : `where Service ${meant?.name} was meant`;
  const proof = service && lookUp(service, cluster);
  return {
    ...draftFor(client, setting, failures, cluster),
    title: `${workload.kind} ${qualifiedName(workload)} calls ${host} (${setting.name}), ${what}`,
    explanation: `${setting.name} names the host ${host}.${hasChanged ? ' The revision before named another.' : ''}${meant ? ` Service ${qualifiedName(meant)} is probably the one meant.` : ''}${failed(failures)}`,
    confidence: named.length > 0 && meant ? 'high' : 'medium',
    variant: 'host',
    defect: defectIn('client-address', client, setting, host, expected, cluster),
    evidence: [
      citeSetting(setting, host),
      ...(failures[0]?.seen.first.evidence ?? []),
      ...(meant ? [meant.cite()] : []),
      ...(proof?.is === 'absent' ? [proof.proof] : []),
    ],
    // A setting that is never used must not be blamed for other faults of its pod.
    breaks: isHarmful || failures.length > 0 ? [{ capability: 'calls', of: workload }] : [],
    latent: isHarmful ? undefined : 'Whatever needs that host will fail.',
  };
}

function wrongPort(client: Client, call: ConfiguredCall, cluster: Cluster): Draft | undefined {
  const { workload } = client;
  const service = call.service && cluster.get(call.service);
  if (!service || !call.port || isOwnService(service, workload, cluster)) return undefined;
  const ports = portsOf(service);
  const named = failuresOf(client, call, cluster).filter((each) => !isLookup(each) && each.reason !== 'server-error');
  const vague = failingCallsOf(workload, cluster).filter(isVague);
  // Behind a headless Service, the pods' own ports are dialled, and it need not list them.
  const isUnlisted = ports.length > 0 && ports.every(({ port, target }) => port !== call.port && target !== call.port);
  const isWrong = isProxied(service)
    ? !offers(service, { from: workload, port: call.port })
    : isUnlisted && named.length + vague.length > 0;
  if (!isWrong || movedPort(service, cluster)) return undefined;
  const failures = named.length > 0 ? named : vague;
  const setting = call.portSetting ?? call.setting;
  const before = callBefore(client, call, cluster)?.port;
  const meant =
    ports.find(({ port, target }) => port === before || target === call.port) ??
    maxBy(ports, ({ port = 0 }) => -Math.abs(port - call.port!));
  // A URL without a port may be given one by the program.
  const isStated = setting.value.includes(String(call.port));
  if (failures.length === 0 && (!isStated || setting.place === 'file')) return undefined;
  const offered = listOf(distinct(ports.map(({ port }) => String(port))));
  return {
    ...draftFor(client, setting, failures, cluster),
    title: `${workload.kind} ${qualifiedName(workload)} calls ${service.name} on port ${call.port} (${setting.name}); the Service offers ${offered}`,
    explanation: `Service ${qualifiedName(service)} has no port ${call.port}.${before && before !== call.port ? ` The revision before dialled ${before}.` : ''}${failed(failures)}`,
    confidence: failures.length > 0 ? 'high' : 'medium',
    variant: 'port',
    defect: defectIn('client-port', client, setting, String(call.port), meant?.port?.toString(), cluster),
    evidence: [
      citeSetting(setting, String(call.port)),
      meant!.at.cite('port'),
      ...(failures[0]?.seen.first.evidence ?? []),
    ],
    breaks: isSideCall(call) ? [] : [{ capability: 'calls', of: workload }],
    latent: isSideCall(call) ? 'What it sends there is lost.' : undefined,
  };
}

/** `MYSQL_PORT=3307` whose host comes from a Secret, in a client that cannot connect to MySQL. */
function strayPorts(client: Client, cluster: Cluster): Draft[] {
  const { workload, spec, calls } = client;
  const failing = failingCallsOf(workload, cluster).filter(
    (call) => !isLookup(call) && (!wasPassedOn(call) || call.product),
  );
  if (failing.length === 0) return [];
  return settingsOf(spec, (each) => cluster.get(each)).flatMap((setting): Draft[] => {
    if (!/port$/i.test(setting.name) || !/^\d+$/.test(setting.value)) return [];
    if (calls.some(({ portSetting }) => portSetting?.name === setting.name)) return [];
    const port = Number(setting.value);
    const product =
      productIn(setting.name) ??
      (/db|database/i.test(setting.name) ? failing.find((call) => call.product)?.product : undefined);
    const failures = failing.filter(
      (call) => call.port === port || (!call.port && product && call.product === product),
    );
    const targets = [
      ...failures.flatMap(({ target }) => target ?? []),
      ...(product ? storeServicesFor(workload, product, cluster) : []),
    ];
    const offered = targets
      .flatMap((target) => (target.kind === 'Service' ? (cluster.get(target) ?? []) : []))
      .flatMap(portsOf);
    const meant = offered.find((each) => product && PRODUCTS[product].ports.includes(each.port ?? 0)) ?? offered[0];
    if (failures.length === 0 || !meant || offered.some((each) => each.port === port)) return [];
    return [
      {
        ...draftFor(client, setting, failures, cluster),
        title: `${workload.kind} ${qualifiedName(workload)} calls port ${port} (${setting.name}); Service ${meant.at.holder.name} offers ${meant.port}`,
        explanation: `No Service that it may mean has port ${port}.${failed(failures)}`,
        confidence: 'medium',
        variant: 'port',
        defect: defectIn('client-port', client, setting, setting.value, meant.port?.toString(), cluster),
        evidence: [citeSetting(setting, setting.value), meant.at.cite('port'), ...failures[0]!.seen.first.evidence],
        breaks: [{ capability: 'calls', of: workload }],
      },
    ];
  });
}

function failed(failures: readonly FailedCall[]): string {
  return failures.length > 0 ? ` Its calls failed ${howOften(seenIn(failures))}.` : '';
}

function draftFor({ workload, spec }: Client, { at }: Setting, failures: readonly FailedCall[], cluster: Cluster) {
  const holder: Entity = at.holder.kind === 'ConfigMap' ? at.holder : workload;
  return {
    basis: seenIn(failures),
    status: 'active' as const,
    chosen: spec.source.chosen,
    entities: [workload, holder],
    next: [
      { command: describe(cluster, holder.kind, holder), why: 'shows the setting' },
      {
        command: `${inNamespace(cluster, workload.namespace)} get services`,
        why: 'shows the names and ports that exist',
      },
    ],
  };
}

function defectIn(
  type: string,
  { workload }: Client,
  setting: Setting,
  found: string,
  expected: string | undefined,
  cluster: Cluster,
): Defect {
  const { at, name, value, place, container } = setting;
  const isOwn = at.holder.kind !== 'ConfigMap';
  const path = isOwn ? pathIn(workload, at, cluster) : at.path;
  const pieces = value.split(found);
  const canMend =
    expected !== undefined &&
    pieces.length === 2 &&
    place !== 'file' &&
    !hasCredentials(setting) &&
    !at.string()?.includes('$(');
  const mended = pieces.join(expected);
  const setEnv = `${onObject(cluster, 'set env', workload)}${container ? ` -c ${shellWord(container)}` : ''} ${shellWord(`${name}=${mended}`)}`;
  const canSet = isOwn && place === 'variable' && !/^(?:Pod|Job)$/.test(workload.kind);
  const patched = isOwn ? undefined : patch(cluster, at.holder, path, mended);
  const remedy = canSet ? setEnv : patched;
  return {
    type,
    object: workload,
    field: isOwn ? fieldName(path) : `${fieldName(path)} of ConfigMap ${at.holder.name}`,
    found,
    expected,
    remedy: canMend ? remedy : undefined,
  };
}
