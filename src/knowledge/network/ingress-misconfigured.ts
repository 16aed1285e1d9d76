import { lookUp } from '../../graph/state.ts';
import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, type Entity } from '../../model/entity.ts';
import type { Path } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { client, describe } from '../shared/commands.ts';
import { asNoise, firstHand, howOften, isAskedAbout } from '../shared/noise.ts';
import { allRoutes } from '../shared/traffic/clients.ts';
import { failingCallsTo, seenIn } from '../shared/traffic/failed-calls.ts';
import { wrongBackends } from './route-backends.ts';

const danglingName = defineSignal({
  id: 'network/ingress-names-nothing',
  from: [
    'kubernetes/ingress-nginx internal/ingress/controller/store/local_secret.go',
    'kubernetes/ingress-nginx internal/ingress/controller/controller.go',
    'kubernetes/ingress-nginx internal/ingress/controller/store/store.go',
    'kubernetes/kubectl pkg/describe/describe.go',
  ],
  anchors: [
    'local SSL certificate',
    'obtaining Endpoints for Service',
    'a valid IngressClass',
    'validating ingress class',
    '<error: endpoints',
    '<error: services',
  ],
  patterns: [
    /local SSL certificate (?<Secret>\S+) was not found/,
    /obtaining Endpoints for Service "(?<Service>[^"]+)": no object matching key/,
    /<error: (?:endpoints|services) "(?<Service>(?!default-http-backend)[^"]+)" not found>/,
    /validating ingress class.{0,200}no object matching key "(?<IngressClass>[^"]+)"/,
    /ingress does not contain a valid IngressClass/,
  ],
  fields(groups) {
    const [kind = 'IngressClass', name] = Object.entries(groups)[0] ?? [];
    return { kind, name };
  },
  samples: [
    {
      line: 'Error getting SSL certificate "shop/tls": local SSL certificate shop/tls was not found. Using default certificate',
      kind: 'Secret',
    },
    {
      line: 'Error obtaining Endpoints for Service "shop/cart": no object matching key "shop/cart" in local store',
      name: 'shop/cart',
    },
    { line: '/   cart:80 (<error: services "cart" not found>)', kind: 'Service' },
    {
      line: '"Ignoring ingress because of error while validating ingress class" ingress="shop/cart" error="ingress does not contain a valid IngressClass"',
      kind: 'IngressClass',
    },
  ],
});

const CONSEQUENCE: Record<string, string> = {
  Secret: 'Clients get the default certificate instead.',
  Service: 'Requests for that path get 503.',
  IngressClass: 'No controller serves it.',
};

export const ingressMisconfigured = defineDiagnosis({
  id: 'network/ingress-misconfigured',
  summary: 'An Ingress, Route or HTTPRoute names a Service, port, class or TLS Secret that does not exist.',
  component: 'Workload / Ingress',
  fix: "Correct the name or port in the route, or create the object in the route's namespace.",
  details:
    'It is read from the controller’s log, from `describe`, and from the objects where a bundle holds the whole list. ' +
    'It is only a risk while no request to the route fails and no Service was evidently meant.',
  signals: [danglingName],
  canBeRoot: true,
  onset: 'standing',
  find(cluster) {
    const shown = [
      ...cluster.derive(allRoutes).flatMap((route) => wrongBackends(route, cluster)),
      ...cluster.all('Ingress').flatMap((ingress) => danglingIn(ingress, cluster)),
    ];
    // The controller's log counts only where the objects cannot tell, since they show the present and say more.
    const isShown = ({ fields: { kind = '' }, source }: Observation<Groups>): boolean =>
      shown.some(({ variant }) => variant === kind.toLowerCase()) ||
      (kind === 'Service' && !source.chosen && cluster.hasList('services') && cluster.all('Ingress').length > 0);
    const said = firstHand(cluster.observations(danglingName)).filter((seen) => !isShown(seen));
    return [...shown, ...[...groupBy(said, ({ key }) => key).values()].map((seen) => describeSaid(seen, cluster))];
  },
});

function describeSaid(seen: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const { kind = '', name } = seen[0].fields;
  return {
    title: name
      ? `An Ingress names the ${kind} ${name}, which does not exist`
      : 'An Ingress has no class that its controller accepts',
    explanation: `It was reported ${howOften(seen)}. ${CONSEQUENCE[kind]}`,
    confidence: 'low',
    variant: kind.toLowerCase(),
    basis: seen,
    entities: [],
    harmless: asNoise(seen, cluster),
    next: [
      {
        command: `${client(cluster)} get ingress,ingressclass -A`,
        why: 'shows the Ingresses and the classes that exist',
      },
    ],
  };
}

function danglingIn(ingress: Resource, cluster: Cluster): Draft[] {
  const references: [Entity, Path][] = [];
  const className = ingress.string('spec', 'ingressClassName');
  if (className && cluster.all('IngressClass').length > 0 && !cluster.get(entity('IngressClass', className)))
    references.push([entity('IngressClass', className), ['spec', 'ingressClassName']]);
  for (const tls of new Part(ingress, ['spec']).parts('tls')) {
    const secret = entity('Secret', tls.string('secretName') ?? '', ingress.namespace);
    if (secret.name && lookUp(secret, cluster).is === 'absent') references.push([secret, [...tls.path, 'secretName']]);
  }
  const failing = seenIn(failingCallsTo(ingress, cluster));
  return references.map(([{ kind, name }, path]) => ({
    title: `Ingress ${qualifiedName(ingress)} names the ${kind} ${name}, which does not exist`,
    explanation: CONSEQUENCE[kind]!,
    confidence: 'low',
    variant: kind.toLowerCase(),
    status: 'active',
    chosen: ingress.source.chosen,
    evidence: [ingress.cite(...path)],
    entities: [ingress],
    breaks: kind === 'IngressClass' ? [{ capability: 'serves', of: ingress }] : [],
    latent:
      isAskedAbout(ingress, cluster) || (kind === 'IngressClass' && failing.length > 0) ? undefined : CONSEQUENCE[kind],
    next: [{ command: describe(cluster, 'ingress', ingress), why: 'shows its class and backends' }],
  }));
}
