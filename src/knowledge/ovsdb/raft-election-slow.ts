import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { earliest, elapsed, formatDuration, minutes, seconds } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { inSeconds } from '../shared/episodes.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import {
  databaseStarting,
  electionTimeout,
  leaderElected,
  peerConnected,
  serverStarted,
} from '../shared/ovn/raft-signals.ts';
import { capitalised, databaseDown, databaseEntity, describeDatabase, statusStep } from './databases.ts';
import { databaseElections, ELECTION_OBJECTIVE_MS, type Election } from './elections.ts';

const NOTICEABLE_MS = seconds(2);

export const raftElectionSlow = defineDiagnosis({
  id: 'ovsdb/raft-election-slow',
  summary: 'An OVN database cluster took longer than 30 s to elect a leader.',
  component: OVN_COMPONENT,
  fix: 'Remove what keeps the members from connecting after a restart: late DNS records, slow volumes, or members that start far apart.',
  details:
    "Each database is timed by itself, and at each restart, from the first member's start until a leader is known. " +
    'The election timer, 10 s northbound and 16 s southbound on OpenShift, is the floor. Hand-overs before a snapshot are routine.',
  signals: [databaseStarting, serverStarted, leaderElected, electionTimeout, peerConnected],
  canBeRoot: false,
  layer: 'request',
  onset: 'standing',
  breaks: databaseDown(({ variant }) => variant !== 'one-member'),
  excusedBy: [{ activity: 'install', scope: 'cluster' }],
  find: (cluster) =>
    cluster
      .derive(databaseElections)
      .filter(({ elected, start, end }) => elected && (elapsed(start, end) ?? 0) >= NOTICEABLE_MS)
      .map((election) => describeElection(election, cluster)),
});

function describeElection(election: Election, cluster: Cluster): Draft {
  const { database, start, end, waits, elected, afterStart, clusterWide } = election;
  const tookMs = elapsed(start, end) ?? 0;
  const runs = waits.map(({ run }) => run);
  const timeouts = waits.flatMap((wait) => wait.timeouts);
  const connections = waits.flatMap((wait) => (wait.afterStart ? wait.run.connections : []));
  const firstPeerMs = elapsed(start, earliest(connections.map((each) => each.start)));
  const from = afterStart ? "From the first member's start" : 'From the last word of the old leader';
  const who = clusterWide ? describeDatabase(database) : `a member of ${describeDatabase(database)}`;
  return {
    title: capitalised(`${who} took ${formatDuration(tookMs)} to ${clusterWide ? 'elect a' : 'find its'} leader`),
    explanation: `${from} until the leader of term ${elected!.fields.term} was known, against an objective of 30 s. ${attribute(election, tookMs, firstPeerMs)}`,
    confidence: 'high',
    variant: clusterWide ? undefined : 'one-member',
    basis: distinct([waits[0].afterStart ? runs[0]!.started : undefined, ...timeouts, elected]),
    start,
    end,
    status: 'recovered',
    entities: [databaseEntity(database), ...runs.map(({ pod }) => pod)],
    measurements: {
      count: undefined,
      electionSeconds: inSeconds(tookMs),
      firstPeerSeconds: inSeconds(firstPeerMs),
      failedElections: distinct(timeouts.map(({ fields }) => fields.term)).filter((t) => t < elected!.fields.term)
        .length,
    },
    harmless: harmlessness(tookMs, clusterWide),
    next: [statusStep(cluster, database, runs[0]!.pod)],
  };
}

function harmlessness(tookMs: number, clusterWide: boolean): Draft['harmless'] {
  if (tookMs <= ELECTION_OBJECTIVE_MS) return { why: 'It is within the objective of 30 s.' };
  if (clusterWide || tookMs > minutes(5)) return undefined;
  return { why: 'The other members had a leader all along.', unless: 'explained' };
}

function attribute({ waits }: Election, tookMs: number, firstPeerMs: number | undefined): string {
  if (firstPeerMs !== undefined && firstPeerMs > tookMs / 2) {
    const starts = waits.filter(({ afterStart }) => afterStart).map(({ start }) => start);
    const secondStartMs = elapsed(starts[0], starts[1]) ?? 0;
    if (secondStartMs > tookMs / 2)
      return `The second member started ${formatDuration(secondStartMs)} after the first.`;
    const reasons = distinct(waits.flatMap(({ run }) => run.failures.map(({ fields }) => String(fields.reason))));
    const isDns = waits.some(({ run }) => run.unresolved.length > 0);
    const why = isDns ? 'their names did not resolve' : listOf(reasons, 2);
    return `For ${formatDuration(firstPeerMs)} of it no peer was connected${why && `: ${why}`}.`;
  }
  const rounds = Math.max(...waits.map(({ timeouts }) => timeouts.length));
  return rounds > 0 ? `The time went on ${plural(rounds, 'round')} of the election timer.` : 'No election timed out.';
}
