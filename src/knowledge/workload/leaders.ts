// Whether the scheduler or the controller manager is at work, by its lease, its pods and its unit.
import { hasControlPlaneRole } from '../../kube/placement.ts';
import { isReady } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { maxBy } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity, reference, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Need } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, formatDuration, latest, seconds, type Time } from '../../model/time.ts';
import { client, isPlainKubernetes, overSsh } from '../shared/commands.ts';
import { isComponent } from '../shared/components.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { stoppedUnits } from '../shared/nodes/systemd.ts';

export interface Leader {
  /** Undefined where the input does not tell. */
  isAtWork?: boolean;
  /** How that is known, as a sentence. */
  reason?: string;
  stoppedAt?: Time;
  /** Its pod, or else the node that it ran on. */
  home: Entity;
  lacks: Need[];
  evidence: Evidence[];
  missing?: string[];
  next: Draft['next'];
}

const DEFAULT_LEASE_SECONDS = 15;
// A leader that has not renewed its lease for this share of its term gives up.
const RENEW_DEADLINE = 2 / 3;
const renewalOf = (lease: Resource): Time | undefined => lease.time('spec', 'renewTime');

export function leaderOf(component: 'scheduler' | 'controller-manager', cluster: Cluster): Leader {
  const program = `kube-${component}`;
  // OpenShift leaves its bootstrap scheduler's lease behind, in another namespace.
  const leases = cluster.all('Lease').filter((each) => each.name === program && renewalOf(each) !== undefined);
  const lease = maxBy(leases, (each) => renewalOf(each)!);
  const pods = cluster.all('Pod').filter((pod) => isComponent(pod, component));
  const [unit] = stoppedUnits(new RegExp(`^${program}$`), cluster);
  const holder = lease?.string('spec', 'holderIdentity')?.split('_')[0];
  const node = unit?.node ?? (holder ? cluster.nodeNamed(holder) : cluster.all('Node').find(hasControlPlaneRole)?.name);
  const pod = pods.find((each) => !isReady(each)) ?? pods[0];
  const common = {
    home: pod ? reference(pod) : (nodeEntity(node) ?? entity('Pod', program, 'kube-system')),
    lacks: pods.map((of): Need => ({ capability: 'serves', of: reference(of) })),
    next: [
      {
        command: `${client(cluster)} get leases,pods -A | grep ${program}`,
        why: 'shows who holds its lease, and whether its pods run',
      },
      {
        command: overSsh(cluster, node, `crictl ps -a --name ${program}`),
        why: 'shows whether its container has exited',
      },
    ],
  };
  const idleMs = lease && idleFor(lease, cluster);
  if (lease && idleMs !== undefined) {
    const isAtWork =
      idleMs <= seconds(lease.number('spec', 'leaseDurationSeconds') ?? DEFAULT_LEASE_SECONDS) * RENEW_DEADLINE;
    const reason = isAtWork
      ? `${program} renews its lease.`
      : `${program} has not renewed its lease for ${formatDuration(idleMs)}.`;
    const evidence = [lease.cite('spec', 'renewTime'), ...(unit ? [unit.evidence] : [])];
    return { ...common, isAtWork, reason, stoppedAt: isAtWork ? undefined : renewalOf(lease), evidence };
  }
  if (unit) return { ...common, isAtWork: false, reason: `The unit ${program} is stopped.`, evidence: [unit.evidence] };
  const unwell = pod && pods.every((each) => each.condition('Ready')?.status === 'False') ? pod : undefined;
  if (unwell)
    return {
      ...common,
      isAtWork: false,
      reason: `No pod of ${program} is ready.`,
      evidence: [unwell.condition('Ready')!.cite()],
    };
  const apiServer = pods.length === 0 ? staticApiServer(cluster) : undefined;
  if (apiServer)
    return {
      ...common,
      isAtWork: false,
      reason: `The control plane runs as static pods, and none is ${program}; its manifest may be gone.`,
      evidence: [apiServer.cite()],
    };
  return { ...common, evidence: [], missing: [`the lease ${program}`] };
}

/** Where kube-system is listed whole and holds the API server, it should hold the rest of the control plane too. */
function staticApiServer(cluster: Cluster): Resource | undefined {
  if (!cluster.hasList('pods', 'kube-system')) return undefined;
  return cluster
    .all('Pod')
    .find(({ name, namespace }) => namespace === 'kube-system' && name.startsWith('kube-apiserver-'));
}

/** Measured against the leases that were read with it, since collecting a cluster can take many terms. */
function idleFor(lease: Resource, cluster: Cluster): number | undefined {
  if (
    lease.namespace === 'kube-system' &&
    lease.name === 'kube-scheduler' &&
    !isPlainKubernetes(cluster) &&
    cluster.all('ClusterOperator').length > 0
  )
    return undefined;
  const readWith = cluster
    .all('Lease')
    .filter((other) => other !== lease && other.source.input === lease.source.input)
    .filter((other) => other.source.file === lease.source.file && other.source.command === lease.source.command);
  const idle = elapsed(renewalOf(lease), latest(readWith.map(renewalOf)));
  return idle === undefined ? undefined : Math.max(idle, 0);
}
