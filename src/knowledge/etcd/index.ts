import type { Cluster } from '../../model/cluster.ts';
import type { Subsystem } from '../../model/diagnosis.ts';
import type { ClusterSummary } from '../../model/report.ts';
import { ETCD_COMMIT, ETCD_ELECTIONS, ETCD_PEERS, ETCD_SYNC, measured } from '../shared/metrics/thresholds.ts';
import { briefUnavailability } from './brief-unavailability.ts';
import { dataCorrupt } from './data-corrupt.ts';
import { ETCD_EDGES } from './edges.ts';
import { leaderChanges } from './leader-changes.ts';
import { memberMismatch } from './member-mismatch.ts';
import { reportedHealth } from './members.ts';
import { memberNamed } from './peer-signals.ts';
import { peerUnreachable } from './peer-unreachable.ts';
import { quorumLost } from './quorum-lost.ts';
import { quotaExceeded } from './quota-exceeded.ts';
import { raftMessagesDropped } from './raft-messages-dropped.ts';
import { memberStarted, memberStopping } from './raft-signals.ts';
import { etcdIntervals, etcdRestarts } from './restarts.ts';
import { slowDisk } from './slow-disk.ts';

export const etcd: Subsystem = {
  diagnoses: [
    briefUnavailability,
    dataCorrupt,
    measured(leaderChanges, ETCD_ELECTIONS),
    memberMismatch,
    measured(peerUnreachable, ETCD_PEERS),
    quorumLost,
    quotaExceeded,
    raftMessagesDropped,
    measured(slowDisk, ETCD_SYNC, ETCD_COMMIT),
  ],
  edges: ETCD_EDGES,
  signals: [memberNamed, memberStarted, memberStopping],
  activities: [etcdRestarts],
  intervals: [etcdIntervals],
  summary: summariseHealth,
};

function summariseHealth(cluster: Cluster): ClusterSummary {
  const reports = [...cluster.derive(reportedHealth).values()];
  if (reports.length === 0) return {};
  const listed = cluster.all('EtcdMemberList')[0]?.array('members').length ?? 0;
  const healthy = reports.filter((report) => report.healthy).length;
  return { etcd: { members: Math.max(listed, reports.length), healthy } };
}
