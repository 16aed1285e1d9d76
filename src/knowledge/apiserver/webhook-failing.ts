import { requestedHost } from '../../formats/request-error.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { client, inNamespace, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { asNoise, firstHandOrConditions, howOften } from '../shared/noise.ts';
import { podsBehind } from '../shared/traffic/backends.ts';
import { ITS_BACKENDS } from './edges.ts';

const FORMS: [variant: string, pattern: RegExp, meaning: string][] = [
  ['service-missing', /service "[^"]+" not found/, 'Its Service is gone, and its configuration was left behind.'],
  ['no-endpoints', /no endpoints available/, 'Its Service has no ready pod.'],
  ['certificate', /x509|tls: /, 'The TLS handshake with it fails.'],
  ['refused', /connection refused/, 'Nothing listens behind its Service.'],
  [
    'no-answer',
    /deadline|[Tt]ime(?:out|d out)|no route|canceled/,
    'The API server gets no answer from its pods, as when a firewall or the pod network is in the way.',
  ],
  ['error', /(?:)/, 'It answers with an error.'],
];

type Call = { webhook: string; variant: string; service?: string; failsOpen: boolean; blocks: boolean };

const callFailed = defineSignal<Call>({
  id: 'apiserver/webhook-call-failed',
  from: [
    'kubernetes/apiserver pkg/util/webhook/error.go',
    'kubernetes/apiextensions-apiserver pkg/apiserver/conversion/webhook_converter.go',
    'kubernetes/apiserver@1.12 pkg/util/webhook/error.go',
  ],
  anchors: ['failed calling webhook', 'failed calling admission webhook', 'conversion webhook for'],
  patterns: [
    /failed calling (?:admission )?webhook "(?<webhook>[^"]+)"(?<tail>.{0,450})/,
    /conversion webhook for (?<webhook>\S+ Kind=\w+) failed(?<tail>.{0,450})/,
  ],
  fields: ({ webhook = '', tail = '' }, message) => ({
    webhook,
    variant: FORMS.find(([, pattern]) => pattern.test(tail.replace(/\?timeout=\w+/, '')))![0],
    service: requestedHost(tail),
    failsOpen: message.includes('failing open'),
    blocks: /failing closed|Internal error occurred/.test(message),
  }),
  samples: [
    {
      line: 'Internal error occurred: failed calling webhook "check.a.test": failed to call webhook: Post "https://hook.shop.svc:443/v?timeout=10s": service "hook" not found',
      variant: 'service-missing',
      service: 'hook.shop.svc',
    },
    {
      line: 'failed calling admission webhook "check.a.test": Post https://hook.shop.svc:443/v: context deadline exceeded',
      variant: 'no-answer',
    },
    {
      line: 'Failed calling webhook, failing open a.test: failed calling webhook "a.test": Post "https://h.s.svc/": EOF',
      failsOpen: true,
    },
    {
      line: 'conversion webhook for a.test/v1, Kind=Thing failed: Post "https://h.s.svc/c": no endpoints available for service "h"',
      variant: 'no-endpoints',
    },
  ],
});

export const webhookFailing = defineDiagnosis({
  id: 'apiserver/webhook-failing',
  summary: 'An admission or conversion webhook cannot be called, so the API requests that it covers fail.',
  component: 'kube-apiserver / admission',
  fix: "Restore the webhook's pods, or delete its configuration if what served it was removed.",
  details:
    'It is the cause when its Service is gone or nothing shows why its pods are down. `failing open` blocks nothing, ' +
    'and `denied the request` is a webhook at work.',
  signals: [callFailed],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  lacks: ITS_BACKENDS,
  excusedBy: [
    { activity: 'rollout', scope: 'pod' },
    { activity: 'reboot', scope: 'cluster', graceMs: minutes(5), when: (_, { status }) => status === 'recovered' },
  ],
  find: (cluster) =>
    incidents(
      firstHandOrConditions(cluster.observations(callFailed)),
      ({ fields }) => fields.service ?? fields.webhook,
    ).map((seen) => describeCalls(seen, cluster)),
});

// The API server logs each such call twice, and says `failing open` only the first time.
function failsOpen(seen: readonly Observation<Call>[]): boolean {
  const open = new Set(seen.filter(({ fields }) => fields.failsOpen).map(({ fields }) => fields.webhook));
  return seen.every(({ fields }) => fields.failsOpen || (open.has(fields.webhook) && !fields.blocks));
}

function describeCalls(seen: NonEmpty<Observation<Call>>, cluster: Cluster): Draft {
  const [variant, , meaning] = FORMS.find(([name]) => seen.some(({ fields }) => fields.variant === name))!;
  const webhooks = distinct(seen.map(({ fields }) => fields.webhook));
  const service = cluster.resolve(seen[0].fields.service ?? '');
  return {
    title: `The webhook ${listOf(webhooks, 1)} cannot be called`,
    explanation: `Calls${service ? ` to ${qualifiedName(service)}` : ''} failed ${howOften(seen)}. ${meaning}`,
    confidence: variant === 'service-missing' ? 'high' : 'medium',
    variant,
    basis: seen,
    entities: [service, ...webhooks.map((name) => entity('Webhook', name))],
    related: service && podsBehind(service, cluster),
    harmless: failsOpen(seen)
      ? { why: 'It fails open, so requests go through without it.', unless: 'explained' }
      : asNoise(seen, cluster),
    next: [
      {
        command: `${inNamespace(cluster, service?.namespace)} get endpoints ${word(service?.name, 'SERVICE')}`,
        why: 'shows whether pods serve it',
      },
      {
        command: `${client(cluster)} get validatingwebhookconfigurations,mutatingwebhookconfigurations`,
        why: 'shows the configuration that calls it',
      },
    ],
  };
}
