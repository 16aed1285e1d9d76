import { ELECTION_TIMER_MS, LEADER_OBJECTIVE, OVSDB_PROGRAMS, OvsdbCluster } from '../parts/ovsdb-cluster.ts';
import { PATIENCE_SECONDS } from '../parts/wait.ts';
import { defineScenario } from '../scenario.ts';

export const ovsdbDnsLate = defineScenario({
  name: 'ovsdb-dns-late',
  summary: 'all three OVN databases restart with new addresses while DNS lags',
  fix: 'DNS has the new addresses before the members start, as with publishNotReadyAddresses',
  programs: OVSDB_PROGRAMS,
  objective: LEADER_OBJECTIVE,
  settings: { dnsLagSeconds: 45, electionTimerMs: ELECTION_TIMER_MS },
  async run(lab, { dnsLagSeconds, electionTimerMs }) {
    const cluster = await OvsdbCluster.start(lab, electionTimerMs);
    await cluster.deletePods();
    await (lab.fixed ? cluster.publishAddresses() : cluster.dns.publish([]));

    const restartedAt = Date.now();
    for (const { daemon } of lab.random.shuffle(cluster.members)) daemon.start();
    if (!lab.fixed) {
      await lab.hold(dnsLagSeconds, 'withholding the DNS records');
      await cluster.publishAddresses();
    }
    const electionSeconds = await cluster.secondsToLeader(restartedAt, PATIENCE_SECONDS);
    if (electionSeconds !== null) await cluster.leader();
    await cluster.gather();

    const restart = 'every member restarted with a new address';
    return {
      measurements: { electionSeconds },
      injected: lab.fixed
        ? { description: `${restart}, which DNS already had` }
        : {
            description: `${restart}, which DNS lacked for ${dnsLagSeconds} s`,
            cause: 'ovsdb/raft-peer-dns-unresolved',
          },
    };
  },
});
