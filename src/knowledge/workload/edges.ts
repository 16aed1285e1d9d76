import type { Cluster } from '../../model/cluster.ts';
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';

function named(pattern: RegExp): (cause: Candidate) => boolean {
  return ({ entities }) => entities.some(({ kind, name }) => kind !== 'Node' && pattern.test(name));
}

/** A DaemonSet's pod serves its own node, so a finding on another node is not its doing. */
function sharesNode(cause: Candidate, effect: Candidate, cluster: Cluster): boolean {
  const nodesOf = ({ entities }: Candidate): string[] => entities.flatMap((each) => cluster.nodeOf(each) ?? []);
  const [ours, theirs] = [nodesOf(cause), nodesOf(effect)];
  return ours.length === 0 || theirs.length === 0 || ours.some((node) => theirs.includes(node));
}

const isRouter = named(/^router-|ingress-nginx-controller|nginx-ingress-controller|^traefik/);
const isDnsServer = named(/^(?:coredns|kube-dns|dns-default|node-local-dns|rke2-coredns)/);
const isNetworkPlugin = named(
  /^(?:calico-node|canal|cilium|kube-flannel|weave-net|aws-node|antrea-agent|kube-router|multus|sdn|ovnkube-node)\b/,
);
const isStorageDriver = named(/csi|provisioner/);
const maxLeadMs = minutes(10);

/** What follows when a workload's pods do not run: only what those pods provide is lost. */
export const LOST_SERVICE: readonly Edge[] = [
  { id: 'network/service-no-endpoints', scope: 'pod' },
  { id: 'apiserver/webhook-failing', scope: 'pod' },
  { id: 'apiserver/aggregated-api-unavailable', scope: 'pod' },
  { id: 'operator/olm-install-failed', scope: 'pod' },
  { id: 'mco/drain-blocked-by-pdb', scope: 'pod' },
  { id: 'network/ingress-unreachable', scope: 'cluster', maxLeadMs, when: isRouter },
  { id: 'dns/cluster-dns-unreachable', scope: 'cluster', maxLeadMs, when: isDnsServer },
  {
    id: 'network/cni-not-ready',
    scope: 'cluster',
    maxLeadMs,
    when: (cause, effect, cluster) => isNetworkPlugin(cause) && sharesNode(cause, effect, cluster),
  },
  {
    id: 'storage/pvc-unbound',
    scope: 'cluster',
    maxLeadMs,
    when: (cause, effect) => isStorageDriver(cause) && effect.variant === 'no-provisioner',
  },
  {
    id: 'storage/mount-failed',
    scope: 'cluster',
    maxLeadMs,
    when: (cause, effect, cluster) =>
      isStorageDriver(cause) && effect.variant === 'driver-missing' && sharesNode(cause, effect, cluster),
  },
];

/** Whether the cause rests on lines that the effect's own pods wrote. */
export function isInItsLog(cause: Candidate, effect: Candidate): boolean {
  return cause.basis.some(
    ({ source: { medium, pod, about } }) =>
      (medium === 'termination' || (medium === 'log' && !about)) &&
      effect.entities.some(({ kind, name }) => kind === 'Pod' && name === (pod ?? about?.name)),
  );
}

/** What follows when something ends a pod's container. */
export const KILLED_CONTAINER: readonly Edge[] = [
  { id: 'workload/crash-loop', scope: 'pod' },
  { id: 'workload/probe-failing', scope: 'pod' },
];
