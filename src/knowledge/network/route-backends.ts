// Compares the backends of an Ingress, Route or Gateway API route with the Services.
import { lookUp } from '../../graph/state.ts';
import { backendsOf, hostsOf, type Backend } from '../../kube/routes.ts';
import { numberOrName, portsOf } from '../../kube/service.ts';
import type { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { addNew, maxBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { qualifiedName, reference, sameEntity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { isPlatform } from '../shared/components.ts';
import { fieldName, patch } from '../shared/defects.ts';
import { howOften, isAskedAbout } from '../shared/noise.ts';
import { allClients, callersOf, servicesIn } from '../shared/traffic/clients.ts';
import { failingCallsTo, seenIn } from '../shared/traffic/failed-calls.ts';
import { isMissingService, isTypoOf } from '../shared/traffic/near-miss.ts';
import { movedPort, offers } from '../shared/traffic/service-ports.ts';

interface Mismatch {
  variant: 'service' | 'port';
  says: string;
  at: Part;
  expected?: string | number;
  /** The Service that was meant is there, and nothing else routes to it. */
  isEvident: boolean;
  evidence: Evidence[];
}

export function wrongBackends(route: Resource, cluster: Cluster): Draft[] {
  const failing = seenIn(failingCallsTo(route, cluster));
  const told = new Set<string>();
  return backendsOf(route).flatMap((backend): Draft[] => {
    const service = cluster.get(backend.service);
    const mismatch = service
      ? wrongPort(route, backend, service, cluster)
      : absentService(route, backend, failing.length > 0, cluster);
    if (!mismatch || !addNew(told, mismatch.says)) return [];
    const { variant, says, at, expected, isEvident, evidence } = mismatch;
    const isNamed = hostsOf(route).some((host) => cluster.derive(configuredHosts).has(host));
    const isHarmful =
      failing.length > 0 || isAskedAbout(route, cluster) || (!isPlatform(route.namespace) && (isEvident || isNamed));
    const object = reference(route);
    return [
      {
        title: `${route.kind} ${qualifiedName(route)} sends requests to ${says}`,
        explanation: `The router has nowhere to send them, and answers 503 or 404 itself.${failing.length > 0 ? ` Requests failed ${howOften(failing)}.` : ''}`,
        confidence: failing.length > 0 ? 'high' : 'medium',
        variant,
        status: 'active',
        chosen: route.source.chosen,
        defect: {
          type: 'route-backend',
          object,
          field: fieldName(at.path),
          found: String(numberOrName(at)),
          expected: expected?.toString(),
          remedy: expected === undefined || route.partial ? undefined : patch(cluster, object, at.path, expected),
        },
        evidence: [at.cite(), ...evidence, ...(failing[0]?.first.evidence ?? [])],
        entities: [route],
        breaks: [{ capability: 'serves', of: object }],
        latent: isHarmful ? undefined : 'Requests for that path will fail.',
        next: [{ command: describe(cluster, route.kind, route), why: 'shows its backends' }],
      },
    ];
  });
}

function configuredHosts(cluster: Cluster): Set<string> {
  return new Set(cluster.derive(allClients).flatMap(({ calls }) => calls.map(({ host }) => host)));
}

const MOST_COMPARED = 300;

function absentService(
  route: Resource,
  { service, name }: Backend,
  fails: boolean,
  cluster: Cluster,
): Mismatch | undefined {
  const known = lookUp(service, cluster);
  const others = servicesIn(service.namespace, cluster).slice(0, MOST_COMPARED);
  const isAbsent = known.is === 'absent' || (fails && others.length > 0);
  if (!isAbsent || (known.is === 'absent' && isMissingService(service, cluster))) return undefined;
  const alike = others.filter((each) => isTypoOf(service.name, each.name) || each.name === route.name);
  const meant = maxBy(alike, (each) => each.name.length);
  return {
    variant: 'service',
    says: `Service ${service.name}, which does not exist`,
    at: name,
    expected: meant?.name,
    isEvident: meant !== undefined && callersOf(meant, cluster).every(({ backend }) => !backend),
    evidence: [...(meant ? [meant.cite()] : []), ...(known.is === 'absent' ? [known.proof] : [])],
  };
}

function wrongPort(route: Resource, backend: Backend, service: Resource, cluster: Cluster): Mismatch | undefined {
  const port = numberOrName(backend.port);
  if (!backend.port || offers(service, { from: route, port }) || movedPort(service, cluster)) return undefined;
  const ports = portsOf(service);
  const meant = ports.find(({ target }) => target === port) ?? ports[0]!;
  const nameOf = (each: typeof meant): string | number | undefined => {
    if (route.kind === 'Route') return each.name ?? each.target;
    return typeof port === 'string' ? each.name : each.port;
  };
  return {
    variant: 'port',
    says: `port ${port} of Service ${service.name}, which offers ${listOf(ports.map((each) => String(nameOf(each) ?? each.port)))}`,
    at: backend.port,
    expected: nameOf(meant),
    isEvident: callersOf(service, cluster).every((caller) => !caller.backend || sameEntity(caller.from, route)),
    evidence: [meant.at.cite('port')],
  };
}
