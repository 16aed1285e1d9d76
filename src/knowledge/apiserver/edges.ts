// What follows from the API server's own faults, beyond the calls that fail.
import type { Dependence, Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';
import { edges, ofIts } from '../shared/needs.ts';
import { concerns, hasVariant, isHarmful, says } from '../shared/predicates.ts';

const isOutage = hasVariant('no-instance-ready');
const isRejecting = hasVariant('rejecting');

/** What a webhook or an aggregated API needs. */
export const ITS_BACKENDS: readonly Dependence[] = [ofIts('Service', 'serves'), ofIts('Pod', 'serves')];

export const APISERVER_EDGES: readonly Edge[] = [
  ...edges(
    ['node/clock-skew', 'certs/untrusted-ca', 'machine/csr-pending', 'apiserver/aggregated-api-unavailable'],
    'apiserver/unauthorized',
    'cluster',
    { when: isHarmful },
  ),
  ...edges('apiserver/unreachable', 'apiserver/aggregated-api-unavailable', 'cluster', {
    when: (cause, { title }) => cause.canBeRoot && title.includes('openshift.io'),
  }),
  ...edges('apiserver/unreachable', 'apiserver/api-removed', 'cluster', {
    when: (_, { confidence, chosen }) => chosen && confidence === 'low',
  }),
  ...edges('apiserver/unreachable', 'node/not-ready', 'cluster', {
    when: (cause, { entities }) =>
      isOutage(cause) || cause.basis.some(({ node }) => entities.some(({ name }) => name === node)),
  }),
  ...edges('apiserver/unreachable', 'network/service-vip-unreachable', 'cluster', {
    lagMs: minutes(1),
    when: isOutage,
  }),
  ...edges('apiserver/overloaded', 'node/not-ready', 'cluster', {
    lagMs: minutes(2),
    when: (cause) => isRejecting(cause) && !cause.harmless,
  }),
  ...edges('apiserver/overloaded', 'workload/probe-failing', 'cluster', {
    when: (cause, effect) => isRejecting(cause) && concerns(effect, /apiserver/),
  }),
  ...edges('apiserver/aggregated-api-unavailable', 'workload/stuck-terminating', 'cluster', {
    when: (cause, { variant }) => !cause.harmless && cause.status !== 'recovered' && variant === 'namespace',
  }),
  ...edges('apiserver/aggregated-api-unavailable', 'workload/autoscaler-inactive', 'cluster', {
    when: (_, { variant }) => variant === 'no-metrics',
  }),
  ...edges('apiserver/webhook-failing', 'workload/stuck-terminating', 'cluster', {
    when: (cause) => !cause.harmless && says(cause, /delet|finaliz/i),
  }),
  ...edges(
    ['apiserver/webhook-failing', 'apiserver/aggregated-api-unavailable'],
    ['workload/quota-exceeded', 'workload/security-policy-denied', 'machine/csr-pending'],
    'quoted',
  ),
];
