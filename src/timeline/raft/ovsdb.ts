import { memberAt, pastedStatuses, type OvnDatabase, type PastedStatus } from '../../knowledge/ovsdb/databases.ts';
import { databaseElections, databaseTerms, type Election, type Wait } from '../../knowledge/ovsdb/elections.ts';
import { memberRuns, type MemberRun } from '../../knowledge/ovsdb/runs.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText, distinct } from '../../model/collections.ts';
import { byStart, elapsed, latest, minutes } from '../../model/time.ts';
import { citation, stampOf } from '../result.ts';
import {
  cite,
  measured,
  milestone,
  objectiveOf,
  type Leaderless,
  type MemberStatus,
  type RaftGroup,
  type RaftMember,
  type Restart,
} from './group.ts';

type Namer = (id: string) => string;

// What `cluster/status` prints for a connection whose peer has not told its id.
const UNIDENTIFIED = '0000';

// A peer that first connects this long after a start was itself away; it says nothing of this restart.
const LONGEST_REJOIN_MS = minutes(10);

export function databaseGroups(cluster: Cluster, objectiveMs: number): RaftGroup[] {
  const named = [...cluster.derive(memberRuns), ...cluster.derive(pastedStatuses)].map(({ database }) => database);
  return [...new Set(named)]
    .map((database) => groupOf(database as OvnDatabase | undefined, cluster, objectiveMs))
    .sort((a, b) => compareText(a.name, b.name));
}

function groupOf(database: OvnDatabase | undefined, cluster: Cluster, objectiveMs: number): RaftGroup {
  const own = <T extends { database?: string }>(all: T[]): T[] => all.filter((each) => each.database === database);
  const statuses = own(cluster.derive(pastedStatuses));
  const members = membersOf(own(cluster.derive(memberRuns)), statuses);
  const nameOf: Namer = (id) =>
    members.find((member) => member.id === id)?.name ?? (id === UNIDENTIFIED ? 'a peer' : id);
  const elections = own(cluster.derive(databaseElections));
  const starts = elections.flatMap(({ waits }) => waits.filter(({ afterStart }) => afterStart)).sort(byStart);
  return {
    name: database ?? 'OVSDB',
    members,
    terms: own(cluster.derive(databaseTerms)).map(({ term, name, server, start, elected }) => ({
      term,
      leader: server ? nameOf(server) : (name ?? null),
      start: stampOf(start),
      evidence: cite(elected),
    })),
    leaderless: elections.map((election) => leaderlessOf(election, objectiveMs)),
    restarts: starts.map((wait) => restartOf(wait, nameOf, objectiveMs)),
    statuses: statuses.map((status) => statusOf(status, nameOf)),
  };
}

function membersOf(runs: readonly MemberRun[], statuses: readonly PastedStatus[]): RaftMember[] {
  const listed = statuses.flatMap(({ serverId, address, servers }) => [{ id: serverId, address }, ...servers]);
  const heard = runs.flatMap(({ connections }) => connections.map(({ fields }) => fields.server as string | undefined));
  const ids = distinct([...runs.map(({ server }) => server), ...listed.map(({ id }) => id), ...heard]);
  const unidentified = distinct(runs.filter(({ server }) => !server).map(({ name }) => name));
  const members = ids.map((id): RaftMember => {
    const address = listed.find((each) => each.id === id && each.address)?.address;
    const name = runs.find((run) => run.server === id && run.name !== id)?.name ?? (address && memberAt(address));
    return { name: name ?? null, id, address: address ?? null };
  });
  const others = unidentified.filter((name) => !members.some((member) => member.name === name));
  return [...members, ...others.map((name) => ({ name, id: null, address: null }))];
}

function leaderlessOf(election: Election, objectiveMs: number): Leaderless {
  const { waits, elected, clusterWide } = election;
  const members = distinct(waits.map(({ run }) => run.name));
  // A member that wins an election proves that the others had no leader either.
  const isShared = members.length > 1 || (elected !== undefined && !elected.fields.server);
  const scopeIfWide = isShared ? 'cluster' : 'unknown';
  return {
    members,
    scope: clusterWide ? scopeIfWide : 'member',
    ...measured(election, elected !== undefined, objectiveMs),
    evidence: cite(waits[0].timeouts[0] ?? waits[0].run.started),
  };
}

function restartOf({ run, start, end, elected, timeouts }: Wait, nameOf: Namer, objectiveMs: number): Restart {
  const rejoinedBy = latest([start, end]);
  const peers = run.connections
    .filter((line) => (elapsed(rejoinedBy, line.start) ?? 0) <= LONGEST_REJOIN_MS)
    .map((line) => {
      const { address, server } = line.fields;
      return address
        ? { peer: memberAt(String(address)), direction: 'to' as const, ...milestone(start, line) }
        : { peer: nameOf(String(server)), direction: 'from' as const, ...milestone(start, line) };
    });
  return {
    member: run.name ?? null,
    start: stampOf(start),
    evidence: cite(run.started),
    peers,
    leader: elected ? { term: elected.fields.term, ...milestone(start, elected) } : null,
    timeouts: timeouts.length,
    objective: objectiveOf({ start, end }, elected !== undefined, objectiveMs),
  };
}

function statusOf(status: PastedStatus, nameOf: Namer): MemberStatus {
  const { serverId, role, term, leader, connections } = status;
  return {
    member: serverId ? nameOf(serverId) : null,
    role: role ?? null,
    term: term ?? null,
    leader: leader ? nameOf(leader) : null,
    unconnected: distinct(connections.filter(({ connected }) => !connected).map(({ peer }) => nameOf(peer))),
    evidence: citation(status.cite('Leader')[0]),
  };
}
