// Scenarios on OVN and its databases.
import { freeze } from '../parts/faults.ts';
import { BUNDLE } from '../parts/lab.ts';
import { capFlowTables, OVN_PROGRAMS, OvnNetwork } from '../parts/ovn.ts';
import { ELECTION_TIMER_MS, LEADER_OBJECTIVE, OVSDB_PROGRAMS, OvsdbCluster } from '../parts/ovsdb.ts';
import { PATIENCE_SECONDS, poll, stopwatch } from '../parts/wait.ts';
import { defineScenario, type Injection } from '../scenario.ts';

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

export const ovnPortBinding = defineScenario({
  name: 'ovn-port-binding',
  summary: "a pod's port is added while its node's ovn-controller is frozen or down",
  fix: 'ovn-controller is left running',
  programs: [...OVN_PROGRAMS, 'strace'],
  objective: { text: 'a new port is bound within 30 s', measurement: 'bindSeconds', atMost: 30 },
  settings: { controller: 'frozen', faultSeconds: 45 },
  choices: { controller: ['frozen', 'down'] },
  async run(lab, { controller, faultSeconds }) {
    const ovn = await OvnNetwork.start(lab);
    await ovn.addRunningPods();
    const node = lab.random.pick(ovn.chassis);
    const state = lab.fixed ? 'running' : controller;

    const thaw = state === 'frozen' ? await freeze(lab, node.controller) : undefined;
    if (state === 'down') await node.controller.stop();
    const pods = await Promise.all(
      [node, ...ovn.chassis.filter((other) => other !== node)].map((each) => ovn.addPod(each)),
    );
    lab.step('waiting for the new ports');
    const limit = state === 'down' ? faultSeconds : faultSeconds + PATIENCE_SECONDS;
    const [[bindSeconds = null, otherNodeBindSeconds = null]] = await Promise.all([
      Promise.all(pods.map((pod) => ovn.secondsToBind(pod, limit))),
      thaw && lab.hold(faultSeconds, 'keeping ovn-controller frozen').then(thaw),
    ]);
    await ovn.gather();

    return { measurements: { bindSeconds, otherNodeBindSeconds }, injected: injection(state, node.host.name) };
  },
});

function injection(state: string, victim: string): Injection {
  if (state === 'running') return { description: 'nothing' };
  const cause = state === 'down' ? 'ovn/controller-down' : 'ovn/controller-stalled';
  return { description: `ovn-controller on ${victim} was ${state} while a port was added`, cause, victim };
}

const SERVICE = ['172.30.0.1', 443] as const;

export const ovnServiceFlows = defineScenario({
  name: 'ovn-service-flows',
  summary: "Open vSwitch on one node rejects the bundle that carries a service's group",
  fix: 'the flow tables have no limit',
  programs: OVN_PROGRAMS,
  objective: { text: 'a new service works on every node within 30 s', measurement: 'serviceSeconds', atMost: 30 },
  settings: { watchSeconds: 35 },
  async run(lab, { watchSeconds }) {
    const ovn = await OvnNetwork.start(lab);
    const pods = await ovn.addRunningPods();
    const { chassis } = lab.random.pick(pods);
    if (!lab.fixed) await capFlowTables(chassis);

    await ovn.addService('default/kubernetes', ...SERVICE, pods);
    lab.step('tracing the service address from each node');
    const elapsed = stopwatch();
    const times = await Promise.all(
      pods.map((pod) =>
        poll(async () => {
          const trace = await ovn.trace(pod, ...SERVICE);
          lab.write(`${BUNDLE}/${pod.chassis.host.name}/ofproto-trace.txt`, trace);
          return /^\s*group:\d+/m.test(trace) && elapsed();
        }, watchSeconds),
      ),
    );
    await ovn.gather();

    const working = times.filter((seconds) => seconds !== undefined);
    const brokenNodes = pods.length - working.length;
    const victim = chassis.host.name;
    return {
      measurements: { serviceSeconds: brokenNodes > 0 ? null : Math.max(...working), brokenNodes },
      injected: lab.fixed
        ? { description: 'nothing' }
        : { description: `the flow tables on ${victim} were full`, cause: 'ovn/openflow-programming-failed', victim },
    };
  },
});
