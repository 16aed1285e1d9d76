import { existsSync } from 'node:fs';
import type { Program } from '../programs.ts';
import { words, type Command } from './host.ts';
import { BUNDLE, WORK, type Lab } from './lab.ts';
import { gatherChassis, startChassis, type Chassis } from './ovn-chassis.ts';
import { startOvsDaemon } from './ovs.ts';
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
