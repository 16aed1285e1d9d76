// What is about to be done: an upgrade from one version to another, or a drain.
import { isPlainKubernetes } from '../knowledge/shared/commands.ts';
import { MCO_PREFIX } from '../knowledge/shared/nodes/state.ts';
import { openshiftVersion } from '../knowledge/shared/versions.ts';
import { hasControlPlaneRole } from '../kube/placement.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, maxBy } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Preflight } from '../model/preflight.ts';
import type { Resource } from '../model/resource.ts';
import { listOf, nearest } from '../model/words.ts';

export interface Version {
  text: string;
  major: number;
  minor: number;
  patch?: number;
  /** The minor version of the Kubernetes in it, by which versions of either product are compared. */
  kubernetes: number;
}

export interface PreflightPlan {
  cluster: Cluster;
  distribution: Preflight['distribution'];
  from?: Version & { cite(): Evidence };
  to?: Version;
  /** It stays within one minor version. */
  isPatch: boolean;
  drain?: string;
}

// OpenShift 4.8 is Kubernetes 1.21, and 5.0 is the same release as 4.23.
const KUBERNETES_AHEAD: Record<number, number> = { 1: 0, 4: 13, 5: 36 };

export function parseVersion(text: string | undefined): Version | undefined {
  const [, major, minor, patch] = /^v?([145])\.(\d{1,3})(?:\.(\d{1,4}))?(?:[-+][\w.+-]*)?$/.exec(text ?? '') ?? [];
  if (!text || !major) return undefined;
  return {
    text: text.replace(/^v/, ''),
    major: Number(major),
    minor: Number(minor),
    patch: patch === undefined ? undefined : Number(patch),
    kubernetes: Number(minor) + KUBERNETES_AHEAD[Number(major)]!,
  };
}

export function nextMinor({ major, minor }: Version): Version {
  return parseVersion(`${major}.${minor + 1}`)!;
}

export function kubeletVersion(node: Resource): Version | undefined {
  return parseVersion(node.string('status', 'nodeInfo', 'kubeletVersion'));
}

export function planOf(cluster: Cluster, asked: { to?: string; drain?: string }): PreflightPlan {
  const wanted = parseVersion(asked.to);
  if (asked.to !== undefined && !wanted)
    throw new UsageError(`${asked.to} is no version. Give one such as 4.17, 4.17.9 or 1.32.`);
  const productOf = ({ major }: Version): Preflight['distribution'] => (major === 1 ? 'Kubernetes' : 'OpenShift');
  const distribution = distributionOf(cluster) ?? (wanted && productOf(wanted));
  const from = distribution === 'OpenShift' ? openshift(cluster) : kubernetes(cluster);
  if (wanted && productOf(wanted) !== distribution) {
    const example = from ? `, such as ${nextMinor(from).text}` : '';
    throw new UsageError(`this cluster is ${distribution}, so --to takes a version of that${example}.`);
  }
  if (asked.drain !== undefined)
    return { cluster, distribution, from, isPatch: false, drain: nodeCalled(asked.drain, cluster) };
  const to = wanted ?? (from && nextMinor(from));
  return { cluster, distribution, from, to, isPatch: from !== undefined && from.kubernetes === to?.kubernetes };
}

function distributionOf(cluster: Cluster): Preflight['distribution'] {
  const nodes = cluster.all('Node');
  const isOpenShift =
    ['ClusterVersion', 'ClusterOperator', 'MachineConfigPool', 'APIRequestCount'].some(
      (kind) => cluster.all(kind).length > 0,
    ) ||
    cluster.all('Pod').some(({ namespace }) => namespace?.startsWith('openshift-')) ||
    nodes.some((node) => node.annotation(`${MCO_PREFIX}state`) ?? node.labels['node.openshift.io/os_id']);
  if (isOpenShift) return 'OpenShift';
  return cluster.derive(isPlainKubernetes) || nodes.some(({ partial }) => !partial) ? 'Kubernetes' : undefined;
}

function cited(text: string | undefined, cite: () => Evidence): PreflightPlan['from'] {
  const version = parseVersion(text);
  return version && { ...version, cite };
}

function openshift(cluster: Cluster): PreflightPlan['from'] {
  return cited(openshiftVersion(cluster), () => cluster.all('ClusterVersion')[0]!.cite('status', 'desired', 'version'));
}

/** The version that the API server reports, else its image's tag, else the newest kubelet of the control plane. */
function kubernetes(cluster: Cluster): PreflightPlan['from'] {
  const [reported] = cluster.all('KubernetesVersion');
  const path = [['gitVersion'], ['info', 'gitVersion']].find((each) => reported?.string(...each));
  if (reported && path) return cited(reported.string(...path), () => reported.cite(...path));
  const image = ['spec', 'containers', 0, 'image'];
  const server = cluster.all('Pod').find((pod) => /kube-apiserver[\w-]*:v/.test(pod.string(...image) ?? ''));
  if (server) return cited(/:(v[^@:]+)/.exec(server.string(...image)!)?.[1], () => server.cite(...image));
  const nodes = cluster.all('Node');
  const controlPlane = nodes.filter(hasControlPlaneRole);
  const newest = maxBy(controlPlane.length > 0 ? controlPlane : nodes, (node) => kubeletVersion(node)?.minor ?? 0);
  return newest && cited(kubeletVersion(newest)?.text, () => newest.cite('status', 'nodeInfo', 'kubeletVersion'));
}

function nodeCalled(name: string, cluster: Cluster): string {
  const known = distinct([...cluster.all('Node'), ...cluster.all('Pod')].map((each) => cluster.nodeOf(each)));
  const node = cluster.nodeNamed(name);
  if (known.includes(node)) return node;
  const near = nearest(name, known);
  throw new UsageError(`the input has no node ${name}.${near.length > 0 ? ` Near it: ${listOf(near)}.` : ''}`);
}
