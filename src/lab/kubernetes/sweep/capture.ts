import { execFile } from 'node:child_process';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Container, ContainerStatus } from 'kubernetes-types/core/v1.js';
import { words } from '../../parts/host.ts';
import type { Random } from '../../parts/random.ts';
import type { Manifest } from '../cluster/api.ts';
import type { LabCluster } from '../cluster/cluster.ts';
import { dashboardCsv, openMetrics, PROMETHEUS_URL, type ClusterPrometheus } from '../metrics/prometheus.ts';
import { DASHBOARD_FILE, FORMS } from './truth.ts';

const NOT_IN_DUMP =
  'namespaces,statefulsets,controllerrevisions,jobs,endpointslices,ingresses,ingressclasses,networkpolicies,configmaps,' +
  'persistentvolumeclaims,persistentvolumes,storageclasses,resourcequotas,limitranges,poddisruptionbudgets,' +
  'serviceaccounts,roles,rolebindings,leases';
const DESCRIBED = [
  'pods',
  'deployments,statefulsets,daemonsets',
  'replicasets',
  'services,ingress,networkpolicy',
  'configmaps,secrets,pvc',
  'resourcequota,limitrange,roles,rolebindings',
];

/** Writes the cluster's present state into `folder`, in each form. */
export async function capture(
  cluster: LabCluster,
  namespace: string,
  random: Random,
  folder: string,
  prometheus?: ClusterPrometheus,
): Promise<void> {
  const asOneFile = random.below(2) === 0;
  await mkdir(folder, { recursive: true });
  // Each client limits its own rate, so they mostly wait.
  const [text] = await Promise.all([
    transcript(cluster, namespace, random),
    dump(cluster, asOneFile, join(folder, FORMS.dump)),
    collect(cluster, join(folder, FORMS.collect), prometheus ? ['--prometheus', PROMETHEUS_URL] : []),
  ]);
  await writeFile(join(folder, FORMS.transcript), text);
  if (!prometheus) return;
  await writeFile(join(folder, FORMS.dump, 'metrics.txt'), await openMetrics(prometheus));
  await writeFile(join(folder, DASHBOARD_FILE), await dashboardCsv(prometheus, namespace));
}

async function collect(cluster: LabCluster, file: string, flags: string[]): Promise<void> {
  const [nsenter, ...enter] = cluster.onNetwork;
  const self = [process.execPath, createRequire(import.meta.url).resolve('#dist/faultline.js')];
  const args = [...enter, ...self, 'collect', '--kubeconfig', cluster.kubeconfig, '--output', file, ...flags];
  await promisify(execFile)(nsenter, args, { env: { HOME: cluster.folder }, timeout: 300_000 });
}

async function dump({ control, folder: shared }: LabCluster, asOneFile: boolean, folder: string): Promise<void> {
  await control
    .shell(`mkdir dump
    kubectl cluster-info dump --all-namespaces ${asOneFile ? '>dump/cluster-info.txt' : '--output-directory=dump/cluster-info'}
    kubectl get ${NOT_IN_DUMP} --all-namespaces --output=yaml >dump/resources.yaml`)
    .then(() => cp(join(shared, 'dump'), folder, { recursive: true }))
    .finally(() => rm(join(shared, 'dump'), { recursive: true, force: true }));
  await writeFile(
    join(folder, 'secrets.txt'),
    await control.host.transcript(words`kubectl describe secrets --all-namespaces`),
  );
}

/** What an engineer's terminal would hold. The flags vary, as people's habits do. */
async function transcript(cluster: LabCluster, namespace: string, random: Random): Promise<string> {
  const { host } = cluster.control;
  const here = ['-n', namespace];
  const flags = (): string[] => random.pick([[], ['-o', 'wide'], ['--show-labels']]);
  const tables = await host.transcript(
    words`kubectl get nodes ${flags()}`,
    words`kubectl get pods -A -o wide`,
    words`kubectl get pods ${here} --show-labels`,
    words`kubectl get deployments,replicasets,statefulsets,daemonsets,jobs,services ${here} ${flags()}`,
    words`kubectl get endpoints,endpointslices,ingress,configmaps,secrets,serviceaccounts,pvc,resourcequota ${here}`,
    words`kubectl get pv,storageclass,namespaces --show-labels`,
    words`kubectl get deployments,daemonsets,services -n kube-system`,
    words`kubectl get events ${random.pick([here, ['-A']])} ${random.pick([[], ['--sort-by=.lastTimestamp']])}`,
  );
  const descriptions = await host.transcript(
    ...DESCRIBED.map((kinds) => words`kubectl describe ${kinds} ${here}`),
    words`kubectl describe nodes,pv`,
    words`kubectl describe leases -n kube-system`,
  );
  const tailLines = String(random.pick([60, 100, 200]));
  const logs = await Promise.all((await cluster.api.list('Pod')).map((pod) => logsOf(cluster, pod, tailLines)));
  return tables + descriptions + logs.join('');
}

/** `kubectl logs` prints the API's answer as it is, so kubectl itself is run only for its wording of an error. */
async function logsOf({ api, control }: LabCluster, pod: Manifest, tailLines: string): Promise<string> {
  const { metadata, spec, status } = pod;
  let text = '';
  for (const { name: container } of spec.containers as Container[]) {
    const hasRestarted = status.containerStatuses?.some(
      (each: ContainerStatus) => each.name === container && each.restartCount > 0,
    );
    for (const previous of hasRestarted ? [false, true] : [false]) {
      const flags = [...(spec.containers.length > 1 ? ['-c', container] : []), ...(previous ? ['--previous'] : [])];
      const command = words`kubectl logs -n ${metadata.namespace ?? ''} ${metadata.name} ${flags} --tail=${tailLines}`;
      text += await api.log(pod, { container, tailLines, previous: String(previous) }).then(
        (log) => `$ ${command.join(' ')}\n${log}${/[^\n]$/.test(log) ? '\n' : ''}`,
        () => control.host.transcript(command),
      );
    }
  }
  return text;
}
