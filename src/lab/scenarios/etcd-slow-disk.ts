import { ETCD_PROGRAMS, startEtcd } from '../parts/etcd-cluster.ts';
import { startWriters } from '../parts/etcd-writers.ts';
import { slowDisk } from '../parts/faults.ts';
import { defineScenario } from '../scenario.ts';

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
