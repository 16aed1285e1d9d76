// Whether one output of a status command shows a cluster that has converged.
import { hexOf, rowOfLine } from '../../knowledge/etcd/etcdctl.ts';
import { parseClusterStatus, type ClusterStatus } from '../../knowledge/ovsdb/status.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { arrayAt, valueAt, type Json } from '../../model/json.ts';
import { listOf } from '../../model/words.ts';

export interface StatusReading {
  converged: boolean;
  /** `OVN_Northbound: leader e67c in term 4`, or what is still lacking. */
  summary: string;
}

/** Undefined if it is neither `cluster/status` nor `etcdctl endpoint status`. */
export function readStatus(output: string, allPeers: boolean): StatusReading | undefined {
  const lines = output.split(/\r?\n/);
  const databases = [...groupBy(parseClusterStatus(lines), ({ database }) => database ?? 'OVSDB')];
  const readings = databases.map(([name, statuses]) => named(name, readDatabase(statuses, allPeers)));
  const etcd = readEtcd(lines);
  if (etcd) readings.push(named('etcd', etcd));
  if (readings.length === 0) return undefined;
  return {
    converged: readings.every(({ converged }) => converged),
    summary: readings.map(({ summary }) => summary).join('; '),
  };
}

function named(name: string, { converged, summary }: StatusReading): StatusReading {
  return { converged, summary: `${name}: ${summary}` };
}

function waiting(summary: string): StatusReading {
  return { converged: false, summary };
}

function readDatabase(statuses: readonly ClusterStatus[], allPeers: boolean): StatusReading {
  const unconnected = distinct(
    statuses.flatMap(({ connections }) => connections.filter(({ connected }) => !connected).map(({ peer }) => peer)),
  );
  const peers = unconnected.length > 0 ? `, not connected to ${listOf(unconnected)}` : '';
  const lost = statuses.find(({ leader }) => !leader);
  if (lost) return waiting(`no leader, ${lost.role} in term ${lost.term ?? 'unknown'}${peers}`);
  const outside = statuses.find(({ status = 'cluster member' }) => status !== 'cluster member');
  if (outside) return waiting(`${outside.status}${peers}`);
  const leaders = distinct(statuses.map(({ leader, term }) => `${leader}${term ? ` in term ${term}` : ''}`));
  if (leaders.length > 1) return waiting(`the members name different leaders: ${listOf(leaders)}`);
  return { converged: !allPeers || unconnected.length === 0, summary: `leader ${leaders[0]}${peers}` };
}

function readEtcd(lines: readonly string[]): StatusReading | undefined {
  const statuses = lines.filter((line) => line.startsWith('[{')).flatMap(statusesInJson);
  if (statuses.length > 0) {
    const leaders = distinct(statuses);
    if (leaders.includes('0')) return waiting('no leader');
    return leaders.length > 1
      ? waiting('the members name different leaders')
      : { converged: true, summary: `leader ${leaders[0]}` };
  }
  const rows = lines.flatMap((line) => rowOfLine(line) ?? []);
  if (rows.length === 0) return undefined;
  const failing = rows.find(({ healthy }) => healthy === false);
  if (failing) return waiting(`${failing.endpoint}: ${failing.error ?? 'unhealthy'}`);
  const told = rows.filter(({ isLeader, healthy }) => isLeader !== undefined || healthy);
  if (told.length === 0) return undefined;
  // A member without a leader says so among its errors, so a follower's clean row shows that there is one.
  const leaders = distinct(told.filter(({ isLeader }) => isLeader).map(({ id }) => id));
  if (leaders.length > 1) return waiting(`${listOf(leaders)} each claim to lead`);
  return { converged: true, summary: leaders[0] ? `leader ${leaders[0]}` : 'has a leader' };
}

/** The leader that each endpoint names, in hexadecimal; `0` for none. */
function statusesInJson(line: string): string[] {
  let value: Json;
  try {
    // Member ids are 64-bit, which JSON.parse would round.
    value = JSON.parse(line.replace(/("leader":)(\d+)/g, '$1"$2"')) as Json;
  } catch {
    return [];
  }
  return arrayAt(value)
    .filter((item) => valueAt(item, 'Status'))
    .map((item) => hexOf(valueAt(item, 'Status', 'leader')) ?? '0');
}
