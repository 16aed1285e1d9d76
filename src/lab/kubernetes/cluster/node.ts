import { existsSync, realpathSync } from 'node:fs';
import { words } from '../../parts/host.ts';
import { DNS_SERVICE_ADDRESS, nodeAddress, podSubnet, SERVICE_RANGE } from './addresses.ts';
import type { LabCluster } from './cluster.ts';
import { SHARED, type Machine } from './machine.ts';
import { BORROWED_FOLDER, PAUSE_IMAGE, REGISTRIES } from './registry.ts';

export const CNI_CONFIG = '/run/cni/net.d/10-bridge.conflist';
const SOCKET = '/run/containerd/containerd.sock';

// The kubelet would set these for the whole machine unless it read these values, so files that hold them are mounted
// over /proc/sys.
const KERNEL_SETTINGS = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
};
const CAPABILITIES = 'CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE SETGID SETUID'.split(' ');

/** Plugs a machine into the control host's bridge, and starts containerd and the kubelet on it. */
export async function startNode(
  cluster: LabCluster,
  node: Machine,
  index: number,
  housekeepingSeconds = 60,
): Promise<void> {
  const { name, address } = node;
  await cluster.control.network.run(
    words`ip link add v${String(index)} up master br0 type veth peer name eth0 netns ${node.pid}`,
  );
  await cluster.control.network.run(words`ip route add ${podSubnet(index)} via ${address}`);
  await cluster.authority.admit(name, `/O=system:nodes/CN=system:node:${name}`, [`IP:${address}`]);

  const bridge = { type: 'bridge', bridge: 'cni0', isDefaultGateway: true, hairpinMode: true };
  const ipam = { type: 'host-local', ranges: [[{ subnet: podSubnet(index) }]] };
  const network = cluster.write(`${name}/cni.json`, {
    cniVersion: '1.0.0',
    name: 'pods',
    plugins: [{ ...bridge, ipam }],
  });
  const routes = cluster.nodes.flatMap((other, at) =>
    other === node ? [] : `ip route add ${podSubnet(at)} via ${nodeAddress(at)}`,
  );
  const disguises = Object.entries(KERNEL_SETTINGS).map(
    ([path, value], at) => `echo ${value} >/run/sysctl-${at}; mount --bind /run/sysctl-${at} /proc/sys/${path}`,
  );
  const openFiles = await node.shell(`${disguises.join('\n')}
    mount --make-rshared /
    ip address add ${address}/24 dev eth0; ip link set eth0 up; ip route add ${SERVICE_RANGE} dev eth0
    ${routes.join('\n')}
    echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables
    install -D ${network} ${CNI_CONFIG}
    for daemon in kubelet containerd; do
      touch log/${name}-$daemon.log /var/log/$daemon.log; mount --bind log/${name}-$daemon.log /var/log/$daemon.log
    done
    ulimit -Hn`);

  node.start('containerd', ['--config', cluster.write(`${name}/containerd.toml`, runtimeConfig(cluster))]);
  await cluster.waitFor(`containerd on ${name}`, () => node.log('containerd').includes('successfully booted'));
  const config = cluster.write(`${name}/kubelet.json`, {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { x509: { clientCAFile: `${SHARED}/ca.crt` } },
    tlsCertFile: `${SHARED}/${name}.crt`,
    tlsPrivateKeyFile: `${SHARED}/${name}.key`,
    containerRuntimeEndpoint: `unix://${SOCKET}`,
    clusterDNS: [DNS_SERVICE_ADDRESS],
    clusterDomain: 'cluster.local',
    resolvConf: '/run/resolv.conf',
    volumePluginDir: '/var/lib/kubelet/plugins-exec',
    featureGates: { NodeLogQuery: true },
    enableSystemLogQuery: true,
    serializeImagePulls: false,
    failSwapOn: false,
    // Root may lack CAP_SYS_RESOURCE, which other values would need.
    oomScoreAdj: 0,
    maxOpenFiles: Number(openFiles),
  });
  node.start(
    'kubelet',
    words`--config=${config} --kubeconfig=${name}.conf --node-ip=${address} --housekeeping-interval=${housekeepingSeconds}s`,
  );
}

function runtimeConfig(cluster: LabCluster): string {
  const trust = Object.values(REGISTRIES).map((name) => `registry.configs."${name}".tls.ca_file = "${SHARED}/ca.crt"`);
  return `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
cni.conf_dir = "/run/cni/net.d"
containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
containerd.runtimes.runc.base_runtime_spec = "${cluster.write('container.json', containerTemplate(cluster))}"
${trust.join('\n')}
`;
}

/** What every container starts from. Lending it the machine's programs saves copying a gigabyte into images. */
function containerTemplate(cluster: LabCluster): object {
  const lend = (source: string, destination = source): object => ({
    destination,
    source,
    type: 'bind',
    options: ['bind', 'ro'],
  });
  const mount = (type: string, destination: string, ...options: string[]): object => ({
    destination,
    type,
    source: type,
    options: ['nosuid', ...options],
  });
  const capabilities = CAPABILITIES.map((name) => `CAP_${name}`);
  return {
    ociVersion: '1.0.2',
    root: { path: 'rootfs' },
    process: { cwd: '/', capabilities: { bounding: capabilities, effective: capabilities, permitted: capabilities } },
    mounts: [
      mount('proc', '/proc', 'noexec', 'nodev'),
      mount('tmpfs', '/dev', 'mode=755'),
      mount('devpts', '/dev/pts', 'newinstance', 'ptmxmode=0666'),
      mount('sysfs', '/sys', 'ro'),
      ...['/usr', '/etc/alternatives', '/etc/java-17-openjdk', '/etc/protocols']
        .filter((path) => existsSync(path))
        .map((path) => lend(path)),
      ...Object.entries(cluster.borrowed).map(([name, path]) => lend(realpathSync(path), `${BORROWED_FOLDER}/${name}`)),
    ],
    linux: {
      namespaces: ['pid', 'ipc', 'uts', 'mount', 'network'].map((type) => ({ type })),
      resources: { devices: [{ allow: false, access: 'rwm' }] },
      readonlyPaths: ['/proc/sys', '/proc/sysrq-trigger'],
    },
  };
}
