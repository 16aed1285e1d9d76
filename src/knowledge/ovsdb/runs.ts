// Each member's log, cut into runs of its process. One file may hold several, even of both databases.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Observation, Source } from '../../model/observation.ts';
import type { Signal } from '../../model/signal.ts';
import { elapsed, overlap } from '../../model/time.ts';
import {
  databaseStarting,
  electionTimeout,
  leaderElected,
  nameUnresolved,
  peerConnected,
  peerFailed,
  serverStarted,
} from '../shared/ovn/raft-signals.ts';
import { databaseIn, databaseOf, pastedStatuses, type OvnDatabase } from './databases.ts';

export type Elected = Observation<{ term: number; server?: string }>;
export type Timeout = Observation<{ term: number; waitedMs: number }>;

export interface MemberRun {
  database?: OvnDatabase;
  /** Its Raft server id. */
  server?: string;
  /** Its pod's, host's or file's name, else its id. */
  name?: string;
  pod?: Entity;
  source: Source;
  /** Left out where the log begins later. */
  started?: Observation;
  /** Leaders that it learned of and elections that it called, in order. */
  steps: (Elected | Timeout)[];
  /** The first connection to each peer's address (outgoing) and from each peer's id (incoming). */
  connections: Observation[];
  failures: Observation[];
  unresolved: Observation[];
}

const SIGNALS: Signal[] = [
  databaseStarting,
  serverStarted,
  leaderElected,
  electionTimeout,
  peerConnected,
  peerFailed,
  nameUnresolved,
];

export function isElected(step: Elected | Timeout): step is Elected {
  return step.signal === leaderElected.id;
}

/** Use it through `cluster.derive`. A standalone database has none. */
export function memberRuns(cluster: Cluster): MemberRun[] {
  const lines = SIGNALS.flatMap((signal) => cluster.observations(signal)).filter(({ source }) => !source.hearsay);
  const byWriter = groupBy(lines, ({ source: { input, file, command, pod, container, node, label } }) =>
    [input, file, command, pod, container, node, label].join('|'),
  );
  const runs = [...byWriter.values()]
    .flatMap((own) => cutIntoRuns(inWrittenOrder(own)))
    .filter(({ started, steps, failures }) => started ?? steps.length + failures.length > 0);
  const known = [...runs, ...cluster.derive(pastedStatuses).map((each) => ({ ...each, server: each.serverId }))];
  for (const run of runs) {
    const twin = known.find(({ server, database }) => database && server && server === run.server);
    run.database ??= databaseIn(twin?.database);
    run.name ??= run.server;
  }
  const databases = new Set(runs.map(({ database }) => database).filter(Boolean));
  if (databases.size === 1) for (const run of runs) run.database ??= [...databases][0];
  return runs;
}

/** By line, since one file may hold several logs; but `logcli` and `journalctl -r` print the newest line first. */
function inWrittenOrder(lines: readonly Observation[]): Observation[] {
  const sorted = lines.toSorted((a, b) => a.first.evidence[0].line - b.first.evidence[0].line);
  const gaps = sorted.slice(1).map((line, index) => elapsed(sorted[index]!.start, line.start) ?? 0);
  return gaps.some((gap) => gap < 0) && gaps.every((gap) => gap <= 0) ? sorted.reverse() : sorted;
}

function cutIntoRuns(lines: readonly Observation[]): MemberRun[] {
  const runs: MemberRun[] = [];
  for (const line of lines) {
    const { signal, fields, source } = line;
    let run = runs.at(-1);
    // A lone member elects itself before it logs its id. The wait that it reports is the host's uptime, so it is
    // dropped.
    if (run && signal === serverStarted.id)
      run.steps = run.steps.filter((step) => isElected(step) || !overlap(step, line, 100));
    const isUnderWay =
      run && (run.started ?? [...run.steps, ...run.failures].some((each) => !overlap(each, line, 100)));
    if (!run || (isUnderWay && (signal === databaseStarting.id || signal === serverStarted.id))) {
      const name = source.pod ?? source.node ?? source.label?.replace(/^logs?[-_]/, '');
      const isOneLog = source.pod ?? source.node ?? /\d$/.test(name ?? '');
      run = {
        source,
        pod: line.pod,
        database: databaseOf(source),
        steps: [],
        connections: [],
        failures: [],
        unresolved: [],
      };
      if (isOneLog) run.name = name;
      runs.push(run);
    }
    run.database ??= databaseIn(String(fields.address ?? (signal === databaseStarting.id ? fields.name : '')));
    if (signal === serverStarted.id) Object.assign(run, { started: line, server: fields.server });
    else if (signal === leaderElected.id || signal === electionTimeout.id) run.steps.push(line as Elected | Timeout);
    else if (signal === peerFailed.id) run.failures.push(line);
    else if (signal === nameUnresolved.id) run.unresolved.push(line);
    else if (signal === peerConnected.id && !run.connections.some(({ key }) => key === line.key))
      run.connections.push(line);
  }
  return runs;
}
