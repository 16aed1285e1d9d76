// The output of `ovs-appctl cluster/status DATABASE`. Pure, so that it also serves a command that is polled.

export interface StatusServer {
  id: string;
  address: string;
  self: boolean;
  lastMessageMs?: number;
}

export interface ClusterStatus {
  /** `OVN_Northbound` or `OVN_Southbound`. */
  database?: string;
  clusterId?: string;
  serverId?: string;
  address?: string;
  /** `cluster member`, `joining cluster`, `disconnected from the cluster (election timeout)`… */
  status?: string;
  role?: string;
  term?: number;
  /** The leader's server id, `self` if this member's own id was cut off, or undefined while there is none. */
  leader?: string;
  electionTimerMs?: number;
  connections: { peer: string; direction: 'in' | 'out'; connected: boolean }[];
  servers: StatusServer[];
  /** The index of the line that holds each field, by the field's name in the output. */
  lineOf: Record<string, number>;
}

const FIELD =
  /^\s*(Name|Cluster ID|Server ID|Address|Status|Role|Term|Leader|Vote|Election timer|Connections):[ \t]*(.*?)\r?$/;
const SERVER = /^\s*(?:\w{4}|[0-9a-f]+) \((\w{4}) at (\S+?)\)(.*)/;
const CONNECTION = /(\()?(->|<-)(\w{4})/g;
const ROLE = /^(?:leader|follower|candidate)$/;
// Fields are at most this many lines apart.
const MOST_BETWEEN = 8;

/** Every status in the text, in order. One that a grep has cut down counts if its role and leader are left. */
export function parseClusterStatus(lines: readonly string[]): ClusterStatus[] {
  const found: ClusterStatus[] = [];
  let current: ClusterStatus | undefined;
  let lastIndex = 0;
  for (const [index, line] of lines.entries()) {
    if (line.length > 1000) continue;
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    if (name) {
      if (!current || name === 'Name' || name in current.lineOf || index - lastIndex > MOST_BETWEEN) {
        found.push((current = { connections: [], servers: [], lineOf: {} }));
      }
      current.lineOf[name] = lastIndex = index;
      readField(current, name, value.trim());
    } else if (current && index - lastIndex <= MOST_BETWEEN) {
      const [, id, address, rest = ''] = SERVER.exec(line) ?? [];
      if (!id || !address) continue;
      const lastMessage = /last msg (\d+) ms ago/.exec(rest)?.[1];
      const lastMessageMs = lastMessage === undefined ? undefined : Number(lastMessage);
      current.servers.push({ id, address, self: rest.includes('(self)'), lastMessageMs });
      lastIndex = index;
    }
  }
  return found.filter(({ role, lineOf }) => ROLE.test(role ?? '') && 'Leader' in lineOf);
}

function readField(status: ClusterStatus, name: string, value: string): void {
  const shortId = /^[0-9a-f]{4}\b/.exec(value)?.[0];
  if (name === 'Name') status.database = value;
  else if (name === 'Cluster ID') status.clusterId = shortId;
  else if (name === 'Server ID') status.serverId = shortId;
  else if (name === 'Address') status.address = value;
  else if (name === 'Status') status.status = value;
  else if (name === 'Role') status.role = value;
  else if (name === 'Term') status.term = Number(value);
  else if (name === 'Leader') status.leader = value === 'self' ? (status.serverId ?? value) : shortId;
  else if (name === 'Election timer') status.electionTimerMs = Number(value);
  else if (name === 'Connections') {
    status.connections = [...value.matchAll(CONNECTION)].map(([, bracket, arrow, peer]) => ({
      peer: peer!,
      direction: arrow === '->' ? 'out' : 'in',
      connected: !bracket,
    }));
  }
}
