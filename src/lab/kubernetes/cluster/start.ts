import { installNetworking, PROXY_LABEL } from './add-ons.ts';
import { CONTROL_ADDRESS, nodeAddress } from './addresses.ts';
import { isReady, LabCluster, LONG_WAIT_SECONDS, type ClusterOptions } from './cluster.ts';
import { startNode } from './node.ts';
import { startSiteServices } from './registry.ts';

/** Starts a cluster and waits until it is ready. The caller must `stop` it. */
export async function startCluster(options: ClusterOptions = {}): Promise<LabCluster> {
  const cluster = new LabCluster(options);
  try {
    await Promise.race([bringUp(cluster), cluster.broken]);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

/** Boots the machines, then starts the control plane, the kubelets and the add-ons. */
export async function bringUp(cluster: LabCluster): Promise<void> {
  const { control, api, options } = cluster;
  await control.boot(CONTROL_ADDRESS);
  await control.shell(`ip link add br0 address 02:00:00:00:00:01 up type bridge; ip address add ${CONTROL_ADDRESS}/24 dev br0
    openssl ecparam -name prime256v1 -genkey -noout -out accounts.key`);
  await cluster.authority.selfSign('ca', '/CN=kubernetes');
  cluster.nodes.push(...(options.nodes ?? []).map((name, index) => cluster.machine(name, nodeAddress(index))));
  await Promise.all([
    cluster.startControlPlane(),
    cluster.nodes.length > 0 && startSiteServices(cluster),
    ...cluster.nodes.map((node) => node.boot(CONTROL_ADDRESS)),
  ]);
  await Promise.all(cluster.nodes.map((node, index) => startNode(cluster, node, index, options.housekeepingSeconds)));
  await cluster.waitFor(
    'the controllers',
    () => api.get({ kind: 'ServiceAccount', name: 'default', namespace: 'default' }),
    LONG_WAIT_SECONDS,
  );
  if (cluster.nodes.length === 0) return;

  for (const { name } of cluster.nodes) {
    await cluster.waitFor(`${name} to register`, () =>
      api.edit({ kind: 'Node', name }, (node) => (node.metadata.labels[PROXY_LABEL] = 'true')),
    );
  }
  await installNetworking(cluster);
  await cluster.waitFor(
    'kube-proxy and CoreDNS',
    async () => (await api.list('Pod', 'kube-system')).filter(isReady).length > cluster.nodes.length,
    LONG_WAIT_SECONDS,
  );
}
