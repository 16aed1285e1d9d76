// A member that is cut off logs just what the last survivor of a lost quorum does. The others tell which it is.
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import { covers, elapsed, overlap, seconds } from '../../model/time.ts';
import { countOf } from '../shared/episodes.ts';
import { etcdctlReports } from './etcdctl.ts';
import { etcdHistory, memberLogs, type LeaderlessSpell } from './history.ts';
import { memberPods, reportedHealth } from './members.ts';
import { membersAvailable } from './peer-signals.ts';

/** An election takes a second or two, and a few rounds at worst. */
export const ELECTION_OBJECTIVE_MS = seconds(30);

const SETTLED_MS = seconds(12);

export function lengthOf(spell: LeaderlessSpell): number | undefined {
  return elapsed(spell.start, spell.end);
}

/** Longer than an election, or under way for several rounds when the input ends. */
export function isLasting(spell: LeaderlessSpell): boolean {
  const length = lengthOf(spell) ?? 0;
  if (spell.outcome !== 'open') return length > ELECTION_OBJECTIVE_MS;
  return length > seconds(8) || countOf(spell.signs) >= 4;
}

export function othersKeptLeader(spell: LeaderlessSpell, cluster: Cluster): boolean {
  if (spell.outcome === 'open' && cluster.derive(hasQuorumNow)) return true;
  if (spell.start === undefined) return false;
  const settled = spell.start + SETTLED_MS;
  const { spells } = cluster.derive(etcdHistory);
  const isWithout = ({ start, end, outcome }: LeaderlessSpell): boolean =>
    overlap({ start, end: outcome === 'open' ? cluster.now : end }, { start: settled }) ?? true;
  return [...cluster.derive(memberLogs)].some(
    ([member, logs]) =>
      member !== spell.member &&
      member.label !== undefined &&
      covers(logs, spell.start) &&
      covers(logs, settled) &&
      !spells.some((other) => other.member === member && isWithout(other)),
  );
}

/** Whether anything shows a working majority when the input was taken. Use it through `cluster.derive`. */
export function hasQuorumNow(cluster: Cluster): boolean {
  const health = [...cluster.derive(reportedHealth).values()];
  // The health check is a read through Raft, so one member that passes it proves a quorum.
  if (health.some(({ healthy }) => healthy)) return true;
  if (cluster.derive(etcdctlReports).some(({ isLeader, provesQuorum }) => isLeader || provesQuorum)) return true;
  const counted = cluster.observations(membersAvailable).findLast(({ status }) => status !== 'recovered');
  if (counted) return counted.fields.available * 2 > counted.fields.total;
  const pods = memberPods(cluster);
  const ready = pods.filter((pod) => podState(pod, cluster) === 'well');
  return health.length === 0 && pods.length >= 3 && ready.length * 2 > pods.length;
}
