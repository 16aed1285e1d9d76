// What a rejected certificate breaks, where the rejection is not in the affected program's own log.
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';
import { concernsComponent } from '../shared/components.ts';
import { edges, NODE_TIMING } from '../shared/needs.ts';
import { concerns, says } from '../shared/predicates.ts';
import { isOfTheCluster } from './expired.ts';
import { isInControlPlane } from './rejections.ts';

const REJECTIONS = ['certs/expired', 'certs/untrusted-ca', 'certs/name-mismatch'];

function isOfKubelet({ basis }: Candidate): boolean {
  return basis.some(
    ({ source, first }) => /kubelet|hyperkube|k3s|-node$/.test(source.unit ?? '') && !/pull|image/i.test(first.message),
  );
}

export const CERTS_EDGES: readonly Edge[] = [
  ...edges(REJECTIONS, ['etcd/peer-unreachable', 'etcd/quorum-lost'], 'cluster', {
    leadMs: minutes(10),
    when: (cause, effect) => isInControlPlane(cause) || effect.basis.some(({ fields }) => fields.failure === 'tls'),
  }),
  ...edges(REJECTIONS, 'workload/crash-loop', 'cluster', {
    when: (cause, effect) =>
      (isInControlPlane(cause) && concernsComponent(effect, 'api')) ||
      (isOfTheCluster(cause) && concerns(effect, /^(?:etcd|kube-(?:apiserver|controller|scheduler))/)),
  }),
  ...edges(REJECTIONS, 'node/not-ready', 'node', { when: isOfKubelet }),
  ...edges(REJECTIONS, 'apiserver/aggregated-api-unavailable', 'cluster', {
    when: (cause, effect) => !cause.harmless && concerns(effect, /metrics/) && says(cause, /scrape|fetch metrics/),
  }),
  ...edges('certs/expired', ['apiserver/unauthorized', 'node/not-ready'], 'cluster', { when: isOfTheCluster }),
  ...edges('certs/expired', 'apiserver/rbac-denied', 'cluster', {
    when: (cause, { variant }) => isOfTheCluster(cause) && variant === 'anonymous',
  }),
  ...edges('certs/expired', 'node/kubelet-start-failed', 'node', {
    ...NODE_TIMING,
    when: (cause, { variant, confidence }) =>
      isOfTheCluster(cause) || variant === 'credentials' || confidence === 'low',
  }),
  ...edges(['certs/expired', 'certs/name-mismatch', 'node/clock-skew'], 'certs/untrusted-ca', 'cluster', {
    leadMs: minutes(60),
    when: (_, { variant }) => variant === 'rejected-by-peer',
  }),
];
