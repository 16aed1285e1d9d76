// Three etcds, the clients that write to them, and the alerts that watch them.
import { maxBy, percentile } from '../../model/collections.ts';
import { stringAt, type Json } from '../../model/json.ts';
import type { Program } from '../programs.ts';
import { words, type Host, type LabDaemon } from './host.ts';
import { call } from './http.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { startPrometheus, type AlertRule, type Prometheus } from './prometheus.ts';
import { stopwatch, waitFor } from './wait.ts';

export const ETCD_PROGRAMS: Program[] = ['etcd', 'etcdctl', 'prometheus'];

export interface LabEtcdMember {
  host: Host;
  daemon: LabDaemon;
  url: string;
}

export interface EtcdCluster {
  members: LabEtcdMember[];
  prometheus: Prometheus;
  /** Waits until every member follows the same leader. */
  roles(): Promise<{ leader: LabEtcdMember; followers: LabEtcdMember[] }>;
  moveLeader(from: LabEtcdMember, to: LabEtcdMember): Promise<void>;
  gather(): Promise<void>;
}

const clientUrl = (host: Host): string => `http://${host.address}:2379`;
const peerUrl = (host: Host): string => `http://${host.address}:2380`;

/** Three members that log as OpenShift's do, and a Prometheus that watches them. */
export async function startEtcd(lab: Lab, flags: string[] = []): Promise<EtcdCluster> {
  lab.step('starting three etcds and Prometheus');
  const hosts = await Promise.all([0, 1, 2].map((index) => lab.addHost(`master-${index}`)));
  const members = hosts.map((host) => startMember(host, hosts, flags));
  await rolesOf(members);
  const targets = members.map(({ url }) => new URL(url).host);
  const prometheus = await startPrometheus(lab, 'etcd', targets, ETCD_ALERTS);
  lab.hub.env.ETCDCTL_ENDPOINTS = members.map(({ url }) => url).join(',');
  return {
    members,
    prometheus,
    roles: () => rolesOf(members),
    async moveLeader(from, to) {
      await call(`${from.url}/v3/maintenance/transfer-leadership`, { targetID: (await statusOf(to)).id });
    },
    async gather() {
      lab.step('gathering');
      const transcript = await lab.hub.transcript(
        words`etcdctl member list -w table`,
        words`etcdctl endpoint status -w table`,
        words`etcdctl endpoint health`,
        words`etcdctl alarm list`,
      );
      lab.write(`${BUNDLE}/etcdctl.txt`, transcript);
      await prometheus.gather();
    },
  };
}

function startMember(host: Host, hosts: Host[], flags: string[]): LabEtcdMember {
  const everyone = hosts.map((each) => `${each.name}=${peerUrl(each)}`).join(',');
  // The timers are OpenShift's for slower hardware, so that a busy machine causes no elections of its own.
  const command = words`etcd --name ${host.name} --data-dir ${WORK}/${host.name}/data --logger=zap --log-outputs=stderr
    --pre-vote=true --heartbeat-interval=500 --election-timeout=2500 --initial-cluster ${everyone}
    --listen-peer-urls ${peerUrl(host)} --initial-advertise-peer-urls ${peerUrl(host)}
    --listen-client-urls ${clientUrl(host)} --advertise-client-urls ${clientUrl(host)} ${flags}`;
  return { host, url: clientUrl(host), daemon: host.start(command, `${BUNDLE}/${host.name}.log`) };
}

function rolesOf(members: LabEtcdMember[]): ReturnType<EtcdCluster['roles']> {
  return waitFor('every etcd to follow one leader', async () => {
    const statuses = await Promise.all(members.map(statusOf));
    const leader = members[statuses.findIndex(({ id }) => id && statuses.every((status) => status.leader === id))];
    return leader && { leader, followers: members.filter((member) => member !== leader) };
  });
}

async function statusOf({ url }: LabEtcdMember): Promise<{ id?: string; leader?: string }> {
  const status = JSON.parse(await call(`${url}/v3/maintenance/status`, {}, 5)) as Json;
  return { id: stringAt(status, 'header', 'member_id'), leader: stringAt(status, 'leader') };
}

const WRITE_EVERY_SECONDS = 0.2;
const WRITE_LIMIT_SECONDS = 8;

export type WriteFigures = {
  /** The longest time in which no member committed a write. */
  outageSeconds: number;
  /** The same for a client that stays with one member: the worst of the three. */
  memberOutageSeconds: number;
  /** The median time of a write through the slowest member. */
  slowestMemberWriteMs: number | null;
};

interface Commit {
  at: number;
  tookSeconds: number;
}

export function put({ url }: LabEtcdMember, key: string, value: string, limitSeconds?: number): Promise<string> {
  return call(`${url}/v3/kv/put`, { key: btoa(key), value: btoa(value) }, limitSeconds);
}

/** Writes and reads through every member until the function returned is called. An idle etcd shows no fault. */
export function startWriters(members: LabEtcdMember[]): () => WriteFigures {
  const elapsed = stopwatch();
  const commits = members.map((): Commit[] => []);

  async function renewLease(member: LabEtcdMember, log?: Commit[]): Promise<void> {
    const key = `/leases/${member.host.name}`;
    const took = stopwatch();
    await put(member, key, new Date().toISOString(), WRITE_LIMIT_SECONDS);
    log?.push({ at: elapsed(), tookSeconds: took() });
    await call(`${member.url}/v3/kv/range`, { key: btoa(key) }, WRITE_LIMIT_SECONDS);
  }

  // A write does not wait for the one before it, or the client's time-out would be added to every outage. A failed write
  // is not recorded, and shows as a gap between commits.
  const timer = setInterval(() => {
    members.forEach((member, index) => void renewLease(member, commits[index]).catch(() => {}));
  }, WRITE_EVERY_SECONDS * 1000);

  return () => {
    clearInterval(timer);
    const end = elapsed();
    const medians = commits.map((log) =>
      percentile(
        log.map(({ tookSeconds }) => tookSeconds * 1000),
        50,
      ),
    );
    return {
      outageSeconds: longestGap(commits.flat(), end),
      memberOutageSeconds: Math.max(...commits.map((log) => longestGap(log, end))),
      slowestMemberWriteMs: maxBy(medians, (median) => median ?? Infinity) ?? null,
    };
  };
}

function longestGap(commits: Commit[], end: number): number {
  const times = [...commits.map(({ at }) => at).sort((a, b) => a - b), end];
  return Math.max(...times.map((time, index) => time - (times[index - 1] ?? 0)));
}

export const LEADER_CHANGES_ALERT = 'etcdHighNumberOfLeaderChanges';

const LEADER_CHANGES = 'etcd_server_leader_changes_seen_total{job="etcd"}';

function rule(alert: string, severity: string, wait: string, expr: string): AlertRule {
  return { alert, expr, for: wait, labels: { severity } };
}

/** The alerts that OpenShift has for etcd, with their minutes squeezed into seconds. */
const ETCD_ALERTS: AlertRule[] = [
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
