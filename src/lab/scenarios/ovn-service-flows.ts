import { BUNDLE } from '../parts/lab.ts';
import { capFlowTables } from '../parts/ovn-chassis.ts';
import { OVN_PROGRAMS, OvnNetwork } from '../parts/ovn-network.ts';
import { poll, stopwatch } from '../parts/wait.ts';
import { defineScenario } from '../scenario.ts';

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
