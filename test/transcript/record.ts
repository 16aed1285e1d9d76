// What real kubectl prints for shop.yaml on a real control plane.
import { readFileSync } from 'node:fs';
import { startCluster } from '../../src/lab/kubernetes/cluster/start.ts';
import { waitFor } from '../../src/lab/parts/wait.ts';

export const KINDS =
  'pods,services,deployments,replicasets,statefulsets,daemonsets,jobs,cronjobs,endpoints,endpointslices,configmaps,secrets,serviceaccounts,roles,rolebindings,resourcequotas,limitranges,persistentvolumeclaims,networkpolicies,ingresses,poddisruptionbudgets,persistentvolumes,storageclasses,ingressclasses,priorityclasses,nodes,namespaces';

/** The output of each command, while no controller runs, so that all of them show one state. */
export async function record(commands: string[]): Promise<Map<string, string>> {
  const cluster = await startCluster();
  try {
    const { api, control } = cluster;
    const shop = cluster.write('shop.yaml', readFileSync('test/transcript/shop.yaml'));
    await cluster.kubectl('apply', '-f', shop);
    const pod = await waitFor(
      'the pods',
      async () => {
        const pods = await api.list('Pod', 'shop');
        return pods.length === 4 && pods.find(({ metadata }) => metadata.labels.app === 'cart');
      },
      120,
    );
    await api.send('PUT', `/api/v1/namespaces/shop/pods/${pod.metadata.name}/status`, {
      ...pod,
      apiVersion: 'v1',
      metadata: { ...pod.metadata, resourceVersion: undefined },
      status: { ...pod.status, ...running(pod.metadata.creationTimestamp) },
    });
    await waitFor(
      'the controllers to see it',
      async () => (await api.get({ kind: 'Deployment', name: 'cart', namespace: 'shop' })).status.readyReplicas === 1,
      120,
    );
    await Promise.all([control.kill('kube-controller-manager'), control.kill('kube-scheduler')]);
    const outputs = new Map<string, string>();
    for (const command of commands) outputs.set(command, await control.shell(`${command} 2>&1`));
    return outputs;
  } finally {
    await cluster.stop();
  }
}

// There is no kubelet to say so.
function running(startedAt: string) {
  const started = (name: string) => ({ name, ready: true, restartCount: 0, state: { running: { startedAt } } });
  const ended = { exitCode: 0, reason: 'Completed', startedAt, finishedAt: startedAt };
  return {
    phase: 'Running',
    startTime: startedAt,
    hostIP: '10.8.0.5',
    podIP: '10.9.1.7',
    conditions: ['Initialized', 'Ready'].map((type) => ({ type, status: 'True' })),
    initContainerStatuses: [{ ...started('wait'), image: 'registry.example/shell:1', state: { terminated: ended } }],
    containerStatuses: [
      { ...started('app'), image: 'registry.example/cart:2', restartCount: 1, lastState: { terminated: ended } },
      { ...started('proxy'), image: 'registry.example/proxy:1' },
    ],
  };
}
