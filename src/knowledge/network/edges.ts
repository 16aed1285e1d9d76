// Faults of the network that no relation between objects shows.
import type { Edge } from '../../model/diagnosis.ts';
import { sameEntity } from '../../model/entity.ts';
import { hours, minutes } from '../../model/time.ts';
import { concernsComponent } from '../shared/components.ts';
import { edges } from '../shared/needs.ts';
import { concerns, hasVariant, says } from '../shared/predicates.ts';
import { mayBeStall, STALLING } from './mtu-mismatch.ts';

export const NETWORK_EDGES: readonly Edge[] = [
  ...edges('network/mtu-mismatch', STALLING, 'cluster', { lagMs: hours(24), when: mayBeStall }),
  ...edges('network/mtu-mismatch', 'workload/crash-loop', 'node', {
    when: (_, effect) => concernsComponent(effect, 'network-plugin'),
  }),
  ...edges('network/cni-not-ready', 'node/not-ready', 'node', {
    when: (cause, effect) => cause.variant !== 'bad-config' && !says(effect, /stopped posting|PLEG/),
  }),
  ...edges('network/conntrack-full', ['apiserver/unreachable', 'workload/probe-failing'], 'node', {
    leadMs: minutes(5),
  }),
  ...edges('network/ingress-unreachable', ['workload/crash-loop', 'workload/probe-failing'], 'cluster', {
    leadMs: minutes(30),
    when: (cause, effect) => !cause.harmless && concerns(effect, /^console(?!-operator)\b/),
  }),
  ...edges('workload/crash-loop', 'network/ingress-unreachable', 'cluster', {
    when: (cause, effect) => concerns(cause, /^oauth-openshift/) && !says(effect, /canary/i),
  }),
  ...edges('network/pod-ip-exhausted', ['ovn/pod-annotation-timeout', 'network/cni-not-ready'], 'node'),
  ...edges('network/pod-ip-exhausted', 'ovn/pod-annotation-timeout', 'cluster', {
    when: ({ entities }) => !entities.some(({ kind }) => kind === 'Node'),
  }),
  ...edges('network/pod-ip-exhausted', 'node/not-ready', 'node', { when: hasVariant('node-subnets') }),
  ...edges('network/pod-ip-exhausted', 'workload/crash-loop', 'node', {
    when: ({ variant }, effect) => variant === 'node-subnets' && concernsComponent(effect, 'network-plugin'),
  }),
  ...edges('network/service-no-endpoints', 'network/service-vip-unreachable', 'pod', {
    when: (cause, effect) => effect.entities.some((each) => sameEntity(each, cause.entities[0]!)),
  }),
];
