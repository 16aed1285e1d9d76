import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Dependence } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import { degrades, ofCluster } from '../shared/needs.ts';
import { ETCD_OPERATORS } from './context.ts';
import type { EtcdMember } from './members.ts';
import { hasQuorumNow } from './quorum.ts';

/** The state of the member's pod says more than the age of its last message, where there is one. */
export function statusOfMember(
  member: EtcdMember,
  signs: readonly Observation[],
  cluster: Cluster,
): Status | undefined {
  const state = member.pod && podState(member.pod, cluster);
  if (state === 'unwell') return 'active';
  return state === 'well' && signs.every(({ source }) => source.previous) ? 'recovered' : undefined;
}

/** A member that cannot take part stops the API server only if it was needed for the quorum. */
export const MEMBER_DOWN: readonly Dependence[] = [
  ofCluster('stores', { when: (_, cluster) => !cluster.derive(hasQuorumNow) }),
  degrades(ETCD_OPERATORS),
];
