// OVN's central daemons and two nodes with Open vSwitch.
import { existsSync } from 'node:fs';
import type { Program } from '../programs.ts';
import { words, type Command, type Host, type LabDaemon } from './host.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { PATIENCE_SECONDS, stopwatch, waitFor } from './wait.ts';

export const OVN_PROGRAMS: Program[] = [
  'ovsdb-server',
  'ovsdb-tool',
  'ovs-vswitchd',
  'ovs-vsctl',
  'ovs-ofctl',
  'ovs-appctl',
  'vswitch.ovsschema',
  'ovn-northd',
  'ovn-controller',
  'ovn-nbctl',
  'ovn-sbctl',
  'ovn-appctl',
  'ovn-nb.ovsschema',
  'ovn-sb.ovsschema',
];

export interface Pod {
  chassis: Chassis;
  /** Its logical switch port: NAMESPACE_NAME. */
  port: string;
  device: string;
  mac: string;
  address: string;
}

const routerMac = (chassis: Chassis): string => macOf(`${chassis.podNetwork}.1`);

/** northd, its two databases and two nodes, wired as ovn-kubernetes does it: a switch per node on one router. */
export class OvnNetwork {
  readonly chassis: Chassis[];
  private readonly lab: Lab;
  private lastOctet = 4;

  private constructor(lab: Lab, chassis: Chassis[]) {
    this.lab = lab;
    this.chassis = chassis;
  }

  static async start(lab: Lab): Promise<OvnNetwork> {
    lab.step('starting OVN on two nodes');
    const hosts = await Promise.all([0, 1].map((index) => lab.addHost(`worker-${index}`)));
    await startCentral(lab);
    const southbound = `tcp:${lab.hub.address}:6642`;
    const chassis = await Promise.all(
      hosts.map((host, index) => startChassis(lab, host, `10.128.${index}`, southbound)),
    );

    await lab.hub.run(words`ovn-nbctl lr-add cluster`);
    for (const each of chassis) {
      const node = each.host.name;
      await lab.hub.run(words`ovn-nbctl ls-add ${node}
        -- lrp-add cluster rtos-${node} ${routerMac(each)} ${each.podNetwork}.1/24
        -- lsp-add ${node} stor-${node} -- lsp-set-type stor-${node} router -- lsp-set-addresses stor-${node} router
        -- lsp-set-options stor-${node} router-port=rtos-${node}`);
    }
    return new OvnNetwork(lab, chassis);
  }

  /** Does what ovn-kubernetes does for a new pod. ovn-controller has yet to bind it. */
  async addPod(chassis: Chassis): Promise<Pod> {
    const { hub, random } = this.lab;
    const address = `${chassis.podNetwork}.${++this.lastOctet}`;
    const pod = {
      chassis,
      address,
      mac: macOf(address),
      port: `shop_cart-${random.hex(5)}`,
      device: `veth${this.lastOctet}`,
    };
    await hub.run(words`ovn-nbctl lsp-add ${chassis.host.name} ${pod.port}
      -- lsp-set-addresses ${pod.port} ${`${pod.mac} ${address}`}`);
    await chassis.host.run(words`ovs-vsctl add-port br-int ${pod.device}
      -- set interface ${pod.device} type=dummy external_ids:iface-id=${pod.port}`);
    return pod;
  }

  /** A bound pod on each node, with all their flows installed. */
  async addRunningPods(): Promise<Pod[]> {
    const pods = await Promise.all(this.chassis.map((chassis) => this.addPod(chassis)));
    for (const pod of pods) {
      const seconds = await this.secondsToBind(pod, PATIENCE_SECONDS);
      if (seconds === null) throw new Error(`waited ${PATIENCE_SECONDS} s for ${pod.port} to be bound`);
    }
    await this.lab.hub.run(words`ovn-nbctl --wait=hv sync`);
    return pods;
  }

  /** Null if the port is still down after `limitSeconds`. */
  async secondsToBind({ port }: Pod, limitSeconds: number): Promise<number | null> {
    const elapsed = stopwatch();
    const wait = words`ovn-nbctl --timeout=${limitSeconds} wait-until Logical_Switch_Port ${port} up=true`;
    const { ok } = await this.lab.hub.attempt(wait, limitSeconds + PATIENCE_SECONDS);
    return ok ? elapsed() : null;
  }

  async addService(name: string, address: string, port: number, backends: Pod[]): Promise<void> {
    const attach = this.chassis.flatMap(({ host }) => ['--', 'ls-lb-add', host.name, name]);
    const targets = backends.map((pod) => `${pod.address}:6443`).join(',');
    await this.lab.hub.run(words`ovn-nbctl lb-add ${name} ${address}:${port} ${targets} tcp ${attach}`);
  }

  /** The transcript of following a pod's first packet to an address through its node's flows. */
  trace({ chassis, device, mac, address }: Pod, destination: string, port: number): Promise<string> {
    const ethernet = `in_port=${device},tcp,dl_src=${mac},dl_dst=${routerMac(chassis)}`;
    const packet = `${ethernet},nw_src=${address},nw_dst=${destination},nw_ttl=64,tp_dst=${port}`;
    return chassis.host.transcript(words`ovs-appctl ofproto/trace br-int ${packet} --ct-next trk,new`);
  }

  async gather(): Promise<void> {
    const { lab } = this;
    lab.step('gathering');
    lab.write(`${BUNDLE}/central/ovn-sbctl-show.txt`, await lab.hub.transcript(words`ovn-sbctl show`));
    lab.write(`${BUNDLE}/central/ovn-nbctl-lb-list.txt`, await lab.hub.transcript(words`ovn-nbctl lb-list`));
    await Promise.all(this.chassis.map((chassis) => gatherChassis(lab, chassis)));
  }
}

async function startCentral(lab: Lab): Promise<void> {
  const { hub } = lab;
  Object.assign(hub.env, { OVS_RUNDIR: WORK, OVN_RUNDIR: WORK });
  for (const database of ['nb', 'sb'] as const) {
    const [file, socket] = [`${WORK}/${database}.db`, `${WORK}/ovn${database}_db.sock`];
    await hub.run(words`ovsdb-tool create ${file} ${lab.pathOf(`ovn-${database}.ovsschema`)}`);
    const forNodes = database === 'sb' ? [`--remote=ptcp:6642:${hub.address}`] : [];
    const server: Command = words`ovsdb-server --remote=punix:${socket} ${forNodes} ${file}`;
    startOvsDaemon(hub, server, `central/${database}db.log`);
    await waitFor(`the ${database} database to listen`, () => existsSync(socket));
  }
  startOvsDaemon(hub, words`ovn-northd`, 'central/ovn-northd.log');
}

function macOf(address: string): string {
  return ['0a', '58', ...address.split('.').map((octet) => Number(octet).toString(16).padStart(2, '0'))].join(':');
}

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

async function startChassis(lab: Lab, host: Host, podNetwork: string, southbound: string): Promise<Chassis> {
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

async function gatherChassis(lab: Lab, { host }: Chassis): Promise<void> {
  lab.write(`${BUNDLE}/${host.name}/dump-groups.txt`, await host.transcript(DUMP_GROUPS));
  const status = await host.transcript(words`ovn-appctl -t ovn-controller connection-status`);
  lab.write(`${BUNDLE}/${host.name}/connection-status.txt`, status);
}

// The console's own pattern has whole seconds only.
const LOG_PATTERN = '%D{%Y-%m-%dT%H:%M:%S.###Z}|%05N|%c%T|%p|%m';

/** Starts an Open vSwitch or OVN daemon that logs to its console, as in a pod, and so to `logName` in the bundle. */
export function startOvsDaemon(host: Host, [program, ...args]: Command, logName: string): LabDaemon {
  return host.start(
    [program, '-vconsole:info', `-vPATTERN:console:${LOG_PATTERN}`, '-vsyslog:off', ...args],
    `${BUNDLE}/${logName}`,
  );
}
