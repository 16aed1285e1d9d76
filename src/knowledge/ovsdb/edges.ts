// The mechanisms inside OVN's databases.
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { isOfOvn } from '../shared/ovn/names.ts';
import { mayShareNode } from '../shared/predicates.ts';
import { namesAMember } from './raft-peer-dns-unresolved.ts';

const OUTAGES = [
  'ovsdb/database-corrupt',
  'ovsdb/raft-election-slow',
  'ovsdb/raft-no-quorum',
  'ovsdb/raft-peer-dns-unresolved',
];

/** Whether the fault takes the database away from the effect's node, and not just from one member. */
function isOutage(cause: Candidate, effect: Candidate): boolean {
  if (cause.id === 'ovsdb/database-corrupt') return cause.variant === 'clustered' || mayShareNode(cause, effect);
  return cause.id === 'ovsdb/raft-no-quorum' ? cause.canBeRoot : cause.variant !== 'one-member';
}

export const OVSDB_EDGES: readonly Edge[] = [
  ...edges(
    ['ovsdb/database-corrupt', 'ovsdb/raft-peer-dns-unresolved'],
    ['ovsdb/raft-no-quorum', 'ovsdb/raft-election-slow'],
    'cluster',
    { leadMs: minutes(2), lagMs: minutes(1) },
  ),
  ...edges(OUTAGES, ['workload/crash-loop', 'workload/probe-failing'], 'cluster', {
    lagMs: minutes(3),
    when: (cause, effect) => isOutage(cause, effect) && isOfOvn(effect),
  }),
  ...edges(
    'ovsdb/database-corrupt',
    ['node/not-ready', 'ovn/gateway-bridge-failed', 'node/kubelet-start-failed'],
    'node',
  ),
  ...edges(
    'ovsdb/raft-peer-dns-unresolved',
    ['dns/record-missing', 'dns/upstream-failure', 'dns/cluster-dns-unreachable'],
    'cluster',
    { when: namesAMember },
  ),
];
