// Scenarios on three etcds.
import { messageOf } from '../../model/errors.ts';
import { stringAt, type Json } from '../../model/json.ts';
import { ETCD_PROGRAMS, LEADER_CHANGES_ALERT, put, startEtcd, startWriters } from '../parts/etcd.ts';
import { partition, slowDisk, unplug } from '../parts/faults.ts';
import { call } from '../parts/http.ts';
import { pause, poll } from '../parts/wait.ts';
import { defineScenario } from '../scenario.ts';

export const etcdRollingRestart = defineScenario({
  name: 'etcd-rolling-restart',
  summary: 'each etcd host reboots in turn: leader changes and their alert, but no harm',
  fix: 'the leader is moved, and etcd stopped, before its host leaves the network',
  programs: ETCD_PROGRAMS,
  objective: { text: 'writes never stop for more than 15 s', measurement: 'outageSeconds', atMost: 15 },
  settings: { rebootSeconds: 13 },
  async run(lab, { rebootSeconds }) {
    const etcd = await startEtcd(lab);
    const stopWriters = startWriters(etcd.members);

    const waiting = new Set(etcd.members);
    while (waiting.size > 0) {
      const { leader, followers } = await etcd.roles();
      // The leader whenever it is still to do, which is the worst order.
      const member = waiting.has(leader) ? leader : lab.random.pick([...waiting]);
      waiting.delete(member);
      if (lab.fixed && member === leader) {
        await etcd.moveLeader(leader, followers.find((next) => waiting.has(next)) ?? lab.random.pick(followers));
      }
      if (lab.fixed) await member.daemon.stop();
      // Otherwise the network goes first. With it up, etcd would hand over by itself on SIGTERM.
      const plugIn = await unplug(lab, member.host);
      if (!lab.fixed) await member.daemon.stop(1);
      await lab.hold(rebootSeconds, `rebooting ${member.host.name}`);
      await plugIn();
      member.daemon.start();
      await etcd.roles();
      await lab.hold(4, 'letting the cluster settle');
    }

    const { outageSeconds } = stopWriters();
    const fired = await poll(() => etcd.prometheus.isFiring(LEADER_CHANGES_ALERT), 20);
    await etcd.gather();
    return {
      measurements: { outageSeconds, leaderChangeAlerts: fired ? 1 : 0 },
      injected: { description: `each member rebooted in turn, ${lab.fixed ? 'after' : 'without'} moving the leader` },
    };
  },
});

export const etcdSlowDisk = defineScenario({
  name: 'etcd-slow-disk',
  summary: "every sync of the etcd leader's disk is slow",
  fix: 'the disk is left alone',
  programs: [...ETCD_PROGRAMS, 'strace'],
  objective: {
    text: 'a typical write takes under 1 s on every member',
    measurement: 'slowestMemberWriteMs',
    atMost: 1000,
  },
  settings: { syncDelayMs: 1400, watchSeconds: 35 },
  async run(lab, { syncDelayMs, watchSeconds }) {
    const etcd = await startEtcd(lab);
    const { leader } = await etcd.roles();
    if (!lab.fixed) await slowDisk(lab, leader.daemon, syncDelayMs);

    const stopWriters = startWriters(etcd.members);
    await lab.hold(watchSeconds, 'writing');
    const measurements = stopWriters();
    await etcd.gather();

    const victim = leader.host.name;
    return {
      measurements,
      injected: lab.fixed
        ? { description: 'nothing' }
        : { description: `each sync on ${victim} took ${syncDelayMs} ms`, cause: 'etcd/slow-disk', victim },
    };
  },
});

export const etcdPartition = defineScenario({
  name: 'etcd-partition',
  summary: 'one etcd follower is cut off from its peers, which keep quorum',
  fix: 'the network is left alone',
  programs: [...ETCD_PROGRAMS, 'nft'],
  objective: {
    text: 'no member stops taking writes for more than 15 s',
    measurement: 'memberOutageSeconds',
    atMost: 15,
  },
  settings: { watchSeconds: 40 },
  async run(lab, { watchSeconds }) {
    const etcd = await startEtcd(lab);
    const { host } = lab.random.pick((await etcd.roles()).followers);
    const peers = etcd.members.map((member) => member.host).filter((peer) => peer !== host);
    if (!lab.fixed) await partition(host, peers);

    const stopWriters = startWriters(etcd.members);
    await lab.hold(watchSeconds, 'writing');
    const { outageSeconds, memberOutageSeconds } = stopWriters();
    await etcd.gather();

    return {
      measurements: { memberOutageSeconds, outageSeconds },
      injected: lab.fixed
        ? { description: 'nothing' }
        : { description: `${host.name} was cut off from its peers`, cause: 'etcd/peer-unreachable', victim: host.name },
    };
  },
});

export const etcdQuorumLost = defineScenario({
  name: 'etcd-quorum-lost',
  summary: 'both etcd followers die, and the leader steps down',
  fix: 'no member is killed',
  programs: ETCD_PROGRAMS,
  objective: { text: 'writes never stop for more than 15 s', measurement: 'outageSeconds', atMost: 15 },
  settings: { watchSeconds: 40 },
  async run(lab, { watchSeconds }) {
    const etcd = await startEtcd(lab);
    const { followers } = await etcd.roles();

    const stopWriters = startWriters(etcd.members);
    for (const { daemon } of lab.fixed ? [] : lab.random.shuffle(followers)) {
      await lab.hold(3, 'writing');
      await daemon.kill();
    }
    await lab.hold(watchSeconds, 'writing');
    const { outageSeconds } = stopWriters();
    await etcd.gather();

    const killed = `${followers.map(({ host }) => host.name).join(' and ')} were killed`;
    return {
      measurements: { outageSeconds },
      injected: lab.fixed
        ? { description: 'nothing' }
        : { description: killed, cause: 'etcd/quorum-lost', alsoTrue: ['etcd/peer-unreachable'] },
    };
  },
});

const VALUE = 'x'.repeat(64 * 1024);
const COMPACT_EVERY = 25;

export const etcdQuota = defineScenario({
  name: 'etcd-quota',
  summary: "one key is rewritten until its history fills etcd's quota",
  fix: `the history is compacted every ${COMPACT_EVERY} writes`,
  programs: ETCD_PROGRAMS,
  objective: { text: 'no write is refused', measurement: 'refusedWrites', atMost: 0 },
  settings: { quotaMiB: 16, writes: 350 },
  async run(lab, { quotaMiB, writes }) {
    const etcd = await startEtcd(lab, [`--quota-backend-bytes=${quotaMiB * 2 ** 20}`]);
    const member = lab.random.pick(etcd.members);

    lab.step(`making ${writes} writes`);
    let refusedWrites = 0;
    for (let count = 1; count <= writes; count++) {
      try {
        const answer = JSON.parse(await put(member, '/configmaps/shop/catalogue', VALUE)) as Json;
        if (lab.fixed && count % COMPACT_EVERY === 0) {
          await call(`${member.url}/v3/kv/compaction`, {
            revision: stringAt(answer, 'header', 'revision'),
            physical: true,
          });
        }
      } catch (error) {
        if (!messageOf(error).includes('database space exceeded')) throw error;
        refusedWrites++;
      }
      // etcd learns its size only when it commits, ten times a second.
      await pause(0.02);
    }
    await lab.hold(8, 'giving Prometheus time');
    await etcd.gather();

    const load = `${writes} writes of 64 KiB against a quota of ${quotaMiB} MiB`;
    return {
      measurements: { refusedWrites },
      injected: lab.fixed
        ? { description: `${load}, with compaction` }
        : { description: `${load}, never compacted`, cause: 'etcd/quota-exceeded' },
    };
  },
});
