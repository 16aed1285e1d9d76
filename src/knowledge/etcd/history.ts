// Who led when, and who was without a leader: each member's log read as a sequence of states.
import type { Cluster } from '../../model/cluster.ts';
import { compareText, distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Observation, Sighting } from '../../model/observation.ts';
import type { Signal } from '../../model/signal.ts';
import { byStart, earliest, elapsed, minutes, seconds, type Span } from '../../model/time.ts';
import { etcdMembers, writerKey, type EtcdMember } from './members.ts';
import { peerBack, peerLost } from './peer-signals.ts';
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
  /** False where the only word of it is from members that had just started, so that it may be much older. */
  witnessed: boolean;
  seen: NonEmpty<Observation<RaftFields>>;
}

/** One member's time without a leader. It need not be the cluster's: see `othersKeptLeader`. */
export interface LeaderlessSpell extends Span {
  member: EtcdMember;
  /** What ended it. While it is `open`, `end` is its last sign. */
  outcome: 'leader' | 'stopped' | 'open';
  signs: NonEmpty<Observation>;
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
  spells: LeaderlessSpell[];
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
  const history: EtcdHistory = { terms: [], spells: [], starts: [], stops: [] };
  const writerOf = ({ observation: { source, fields } }: Mark): EtcdMember => members.writerOf(source, fields.self);
  for (const [member, own] of groupBy(marks, writerOf)) {
    own.sort(inLogOrder);
    history.spells.push(...spellsOf(member, own));
    readRestarts(member, own, history, (id) => members.find({ id }));
  }
  const onStarting = new Set(history.starts.map((start) => start.leaderKnown));
  history.terms = [...groupBy(cluster.observations(leaderKnown), ({ fields }) => fields.term!)]
    .map(([term, seen]) => ({
      term,
      leader: members.find({ id: seen[0].fields.leader }),
      start: earliest(seen.map(({ start }) => start)),
      witnessed: seen.some((each) => !onStarting.has(each) && each.first.matched.startsWith('raft.node')),
      seen,
    }))
    .sort((a, b) => a.term - b.term);
  for (const [index, term] of history.terms.entries()) term.end = history.terms[index + 1]?.start;
  history.spells.sort(byStart);
  return history;
}

function inLogOrder({ sighting: a }: Mark, { sighting: b }: Mark): number {
  const [first, second] = [a.evidence[0], b.evidence[0]];
  return elapsed(b.time, a.time) || compareText(first.file, second.file) || first.line - second.line;
}

function spellsOf(member: EtcdMember, marks: readonly Mark[]): LeaderlessSpell[] {
  const spells: LeaderlessSpell[] = [];
  let open: LeaderlessSpell | undefined;
  let led = false;
  for (const { kind, observation, sighting } of marks) {
    if (kind === 'leaderless') {
      // A member that lags behind its leader cannot publish itself either.
      if (!open && led && observation.first.matched.includes('publish')) continue;
      // A long silence means that lines were left out, the election among them.
      if (open && !open.signs.includes(observation) && (elapsed(open.end, sighting.time) ?? 0) > minutes(10)) {
        open.outcome = 'stopped';
        open = undefined;
      }
      if (!open) spells.push((open = { member, outcome: 'open', start: sighting.time, signs: [observation] }));
      if (!open.signs.includes(observation)) open.signs.push(observation);
      open.end = sighting.time ?? open.end;
    } else if (kind === 'leader') {
      if (open) Object.assign(open, { outcome: 'leader', end: sighting.time, elected: observation });
      [open, led] = [undefined, true];
    } else if (kind !== 'peer') {
      led = false;
      // A member that is restarted for want of a leader is still without one.
      if (open && open.signs.length > 1 && (elapsed(open.start, open.end) ?? 0) > seconds(20)) continue;
      if (open) open.outcome = 'stopped';
      open = undefined;
    }
  }
  return spells;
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
export function memberLogs(cluster: Cluster): Map<EtcdMember, Span[]> {
  const members = cluster.derive(etcdMembers);
  const spoken = [leaderKnown, memberStarted, peerBack, campaign].flatMap((each: Signal) => cluster.observations(each));
  const identity = (source: Observation['source']): string => `${writerKey(source)}|${source.container}`;
  const writers = new Set([...spoken, ...cluster.observations(peerLost)].map(({ source }) => identity(source)));
  const logs = cluster.logs.filter(({ source }) => writers.has(identity(source)));
  return groupBy(logs, ({ source }) => members.writerOf(source));
}
