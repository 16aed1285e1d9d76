import { ETCD_PROGRAMS, startEtcd } from '../parts/etcd-cluster.ts';
import { startWriters } from '../parts/etcd-writers.ts';
import { partition } from '../parts/faults.ts';
import { defineScenario } from '../scenario.ts';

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
