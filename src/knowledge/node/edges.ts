// How a host's faults lead to one another, and reach the control plane.
import type { Cluster } from '../../model/cluster.ts';
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { edges, NODE_TIMING } from '../shared/needs.ts';
import { isControlPlane } from '../shared/nodes/state.ts';
import { isSure, reportsDegradedPool, says } from '../shared/predicates.ts';
import { NOT_YET_VALID } from './clock-skew.ts';
import { REBOOT_TIMING } from './unexpected-reboot.ts';

function isOfControlPlane({ entities, chosen }: Candidate, cluster: Cluster): boolean {
  return entities.some(({ name }) => isControlPlane(name, cluster) ?? chosen) || entities.length === 0;
}

function tookAMember(cause: Candidate, _: Candidate, cluster: Cluster): boolean {
  return cause.canBeRoot && cause.entities.length > 0 && isOfControlPlane(cause, cluster);
}

// Old Go does not say on which side of its validity a certificate is.
function mayBeEarly(effect: Candidate): boolean {
  return says(effect, /or is not yet valid(?!:? current time)/) && !says(effect, /is after \d{4}/);
}

export const NODE_EDGES: readonly Edge[] = [
  ...edges(
    'node/clock-skew',
    [
      'certs/expired',
      'apiserver/unreachable',
      'etcd/peer-unreachable',
      'machine/create-failed',
      'machine/ignition-fetch-failed',
      'machine/firstboot-image-pull-failed',
      'image/pull-failed',
      'apiserver/webhook-failing',
      'apiserver/aggregated-api-unavailable',
    ],
    'cluster',
    {
      leadMs: minutes(60),
      when: (cause, effect) => says(effect, NOT_YET_VALID) || (isSure(cause) && mayBeEarly(effect)),
    },
  ),
  ...edges(
    'node/clock-skew',
    [
      'node/not-ready',
      'machine/provisioned-without-node',
      'apiserver/unreachable',
      'apiserver/rbac-denied',
      'workload/crash-loop',
    ],
    'node',
    { ...NODE_TIMING, when: isSure },
  ),
  ...edges('node/clock-skew', 'node/kubelet-start-failed', 'node', {
    ...NODE_TIMING,
    when: (_, { variant, confidence }) => variant === 'credentials' || confidence === 'low',
  }),
  ...edges('node/clock-skew', 'etcd/peer-unreachable', 'node', { when: (_, { variant }) => variant === 'tls' }),
  ...edges(['node/filesystem-failing', 'node/memory-pressure'], 'node/kernel-stall', 'node', NODE_TIMING),
  ...edges('node/memory-pressure', 'workload/oom-killed', 'node', {
    ...NODE_TIMING,
    when: (_, effect) => !says(effect, /Memory cgroup|CONSTRAINT_MEMCG/),
  }),
  ...edges(
    [
      'node/disk-pressure',
      'node/memory-pressure',
      'node/resource-limit-exhausted',
      'workload/ephemeral-storage-evicted',
    ],
    'node/pods-evicted',
    'cluster',
  ),
  ...edges('node/runtime-unhealthy', 'node/kubelet-start-failed', 'node', {
    ...NODE_TIMING,
    when: (cause, effect) => isSure(cause) && (effect.confidence === 'low' || says(effect, /runtime|\.sock|docker/i)),
  }),
  ...edges(
    ['ovn/pod-annotation-timeout', 'ovn/port-binding-timeout', 'network/cni-not-ready', 'network/pod-ip-exhausted'],
    'node/runtime-unhealthy',
    'node',
    {
      when: (_, effect) =>
        effect.variant === 'name-reserved' || (effect.variant === 'deadline' && says(effect, /(?:Run|Stop)PodSandbox/)),
    },
  ),
  ...edges('node/kubelet-start-failed', 'apiserver/unreachable', 'cluster', {
    when: (cause, _, cluster) => cause.chosen && !says(cause, /dial tcp/) && isOfControlPlane(cause, cluster),
  }),
  ...edges('node/not-ready', 'workload/probe-failing', 'node', {
    ...NODE_TIMING,
    when: ({ variant }) => variant !== 'reported',
  }),
  ...edges('node/not-ready', 'storage/attach-failed', 'cluster', {
    leadMs: minutes(10),
    lagMs: minutes(6),
    when: (_, effect) => says(effect, /Multi-Attach|Waiting for detach|already (?:exclusively )?attached|VolumeInUse/i),
  }),
  ...edges('node/not-ready', ['etcd/peer-unreachable', 'etcd/leader-changes', 'ovsdb/raft-no-quorum'], 'cluster', {
    lagMs: minutes(6),
    when: tookAMember,
  }),
  ...edges('node/not-ready', 'etcd/quorum-lost', 'cluster', {
    lagMs: minutes(6),
    when: (cause, effect, cluster) =>
      tookAMember(cause, effect, cluster) && (elapsed(cause.start, effect.start) ?? -1) >= 0,
  }),
  // An operator waits for its DaemonSet's pod on every node.
  ...edges('node/not-ready', ['operator/degraded', 'operator/progressing-stuck', 'upgrade/stalled'], 'cluster', {
    lagMs: minutes(6),
    when: (cause, effect) =>
      cause.status === 'active' &&
      !reportsDegradedPool(effect) &&
      (says(effect, /daemon ?set|not ready|available (?:DNS|node-resolver) pods|unavailable/i) ||
        (effect.chosen && !says(effect, /\w \w/))),
  }),
  ...edges('node/unexpected-reboot', ['node/runtime-unhealthy', 'storage/mount-failed'], 'node', REBOOT_TIMING),
  ...edges(
    'node/unexpected-reboot',
    [
      'etcd/peer-unreachable',
      'etcd/leader-changes',
      'etcd/raft-messages-dropped',
      'etcd/brief-unavailability',
      'operator/leader-election-lost',
    ],
    'cluster',
    { ...REBOOT_TIMING, when: (cause, _, cluster) => isOfControlPlane(cause, cluster) },
  ),
];
