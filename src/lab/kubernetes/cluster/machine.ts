// A machine made of namespaces and cgroups, and whether this system can run a kubelet in one.
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf } from '../../../model/errors.ts';
import { shellArgument, shorten } from '../../../model/words.ts';
import { Host, words, type Command } from '../../parts/host.ts';
import type { waitFor } from '../../parts/wait.ts';
import type { Program } from '../../programs.ts';

/** The cluster's folder, as every machine sees it. */
export const SHARED = '/run/lab';

// Stays outside, to remove the cgroups and the folder however faultline ends.
const KEEPER = `
init=$1 folder=$2 owner=$3; shift 3
leave() {
  for cgroup; do
    for _ in {1..600}; do
      [ -d "$cgroup" ] && ! find "$cgroup" -depth -type d -delete 2>/dev/null || break
      sleep 0.1
    done
  done
  [ -z "$owner" ] || rm -rf "$folder"
}
trap 'leave "$@"' EXIT
trap : HUP INT TERM PIPE
set -e
[ -z "$owner" ] || mkdir -m 700 "$folder" "$folder/log"
cd "$folder"
mkdir "$@"
(
  for cgroup; do
    for file in cpuset.cpus cpuset.mems; do
      [ ! -e "$cgroup/$file" ] || cat "$cgroup/../$file" >"$cgroup/$file"
    done
    echo 0 >"$cgroup/cgroup.procs"
  done
  exec unshare --net --mount --uts --ipc --pid --cgroup --fork --kill-child bash -c "$init"
)`;

// Process 1 of a machine. It runs each line of its input, and takes everything with it when that closes.
const INIT = `
set -e
read -r outer_pid _ </proc/self/stat
hierarchies=$(findmnt --raw --noheadings --types cgroup,cgroup2 --output FSTYPE,TARGET,FS-OPTIONS)
umount --no-mtab --recursive --lazy /sys
mount --no-mtab --all --types noproc --options remount,bind,ro 2>/dev/null || true
[ ! -w / ] || { echo 'the root file system stayed writable' >&2; exit 1; }
mount --no-mtab --types tmpfs lab /run
mkdir ${SHARED}
mount --no-canonicalize --bind . ${SHARED}
mount --options remount,bind,rw ${SHARED}
cd ${SHARED}
for folder in /var/lib /var/log /var/tmp; do mount --types tmpfs --options size=4g,mode=755 lab $folder; done

mount --types proc proc /proc
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount --options remount,bind,ro /proc/sys
mount --types sysfs --options ro sysfs /sys
mount --types tmpfs lab /sys/fs/cgroup
while read -r type folder options; do
  mkdir -p "$folder"
  mount --types "$type" --options "$options" lab "$folder"
done <<<"$hierarchies"
mount --bind /dev/null /dev/kmsg
ip link set lo up

set +e
echo "started $outer_pid"
while read -r line; do eval "$line" </dev/null; done`;

export interface Site {
  /** Its last part also names the cgroups. */
  folder: string;
  path: string;
  pathOf: (program: Program) => string;
  onDeath: (error: Error) => void;
  waitFor: typeof waitFor;
}

/** This process's cgroup in each mounted hierarchy. */
export function ownCgroups(): string[] {
  return readFileSync('/proc/self/cgroup', 'utf8')
    .trim()
    .split('\n')
    .map((line) => /^\d+:(?:name=)?([^:]*):(.*)$/.exec(line) ?? [])
    .map(([, controllers, path = '']) => join('/sys/fs/cgroup', controllers || 'unified', path))
    .filter((folder) => existsSync(folder));
}

/**
 * A host with namespaces and cgroups of its own, fit to run a kubelet. It can write to its memory, to the cluster's
 * folder, to its own cgroups and to its own network's sysctls, and nowhere else.
 */
export class Machine {
  readonly name: string;
  readonly address: string;
  /** Of its first process, as seen from outside. */
  pid = '';
  private readonly site: Site;
  private readonly keeper: ChildProcessWithoutNullStreams;
  private readonly closed: Promise<unknown>;
  private readonly commands = new Map<string, Command>();
  private readonly running = new Set<string>();
  private readonly stopping = new Set<string>();

  /** The machine that `ownsFolder` makes the cluster's folder, and removes it in the end. */
  constructor(site: Site, name: string, address: string, ownsFolder = false) {
    [this.site, this.name, this.address] = [site, name, address];
    const cgroups = ownCgroups().map((parent) => join(parent, `${site.folder.split('/').at(-1)}-${name}`));
    const args = ['-c', KEEPER, 'keeper', INIT, site.folder, ownsFolder ? 'yes' : '', ...cgroups];
    this.keeper = spawn(site.pathOf('bash'), args, { env: this.environment(), detached: true });
    this.closed = new Promise((done) => this.keeper.on('close', done));

    let stderr = '';
    this.keeper.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-400)));
    this.keeper.stdin.on('error', () => undefined);
    this.keeper.on('error', site.onDeath);
    this.keeper.on('close', () => site.onDeath(new Error(`${name} ended: ${stderr.trim() || 'it was stopped'}`)));
    createInterface({ input: this.keeper.stdout }).on('line', (line) => this.hear(line));
  }

  async boot(nameserver: string): Promise<void> {
    await this.site.waitFor(`the namespaces of ${this.name}`, () => this.pid);
    await this.shell(`echo ${this.name} >/run/hostname; hostname --file /run/hostname
      echo '127.0.0.1 localhost' >/run/hosts; mount --bind /run/hosts /etc/hosts
      echo 'nameserver ${nameserver}' >/run/resolv.conf
      if [ -e /etc/resolv.conf ]; then mount --bind /run/resolv.conf /etc/resolv.conf; fi`);
  }

  /** Runs commands inside it. */
  get host(): Host {
    return this.entered('--all', `--wdns=${SHARED}`);
  }

  /** Runs commands on its network, with the files and processes of the real machine. */
  get network(): Host {
    return this.entered('--net');
  }

  shell(script: string): Promise<string> {
    return this.host.run(words`bash -ec ${script}`);
  }

  /** Starts a daemon, which is known by its program from then on. Without arguments, it starts as it did before. */
  start(program: Program, args?: string[]): void {
    const command = args ? ([program, ...args] as Command) : this.commands.get(program);
    if (!command) throw new Error(`${program} has never run on ${this.name}`);
    this.commands.set(program, command);
    this.running.add(program);
    const line = [this.site.pathOf(program), ...command.slice(1)].map(shellArgument).join(' ');
    const log = `log/${this.name}-${basename(program)}.log`;
    this.keeper.stdin.write(
      `{ ${line} >&2 & echo $! >/run/${basename(program)}.id; wait $!; echo "ended ${program}"; } 2>>${log} &\n`,
    );
  }

  async kill(program: Program): Promise<void> {
    this.stopping.add(program);
    await this.shell(`kill -KILL "$(cat /run/${basename(program)}.id)"`);
    await this.site.waitFor(`${program} on ${this.name} to exit`, () => !this.running.has(program));
  }

  log(program: string): string {
    return readFileSync(join(this.site.folder, 'log', `${this.name}-${basename(program)}.log`), 'utf8');
  }

  /** Resolves once its processes, mounts and cgroups are gone. */
  async end(): Promise<void> {
    this.keeper.stdin.destroy();
    await this.closed;
  }

  private hear(line: string): void {
    const [word, subject = ''] = line.split(' ');
    if (word === 'started') this.pid = subject;
    if (word !== 'ended' || !this.running.delete(subject) || this.stopping.delete(subject)) return;
    const lastLine = shorten(this.log(subject).trimEnd().split('\n').at(-1) ?? '', 400) || 'it logged nothing';
    this.site.onDeath(new Error(`${subject} on ${this.name} ended unexpectedly: ${lastLine}`));
  }

  private entered(...flags: string[]): Host {
    // Its process id may be another's by now.
    if (this.keeper.stdin.destroyed) throw new Error(`${this.name} has ended`);
    const enter = [this.site.pathOf('nsenter'), `--target=${this.pid}`, ...flags];
    return new Host({ ...this.site, name: this.name, address: this.address, enter, env: this.environment() });
  }

  // A dozen Go daemons share a small machine: with fewer collections and no spinning threads, they idle more cheaply.
  private environment(): NodeJS.ProcessEnv {
    return {
      PATH: this.site.path,
      HOME: '/run',
      TMPDIR: '/var/tmp',
      TZ: 'UTC',
      GOGC: '300',
      GOMAXPROCS: '1',
      KUBECONFIG: `${SHARED}/admin.conf`,
    };
  }
}

const TRIAL = [
  ['mount --types sysfs sysfs /sys', 'mount a sysfs of its own'],
  ['ip link add br0 type bridge', 'make a bridge'],
  [
    'test -e /proc/sys/net/bridge/bridge-nf-call-iptables',
    'filter bridged packets, which needs the br_netfilter module',
  ],
];

/** Why this Linux system cannot run Kubernetes nodes, and the way out. Null if it can. */
export function whyNoNodes(folders: string[]): string | null {
  if (process.getuid?.() !== 0) return 'a kubelet needs root. Run the lab with sudo.';
  const cgroups = ownCgroups();
  if (!cgroups.some((folder) => folder.startsWith('/sys/fs/cgroup/memory'))) {
    return 'the lab confines a kubelet with cgroup v1, which this system does not mount. Use a virtual machine booted with systemd.unified_cgroup_hierarchy=0.';
  }
  try {
    for (const folder of cgroups) accessSync(folder, constants.W_OK);
  } catch (error) {
    return `the lab cannot make cgroups (${messageOf(error)}). A container must be privileged.`;
  }
  if (!/\boverlay$/m.test(readFileSync('/proc/filesystems', 'utf8')))
    return 'containerd needs overlayfs. Run `modprobe overlay`.';

  const script = TRIAL.map(([command, what]) => `${command} || { echo 'it cannot ${what}' >&2; exit 1; }`).join('\n');
  const trial = spawnSync('unshare', ['--net', '--mount', '--pid', '--cgroup', '--fork', '/bin/sh', '-c', script], {
    env: { PATH: folders.join(delimiter) },
    encoding: 'utf8',
    timeout: 60_000,
  });
  if (trial.status === 0) return null;
  return `a trial node failed (${shorten(trial.error?.message ?? trial.stderr, 200)}). A container must be privileged.`;
}
