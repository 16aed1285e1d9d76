import { isReady } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Fields } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { describe, word } from '../shared/commands.ts';
import { isComponent } from '../shared/components.ts';
import { incidents } from '../shared/episodes.ts';
import { ofCluster, ofIts, ofNodes } from '../shared/needs.ts';
import { lacksWorkers } from '../shared/nodes/state.ts';
import { asNoise, firstHandOrConditions, howOften, isProbe } from '../shared/noise.ts';
import { isHarmful } from '../shared/predicates.ts';
import { failedRequests, UNANSWERED } from '../shared/traffic/failed-requests.ts';

const routeCheckFailed = defineSignal<Fields>({
  id: 'network/route-check-failed',
  from: [
    'openshift/cluster-ingress-operator pkg/operator/controller/canary/controller.go',
    'openshift/cluster-ingress-operator pkg/resources/status/status.go',
    'openshift/console-operator pkg/console/controllers/healthcheck/controller.go',
    'kubernetes/cloud-provider controllers/service/controller.go',
    'unconfirmed: CreatingLoadBalancerFailed',
    'unconfirmed: error contacting auth provider',
  ],
  anchors: [
    'CanaryChecksRepetitiveFailures',
    'Canary route checks for the',
    'error sending canary HTTP',
    'LoadBalancer service is pending',
    'SyncLoadBalancerFailed',
    'CreatingLoadBalancerFailed',
    'RouteEndpointAccessibleController',
    'failed to GET route',
    'error contacting auth provider',
  ],
  patterns: [
    /(?<balancer>(?:Sync|Creating)LoadBalancerFailed\b.{0,300}|The LoadBalancer service is pending)/,
    /error sending canary HTTP request.{0,300}|Canary route checks for the \S+ ingress controller are failing|CanaryChecksRepetitiveFailures/,
    /(?:RouteEndpointAccessibleController(?:Available|Degraded): (?:Get )?"?http|failed to GET route|error contacting auth provider.{0,80}https:\/\/(?!kubernetes|172\.30\.0\.1)).{0,300}/,
  ],
  fields: ({ balancer }) => ({ isBalancer: balancer !== undefined }),
  samples: [
    {
      line: 'CanaryChecksSucceeding=False (CanaryChecksRepetitiveFailures: Canary route checks for the default ingress controller are failing)',
      isBalancer: false,
    },
    {
      line: 'SyncLoadBalancerFailed: Error syncing load balancer: failed to ensure load balancer: TooManyLoadBalancers',
      isBalancer: true,
    },
    {
      line: 'OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth-openshift.apps.a.test/healthz": EOF',
    },
    {
      line: 'RouteHealthAvailable: failed to GET route (https://console.apps.a.test): Get "https://console.apps.a.test": EOF',
    },
    {
      line: 'error contacting auth provider (retrying in 10s): request to OAuth issuer endpoint https://oauth.apps.a.test/oauth/token failed',
    },
  ],
});

function hasNoRouter({ variant }: Candidate, cluster: Cluster): boolean {
  return lacksWorkers(cluster) || (variant !== 'load-balancer' && !hasReadyRouter(cluster));
}

function hasReadyRouter(cluster: Cluster): boolean {
  return cluster.all('Pod').some((pod) => isComponent(pod, 'router') && isReady(pod));
}

export const ingressUnreachable = defineDiagnosis({
  id: 'network/ingress-unreachable',
  summary:
    'Application routes cannot be reached: routers are absent, or the load balancer or a firewall does not forward to them.',
  component: 'Networking / router',
  fix: 'Make the load balancer for the apps domain forward ports 80 and 443 to the nodes that run the routers.',
  details:
    'The ingress, authentication and console operators failing together are this one fault. The end of the error tells ' +
    'a deeper one: `no such host` is DNS, `x509` a certificate, `proxyconnect` the proxy. Routers that do not run have their own cause.',
  signals: [routeCheckFailed],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofCluster('ingress', { when: isHarmful, leadMs: minutes(30) })],
  lacks: [
    ofCluster('ingress'),
    ofIts('Service', 'serves'),
    ofNodes('networks'),
    ofCluster('joins', { when: hasNoRouter, lagMs: minutes(30) }),
  ],
  excusedBy: (['reboot', 'upgrade'] as const).map((activity) => ({
    activity,
    scope: 'cluster',
    when: (_, { status }) => status === 'recovered',
  })),
  find(cluster) {
    const requests = failedRequests(cluster, 'route').filter(
      (each) => UNANSWERED.includes(each.fields.reason) && !each.fields.proxied && !isProbe(each),
    );
    return incidents<Observation>(firstHandOrConditions([...cluster.observations(routeCheckFailed), ...requests])).map(
      (seen) => describeFailures(seen, cluster),
    );
  },
});

function describeFailures(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const balancer = seen.find(({ fields }) => fields.isBalancer);
  const hosts = distinct(seen.map(({ first }) => /[\w-]+\.apps\.[\w.-]*\w/.exec(first.message)?.[0]));
  const named = balancer?.subject?.kind === 'Service' ? balancer.subject : undefined;
  // Any Service can have this event, so it is the router's only if the message says so.
  const isOfAnyService = balancer && !balancer.subject && !/ingress|router/i.test(balancer.first.message);
  const service = named ?? (isOfAnyService ? undefined : entity('Service', 'router-default', 'openshift-ingress'));
  const routersRun = hasReadyRouter(cluster);
  const where = routersRun
    ? ' The routers are ready, which points at the load balancer or a firewall before them.'
    : '';
  return {
    title: balancer
      ? `The load balancer of ${service?.name ?? 'a Service'} is not provisioned`
      : 'Routes cannot be reached through the ingress',
    explanation: balancer
      ? `The cloud controller has not made it; this was reported ${howOften(seen)}.`
      : `Requests${hosts.length > 0 ? ` to ${listOf(hosts, 2)}` : ''} failed ${howOften(seen)}.${where}`,
    confidence: balancer?.first.matched.includes('Failed') || (routersRun && hosts.length > 1) ? 'high' : 'medium',
    variant: balancer ? 'load-balancer' : 'no-answer',
    basis: seen,
    entities: [service],
    harmless: asNoise(seen, cluster),
    next: [
      balancer
        ? { command: describe(cluster, 'service', service), why: "shows the cloud's answer in its events" }
        : { command: 'oc -n openshift-ingress get pods,services -o wide', why: 'shows whether routers run, and where' },
      {
        command: `curl -kv --connect-to ::ROUTER_IP: https://${word(hosts[0], 'HOST')}/healthz`,
        why: 'asks a router directly, past DNS and the load balancer',
      },
    ],
  };
}
