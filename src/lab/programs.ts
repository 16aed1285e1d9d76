import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { distinct } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';

const DEBIAN_PACKAGES = {
  unshare: 'util-linux',
  nsenter: 'util-linux',
  mount: 'mount',
  ip: 'iproute2',
  nft: 'nftables',
  ping: 'iputils-ping',
  strace: 'strace',
  openssl: 'openssl',
  tar: 'tar',
  dnsmasq: 'dnsmasq-base',
  'ovsdb-server': 'openvswitch-switch',
  'ovsdb-tool': 'openvswitch-switch',
  'ovs-appctl': 'openvswitch-switch',
  'ovs-ofctl': 'openvswitch-switch',
  'ovs-vsctl': 'openvswitch-switch',
  'ovs-vswitchd': 'openvswitch-switch',
  'vswitch.ovsschema': 'openvswitch-switch',
  'ovn-northd': 'ovn-central',
  'ovn-nbctl': 'ovn-central',
  'ovn-sbctl': 'ovn-central',
  'ovn-nb.ovsschema': 'ovn-central',
  'ovn-sb.ovsschema': 'ovn-central',
  'ovn-appctl': 'ovn-host',
  'ovn-controller': 'ovn-host',
  etcd: 'etcd-server',
  etcdctl: 'etcd-client',
  prometheus: 'prometheus',
  skopeo: 'skopeo',
  'docker-registry': 'docker-registry',
};

/** An executable, or a database schema that is installed with one. */
export type Program = keyof typeof DEBIAN_PACKAGES;

export const SANDBOX_PROGRAMS: Program[] = ['unshare', 'nsenter', 'mount', 'ip'];

/** The folders to look in: other builds first, then PATH, then the daemons' folders that a user's PATH lacks. */
export function searchPath(builds: string[]): string[] {
  const absent = builds.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (absent !== undefined) throw new UsageError(`--programs ${absent}: no such folder.`);
  const folders = [...builds, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return distinct(folders.filter(Boolean).map((folder) => resolve(folder)));
}

export function locate(program: Program, folders: string[]): string | undefined {
  if (!program.endsWith('.ovsschema')) return folders.map((folder) => join(folder, program)).find(isExecutable);
  // A build tree has its schemas beside the programs; an installation has them under share/.
  return folders
    .flatMap((folder) => ['.', '../share/ovn', '../share/openvswitch'].map((place) => join(folder, place, program)))
    .find((path) => existsSync(path));
}

export function installCommand(programs: Program[]): string {
  const packages = distinct(programs.map((program) => DEBIAN_PACKAGES[program])).sort();
  return `sudo apt-get install --no-install-recommends ${packages.join(' ')}`;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
