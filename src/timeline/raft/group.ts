// One Raft cluster's history, in the same terms for etcd and for an OVN database.
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, type Span, type Time } from '../../model/time.ts';
import { citation, secondsOf, stampOf, type Stamp } from '../result.ts';

export interface RaftMember {
  name: string | null;
  id: string | null;
  address: string | null;
}

export interface RaftTerm {
  term: number;
  leader: string | null;
  /** When the term is first mentioned. It may have begun earlier, if the logs do not go back that far. */
  start: Stamp | null;
  evidence: Evidence | null;
}

/**
 * `open` means that it cannot be judged: the input ends with no leader but within the objective, or the times are not
 * known.
 */
export type ObjectiveResult = 'met' | 'missed' | 'open';

export interface Leaderless {
  /** Those that are seen to have been without a leader. */
  members: string[];
  /**
   * `member` if the others' logs show that they kept their leader; `unknown` if only one member's log covers that time.
   */
  scope: 'cluster' | 'member' | 'unknown';
  start: Stamp | null;
  /** Until a leader was known, or else until the last line that shows there was none. */
  seconds: number | null;
  ended: boolean;
  objective: ObjectiveResult;
  evidence: Evidence | null;
}

export interface Milestone {
  /** Since the member's start. */
  seconds: number | null;
  evidence: Evidence | null;
}

export interface Restart {
  member: string | null;
  start: Stamp | null;
  evidence: Evidence | null;
  /** In order. OVSDB has a connection each way: `to` the peer and `from` it. */
  peers: (Milestone & { peer: string; direction: 'to' | 'from' })[];
  leader: (Milestone & { term: number | null }) | null;
  /** The elections that it called itself before it knew of a leader; not counted for etcd. */
  timeouts: number | null;
  objective: ObjectiveResult;
}

/** What a member answered to `cluster/status` or `etcdctl endpoint status`. */
export interface MemberStatus {
  member: string | null;
  role: string | null;
  term: number | null;
  leader: string | null;
  unconnected: string[];
  evidence: Evidence | null;
}

export interface RaftGroup {
  /** `etcd`, `OVN_Northbound`, `OVN_Southbound`, or `OVSDB` where the lines do not tell which. */
  name: string;
  members: RaftMember[];
  terms: RaftTerm[];
  leaderless: Leaderless[];
  restarts: Restart[];
  statuses: MemberStatus[];
}

export function objectiveOf({ start, end }: Span, ended: boolean, objectiveMs: number): ObjectiveResult {
  const ms = elapsed(start, end);
  if (ms === undefined) return 'open';
  if (ms > objectiveMs) return 'missed';
  return ended ? 'met' : 'open';
}

export function measured(
  span: Span,
  ended: boolean,
  objectiveMs: number,
): Pick<Leaderless, 'start' | 'seconds' | 'ended' | 'objective'> {
  return {
    start: stampOf(span.start),
    seconds: secondsOf(elapsed(span.start, span.end)),
    ended,
    objective: objectiveOf(span, ended, objectiveMs),
  };
}

export function milestone(start: Time | undefined, line: Observation): Milestone {
  return { seconds: secondsOf(elapsed(start, line.start)), evidence: cite(line) };
}

export function cite(line: Observation | undefined): Evidence | null {
  return citation(line?.first.evidence[0]);
}
