import { isDegraded } from '../../knowledge/mco/pools.ts';
import { plural, shellWord } from '../../model/words.ts';
import type { PreflightCheck } from '../check.ts';

export const pools: PreflightCheck = {
  id: 'pools',
  summary: 'No MachineConfigPool is paused, degraded or still updating.',
  isOfOpenShift: true,
  run(_, sheet) {
    const all = sheet.all('MachineConfigPool');
    if (all.some((pool) => pool.partial && pool.at('spec', 'paused') === undefined))
      sheet.lacks('whether the pools are paused', 'oc get machineconfigpools -o yaml');
    for (const pool of all) {
      const machines = pool.number('status', 'machineCount');
      const name = shellWord(pool.name);
      if (machines === undefined && pool.conditions.length === 0)
        sheet.lacks(`the status of pool ${pool.name}`, 'oc get machineconfigpools -o yaml');
      if (isDegraded(pool)) {
        const raised = pool.conditions.filter(({ type, status }) => type.endsWith('Degraded') && status === 'True');
        const telling = raised.find(({ message }) => message) ?? raised[0];
        sheet.add('blocker', pool, {
          title: `Pool ${pool.name} is degraded`,
          explanation: `Its nodes cannot take a new configuration.${telling?.message ? ` It says: ${telling.message}` : ''}`,
          evidence: [telling?.cite() ?? pool.cite('status', 'degradedMachineCount')],
          remedy: 'Mend the node or MachineConfig that it names; `faultline analyze` looks for the cause.',
          command: `oc describe machineconfigpool ${name}`,
        });
      }
      const updating = pool.condition('Updating');
      if (pool.at('spec', 'paused') === true && machines !== 0) {
        const isMaster = pool.name === 'master';
        sheet.add(isMaster ? 'blocker' : 'warning', pool, {
          title: `Pool ${pool.name} is paused`,
          explanation: isMaster
            ? 'The update cannot finish until the control plane has its new configuration.'
            : `The update will be reported complete while its ${machines ? plural(machines, 'node') : 'nodes'} keep the old OS and kubelet.`,
          evidence: [pool.cite('spec', 'paused')],
          remedy: isMaster
            ? 'Unpause it.'
            : 'Unpause it, unless it is paused for a control-plane-only or canary update.',
          command: `oc patch machineconfigpool ${name} --type=merge -p '{"spec":{"paused":false}}'`,
        });
      } else if (updating?.status === 'True' && !isDegraded(pool)) {
        sheet.add('warning', pool, {
          title: `Pool ${pool.name} is still updating`,
          explanation: 'Its nodes are being drained and rebooted for an earlier change.',
          evidence: [updating.cite()],
          remedy: 'Let it finish first.',
          command: `oc wait machineconfigpool ${name} --for=condition=Updated --timeout=2h`,
        });
      }
    }
    return plural(all.length, 'pool');
  },
};
