// The mechanisms inside etcd.
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { hours, minutes, seconds } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { concerns, isSure } from '../shared/predicates.ts';
import { SLOW_DISK_TIMING } from './context.ts';

const MEMBER_FAULTS = ['etcd/data-corrupt', 'etcd/member-mismatch'];
const RAFT_SYMPTOMS = ['etcd/leader-changes', 'etcd/raft-messages-dropped', 'etcd/brief-unavailability'];
const POD_FAILURES = ['workload/crash-loop', 'workload/probe-failing'];

const showsNoSync = (_: Candidate, { variant }: Candidate): boolean => variant !== 'slow-sync';

function sharesNode(a: Candidate, b: Candidate): boolean {
  return a.entities.some(({ kind, name }) => kind === 'Node' && b.entities.some((other) => other.name === name));
}

function afterSlowDisk(effects: string | string[], fits: Edge['when'] = () => true): Edge[] {
  const when: Edge['when'] = (cause, effect, cluster) => cause.canBeRoot && fits(cause, effect, cluster);
  return edges('etcd/slow-disk', effects, 'cluster', { ...SLOW_DISK_TIMING, when });
}

export const ETCD_EDGES: readonly Edge[] = [
  ...edges(MEMBER_FAULTS, ['etcd/peer-unreachable', 'etcd/quorum-lost', ...RAFT_SYMPTOMS], 'cluster'),
  ...edges(MEMBER_FAULTS, POD_FAILURES, 'cluster', { when: (_, effect) => concerns(effect, /etcd/) }),
  ...edges([...MEMBER_FAULTS, 'etcd/peer-unreachable'], 'etcd/slow-disk', 'cluster', {
    when: (_, { variant }) => variant === 'slow-requests',
  }),
  ...edges('etcd/peer-unreachable', RAFT_SYMPTOMS, 'cluster', { lagMs: seconds(30) }),
  ...edges('etcd/peer-unreachable', 'workload/probe-failing', 'node', {
    when: (_, effect) => concerns(effect, /^etcd/),
  }),
  // A crash loop with no known reason only repeats that the member is down.
  ...edges('etcd/peer-unreachable', 'workload/crash-loop', 'pod', {
    when: (_, effect) => concerns(effect, /^etcd/) && effect.confidence === 'low',
  }),
  ...edges('workload/oom-killed', 'etcd/peer-unreachable', 'node', {
    leadMs: hours(1),
    when: (cause) => concerns(cause, /^etcd/),
  }),
  ...edges('etcd/leader-changes', 'etcd/brief-unavailability', 'cluster', { lagMs: seconds(30) }),
  ...edges(['etcd/leader-changes', 'etcd/brief-unavailability'], 'operator/leader-election-lost', 'cluster', {
    lagMs: minutes(2),
  }),
  ...edges('etcd/brief-unavailability', 'apiserver/overloaded', 'quoted'),
  ...edges(
    'etcd/quorum-lost',
    ['etcd/peer-unreachable', 'etcd/leader-changes', 'etcd/raft-messages-dropped'],
    'cluster',
    { leadMs: minutes(10) },
  ),
  // The hosts of the missing members are why there is no quorum, not a result of it.
  ...edges('etcd/quorum-lost', 'node/not-ready', 'cluster', { when: (cause, effect) => !sharesNode(cause, effect) }),
  ...edges('etcd/quota-exceeded', 'node/not-ready', 'cluster'),
  ...edges(['etcd/quorum-lost', 'etcd/quota-exceeded'], 'etcd/slow-disk', 'cluster', { when: showsNoSync }),
  ...edges('etcd/quota-exceeded', 'etcd/peer-unreachable', 'cluster', {
    when: (_, { variant }) => variant === undefined,
  }),
  ...edges('etcd/quota-exceeded', 'etcd/quorum-lost', 'cluster', { when: (_, effect) => !isSure(effect) }),
  ...afterSlowDisk(['etcd/leader-changes', 'etcd/raft-messages-dropped']),
  ...afterSlowDisk('etcd/slow-disk', (cause, effect) => cause.variant === 'slow-sync' && showsNoSync(cause, effect)),
  ...afterSlowDisk('etcd/peer-unreachable', (_, { variant }) => variant === undefined || variant === 'flapping'),
  ...afterSlowDisk('etcd/quorum-lost', (cause, { entities }) => cause.variant === 'slow-sync' && entities.length === 0),
  ...edges('node/memory-pressure', 'etcd/slow-disk', 'node', { when: showsNoSync }),
  ...edges('apiserver/overloaded', 'etcd/slow-disk', 'cluster', { when: (_, { canBeRoot }) => !canBeRoot }),
];
