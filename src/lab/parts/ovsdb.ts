// Three ovsdb-servers in Raft, and the DNS by which they find each other.
import { truncateSync } from 'node:fs';
import type { Program } from '../programs.ts';
import type { Objective } from '../scenario.ts';
import { BUNDLE, makeCertificate, WORK, type Lab } from './lab.ts';
import { words, type Command, type Host, type LabDaemon } from './host.ts';
import { startOvsDaemon } from './ovn.ts';
import { poll, waitFor } from './wait.ts';

export const OVSDB_PROGRAMS: Program[] = [
  'ovsdb-server',
  'ovsdb-tool',
  'ovs-appctl',
  'ovn-nb.ovsschema',
  'dnsmasq',
  'openssl',
];

export const LEADER_OBJECTIVE: Objective = { text: 'a leader within 30 s', measurement: 'electionSeconds', atMost: 30 };

// OpenShift's is 10 s, at which three unlucky rounds miss the objective with nothing wrong.
export const ELECTION_TIMER_MS = 4000;

interface Member {
  host: Host;
  daemon: LabDaemon;
}

const dnsName = (host: Host): string => `${host.name}.ovnkube-master-internal.clusters-lab.svc.cluster.local`;
const raftAddress = (host: Host): string => `ssl:${dnsName(host)}:9643`;
const fileOf = (host: Host, suffix: string): string => `${WORK}/${host.name}/nb.${suffix}`;
const statusCommand = (host: Host): Command =>
  words`ovs-appctl -t ${fileOf(host, 'ctl')} cluster/status OVN_Northbound`;

/** Three northbound databases in Raft that find each other by name, as in a hosted control plane. */
export class OvsdbCluster {
  readonly members: Member[] = [];
  private readonly lab: Lab;
  readonly dns: DnsServer;

  private constructor(lab: Lab, dns: DnsServer) {
    this.lab = lab;
    this.dns = dns;
  }

  static async start(lab: Lab, electionTimerMs: number): Promise<OvsdbCluster> {
    lab.step('starting three ovsdb-servers');
    const hosts = await Promise.all([0, 1, 2].map((index) => lab.addHost(`ovnkube-master-${index}`)));
    const cluster = new OvsdbCluster(lab, await startDns(lab));
    await cluster.publishAddresses(hosts);
    const { key, certificate } = await makeCertificate(lab, hosts.map(dnsName));
    const founder = lab.random.pick(hosts);
    for (const host of [founder, ...hosts.filter((other) => other !== founder)]) {
      const database = fileOf(host, 'db');
      await host.run(
        host === founder
          ? words`ovsdb-tool --election-timer=${electionTimerMs} create-cluster ${database}
              ${lab.pathOf('ovn-nb.ovsschema')} ${raftAddress(host)}`
          : words`ovsdb-tool join-cluster ${database} OVN_Northbound ${raftAddress(host)} ${raftAddress(founder)}`,
      );
      // A pod knows its own name without DNS, and the server listens on that name.
      lab.setHostsEntry(host, dnsName(host), host.address);
      host.env.OVS_RESOLV_CONF = cluster.dns.resolvConf;
      const server = words`ovsdb-server --unixctl=${fileOf(host, 'ctl')} --remote=punix:${fileOf(host, 'sock')}
        -p ${key} -c ${certificate} -C ${certificate} ${database}`;
      cluster.members.push({ host, daemon: startOvsDaemon(host, server, `${host.name}.log`) });
      await cluster.leader();
    }
    return cluster;
  }

  publishAddresses(hosts = this.members.map(({ host }) => host)): Promise<void> {
    return this.dns.publish(hosts.map((host) => ({ name: dnsName(host), address: host.address })));
  }

  /** Waits until every member has joined and knows the leader. */
  leader(): Promise<Member> {
    return waitFor('every ovsdb-server to know a leader', async () => {
      const statuses = await Promise.all(this.members.map(({ host }) => host.run(statusCommand(host))));
      const settled = statuses.every(
        (text) => text.includes('Status: cluster member') && !text.includes('Leader: unknown'),
      );
      return settled && this.members[statuses.findIndex((text) => text.includes('Role: leader'))];
    });
  }

  /** Stops every member and gives it what a recreated pod has: a new address, an empty log and its old database. */
  async deletePods(): Promise<void> {
    await Promise.all(this.members.map(({ daemon }) => daemon.kill()));
    for (const { host, daemon } of this.members) {
      await this.lab.renumber(host);
      this.lab.setHostsEntry(host, dnsName(host), host.address);
      truncateSync(daemon.logFile);
    }
  }

  /** Seconds from `since` until a member logs that it won an election; null if none has after `limitSeconds` more. */
  async secondsToLeader(since: number, limitSeconds: number): Promise<number | null> {
    this.lab.step('waiting for an election');
    const elected = await poll(() => {
      const wins = this.members.flatMap(({ daemon }) => [...daemon.log().matchAll(/^(\S+?)\|.*elected leader by/gm)]);
      const times = wins.map(([, stamp = '']) => Date.parse(stamp)).filter((time) => time >= since);
      return times.length > 0 && Math.min(...times);
    }, limitSeconds);
    return elected === undefined ? null : (elected - since) / 1000;
  }

  async gather(): Promise<void> {
    for (const { host } of this.members) {
      const { output } = await host.attempt(statusCommand(host));
      this.lab.write(`${BUNDLE}/${host.name}.status.txt`, output);
    }
  }
}

export interface DnsServer {
  resolvConf: string;
  /** Replaces every record. Other names under cluster.local do not exist. */
  publish(records: { name: string; address: string }[]): Promise<void>;
}

/** A stand-in for the cluster's DNS, with the 5 s lifetime that OpenShift gives its answers. */
async function startDns(lab: Lab): Promise<DnsServer> {
  const zone = lab.write(`${WORK}/zone`, '');
  const dnsmasq = lab.hub.start(
    words`dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --addn-hosts=${zone} --local=/cluster.local/
      --local-ttl=5 --listen-address=${lab.hub.address} --bind-interfaces`,
    `${WORK}/dnsmasq.log`,
  );
  const loads = (): number => dnsmasq.log().split(`read ${zone}`).length - 1;
  await waitFor('dnsmasq to start', () => loads() > 0);
  return {
    resolvConf: lab.write(`${WORK}/resolv.conf`, `nameserver ${lab.hub.address}\n`),
    async publish(records) {
      const before = loads();
      lab.write(zone, records.map(({ name, address }) => `${address} ${name}\n`).join(''));
      dnsmasq.signal('SIGHUP');
      await waitFor('dnsmasq to load its records', () => loads() > before);
    },
  };
}
