// What the etcd diagnoses share: commands, planned work, and the state of a member.
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Dependence, Excuse } from '../../model/diagnosis.ts';
import type { Activity } from '../../model/interval.ts';
import type { Timing } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep, Status } from '../../model/report.ts';
import { minutes } from '../../model/time.ts';
import { isPlainKubernetes, overSsh, word } from '../shared/commands.ts';
import { degrades, ofCluster } from '../shared/needs.ts';
import { isControlPlane } from '../shared/nodes/state.ts';
import { hasQuorumNow } from './history.ts';
import { etcdMembers, reportedHealth, type EtcdMember } from './members.ts';

export const COMPONENT = 'Etcd';

/** Runs in the pod of a member other than `avoid`. */
export function etcdctl(cluster: Cluster, args: string, avoid?: EtcdMember): string {
  const pod = cluster.derive(etcdMembers).all.find((member) => member.pod && member !== avoid)?.pod;
  const name = word(pod?.name, 'etcd-NODE');
  if (!cluster.derive(isPlainKubernetes)) {
    return `oc -n ${word(pod?.namespace, 'openshift-etcd')} rsh -c etcd${/etcd-\d+$/.test(name) ? '' : 'ctl'} ${name} etcdctl ${args}`;
  }
  const pki = '/etc/kubernetes/pki/etcd';
  const tls = `--cacert ${pki}/ca.crt --cert ${pki}/server.crt --key ${pki}/server.key`;
  return `kubectl -n ${word(pod?.namespace, 'kube-system')} exec ${name} -- etcdctl ${tls} ${args}`;
}

export function containerState(cluster: Cluster, member: EtcdMember | undefined): NextStep {
  return {
    command: overSsh(cluster, member?.node ?? member?.address, 'crictl ps -a --name etcd'),
    why: 'shows whether the host is up and its etcd runs; crictl logs then tells why it stopped',
  };
}

export function isWellNow(member: EtcdMember, cluster: Cluster): boolean {
  const report = cluster.derive(reportedHealth).get(member);
  return report ? report.healthy === true : member.pod !== undefined && podState(member.pod, cluster) === 'well';
}

function movesEtcd(activity: Activity, _: unknown, cluster: Cluster): boolean {
  if (activity.kind === 'revision') return /etcd/.test(activity.description);
  if (activity.kind !== 'reboot') return true;
  const node = activity.entities.find(({ kind }) => kind === 'Node');
  return activity.controlPlane ?? (node ? isControlPlane(node.name, cluster) !== false : true);
}

/** The planned work in which members restart. */
export const MEMBER_RESTARTS: Excuse[] = (['etcd-restart', 'reboot', 'revision', 'install'] as const).map(
  (activity) => ({ activity, scope: 'cluster', graceMs: minutes(activity === 'reboot' ? 5 : 1), when: movesEtcd }),
);

export function restartActivities(cluster: Cluster): Activity[] {
  const kinds = MEMBER_RESTARTS.map(({ activity }) => activity);
  return cluster.activities(...kinds).filter((activity) => movesEtcd(activity, undefined, cluster));
}

export const ETCD_OPERATORS = ['etcd', 'kube-apiserver'];
export const SLOW_DISK_TIMING: Timing = { leadMs: minutes(10), lagMs: minutes(2) };

/** The status by the member's pod, if the input has it. Undefined leaves it to the age of the last message. */
export function statusOfMember(member: EtcdMember, seen: readonly Observation[], cluster: Cluster): Status | undefined {
  const state = member.pod && podState(member.pod, cluster);
  if (state === 'unwell') return 'active';
  return state === 'well' && seen.every(({ source }) => source.previous) ? 'recovered' : undefined;
}

/** A member that cannot take part stops the API server only if it was needed for the quorum. */
export const MEMBER_DOWN: readonly Dependence[] = [
  ofCluster('stores', { when: (_, cluster) => !cluster.derive(hasQuorumNow) }),
  degrades(ETCD_OPERATORS),
];
