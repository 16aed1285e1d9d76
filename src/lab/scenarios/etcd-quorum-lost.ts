import { ETCD_PROGRAMS, startEtcd } from '../parts/etcd-cluster.ts';
import { startWriters } from '../parts/etcd-writers.ts';
import { defineScenario } from '../scenario.ts';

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
