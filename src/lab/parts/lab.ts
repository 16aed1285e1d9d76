// What every scenario on daemons is given: a network of hosts, a scratch folder and a certificate.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Program } from '../programs.ts';
import { Host, words } from './host.ts';
import { Random } from './random.ts';
import { pause, waitFor } from './wait.ts';

export interface LabOptions {
  fixed: boolean;
  seed: number;
  /** The path of each program that the scenario declares. */
  programs: Record<string, string>;
}

/** The run's scratch folder, in memory. Daemons log their paths, so it is the same for every scenario. */
export const WORK = '/run/lab';
/** Whatever is in here when a scenario returns is the bundle. */
export const BUNDLE = `${WORK}/log`;

// Reserved for documentation. There is no route to anywhere else.
const SUBNET = '192.0.2';

/** One run's world: a bridge, the hosts on it, and what the user asked for. */
export class Lab {
  readonly fixed: boolean;
  readonly random: Random;
  /** The run's own network stack. It has the bridge, and probes and shared services run on it. */
  readonly hub: Host;
  /** Rejects when a daemon dies by itself, so that no wait has to run out first. */
  readonly broken: Promise<never>;
  /** Tells the user what the run is doing now: "starting etcd". */
  readonly step: (doing: string) => void;
  private readonly programs: LabOptions['programs'];
  private onDeath!: (error: Error) => void;
  private lastOctet: number;
  private bridge?: Promise<void>;

  constructor({ fixed, seed, programs }: LabOptions, onStep: (doing: string) => void) {
    this.fixed = fixed;
    this.programs = programs;
    this.step = onStep;
    this.random = new Random(seed);
    this.lastOctet = 10 + this.random.below(200);
    this.broken = new Promise((_, reject) => (this.onDeath = reject));
    this.hub = this.host('hub', `${SUBNET}.1`, []);
  }

  pathOf(program: Program): string {
    const path = this.programs[program];
    if (!path) throw new Error(`the scenario uses ${program} without listing it under "programs"`);
    return path;
  }

  /** A host with its own network stack and /etc/hosts, plugged into the bridge by a link named after it. */
  async addHost(name: string): Promise<Host> {
    const address = this.newAddress();
    await (this.bridge ??= this.addBridge());
    const hostsFile = this.write(`${WORK}/${name}/hosts`, '127.0.0.1 localhost\n');
    // The namespaces last as long as a process is in them.
    const script = 'mount --bind "$0" /etc/hosts && echo ready && exec sleep infinity';
    const holder = this.hub.start(words`unshare --net --mount sh -c ${script} ${hostsFile}`, `${WORK}/${name}/holder`);
    await waitFor(`the namespaces of ${name}`, () => holder.log().includes('ready'));

    const host = this.host(name, address, [this.pathOf('nsenter'), `--target=${holder.pid}`, '--net', '--mount']);
    // Unmerged segments, so that a filter sees packets of the size that a wire would carry.
    await this.hub.run(words`ip link add ${linkOf(host)} gso_max_segs 1 up master br0
      type veth peer name eth0 gso_max_segs 1 netns ${holder.pid}`);
    await host.run(words`ip link set lo up`);
    await host.run(words`ip link set eth0 up`);
    await host.run(words`ip address add ${address}/24 dev eth0`);
    return host;
  }

  /** Gives a host another address, as a recreated pod gets. */
  async renumber(host: Host): Promise<void> {
    host.address = this.newAddress();
    await host.run(words`ip -4 address flush dev eth0`);
    await host.run(words`ip address add ${host.address}/24 dev eth0`);
  }

  /** Makes `name` the one name in a host's /etc/hosts. */
  setHostsEntry(host: Host, name: string, address: string): void {
    this.write(`${WORK}/${host.name}/hosts`, `127.0.0.1 localhost\n${address} ${name}\n`);
  }

  /** Writes a file, with its folder, and returns its path. */
  write(path: string, content: string | Uint8Array): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  async hold(seconds: number, doing: string): Promise<void> {
    this.step(`${doing} for ${seconds} s`);
    await pause(seconds);
  }

  private newAddress(): string {
    return `${SUBNET}.${this.lastOctet++}`;
  }

  private async addBridge(): Promise<void> {
    await this.hub.run(words`ip link set lo up`);
    // Without an address of its own, a bridge changes it as links come and go.
    await this.hub.run(words`ip link add br0 address 02:00:00:00:00:01 up type bridge`);
    await this.hub.run(words`ip address add ${this.hub.address}/24 dev br0`);
  }

  private host(name: string, address: string, enter: string[]): Host {
    const env = { PATH: process.env.PATH, HOME: WORK, TMPDIR: WORK, TZ: 'UTC' };
    return new Host({ name, address, enter, env, pathOf: (program) => this.pathOf(program), onDeath: this.onDeath });
  }
}

/** The bridge's end of a host's link. Linux allows 15 characters. */
export function linkOf(host: Host): string {
  return `v-${host.name.slice(-13)}`;
}

export interface Certificate {
  key: string;
  /** Self-signed, so it is its own authority. */
  certificate: string;
  /** A folder that holds only the certificate. */
  trustFolder: string;
}

export async function makeCertificate(lab: Lab, names: string[]): Promise<Certificate> {
  const trustFolder = `${WORK}/trust`;
  const [key, certificate] = [`${WORK}/key.pem`, `${trustFolder}/ca.crt`];
  mkdirSync(trustFolder);
  await lab.hub.run(words`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=lab
    -addext subjectAltName=${names.map((name) => `DNS:${name}`).join(',')} -keyout ${key} -out ${certificate}`);
  return { key, certificate, trustFolder };
}
