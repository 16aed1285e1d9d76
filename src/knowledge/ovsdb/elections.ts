// The times that a database had no leader, put together from what each member saw.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Interval } from '../../model/interval.ts';
import { byStart, covers, earliest, elapsed, latest, minutes, seconds, type Span } from '../../model/time.ts';
import { databaseEntity, latestStatuses, type OvnDatabase } from './databases.ts';
import { isElected, memberRuns, type Elected, type MemberRun, type Timeout } from './runs.ts';

export const ELECTION_OBJECTIVE_MS = seconds(30);

/** One member's wait for a leader: from its start, or from when it last heard from one, until it knew of one. */
export interface Wait extends Span {
  run: MemberRun;
  afterStart: boolean;
  timeouts: Timeout[];
  elected?: Elected;
}

export interface Election extends Span {
  database?: OvnDatabase;
  waits: NonEmpty<Wait>;
  /** Whether it began with a member's start. */
  afterStart: boolean;
  /** The first report of a leader, which is then `end`. Without it, `end` is the last timeout. */
  elected?: Elected;
  /** False where other members had a leader all along: one member's timeouts are no outage of the cluster. */
  clusterWide: boolean;
}

export interface DatabaseTerm extends Span {
  database?: OvnDatabase;
  term: number;
  /** The leader's server id, and its name where its own log is there. */
  server?: string;
  name?: string;
  elected: Elected;
}

/** By start. Use it through `cluster.derive`. */
export function databaseElections(cluster: Cluster): Election[] {
  const waits = cluster.derive(memberRuns).flatMap(waitsOf).sort(byStart);
  return [...groupBy(waits, ({ run }) => run.database)]
    .flatMap(([database, own]) => joinWaits(own).map((together) => toElection(database, together, cluster)))
    .sort(byStart);
}

function waitsOf(run: MemberRun): Wait[] {
  const start = run.started?.start;
  const waits: Wait[] = run.started ? [{ run, afterStart: true, start, end: start, timeouts: [] }] : [];
  for (const step of run.steps) {
    let wait = waits.at(-1)?.elected ? undefined : waits.at(-1);
    if (isElected(step)) {
      if (wait) Object.assign(wait, { elected: step, start: earliest([wait.start, step.start]), end: step.start });
      continue;
    }
    const silentSince = step.start === undefined ? undefined : step.start - step.fields.waitedMs;
    if (!wait) waits.push((wait = { run, afterStart: false, start: silentSince, timeouts: [] }));
    wait.timeouts.push(step);
    wait.end = step.start;
  }
  return waits;
}

function firstLeader(waits: readonly Wait[]): Elected | undefined {
  return waits.flatMap(({ elected }) => elected ?? []).sort(byStart)[0];
}

function joinWaits(waits: readonly Wait[]): NonEmpty<Wait>[] {
  const groups: NonEmpty<Wait>[] = [];
  for (const wait of waits) {
    const group = groups.at(-1);
    const elected = group && firstLeader(group);
    const until = elected ? elected.start : latest(group?.map(({ end }) => end) ?? []);
    if (group && (elapsed(until, wait.start) ?? 0) < (elected ? 1 : minutes(6))) group.push(wait);
    else groups.push([wait]);
  }
  return groups;
}

function toElection(database: OvnDatabase | undefined, waits: NonEmpty<Wait>, cluster: Cluster): Election {
  const elected = firstLeader(waits);
  const start = earliest(waits.map((wait) => wait.start));
  const end = elected ? elected.start : latest(waits.map((wait) => wait.end));
  const election = { database, waits, start, end, elected, afterStart: waits[0].afterStart };
  return { ...election, clusterWide: !othersHadLeader(election, cluster) };
}

function othersHadLeader(
  { database, waits, start, elected }: Omit<Election, 'clusterWide'>,
  cluster: Cluster,
): boolean {
  const terms = cluster.derive(databaseTerms).filter((each) => each.database === database);
  if (elected) return terms.some((each) => each.term === elected.fields.term && (elapsed(each.start, start) ?? 0) > 0);
  const statuses = cluster.derive(latestStatuses).filter((each) => !database || each.database === database);
  if (statuses.some(({ leader, status }) => leader && status === 'cluster member')) return true;
  if (terms.some((each) => (elapsed(start, each.start) ?? 0) > 0)) return true;
  // A member that ran on for two election timers and called no election had a leader.
  const timer = lastOf(waits).timeouts[0]?.fields.waitedMs ?? seconds(16);
  const later = start === undefined ? undefined : start + 2 * timer + seconds(5);
  return cluster.derive(memberRuns).some((run) => {
    if (run.database !== database || waits.some((wait) => wait.run.source.file === run.source.file)) return false;
    const logs = cluster.logs.filter(({ source }) => source.file === run.source.file);
    return covers(logs, start) && covers(logs, later);
  });
}

/** By database and start. Use it through `cluster.derive`. */
export function databaseTerms(cluster: Cluster): DatabaseTerm[] {
  const runs = cluster.derive(memberRuns);
  const sightings = runs
    .flatMap((run) =>
      run.steps.filter(isElected).map((elected) => ({ run, elected, start: elected.start, term: elected.fields.term })),
    )
    .sort(byStart);
  return [...groupBy(sightings, ({ run }) => run.database)].flatMap(([database, own]) =>
    [...groupBy(own, ({ term }) => term).values()].map((seen, index, all) => {
      const [{ term, start, elected }] = seen;
      const winner = seen.find((each) => !each.elected.fields.server)?.run;
      const server = seen.find((each) => each.elected.fields.server)?.elected.fields.server ?? winner?.server;
      const name = (winner ?? runs.find((run) => server && run.server === server))?.name;
      return { database, term, server, name, elected, start, end: all[index + 1]?.[0].start };
    }),
  );
}

export function databaseIntervals(cluster: Cluster): Interval[] {
  const elections = cluster.derive(databaseElections).filter(({ clusterWide }) => clusterWide);
  const leaders = cluster.derive(databaseTerms).map(({ database, term, name, server, start, end, elected }) => {
    const next = elections.find((each) => each.database === database && (elapsed(start, each.start) ?? 0) > 0);
    const state = `led by ${name ?? server ?? 'one member'} (term ${term})`;
    return { database, state, level: 'info' as const, start, end: earliest([end, next?.start]), cited: elected };
  });
  const gaps = elections.map(({ database, start, end, elected, waits: [{ run, timeouts }] }) => {
    const level = (elapsed(start, end) ?? 0) > ELECTION_OBJECTIVE_MS ? ('error' as const) : ('warning' as const);
    const cited = timeouts[0] ?? run.started;
    return {
      database,
      state: 'no leader',
      level,
      start,
      end: elected || timeouts.length === 0 ? end : undefined,
      cited,
    };
  });
  return [...leaders, ...gaps].flatMap(({ database, start, cited, ...rest }): Interval[] =>
    start === undefined
      ? []
      : [{ ...rest, lane: 'ovn', entity: databaseEntity(database), start, evidence: cited?.first.evidence[0] }],
  );
}
