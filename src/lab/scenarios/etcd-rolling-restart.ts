import { LEADER_CHANGES_ALERT } from '../parts/etcd-alerts.ts';
import { ETCD_PROGRAMS, startEtcd } from '../parts/etcd-cluster.ts';
import { startWriters } from '../parts/etcd-writers.ts';
import { unplug } from '../parts/faults.ts';
import { poll } from '../parts/wait.ts';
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
