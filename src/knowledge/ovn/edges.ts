// The mechanisms inside OVN.
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { hours, minutes } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { isOfOvn } from '../shared/ovn/names.ts';
import { mayShareNode } from '../shared/predicates.ts';
import { NEAR_MS } from './control-plane-failover.ts';

const TIMEOUTS = ['ovn/pod-annotation-timeout', 'ovn/port-binding-timeout'];

const isOnNode = ({ canBeRoot }: Candidate): boolean => canBeRoot;

export const OVN_EDGES: readonly Edge[] = [
  ...edges('ovn/control-plane-failover', TIMEOUTS, 'cluster', {
    leadMs: NEAR_MS,
    lagMs: NEAR_MS,
    when: (cause, effect) => cause.variant === 'leader-change' || mayShareNode(cause, effect),
  }),
  ...edges(
    ['ovn/controller-down', 'ovn/gateway-bridge-failed'],
    ['workload/crash-loop', 'workload/probe-failing'],
    'node',
    { when: (_, effect) => isOfOvn(effect) },
  ),
  ...edges('ovn/gateway-bridge-failed', 'node/not-ready', 'node', { lagMs: hours(24) }),
  // CNI ADD reports its timeout up to two minutes after the wait began.
  ...edges('ovn/controller-stalled', 'ovn/port-binding-timeout', 'node', {
    lagMs: minutes(2),
    leadMs: minutes(5),
    when: isOnNode,
  }),
  ...edges('ovn/controller-stalled', 'ovn/controller-down', 'node', { lagMs: minutes(1), when: isOnNode }),
  ...edges('ovn/controller-stalled', 'workload/probe-failing', 'node', {
    when: (cause, effect) => isOnNode(cause) && isOfOvn(effect),
  }),
  ...edges('ovn/controller-stalled', ['ovn/port-binding-timeout', 'ovsdb/raft-election-slow'], 'cluster', {
    lagMs: minutes(1),
    when: (cause) => !isOnNode(cause),
  }),
  ...edges(TIMEOUTS, 'node/runtime-unhealthy', 'pod'),
];
