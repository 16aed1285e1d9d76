import { stringAt, type Json } from '../../model/json.ts';
import type { Program } from '../programs.ts';
import type { LabDaemon } from './daemon.ts';
import { ETCD_ALERTS } from './etcd-alerts.ts';
import { words, type Host } from './host.ts';
import { call } from './http.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { startPrometheus, type Prometheus } from './prometheus.ts';
import { waitFor } from './wait.ts';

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
