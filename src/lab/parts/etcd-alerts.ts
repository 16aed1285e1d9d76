import type { AlertRule } from './prometheus.ts';

export const LEADER_CHANGES_ALERT = 'etcdHighNumberOfLeaderChanges';

const LEADER_CHANGES = 'etcd_server_leader_changes_seen_total{job="etcd"}';

function rule(alert: string, severity: string, wait: string, expr: string): AlertRule {
  return { alert, expr, for: wait, labels: { severity } };
}

/** The alerts that OpenShift has for etcd, with their minutes squeezed into seconds. */
export const ETCD_ALERTS: AlertRule[] = [
  rule(
    LEADER_CHANGES_ALERT,
    'warning',
    '4s',
    `increase((max without (instance) (${LEADER_CHANGES}) or 0 * absent(${LEADER_CHANGES}))[5m:2s]) >= 2`,
  ),
  rule('etcdNoLeader', 'critical', '20s', 'etcd_server_has_leader == 0'),
  rule('etcdInsufficientMembers', 'critical', '20s', 'sum by (job) (up) < (count by (job) (up) + 1) / 2'),
  rule(
    'etcdHighFsyncDurations',
    'critical',
    '10s',
    'histogram_quantile(0.99, rate(etcd_disk_wal_fsync_duration_seconds_bucket[20s])) > 1',
  ),
  rule(
    'etcdDatabaseQuotaLowSpace',
    'critical',
    '4s',
    'etcd_mvcc_db_total_size_in_bytes / etcd_server_quota_backend_bytes > 0.95',
  ),
];
