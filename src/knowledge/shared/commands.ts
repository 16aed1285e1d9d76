// Commands for next steps. A name from the input is quoted for the shell; one that is not known is left in capitals.
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import { shellWord } from '../../model/words.ts';

/** A name quoted for the shell, or a placeholder such as `POD` where the name is unknown. */
export function word(name: string | undefined, placeholder: string): string {
  return name ? shellWord(name) : placeholder;
}

/** `kubectl` on plain Kubernetes; `oc` on OpenShift, and where the input does not tell. */
export function client(cluster: Cluster): string {
  return cluster.derive(isPlainKubernetes) ? 'kubectl' : 'oc';
}

export function topVerb(cluster: Cluster): string {
  return client(cluster) === 'oc' ? 'adm top' : 'top';
}

export function isPlainKubernetes(cluster: Cluster): boolean {
  if (cluster.layouts.has('must-gather') || cluster.all('ClusterOperator').length > 0) return false;
  const namespaces = [...cluster.all('Pod'), ...cluster.logs.map(({ source }) => source)].map(
    ({ namespace }) => namespace,
  );
  if (namespaces.some((namespace) => namespace?.startsWith('openshift'))) return false;
  return namespaces.includes('kube-system') || cluster.showsOnlyKubectl;
}

/** `oc -n NS`. */
export function inNamespace(cluster: Cluster, namespace: string | undefined): string {
  return `${client(cluster)} -n ${word(namespace, 'NAMESPACE')}`;
}

/** `oc -n NS describe KIND NAME`. */
export function describe(cluster: Cluster, kind: string, target: Entity | undefined): string {
  return `${inNamespace(cluster, target?.namespace)} describe ${shellWord(kind.toLowerCase())} ${word(target?.name, 'NAME')}`;
}

export function podLogs(cluster: Cluster, pod: Entity | undefined, container?: string, previous = false): string {
  const flags = `${container ? ` -c ${shellWord(container)}` : ''}${previous ? ' --previous' : ''}`;
  return `${inNamespace(cluster, pod?.namespace)} logs ${word(pod?.name, 'POD')}${flags}`;
}

const BOOTSTRAP_PROGRAM = /^(?:bootkube|release-image|node-image-pull|approve-csr)\b/;

/** `oc debug node` cannot reach the bootstrap host: it is no node, and the API may never have come up. */
function isBootstrapping(cluster: Cluster): boolean {
  if (cluster.layouts.has('installer')) return true;
  const sources = [...cluster.logs, ...cluster.pastes.flat()].map(({ source }) => source);
  return (
    cluster.all('Node').length === 0 &&
    sources.some(({ unit = '', node = '' }) => BOOTSTRAP_PROGRAM.test(unit) || /(?:^|-)bootstrap(?:\.|$)/.test(node))
  );
}

/** Runs `command` on a node whose kubelet works. */
export function onNode(cluster: Cluster, node: string | undefined, command: string): string {
  if (cluster.derive(isPlainKubernetes) || cluster.derive(isBootstrapping)) return overSsh(cluster, node, command);
  return `oc debug node/${word(node, 'NODE')} -- chroot /host ${command}`;
}

/** Runs `command` on a host whose kubelet, or whose API server, may be down. */
export function overSsh(cluster: Cluster, host: string | undefined, command: string): string {
  const login = cluster.derive(isPlainKubernetes) ? '--' : '-l core --';
  return `ssh ${login} ${word(host, 'NODE')} sudo ${command}`;
}
