import { etcdctlReports } from '../../knowledge/etcd/etcdctl.ts';
import { etcdHistory, type LeaderlessSpell, type MemberStart } from '../../knowledge/etcd/history.ts';
import { etcdMembers } from '../../knowledge/etcd/members.ts';
import { othersKeptLeader } from '../../knowledge/etcd/quorum.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { byStart, earliest, elapsed, latest, minutes, overlap, seconds } from '../../model/time.ts';
import { citation } from '../result.ts';
import { stampOf } from '../stamp.ts';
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
  const { terms, spells, starts } = cluster.derive(etcdHistory);
  const members = cluster.derive(etcdMembers).all.filter(({ label }) => label);
  if (members.length + terms.length + spells.length + starts.length === 0) return [];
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
    leaderless: together(spells).map((shared) => leaderlessOf(shared, cluster, objectiveMs)),
    restarts: starts
      .toSorted((a, b) => byStart(a.started, b.started))
      .map((each) => restartOf(each, spells, objectiveMs)),
    statuses: statusesOf(cluster),
  };
  return [group];
}

/** The spells of different members that are one election. */
function together(spells: readonly LeaderlessSpell[]): NonEmpty<LeaderlessSpell>[] {
  const groups: NonEmpty<LeaderlessSpell>[] = [];
  for (const spell of spells) {
    const group = groups.find(
      (each) =>
        each.every(({ member }) => member !== spell.member) &&
        overlap({ start: each[0].start, end: endOf(each) }, spell),
    );
    if (group) group.push(spell);
    else groups.push([spell]);
  }
  return groups;
}

/** The cluster has a leader as soon as one member knows of it. */
function endOf(spells: readonly LeaderlessSpell[]): number | undefined {
  return earliest(spells.map(({ elected }) => elected?.start)) ?? latest(spells.map(({ end }) => end));
}

function leaderlessOf(spells: NonEmpty<LeaderlessSpell>, cluster: Cluster, objectiveMs: number): Leaderless {
  const [first] = spells;
  const ended = spells.some(({ elected }) => elected);
  return {
    members: distinct(spells.map(({ member }) => member.label)),
    scope: scopeOf(spells, cluster),
    ...measured({ start: first.start, end: endOf(spells) }, ended, objectiveMs),
    evidence: cite(first.signs[0]),
  };
}

function scopeOf(spells: NonEmpty<LeaderlessSpell>, cluster: Cluster): Leaderless['scope'] {
  const [first] = spells;
  const size = cluster.derive(etcdMembers).all.length;
  if (spells.length > 1 && spells.length * 2 > size) return 'cluster';
  const term = first.elected?.fields.term;
  const found = cluster.derive(etcdHistory).terms.find((each) => each.term === term);
  const foundOldLeader = (elapsed(found?.start, first.end) ?? 0) > seconds(2);
  const sawItWon = found?.seen.some(({ fields }) => fields.self === fields.leader);
  if (sawItWon && !foundOldLeader) return 'cluster';
  // The others' logs are asked about a moment after any ordinary election, so they tell nothing of a brief spell.
  const isBrief = first.elected !== undefined && (elapsed(first.start, first.end) ?? 0) < seconds(12);
  return foundOldLeader || (!isBrief && othersKeptLeader(first, cluster)) ? 'member' : 'unknown';
}

function restartOf(run: MemberStart, spells: readonly LeaderlessSpell[], objectiveMs: number): Restart {
  const { member, started, peers, leaderKnown } = run;
  const { start } = started;
  const wait = spells.find(
    (spell) =>
      spell.member === member && overlap(spell, { start, end: leaderKnown?.start ?? (start && start + minutes(1)) }),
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
