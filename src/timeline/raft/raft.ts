import { readCluster, type AnalyzeOptions } from '../../engine/analyze.ts';
import { ELECTION_OBJECTIVE_MS } from '../../knowledge/ovsdb/elections.ts';
import { resultOf, type ResultHeader } from '../result.ts';
import { etcdGroups } from './etcd.ts';
import type { RaftGroup } from './group.ts';
import { databaseGroups } from './ovsdb.ts';

export interface RaftOptions extends AnalyzeOptions {
  /** How long a member may be without a leader. */
  objectiveMs?: number;
}

export interface RaftHistory extends ResultHeader {
  objectiveSeconds: number;
  groups: RaftGroup[];
}

/** The members, terms, leaderless spells and restarts of etcd and of each OVN database. */
export async function raft(inputs: readonly string[], options: RaftOptions = {}): Promise<RaftHistory> {
  const { objectiveMs = ELECTION_OBJECTIVE_MS } = options;
  const cluster = await readCluster(inputs, options);
  const groups = [...etcdGroups(cluster, objectiveMs), ...databaseGroups(cluster, objectiveMs)];
  return { ...resultOf(inputs, cluster), objectiveSeconds: objectiveMs / 1000, groups };
}
