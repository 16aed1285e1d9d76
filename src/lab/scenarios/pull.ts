// Scenarios in which a node pulls an image over a faulty network.
import { dropIncoming } from '../parts/faults.ts';
import { words } from '../parts/host.ts';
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

export const pullMtu = defineScenario({
  name: 'pull-mtu',
  summary: 'the path to a node silently drops large packets: the pull connects, then stalls',
  fix: "the node's MTU is lowered to the path's",
  programs: PULL_PROGRAMS,
  objective: PULL_OBJECTIVE,
  settings: { pathMtu: 1400 },
  async run(lab, { pathMtu }) {
    const registry = await startRegistry(lab);
    await dropIncoming(registry.client, `meta length gt ${pathMtu}`);
    if (lab.fixed) await registry.client.run(words`ip link set eth0 mtu ${pathMtu}`);

    const dropped = `packets over ${pathMtu} bytes were dropped`;
    return {
      measurements: await registry.pull(),
      injected: lab.fixed
        ? { description: `${dropped}, and the node's MTU was ${pathMtu}` }
        : {
            description: `${dropped}, and the node's MTU was 1500`,
            cause: 'network/mtu-mismatch',
            alsoTrue: ['image/pull-failed'],
          },
    };
  },
});
