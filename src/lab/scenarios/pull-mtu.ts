import { dropIncoming } from '../parts/faults.ts';
import { words } from '../parts/host.ts';
import { PULL_OBJECTIVE, PULL_PROGRAMS, startRegistry } from '../parts/registry.ts';
import { defineScenario } from '../scenario.ts';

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
