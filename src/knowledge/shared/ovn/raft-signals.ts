// What a clustered ovsdb-server logs. Its Raft ports are 9643 and 9644 on OpenShift, 6643 and 6644 elsewhere.
import { defineSignal } from '../../../model/signal.ts';
import { minutes } from '../../../model/time.ts';

const RAFT_ADDRESS = String.raw`(?<address>(?:ssl|tcp):\S+:[69]64[34])`;

export const databaseStarting = defineSignal({
  id: 'ovsdb/database-starting',
  from: [
    'openshift/cluster-network-operator@4.12 bindata/network/ovn-kubernetes/self-hosted/ovnkube-master.yaml',
    'openvswitch/ovs lib/vlog.c',
  ],
  anchors: ['starting nbdb', 'starting sbdb', 'ovsdb-server-nb.log', 'ovsdb-server-sb.log'],
  patterns: [/^(?!\+).{0,40}starting (?<name>[ns]bdb)/, /opened log file \S*(?<name>server-[ns]b)\.log/],
  keep: 'each',
  samples: [
    { line: '2022-06-16T06:49:50+00:00 - starting nbdb  CLUSTER_INITIATOR_IP=10.0.0.1', name: 'nbdb' },
    { line: '2022-06-16T06:49:50.246Z|00001|vlog|INFO|opened log file /var/log/ovn/ovsdb-server-sb.log' },
  ],
});

export const serverStarted = defineSignal({
  id: 'ovsdb/server-started',
  from: ['openvswitch/ovs ovsdb/raft.c'],
  anchors: ['local server ID is'],
  patterns: [/local server ID is (?<server>[0-9a-f]{4})/],
  keep: 'each',
  samples: [{ line: '2022-06-16T06:49:50.267Z|00003|raft|INFO|local server ID is 08ee', server: '08ee' }],
});

/** Without `server`, the writer itself won. */
export const leaderElected = defineSignal<{ term: number; server?: string }>({
  id: 'ovsdb/leader-elected',
  from: ['openvswitch/ovs ovsdb/raft.c'],
  anchors: ['is leader for term', 'elected leader by'],
  patterns: [/server (?<server>[0-9a-f]{4}) is leader for term (?<term>\d+)/, /term (?<term>\d+): elected leader by/],
  fields: ({ term, server }) => ({ term: Number(term), server }),
  keep: 'each',
  samples: [
    { line: 'raft|INFO|server d65b is leader for term 49', term: 49, server: 'd65b' },
    { line: 'raft|INFO|term 4: elected leader by 2+ of 3 servers', term: 4 },
  ],
});

// Rate-limited, and one election timer apart at most, so each is kept.
export const electionTimeout = defineSignal<{ term: number; waitedMs: number }>({
  id: 'ovsdb/election-timeout',
  from: ['openvswitch/ovs ovsdb/raft.c'],
  anchors: ['timeout expired, starting election'],
  patterns: [/term (?<term>\d+): (?<waited>\d+) ms timeout expired, starting election/],
  fields: ({ term, waited }) => ({ term: Number(term), waitedMs: Number(waited) }),
  keep: 'each',
  samples: [
    { line: 'raft|INFO|term 43: 10107 ms timeout expired, starting election', term: 43, waitedMs: 10_107 },
    { line: 'raft|INFO|term 7: 16210 ms timeout expired, starting election (pre-vote)', term: 7 },
  ],
});

/** A connection to a peer (`address`), or from one (`server`). */
export const peerConnected = defineSignal({
  id: 'ovsdb/peer-connected',
  from: ['openvswitch/ovs lib/reconnect.c', 'openvswitch/ovs ovsdb/raft.c'],
  anchors: ['643: connected', '644: connected', 'learned server ID'],
  patterns: [new RegExp(`${RAFT_ADDRESS}: connected`), /learned server ID (?<server>[0-9a-f]{4})/],
  keep: 'each',
  samples: [
    { line: 'reconnect|INFO|ssl:10.0.0.2:9643: connected', address: 'ssl:10.0.0.2:9643' },
    { line: 'raft|INFO|ssl:10.129.2.3:50674: learned server ID 2e5d', server: '2e5d' },
  ],
});

export const peerFailed = defineSignal({
  id: 'ovsdb/peer-failed',
  from: ['openvswitch/ovs lib/reconnect.c', 'openvswitch/ovs lib/stream-ssl.c'],
  anchors: ['643: connect', '644: connect'],
  patterns: [new RegExp(String.raw`${RAFT_ADDRESS}: connect(?:: |ion attempt failed \(|ion attempt )(?<reason>[^)]+)`)],
  quietMs: minutes(1),
  samples: [
    {
      line: 'stream_ssl|ERR|ssl:db-1.db.ovn.svc:9643: connect: Address family not supported by protocol',
      reason: 'Address family not supported by protocol',
    },
    {
      line: 'reconnect|INFO|tcp:[10.0.0.2]:6644: connection attempt failed (No route to host)',
      reason: 'No route to host',
    },
    { line: 'reconnect|INFO|ssl:10.0.0.2:9644: connection attempt timed out', reason: 'timed out' },
  ],
});

export const nameUnresolved = defineSignal({
  id: 'ovsdb/name-unresolved',
  from: ['openvswitch/ovs lib/dns-resolve.c'],
  anchors: [': failed to resolve'],
  patterns: [/(?:^|\|)(?<name>[\w.-]+): failed to resolve\s*$/],
  samples: [
    {
      line: '2022-06-16T06:49:50.267Z|00002|dns_resolve|WARN|db-0.db.ovn.svc.cluster.local: failed to resolve',
      name: 'db-0.db.ovn.svc.cluster.local',
    },
  ],
});
