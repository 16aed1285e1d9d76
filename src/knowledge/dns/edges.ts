// How the faults of cluster DNS lead to one another.
import type { Edge } from '../../model/diagnosis.ts';
import { concernsComponent } from '../shared/components.ts';
import { edges } from '../shared/needs.ts';
import { concerns } from '../shared/predicates.ts';
import { isMissing, isVague } from './record-missing.ts';

export const DNS_EDGES: readonly Edge[] = [
  ...edges('network/service-vip-unreachable', 'dns/cluster-dns-unreachable', 'cluster', {
    when: (_, { variant }) => variant === 'waiting-for-api',
  }),
  ...edges('apiserver/rbac-denied', 'dns/cluster-dns-unreachable', 'cluster', {
    when: (cause) => concerns(cause, /^(?:coredns|kube-dns|dns)$/),
  }),
  ...edges('network/policy-blocks-traffic', 'dns/cluster-dns-unreachable', 'quoted'),
  ...edges('dns/forwarding-loop', ['workload/crash-loop', 'workload/probe-failing', 'workload/oom-killed'], 'cluster', {
    when: (_, effect) => concernsComponent(effect, 'dns'),
  }),
  ...edges('dns/forwarding-loop', 'dns/upstream-failure', 'cluster'),
  ...edges('dns/upstream-failure', 'dns/record-missing', 'cluster', { when: (_, effect) => isVague(effect) }),
  ...edges('dns/upstream-failure', 'dns/cluster-dns-unreachable', 'cluster', {
    when: (_, { variant, basis }) =>
      variant === 'no-answer' &&
      !basis.some(({ fields: { name } }) => typeof name === 'string' && name.includes('.svc')),
  }),
  ...edges('dns/record-missing', ['machine/ignition-fetch-failed', 'machine/provisioned-without-node'], 'cluster', {
    when: isMissing('api'),
  }),
  ...edges('dns/record-missing', 'node/not-ready', 'node', { when: isMissing('api') }),
];
