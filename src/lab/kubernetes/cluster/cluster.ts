import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { PodCondition } from 'kubernetes-types/core/v1.js';
import { words } from '../../parts/host.ts';
import { waitFor, type WaitCheck } from '../../parts/wait.ts';
import { locate, searchPath, type Program } from '../../programs.ts';
import { API_SERVICE_ADDRESS, CONTROL_ADDRESS, SERVICE_RANGE } from './addresses.ts';
import { AdminApi, type Manifest } from './api.ts';
import { Authority } from './authority.ts';
import { Machine, SHARED } from './machine.ts';

export const CONTROL_PLANE_PROGRAMS: Program[] = [
  'bash',
  'unshare',
  'nsenter',
  'mount',
  'ip',
  'openssl',
  'etcd',
  'kubectl',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
];
export const NODE_PROGRAMS: Program[] = [
  'kubelet',
  'kube-proxy',
  'coredns',
  'containerd',
  'runc',
  '/usr/lib/cni/bridge',
  'iptables',
  'busybox',
  'docker-registry',
  'nginx',
  'dnsmasq',
  'curl',
  'tar',
];

/** For what takes half a minute on an idle machine. */
export const LONG_WAIT_SECONDS = 300;
// Longer than the defaults, so that a busy machine does not cost a controller its lease.
const ELECTION = [
  '--leader-elect-lease-duration=40s',
  '--leader-elect-renew-deadline=35s',
  '--leader-elect-retry-period=4s',
];

export interface ClusterOptions {
  /** Their names. With none, the control plane runs alone. */
  nodes?: string[];
  /** Has the API server write `auditLog`. */
  audit?: boolean;
  /** How often a kubelet measures its containers. The default, a minute, costs least. */
  housekeepingSeconds?: number;
  /** Where to look for programs. */
  folders?: string[];
}

/** Real Kubernetes on machines made of namespaces. It ends, and leaves nothing, when this process does. */
export class LabCluster {
  readonly folder = resolve(tmpdir(), `faultline-k8s-${randomBytes(4).toString('hex')}`);
  /** The administrator's. Its server can be reached only by a command that begins with `onNetwork`. */
  readonly kubeconfig = join(this.folder, 'admin.conf');
  /** One JSON event to a line, for each request of a user outside the `system:` names. */
  readonly auditLog = join(this.folder, 'log/audit.log');
  readonly api = new AdminApi(join(this.folder, 'api.sock'));
  readonly control: Machine;
  readonly nodes: Machine[] = [];
  readonly authority: Authority;
  /** Rejects when a daemon or a machine ends by itself, or the cluster is stopped. */
  readonly broken: Promise<never>;
  readonly options: ClusterOptions;
  private readonly folders: string[];
  private isStopped = false;
  private onDeath!: (error: Error) => void;

  constructor(options: ClusterOptions) {
    this.options = options;
    this.folders = options.folders ?? searchPath([]);
    this.broken = new Promise((_, reject) => (this.onDeath = reject));
    this.broken.catch(() => undefined);
    this.control = this.machine('control', CONTROL_ADDRESS, true);
    this.authority = new Authority(this.control, this.folder);
  }

  /** Put before a command, this runs it on the cluster's network, with the real machine's files. */
  get onNetwork(): [string, ...string[]] {
    return [this.pathOf('nsenter'), `--target=${this.control.pid}`, '--net', '--pid'];
  }

  /** The programs outside /usr that containers run, by name. */
  get borrowed(): Record<string, string> {
    const found = (['kube-proxy', 'coredns', 'traefik'] as const).map((name) => [name, locate(name, this.folders)]);
    return { ...Object.fromEntries(found.filter(([, path]) => path)), node: process.execPath } as Record<
      string,
      string
    >;
  }

  pathOf(program: Program): string {
    const path = locate(program, this.folders);
    if (!path) throw new Error(`${program} is not installed; \`faultline lab doctor\` says how to get it`);
    return path;
  }

  /** Runs kubectl as the administrator. It must succeed. */
  kubectl(...args: string[]): Promise<string> {
    return this.control.host.run(['kubectl', ...args]);
  }

  /** The path of a kubeconfig for a new user, who has no rights but those of these groups. */
  addUser(name: string, ...groups: string[]): Promise<string> {
    return this.authority.admit(name, `${groups.map((group) => `/O=${group}`).join('')}/CN=${name}`);
  }

  /** Writes a file in the cluster's folder, an object as JSON. Returns the path that the machines see. */
  write(name: string, content: string | Uint8Array | object): string {
    this.requireRunning();
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return `${SHARED}/${name}`;
  }

  /** Copies the daemons' logs, unless the control host has ended and taken them with it. */
  copyLogs(folder: string): void {
    const logs = join(this.folder, 'log');
    if (existsSync(logs)) cpSync(logs, folder, { recursive: true });
  }

  /** Gives up when the cluster stops, so that no wait outlives it. */
  async waitFor<T>(what: string, check: WaitCheck<T>, limitSeconds?: number): Promise<T> {
    const answer = await waitFor<T | true>(what, () => this.isStopped || check(), limitSeconds);
    this.requireRunning();
    return answer as T;
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all(this.nodes.map((node) => node.end()));
    await this.control.end();
  }

  // Work that was under way when the cluster stopped must not bring its folder or a machine back.
  private requireRunning(): void {
    if (this.isStopped) throw new Error('the cluster has stopped');
  }

  async startControlPlane(): Promise<void> {
    const { control, authority } = this;
    const etcd = 'http://127.0.0.1:2379';
    control.start(
      'etcd',
      words`--data-dir=/var/lib/etcd --logger=zap --listen-client-urls=${etcd} --advertise-client-urls=${etcd}`,
    );
    await Promise.all([
      authority.issue('apiserver', '/CN=kube-apiserver', [
        `IP:${CONTROL_ADDRESS}`,
        `IP:${API_SERVICE_ADDRESS}`,
        'DNS:kubernetes.default.svc',
      ]),
      this.addUser('admin', 'system:masters'),
      ...['kube-controller-manager', 'kube-scheduler'].map((name) => authority.admit(name, `/CN=system:${name}`)),
    ]);
    control.start(
      'kube-apiserver',
      words`--etcd-servers=${etcd} --advertise-address=${CONTROL_ADDRESS}
      --service-cluster-ip-range=${SERVICE_RANGE} --authorization-mode=Node,RBAC
      --client-ca-file=ca.crt --tls-cert-file=apiserver.crt --tls-private-key-file=apiserver.key
      --kubelet-certificate-authority=ca.crt --kubelet-client-certificate=admin.crt --kubelet-client-key=admin.key
      --kubelet-preferred-address-types=InternalIP --service-account-issuer=https://kubernetes.default.svc
      --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key ${this.auditFlags()}`,
    );
    control.start('kubectl', words`proxy --unix-socket=api.sock`);
    await this.waitFor('the API server', () => this.api.send('GET', '/readyz'), LONG_WAIT_SECONDS);

    control.start('kube-scheduler', words`--kubeconfig=kube-scheduler.conf --secure-port=0 ${ELECTION}`);
    control.start(
      'kube-controller-manager',
      words`--kubeconfig=kube-controller-manager.conf --secure-port=0 ${ELECTION}
      --use-service-account-credentials --service-account-private-key-file=accounts.key --root-ca-file=ca.crt
      --flex-volume-plugin-dir=/run/flex --node-monitor-grace-period=40s --kube-api-qps=100`,
    );
  }

  private auditFlags(): string[] {
    if (!this.options.audit) return [];
    const rules = [
      { level: 'None', userGroups: ['system:nodes', 'system:serviceaccounts:kube-system'] },
      { level: 'None', users: ['system:apiserver', 'system:kube-scheduler', 'system:kube-controller-manager'] },
      { level: 'Metadata' },
    ];
    const policy = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules };
    return [`--audit-policy-file=${this.write('audit.json', policy)}`, '--audit-log-path=log/audit.log'];
  }

  machine(name: string, address: string, ownsFolder = false): Machine {
    this.requireRunning();
    const { folder, onDeath } = this;
    const site = {
      folder,
      onDeath,
      waitFor: this.waitFor.bind(this),
      path: this.folders.join(delimiter),
      pathOf: (program: Program) => this.pathOf(program),
    };
    return new Machine(site, name, address, ownsFolder);
  }
}

/** For a pod or a node. */
export function isReady({ status }: Manifest): boolean {
  return ((status?.conditions ?? []) as PodCondition[]).some((each) => each.type === 'Ready' && each.status === 'True');
}
