import { freeze } from '../parts/faults.ts';
import { OVN_PROGRAMS, OvnNetwork } from '../parts/ovn-network.ts';
import { PATIENCE_SECONDS } from '../parts/wait.ts';
import { defineScenario, type Injection } from '../scenario.ts';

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
