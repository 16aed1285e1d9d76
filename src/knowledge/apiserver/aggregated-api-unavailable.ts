import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { client, inNamespace } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster } from '../shared/needs.ts';
import { asNoise, firstHandOrConditions, howOften } from '../shared/noise.ts';
import { keyed, thenKeyed } from '../shared/patterns.ts';
import { podsBehind } from '../shared/traffic/backends.ts';
import { ITS_BACKENDS } from './edges.ts';

const GROUP = String.raw`(?<group>[a-z][\w-]*(?:\.[\w-]+)+)`;

const groupUnavailable = defineSignal({
  id: 'apiserver/group-unavailable',
  from: [
    'kubernetes/apimachinery pkg/api/errors/errors.go',
    'kubernetes/client-go discovery/aggregated_discovery.go',
    'kubernetes/kube-aggregator pkg/controllers/status/remote/remote_available_controller.go',
    'openshift/library-go pkg/operator/apiserver/controller/apiservice/apigroup.go',
  ],
  anchors: [
    'currently unable to handle the request',
    'stale GroupVersion discovery',
    'complete list of server APIs',
    'APIServicesAvailable: ',
    'failed with: failing or missing',
    'failed with : failing or missing',
    'changing APIService availability',
  ],
  patterns: [
    String.raw`(?:server APIs:|resource list for) ${GROUP}/\w+: (?:the server is currently unable to handle the request|stale GroupVersion discovery|an error on the server|received empty)`,
    String.raw`the server is currently unable to handle the request \(\w+ \w+\.${GROUP}`,
    String.raw`stale GroupVersion discovery: ${GROUP}`,
    String.raw`APIServicesAvailable: (?:"|apiservices\S+/v\w+\.)${GROUP}(?:\.v1" is not ready|: not available)`,
    String.raw`\bv\d\w*\.${GROUP} failed with ?: failing or missing response`,
    String.raw`changing APIService availability${thenKeyed('name')}v\w+\.${GROUP}".{0,60}?${keyed('newStatus')}False`,
  ].map((source) => new RegExp(source)),
  samples: [
    {
      line: 'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request',
      group: 'metrics.k8s.io',
    },
    {
      line: "couldn't get resource list for a.test/v1: the server is currently unable to handle the request",
      group: 'a.test',
    },
    {
      line: 'the server is currently unable to handle the request (get routes.route.openshift.io console)',
      group: 'route.openshift.io',
    },
    { line: 'stale GroupVersion discovery: metrics.k8s.io/v1beta1', group: 'metrics.k8s.io' },
    { line: 'APIServicesAvailable: "apps.openshift.io.v1" is not ready: 503', group: 'apps.openshift.io' },
    {
      line: 'v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.96.4.4:443',
      group: 'metrics.k8s.io',
    },
    {
      line: '"changing APIService availability" name="v1beta1.metrics.k8s.io" oldStatus="True" newStatus="False" reason="FailedDiscoveryCheck"',
      group: 'metrics.k8s.io',
    },
  ],
});

const KEPT_IN_ETCD = 'openshift.io';

export const aggregatedApiUnavailable = defineDiagnosis({
  id: 'apiserver/aggregated-api-unavailable',
  summary: 'An APIService is not available, which breaks discovery, metrics or the deletion of namespaces.',
  component: 'kube-apiserver / aggregation',
  fix: 'Restore the pods that serve the API group, or delete the APIService if they were removed on purpose.',
  details:
    'Only that group fails, and core resources work. Ready pods with FailedDiscoveryCheck point at the network between ' +
    'the control plane and those pods. Short gaps during installation and rollouts are harmless.',
  signals: [groupUnavailable],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: callsFail(),
  lacks: [...ITS_BACKENDS, ofCluster('stores', { when: ({ title }) => title.includes(KEPT_IN_ETCD) })],
  excusedBy: [
    { activity: 'rollout', scope: 'pod' },
    ...(['reboot', 'upgrade'] as const).map((activity) => ({
      activity,
      scope: 'cluster' as const,
      when: (_: unknown, { status }: { status: string }) => status === 'recovered',
    })),
  ],
  find(cluster) {
    const down = groupBy(cluster.all('APIService').filter(isDown), (api) => serverOf(groupOf(api)));
    const seen = groupBy(firstHandOrConditions(cluster.observations(groupUnavailable)), ({ fields }) =>
      serverOf(fields.group!),
    );
    return distinct([...down.keys(), ...seen.keys()]).flatMap((server) => {
      const apis = down.get(server);
      const calls = seen.get(server) ?? [];
      if (apis)
        return [
          describeState(
            apis,
            calls.filter(({ status }) => status !== 'recovered'),
            cluster,
          ),
        ];
      return incidents(calls).map((run) => describeCalls(run, cluster));
    });
  },
});

const isDown = (api: Resource): boolean => api.condition('Available')?.status === 'False';
const groupOf = ({ name }: Resource): string => name.slice(name.indexOf('.') + 1);
/** OpenShift's own groups come and go together. */
const serverOf = (group: string): string => (group.endsWith(KEPT_IN_ETCD) ? KEPT_IN_ETCD : group);

function serviceOf(group: string, cluster: Cluster): Entity | undefined {
  const api = cluster.all('APIService').find((each) => groupOf(each) === group);
  const name = api?.string('spec', 'service', 'name');
  if (name) return entity('Service', name, api?.string('spec', 'service', 'namespace'));
  return group === 'metrics.k8s.io' ? entity('Service', 'metrics-server') : undefined;
}

const MEANING: Record<string, string> = {
  ServiceNotFound: 'Its Service is gone, and the APIService was left behind.',
  MissingEndpoints: 'Its Service has no ready pod.',
  EndpointsNotFound: 'Its Service has no ready pod.',
  FailedDiscoveryCheck: 'The API server gets no good answer from its pods.',
};

function about(groups: string[], cluster: Cluster): Pick<Draft, 'title' | 'related' | 'next'> & { service?: Entity } {
  const service = serviceOf(groups[0]!, cluster);
  return {
    title: `The API ${groups.length > 1 ? 'groups' : 'group'} ${listOf(groups, 2)} cannot be served`,
    service,
    related: service && podsBehind(service, cluster),
    next: [
      { command: `${client(cluster)} get apiservices`, why: 'shows which are not available, and why' },
      {
        command: `${inNamespace(cluster, service?.namespace)} get pods,endpoints -o wide`,
        why: 'shows the pods that should serve it',
      },
    ],
  };
}

function describeState(apis: NonEmpty<Resource>, calls: Observation[], cluster: Cluster): Draft {
  const { service, ...shared } = about(apis.map(groupOf), cluster);
  const conditions = apis.map((api) => api.condition('Available')!);
  const { reason } = conditions[0]!;
  return {
    ...shared,
    explanation: `${apis[0].name}${service ? `, served by ${qualifiedName(service)},` : ''} is not available. ${MEANING[reason] ?? ''} Discovery is incomplete for every client, so no namespace can finish deleting.`,
    confidence: reason === 'ServiceNotFound' ? 'high' : 'medium',
    variant: reason || undefined,
    basis: calls,
    messages: conditions.map(({ message }) => message),
    chosen: apis[0].source.chosen,
    status: 'active',
    start: earliest(conditions.map(({ since }) => since)),
    evidence: [conditions[0]!.cite(), apis[0].cite(), ...(calls[0]?.first.evidence ?? [])],
    entities: [...apis, service],
  };
}

function describeCalls(calls: NonEmpty<Observation>, cluster: Cluster): Draft {
  const groups = distinct(calls.map(({ fields }) => String(fields.group)));
  const { service, ...shared } = about(groups, cluster);
  const isBack = cluster
    .all('APIService')
    .some((api) => groups.includes(groupOf(api)) && api.condition('Available')?.status === 'True');
  const noise = asNoise(calls, cluster);
  return {
    ...shared,
    explanation: `Requests for it failed ${howOften(calls)}.${isBack ? ' It is available now.' : ''}`,
    confidence: 'medium',
    basis: calls,
    status: isBack && noise ? 'recovered' : undefined,
    entities: [service],
    harmless: noise,
  };
}
