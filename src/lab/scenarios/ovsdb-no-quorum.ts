import { ELECTION_TIMER_MS, LEADER_OBJECTIVE, OVSDB_PROGRAMS, OvsdbCluster } from '../parts/ovsdb-cluster.ts';
import { defineScenario } from '../scenario.ts';

export const ovsdbNoQuorum = defineScenario({
  name: 'ovsdb-no-quorum',
  summary: 'two of three OVN databases die, and the third can elect nobody',
  fix: 'the two are restarted at once',
  programs: OVSDB_PROGRAMS,
  objective: LEADER_OBJECTIVE,
  settings: { watchSeconds: 60, electionTimerMs: ELECTION_TIMER_MS },
  async run(lab, { watchSeconds, electionTimerMs }) {
    const cluster = await OvsdbCluster.start(lab, electionTimerMs);
    const leader = await cluster.leader();
    const follower = lab.random.pick(cluster.members.filter((member) => member !== leader));

    const killedAt = Date.now();
    await Promise.all([leader, follower].map(({ daemon }) => daemon.kill()));
    if (lab.fixed) for (const { daemon } of [leader, follower]) daemon.start();
    const electionSeconds = await cluster.secondsToLeader(killedAt, watchSeconds);
    if (electionSeconds !== null) await cluster.leader();
    await cluster.gather();

    const killed = `${leader.host.name} (the leader) and ${follower.host.name} were killed`;
    return {
      measurements: { electionSeconds },
      injected: lab.fixed
        ? { description: `${killed} and restarted` }
        : { description: `${killed} and stayed down`, cause: 'ovsdb/raft-no-quorum' },
    };
  },
});
