// A real API server with 5,000 pods. They are only stored: with no kubelet, each request for a log is refused.
import { join } from 'node:path';
import { build } from 'esbuild';
import { compare, faultline, WORK } from '../measure.js';

const [NODES, WORKLOADS, REPLICAS] = [50, 500, 10];
const KINDS = 'pods,events,nodes,deploy,rs,svc,endpointslices';

export default async function* rows() {
  const outfile = join(WORK, 'cluster.mjs');
  const entryPoints = [join(import.meta.dirname, '../../src/lab/kubernetes/cluster/start.ts')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  const cluster = await (await import(outfile)).startCluster();
  try {
    await Promise.all(['kube-controller-manager', 'kube-scheduler'].map((name) => cluster.control.kill(name)));
    await fill(cluster.api);
    yield compare('`analyze --live` on 5,000 pods, against `kubectl get … -A -o yaml`', {
      command: [...cluster.onNetwork, ...faultline('analyze', '--live')],
      baseline: [...cluster.onNetwork, 'kubectl', `--cache-dir=${WORK}/kubectl`, 'get', KINDS, '-A', '-o', 'yaml'],
      env: { KUBECONFIG: cluster.kubeconfig, NO_PROXY: '*' },
      by: 'wall',
      maxRatio: 1,
      maxMb: 400,
      runs: 3,
    });
  } finally {
    await cluster.stop();
  }
}

async function fill(api) {
  const create = async (path, object, status) => {
    const created = JSON.parse(await api.send('POST', path, object));
    if (status) await api.send('PUT', `${path}/${object.metadata.name}/status`, { ...created, status });
    return created;
  };
  await eachOf(NODES, (node) => create('/api/v1/nodes', { metadata: { name: `node-${node}` } }, nodeStatus()));
  await eachOf(WORKLOADS / 10, async (team) => {
    await create('/api/v1/namespaces', { metadata: { name: `team-${team}` } });
    await create(`/api/v1/namespaces/team-${team}/serviceaccounts`, { metadata: { name: 'default' } });
  });
  await eachOf(WORKLOADS, (index) => addWorkload(index, create));
}

async function eachOf(count, work) {
  const queue = Array(count).keys();
  const worker = async () => {
    for (const index of queue) await work(index);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
}

const since = new Date(Date.now() - 86_400_000).toISOString().replace(/\.\d+/, '');
const conditions = (...types) => types.map((type) => ({ type, status: 'True', lastTransitionTime: since }));
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid, controller: true }];

function nodeStatus() {
  const allocatable = { cpu: '64', memory: '256Gi', pods: '250' };
  const addresses = [{ type: 'InternalIP', address: '192.0.2.1' }];
  return { allocatable, capacity: allocatable, addresses, conditions: conditions('Ready') };
}

async function addWorkload(index, create) {
  const [name, namespace] = [`app-${index}`, `team-${Math.floor(index / 10)}`];
  const pathOf = (root, plural) => `${root}/namespaces/${namespace}/${plural}`;
  const labels = { app: name };
  const container = {
    name: 'main',
    image: `registry.example/${name}:1.4.2`,
    ports: [{ name: 'http', containerPort: 8080 }],
    env: [{ name: 'BACKEND_URL', value: `http://app-${index - (index % 10)}:8080` }],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const spec = { replicas: REPLICAS, selector: { matchLabels: labels }, template };
  const counts = { replicas: REPLICAS, readyReplicas: REPLICAS, availableReplicas: REPLICAS, observedGeneration: 1 };
  const deployment = await create(
    pathOf('/apis/apps/v1', 'deployments'),
    { metadata: { name }, spec },
    { ...counts, updatedReplicas: REPLICAS },
  );
  const metadata = { name: `${name}-6d8f7c9b5d`, ownerReferences: ownedBy(deployment) };
  const replicaSet = await create(pathOf('/apis/apps/v1', 'replicasets'), { metadata, spec }, counts);
  await create(pathOf('/api/v1', 'services'), {
    metadata: { name },
    spec: { selector: labels, ports: [{ port: 8080 }] },
  });

  const endpoints = [];
  for (let replica = 0; replica < REPLICAS; replica++) {
    const podIP = `10.${128 + (index >> 8)}.${index & 255}.${replica + 2}`;
    const pod = await create(
      pathOf('/api/v1', 'pods'),
      {
        metadata: {
          name: `${metadata.name}-x7k2${'bcdfghjklm'[replica]}`,
          labels,
          ownerReferences: ownedBy(replicaSet),
        },
        spec: { ...template.spec, nodeName: `node-${(index + replica) % NODES}` },
      },
      podStatus(container, podIP),
    );
    const involvedObject = { kind: 'Pod', name: pod.metadata.name, namespace, uid: pod.metadata.uid };
    const started = { type: 'Normal', reason: 'Started', message: 'Started container main', lastTimestamp: since };
    await create(pathOf('/api/v1', 'events'), { metadata: { name: pod.metadata.name }, involvedObject, ...started });
    endpoints.push({ addresses: [podIP], conditions: { ready: true }, targetRef: involvedObject });
  }
  await create(pathOf('/apis/discovery.k8s.io/v1', 'endpointslices'), {
    metadata: { name, labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    ports: [{ port: 8080 }],
    endpoints,
  });
}

function podStatus({ name, image }, podIP) {
  const state = { running: { startedAt: since } };
  return {
    phase: 'Running',
    qosClass: 'Burstable',
    podIP,
    startTime: since,
    conditions: conditions('PodScheduled', 'Initialized', 'ContainersReady', 'Ready'),
    containerStatuses: [{ name, image, imageID: image, ready: true, started: true, restartCount: 0, state }],
  };
}
