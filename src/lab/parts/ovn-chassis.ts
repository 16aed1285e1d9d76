import { existsSync } from 'node:fs';
import type { LabDaemon } from './daemon.ts';
import { words, type Command, type Host } from './host.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { startOvsDaemon } from './ovs.ts';
import { waitFor } from './wait.ts';

/** A node with Open vSwitch on the dummy datapath, which needs no kernel module and moves no packets. */
export interface Chassis {
  host: Host;
  controller: LabDaemon;
  /** The first three octets of its pods' addresses. */
  podNetwork: string;
}

const DUMP_GROUPS: Command = words`ovs-ofctl -O OpenFlow15 dump-groups br-int`;
// ovn-controller puts the logical ingress and egress pipelines in these.
const LOGICAL_TABLES = Array.from({ length: 43 }, (_, index) => 8 + index);

export async function startChassis(lab: Lab, host: Host, podNetwork: string, southbound: string): Promise<Chassis> {
  const folder = `${WORK}/${host.name}`;
  Object.assign(host.env, { OVS_RUNDIR: folder, OVN_RUNDIR: folder, OVS_SYSCONFDIR: folder, OVN_SYSCONFDIR: folder });
  const start = (command: Command): LabDaemon => startOvsDaemon(host, command, `${host.name}/${command[0]}.log`);

  await host.run(words`ovsdb-tool create ${folder}/conf.db ${lab.pathOf('vswitch.ovsschema')}`);
  start(words`ovsdb-server --remote=punix:${folder}/db.sock ${folder}/conf.db`);
  await waitFor(`the Open vSwitch database of ${host.name}`, () => existsSync(`${folder}/db.sock`));
  await host.run(words`ovs-vsctl --retry --no-wait init -- set open . external_ids:system-id=${host.name}
    external_ids:hostname=${host.name} external_ids:ovn-remote=${southbound} external_ids:ovn-encap-type=geneve
    external_ids:ovn-encap-ip=${host.address} external_ids:ovn-bridge-datapath-type=dummy`);
  start(words`ovs-vswitchd --enable-dummy=override --disable-system --disable-system-route --pidfile`);
  const controller = start(words`ovn-controller --pidfile`);
  await waitFor(`ovn-controller to make br-int on ${host.name}`, () => host.run(DUMP_GROUPS));
  return { host, controller, podNetwork };
}

/** Makes Open vSwitch refuse any further logical flow, and with it the whole bundle that carries the flow. */
export async function capFlowTables({ host }: Chassis): Promise<void> {
  const flows = await host.run(words`ovs-ofctl -O OpenFlow15 dump-flows br-int`);
  const limits = LOGICAL_TABLES.flatMap((table) => {
    const present = flows.split(` table=${table},`).length - 1;
    return `-- --id=@t${table} create Flow_Table flow_limit=${present} overflow_policy=refuse
      -- set bridge br-int flow_tables:${table}=@t${table}`.split(/\s+/);
  });
  await host.run(words`ovs-vsctl ${limits}`);
}

export async function gatherChassis(lab: Lab, { host }: Chassis): Promise<void> {
  lab.write(`${BUNDLE}/${host.name}/dump-groups.txt`, await host.transcript(DUMP_GROUPS));
  const status = await host.transcript(words`ovn-appctl -t ovn-controller connection-status`);
  lab.write(`${BUNDLE}/${host.name}/connection-status.txt`, status);
}
