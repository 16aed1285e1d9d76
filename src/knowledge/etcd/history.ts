// Who led when, and who was without a leader: each member's log read as a sequence of states.
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText, distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Observation, Sighting } from '../../model/observation.ts';
import type { Signal } from '../../model/signal.ts';
import { byStart, covers, earliest, elapsed, minutes, overlap, seconds, type Span } from '../../model/time.ts';
import { countOf } from '../shared/episodes.ts';
import { etcdctlReports } from './etcdctl.ts';
import { etcdMembers, memberPods, reportedHealth, writerKey, type EtcdMember } from './members.ts';
import { membersAvailable, peerBack, peerLost } from './peer-signals.ts';
import {
  campaign,
  leaderKnown,
  leaderLost,
  memberStarted,
  memberStopping,
  stuckWithoutLeader,
  type RaftFields,
} from './raft-signals.ts';

export interface Term extends Span {
  term: number;
  leader: EtcdMember;
  /** Its election was logged as it happened. If only members that had just started report it, it may be much older. */
  electionLogged: boolean;
  seen: NonEmpty<Observation<RaftFields>>;
}

/** One member's time without a leader. It need not be the cluster's: see `othersKeptLeader`. */
export interface LeaderlessPeriod extends Span {
  member: EtcdMember;
  /** What ended it. While it is `open`, `end` is the time of its last message. */
  outcome: 'leader' | 'stopped' | 'open';
  seen: NonEmpty<Observation>;
  elected?: Observation<RaftFields>;
}

export interface MemberStart {
  member: EtcdMember;
  started: Observation;
  /** The orderly stop before it, where that was logged. */
  stopped?: Observation;
  /** The first connection to each peer. */
  peers: { peer: EtcdMember; connected: Observation }[];
  leaderKnown?: Observation<RaftFields>;
}

export interface EtcdHistory {
  terms: Term[];
  leaderless: LeaderlessPeriod[];
  starts: MemberStart[];
  stops: { member: EtcdMember; stopped: Observation; next?: MemberStart }[];
}

interface Mark {
  kind: 'start' | 'stop' | 'leader' | 'leaderless' | 'peer';
  observation: Observation<RaftFields & { peer?: string }>;
  sighting: Sighting;
}

/** Use it through `cluster.derive`. */
export function etcdHistory(cluster: Cluster): EtcdHistory {
  const members = cluster.derive(etcdMembers);
  const marksOf = (kind: Mark['kind'], signal: Signal): Mark[] =>
    cluster
      .observations(signal)
      .filter(({ source }) => !source.hearsay && !source.quoted)
      .flatMap((observation) =>
        distinct([observation.first, observation.last]).map((sighting) => ({ kind, observation, sighting })),
      );
  const marks = [
    ...marksOf('start', memberStarted),
    ...marksOf('stop', memberStopping),
    ...marksOf('leader', leaderKnown),
    ...marksOf('peer', peerBack),
    ...[leaderLost, campaign, stuckWithoutLeader].flatMap((signal) => marksOf('leaderless', signal)),
  ];
  const history: EtcdHistory = { terms: [], leaderless: [], starts: [], stops: [] };
  const writerOf = ({ observation: { source, fields } }: Mark): EtcdMember => members.writerOf(source, fields.self);
  for (const [member, own] of groupBy(marks, writerOf)) {
    own.sort(inLogOrder);
    history.leaderless.push(...leaderlessPeriodsOf(member, own));
    readRestarts(member, own, history, (id) => members.find({ id }));
  }
  const onStarting = new Set(history.starts.map((start) => start.leaderKnown));
  history.terms = [...groupBy(cluster.observations(leaderKnown), ({ fields }) => fields.term!)]
    .map(([term, seen]) => ({
      term,
      leader: members.find({ id: seen[0].fields.leader }),
      start: earliest(seen.map(({ start }) => start)),
      electionLogged: seen.some((each) => !onStarting.has(each) && each.first.matched.startsWith('raft.node')),
      seen,
    }))
    .sort((a, b) => a.term - b.term);
  for (const [index, term] of history.terms.entries()) term.end = history.terms[index + 1]?.start;
  history.leaderless.sort(byStart);
  return history;
}

function inLogOrder({ sighting: a }: Mark, { sighting: b }: Mark): number {
  const [first, second] = [a.evidence[0], b.evidence[0]];
  return elapsed(b.time, a.time) || compareText(first.file, second.file) || first.line - second.line;
}

function leaderlessPeriodsOf(member: EtcdMember, marks: readonly Mark[]): LeaderlessPeriod[] {
  const periods: LeaderlessPeriod[] = [];
  let open: LeaderlessPeriod | undefined;
  let led = false;
  for (const { kind, observation, sighting } of marks) {
    if (kind === 'leaderless') {
      // A member that has a leader but lags behind also logs "publish error".
      if (!open && led && observation.first.matched.includes('publish')) continue;
      // A long silence means that lines were left out, the election among them.
      if (open && !open.seen.includes(observation) && (elapsed(open.end, sighting.time) ?? 0) > minutes(10)) {
        open.outcome = 'stopped';
        open = undefined;
      }
      if (!open) periods.push((open = { member, outcome: 'open', start: sighting.time, seen: [observation] }));
      if (!open.seen.includes(observation)) open.seen.push(observation);
      open.end = sighting.time ?? open.end;
    } else if (kind === 'leader') {
      if (open) Object.assign(open, { outcome: 'leader', end: sighting.time, elected: observation });
      [open, led] = [undefined, true];
    } else if (kind !== 'peer') {
      led = false;
      // A member that is restarted for want of a leader is still without one.
      if (open && open.seen.length > 1 && (elapsed(open.start, open.end) ?? 0) > seconds(20)) continue;
      if (open) open.outcome = 'stopped';
      open = undefined;
    }
  }
  return periods;
}

function readRestarts(
  member: EtcdMember,
  marks: readonly Mark[],
  history: EtcdHistory,
  peerWith: (id: string | undefined) => EtcdMember,
): void {
  let stop: EtcdHistory['stops'][number] | undefined;
  let run: MemberStart | undefined;
  for (const { kind, observation } of marks) {
    if (kind === 'stop') {
      history.stops.push((stop = { member, stopped: observation }));
      run = undefined;
    } else if (kind === 'start') {
      // A start is announced twice: before and after the database is opened.
      if (run && !run.leaderKnown && observation.fields.self && !run.started.fields.self) continue;
      history.starts.push((run = { member, started: observation, stopped: stop?.stopped, peers: [] }));
      if (stop) stop.next = run;
      stop = undefined;
    } else if (kind === 'leader' && run && observation.first.matched.startsWith('raft.node')) {
      run.leaderKnown ??= observation;
    } else if (kind === 'peer' && run) {
      const peer = peerWith(observation.fields.peer);
      if (!run.peers.some((each) => each.peer === peer)) run.peers.push({ peer, connected: observation });
    }
  }
}

/** The spans of each member's own logs. Use it through `cluster.derive`. */
function memberLogs(cluster: Cluster): Map<EtcdMember, Span[]> {
  const members = cluster.derive(etcdMembers);
  const spoken = [leaderKnown, memberStarted, peerBack, campaign].flatMap((each: Signal) => cluster.observations(each));
  const identity = (source: Observation['source']): string => `${writerKey(source)}|${source.container}`;
  const writers = new Set([...spoken, ...cluster.observations(peerLost)].map(({ source }) => identity(source)));
  const logs = cluster.logs.filter(({ source }) => writers.has(identity(source)));
  return groupBy(logs, ({ source }) => members.writerOf(source));
}

/** An election takes a second or two, and a few rounds at worst. */
export const ELECTION_OBJECTIVE_MS = seconds(30);

const SETTLED_MS = seconds(12);

function leaderlessFor(period: LeaderlessPeriod): number | undefined {
  return elapsed(period.start, period.end);
}

/** Whether it was longer than an election, or has gone on for several rounds when the input ends. */
export function isLasting(period: LeaderlessPeriod): boolean {
  const length = leaderlessFor(period) ?? 0;
  if (period.outcome !== 'open') return length > ELECTION_OBJECTIVE_MS;
  return length > seconds(8) || countOf(period.seen) >= 4;
}

/**
 * Whether only this member was cut off. It logs the same lines as the last survivor of a lost quorum does, so the other
 * members must tell.
 */
export function othersKeptLeader(period: LeaderlessPeriod, cluster: Cluster): boolean {
  if (period.outcome === 'open' && cluster.derive(hasQuorumNow)) return true;
  if (period.start === undefined) return false;
  const settled = period.start + SETTLED_MS;
  const { leaderless } = cluster.derive(etcdHistory);
  const isWithout = ({ start, end, outcome }: LeaderlessPeriod): boolean =>
    overlap({ start, end: outcome === 'open' ? cluster.now : end }, { start: settled }) ?? true;
  return [...cluster.derive(memberLogs)].some(
    ([member, logs]) =>
      member !== period.member &&
      member.label !== undefined &&
      covers(logs, period.start) &&
      covers(logs, settled) &&
      !leaderless.some((other) => other.member === member && isWithout(other)),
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
