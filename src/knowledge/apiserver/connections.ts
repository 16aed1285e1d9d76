// Clients' failures to connect to the API, in whatever words.
import type { Cluster } from '../../model/cluster.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { isProbe, witnessed } from '../shared/noise.ts';
import { failedRequests, UNANSWERED } from '../shared/traffic/failed-requests.ts';
import { vipFailures } from '../shared/traffic/service-addresses.ts';

export const cannotConnect = defineSignal({
  id: 'apiserver/cannot-connect',
  from: [
    'kubernetes/kubectl pkg/cmd/util/helpers.go',
    'kubernetes/client-go discovery/cached/memory/memcache.go',
    'openshift/installer cmd/openshift-install/create.go',
    'haproxy/haproxy src/backend.c',
  ],
  anchors: [
    'did you specify the right host',
    'Unable to connect to the server',
    'waiting for the Kubernetes API',
    'waiting for Kubernetes API',
    'has no server available',
    'get current server API group list',
  ],
  patterns: [
    /The connection to the server (?<host>\S+?)(?::(?<port>\d+))? was refused/,
    /(?:Unable to connect to the server|(?:Still|[Ff]ailed) waiting for (?:the )?Kubernetes API|get current server API group list): (?!the server|.{0,40}credentials|Unauthorized)(?:Get "?https?:\/\/(?<host>[\w.-]+)(?::(?<port>\d+))?)?.{0,200}/,
    /(?:backend|proxy) '?\S*(?:api|master|control|6443)\S* has no server available/i,
  ],
  samples: [
    {
      line: 'The connection to the server 10.0.0.5:6443 was refused - did you specify the right host or port?',
      host: '10.0.0.5',
    },
    { line: 'Unable to connect to the server: EOF' },
    { line: 'Still waiting for the Kubernetes API: Get "https://api.a.test:6443/version": EOF', host: 'api.a.test' },
    {
      line: `couldn't get current server API group list: Get "http://localhost:8080/api?timeout=32s": EOF`,
      port: '8080',
    },
    { line: "[ALERT] 063/100000 (7) : backend 'kube-api' has no server available!" },
  ],
});

export function failedConnections(cluster: Cluster): Observation[] {
  const cutOff = new Set(cluster.derive(vipFailures).map(({ pod }) => pod?.name));
  const requests = failedRequests(cluster, 'apiserver', 'api-service').filter(({ target, fields, pod }) => {
    if (!UNANSWERED.includes(fields.reason) || fields.proxied) return false;
    return target === 'apiserver' || !cutOff.has(pod?.name);
  });
  return witnessed([...requests, ...cluster.observations(cannotConnect)].filter((seen) => !isProbe(seen)));
}

/** Whether a paste shows a health check of the API server on its own host succeeding. */
export function answersLocally(cluster: Cluster): boolean {
  return cluster.pastes.some((lines) =>
    lines.some(
      ({ text, source }) =>
        /^ok\b|^(?:readyz|healthz|livez) check passed|"gitVersion"/.test(text.trim()) &&
        /curl .*(?:localhost|127\.0\.0\.1):6443/.test(source.command ?? ''),
    ),
  );
}
