import { dropIncoming } from '../parts/faults.ts';
import { PULL_OBJECTIVE, PULL_PROGRAMS, startRegistry } from '../parts/registry.ts';
import { defineScenario } from '../scenario.ts';

export const pullBlackhole = defineScenario({
  name: 'pull-blackhole',
  summary: 'a firewall drops everything from a node to its registry: the dial times out',
  fix: 'there is no firewall rule',
  programs: PULL_PROGRAMS,
  objective: PULL_OBJECTIVE,
  settings: {},
  async run(lab) {
    const registry = await startRegistry(lab);
    if (!lab.fixed) await dropIncoming(registry.server, `ip saddr ${registry.client.address}`);
    return {
      measurements: await registry.pull(),
      injected: lab.fixed
        ? { description: 'nothing' }
        : { description: "the registry's host dropped every packet from the node", cause: 'image/pull-failed' },
    };
  },
});
