// The answers of `raft` and `raft watch`, for a terminal.
import { listOf, plural, printable } from '../../model/words.ts';
import type { Screen } from '../../report/text-layout.ts';
import { section, showCitation, showSeconds, showTime, type TextRow } from '../text-parts.ts';
import type { Leaderless, ObjectiveResult, RaftGroup, Restart } from './group.ts';
import type { RaftHistory } from './raft.ts';
import type { RaftWatch, StatusChange } from './watch.ts';

const MARKS: Record<ObjectiveResult, string> = { met: 'met', missed: 'MISSED', open: 'unknown' };
const SCOPES: Record<Leaderless['scope'], string> = {
  cluster: 'the cluster',
  member: 'the others had a leader',
  unknown: 'not known of the others',
};
const MOST_PATH = 40;

export function raftText({ groups, objectiveSeconds }: RaftHistory, screen: Screen): string[] {
  if (groups.length === 0) {
    return ['The input has no Raft lines of etcd or of a clustered OVN database, and no cluster/status output.'];
  }
  return [
    ...groups.flatMap((group) => [...groupText(group, screen), '']),
    `Objective: a leader within ${showSeconds(objectiveSeconds)}. Times are UTC.`,
  ];
}

function groupText({ name, members, terms, leaderless, restarts, statuses }: RaftGroup, screen: Screen): string[] {
  const part = (header: string[], rows: TextRow[]): string[] => section(screen, header, rows, '  ');
  const hasHistory = terms.length + leaderless.length + restarts.length + statuses.length > 0;
  const memberRows = members.map((each) => ({ cells: [each.name ?? '', each.id ?? '', each.address ?? ''] }));
  const termRows = terms.map(({ term, leader, start, evidence }) => ({
    cells: [String(term), leader ?? 'unknown', showTime(start), showCitation(evidence, MOST_PATH)],
  }));
  const statusRows = statuses.map(({ member, role, term, leader, unconnected, evidence }) => ({
    cells: [
      member ?? '',
      role ?? '',
      String(term ?? ''),
      leader ?? 'none',
      unconnected.join(', '),
      showCitation(evidence, MOST_PATH),
    ],
  }));
  return [
    screen.paint(name, 'bold'),
    ...part(['MEMBER', 'ID', 'ADDRESS'], memberRows),
    ...part(['TERM', 'LEADER', 'FIRST SEEN', 'SOURCE'], termRows),
    ...part(['LEADERLESS', 'FOR', 'OBJECTIVE', 'WHO', 'SOURCE'], leaderless.map(leaderlessRow)),
    ...part(
      ['STARTED', 'MEMBER', 'FIRST PEER', 'LEADER', 'LAST PEER', 'OBJECTIVE', 'SOURCE'],
      restarts.map(restartRow),
    ),
    ...part(['STATUS OF', 'ROLE', 'TERM', 'LEADER', 'NOT CONNECTED', 'SOURCE'], statusRows),
    ...(hasHistory
      ? []
      : ['', '  The input shows no election or restart, so it cannot tell whether there was a leader.']),
  ];
}

function leaderlessRow({ start, seconds, ended, objective, scope, members, evidence }: Leaderless): TextRow {
  const length = `${ended || seconds === null ? '' : 'at least '}${showSeconds(seconds)}`;
  const who = scope === 'cluster' ? SCOPES.cluster : `${listOf(members) || 'one member'} (${SCOPES[scope]})`;
  return {
    cells: [showTime(start), length, MARKS[objective], who, showCitation(evidence, MOST_PATH)],
    style: objective === 'missed' ? 'red' : undefined,
  };
}

function restartRow({ start, member, peers, leader, timeouts, objective, evidence }: Restart): TextRow {
  const details = peers.map(({ peer, direction, seconds }) => `${direction} ${peer} ${showSeconds(seconds)}`);
  if (timeouts) details.push(`called ${plural(timeouts, 'election')}`);
  const times = [peers[0], leader, peers.at(-1)].map((each) => (each ? showSeconds(each.seconds) : 'not seen'));
  return {
    cells: [showTime(start), member ?? '', ...times, MARKS[objective], showCitation(evidence, MOST_PATH)],
    style: objective === 'missed' ? 'red' : undefined,
    below: [details.join(' · ')],
  };
}

export function watchVerdict({ convergedSeconds, objectiveSeconds, met, polls }: RaftWatch): string {
  const objective = `the objective of ${showSeconds(objectiveSeconds)}`;
  if (convergedSeconds === null) return `Not converged after ${plural(polls, 'poll')}: ${objective} is missed.`;
  const atOnce = polls === 1 ? ' It had converged by the first poll, so this is an upper bound.' : '';
  return `Converged after ${showSeconds(convergedSeconds)}: ${objective} is ${met ? 'met' : 'missed'}.${atOnce}`;
}

export function changeLine({ seconds, summary }: StatusChange): string {
  return `${showSeconds(seconds).padStart(8)}  ${printable(summary)}`;
}
