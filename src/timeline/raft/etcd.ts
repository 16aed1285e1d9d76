import { etcdctlReports } from '../../knowledge/etcd/etcdctl.ts';
import {
  etcdHistory,
  othersKeptLeader,
  type LeaderlessPeriod,
  type MemberStart,
} from '../../knowledge/etcd/history.ts';
import { etcdMembers } from '../../knowledge/etcd/members.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { byStart, earliest, elapsed, latest, minutes, overlap, seconds } from '../../model/time.ts';
import { citation, stampOf } from '../result.ts';
import {
  cite,
  measured,
  milestone,
  objectiveOf,
  type Leaderless,
  type MemberStatus,
  type RaftGroup,
  type Restart,
} from './group.ts';

// A peer that first connects this long after the leader was known has joined or returned since.
const LONGEST_REJOIN_MS = minutes(2);

export function etcdGroups(cluster: Cluster, objectiveMs: number): RaftGroup[] {
  const { terms, leaderless: periods, starts } = cluster.derive(etcdHistory);
  const members = cluster.derive(etcdMembers).all.filter(({ label }) => label);
  if (members.length + terms.length + periods.length + starts.length === 0) return [];
  const group: RaftGroup = {
    name: 'etcd',
    members: members.map(({ label, id, address }) => ({
      name: label ?? null,
      id: id ?? null,
      address: address ?? null,
    })),
    terms: terms.map(({ term, leader, start, seen }) => ({
      term,
      leader: leader.label ?? null,
      start: stampOf(start),
      evidence: cite(seen[0]),
    })),
    leaderless: together(periods).map((shared) => leaderlessOf(shared, cluster, objectiveMs)),
    restarts: starts
      .toSorted((a, b) => byStart(a.started, b.started))
      .map((each) => restartOf(each, periods, objectiveMs)),
    statuses: statusesOf(cluster),
  };
  return [group];
}

/** The periods of different members that are one election. */
function together(periods: readonly LeaderlessPeriod[]): NonEmpty<LeaderlessPeriod>[] {
  const groups: NonEmpty<LeaderlessPeriod>[] = [];
  for (const period of periods) {
    const group = groups.find(
      (each) =>
        each.every(({ member }) => member !== period.member) &&
        overlap({ start: each[0].start, end: endOf(each) }, period),
    );
    if (group) group.push(period);
    else groups.push([period]);
  }
  return groups;
}

/** The cluster has a leader as soon as one member knows of it. */
function endOf(periods: readonly LeaderlessPeriod[]): number | undefined {
  return earliest(periods.map(({ elected }) => elected?.start)) ?? latest(periods.map(({ end }) => end));
}

function leaderlessOf(periods: NonEmpty<LeaderlessPeriod>, cluster: Cluster, objectiveMs: number): Leaderless {
  const [first] = periods;
  const ended = periods.some(({ elected }) => elected);
  return {
    members: distinct(periods.map(({ member }) => member.label)),
    scope: scopeOf(periods, cluster),
    ...measured({ start: first.start, end: endOf(periods) }, ended, objectiveMs),
    evidence: cite(first.seen[0]),
  };
}

function scopeOf(periods: NonEmpty<LeaderlessPeriod>, cluster: Cluster): Leaderless['scope'] {
  const [first] = periods;
  const size = cluster.derive(etcdMembers).all.length;
  if (periods.length > 1 && periods.length * 2 > size) return 'cluster';
  const term = first.elected?.fields.term;
  const found = cluster.derive(etcdHistory).terms.find((each) => each.term === term);
  const foundOldLeader = (elapsed(found?.start, first.end) ?? 0) > seconds(2);
  const sawItWon = found?.seen.some(({ fields }) => fields.self === fields.leader);
  if (sawItWon && !foundOldLeader) return 'cluster';
  // `othersKeptLeader` looks at a moment when an ordinary election would be over, so it proves nothing about a shorter
  // time without a leader.
  const isBrief = first.elected !== undefined && (elapsed(first.start, first.end) ?? 0) < seconds(12);
  return foundOldLeader || (!isBrief && othersKeptLeader(first, cluster)) ? 'member' : 'unknown';
}

function restartOf(run: MemberStart, periods: readonly LeaderlessPeriod[], objectiveMs: number): Restart {
  const { member, started, peers, leaderKnown } = run;
  const { start } = started;
  const wait = periods.find(
    (period) =>
      period.member === member && overlap(period, { start, end: leaderKnown?.start ?? (start && start + minutes(1)) }),
  );
  const end = leaderKnown?.start ?? wait?.end;
  return {
    member: member.label ?? null,
    start: stampOf(start),
    evidence: cite(started),
    peers: peers
      .filter(({ connected }) => (elapsed(end, connected.start) ?? 0) <= LONGEST_REJOIN_MS)
      .map(({ peer, connected }) => ({
        peer: peer.label ?? 'a peer',
        direction: 'to',
        ...milestone(start, connected),
      })),
    leader: leaderKnown ? { term: leaderKnown.fields.term ?? null, ...milestone(start, leaderKnown) } : null,
    timeouts: null,
    objective: objectiveOf({ start, end }, leaderKnown !== undefined, objectiveMs),
  };
}

function statusesOf(cluster: Cluster): MemberStatus[] {
  const members = cluster.derive(etcdMembers);
  const reports = cluster.derive(etcdctlReports).filter(({ isLeader }) => isLeader !== undefined);
  const leader = reports.findLast(({ isLeader }) => isLeader);
  return reports.map((report) => ({
    member: members.find(report).label ?? null,
    role: report.isLeader ? 'leader' : 'follower',
    term: null,
    leader: leader && report.healthy !== false ? (members.find(leader).label ?? null) : null,
    unconnected: [],
    evidence: citation(report.cite()),
  }));
}
