import { parseDuration } from '../../formats/time.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { zapField } from './wording.ts';

export type Delay = { tookMs: number };

function delay({ took }: Groups, message: string): Delay {
  return { tookMs: parseDuration(took ?? zapField(message, 'took', 'exceeded-duration', 'timeout') ?? '') ?? 0 };
}

const DELAY = { fields: delay, peak: 'tookMs', quietMs: minutes(15) };

export const slowSync = defineSignal<Delay>({
  ...DELAY,
  id: 'etcd/slow-sync',
  from: ['etcd-io/etcd server/storage/wal/wal.go', 'etcd-io/etcd@3.4 wal/wal.go'],
  anchors: ['slow fdatasync', 'sync duration of'],
  patterns: [/slow fdatasync/, /sync duration of (?<took>\S+), expected less than/],
  samples: [
    { line: '{"level":"warn","msg":"slow fdatasync","took":"1.5s","expected-duration":"1s"}', tookMs: 1500 },
    { line: '2019-03-01 10:00:00.000000 W | wal: sync duration of 3.25s, expected less than 1s', tookMs: 3250 },
  ],
});

/** A measurement of the disk by the operator, or by the fio test that etcd's documentation recommends. */
export const syncMeasured = defineSignal<Delay>({
  ...DELAY,
  id: 'etcd/sync-measured',
  from: [
    'openshift/cluster-etcd-operator pkg/operator/metriccontroller/fsync_controller.go',
    'unconfirmed: percentile of fsync is',
  ],
  anchors: ['percentile of fsync is', 'etcd disk metrics exceeded'],
  patterns: [/percentile of fsync is (?<ns>\d+) ns/, /etcd disk metrics exceeded known t\w+:\D*(?<s>[\d.]+)/],
  fields({ ns, s }) {
    const tookMs = ns ? Number(ns) / 1e6 : Number(s) * 1000;
    return tookMs > 20 ? { tookMs } : undefined;
  },
  samples: [
    { line: '99th percentile of fsync is 48000000 ns', tookMs: 48 },
    { line: 'etcd disk metrics exceeded known tresholds: fsync duration value: 3.5, ', tookMs: 3500 },
  ],
});

export const lateHeartbeat = defineSignal<Delay>({
  ...DELAY,
  id: 'etcd/late-heartbeat',
  from: ['etcd-io/etcd server/etcdserver/raft.go', 'etcd-io/etcd@3.4 etcdserver/raft.go'],
  anchors: ['failed to send out heartbeat on time'],
  patterns: [/failed to send out heartbeat on time(?: \(exceeded the \S+ timeout for (?<took>[^\s,)]+))?/],
  samples: [
    { line: 'etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 250ms)', tookMs: 250 },
    {
      line: '{"msg":"leader failed to send out heartbeat on time; took too long, leader is overloaded likely from slow disk","exceeded-duration":"80ms"}',
      tookMs: 80,
    },
  ],
});

const LARGE_RESPONSE = /size:\d{7,}/;

export const slowRequest = defineSignal<Delay>({
  ...DELAY,
  id: 'etcd/slow-request',
  from: [
    'etcd-io/etcd server/etcdserver/txn/util.go',
    'etcd-io/etcd server/etcdserver/read/read.go',
    'etcd-io/etcd@3.4 etcdserver/util.go',
  ],
  anchors: ['took too long', 'timed out waiting for read index'],
  patterns: [
    /apply request took too long|timed out waiting for read index response|waiting for ReadIndex response took too long/,
    /took too long \((?<took>[^\s)]+)\) to execute/,
    /apply entries took too long \[(?<took>\S+) for/,
  ],
  // A response of megabytes is slow from any disk, so its delay does not count.
  fields: (groups, message) => (LARGE_RESPONSE.test(message) ? { tookMs: 0 } : delay(groups, message)),
  quietMs: minutes(5),
  samples: [
    { line: '{"msg":"apply request took too long","took":"150ms","expected-duration":"100ms"}', tookMs: 150 },
    { line: 'etcdserver: read-only range request "key:"/a" " with result "size:23" took too long (2s) to execute' },
    { line: 'with result "range_response_count:900 size:11903442" took too long (2s) to execute', tookMs: 0 },
    { line: 'etcdserver: apply entries took too long [1.5s for 1 entries]', tookMs: 1500 },
    { line: '{"msg":"waiting for ReadIndex response took too long, retrying","retry-timeout":"500ms"}' },
    { line: '{"msg":"timed out waiting for read index response (local node might have slow network)","timeout":"7s"}' },
  ],
});

export const defragmenting = defineSignal({
  id: 'etcd/defragmenting',
  from: [
    'etcd-io/etcd server/etcdserver/api/v3rpc/maintenance.go',
    'etcd-io/etcd@3.4 etcdserver/api/v3rpc/maintenance.go',
  ],
  anchors: ['starting defragment', 'finished defragment', 'defragmenting the storage backend'],
  quietMs: minutes(1),
  samples: [
    { line: '{"level":"info","msg":"starting defragment"}' },
    { line: '{"level":"info","msg":"finished defragmenting directory","took":"3.1s"}' },
    { line: 'etcdserver/api/v3rpc: finished defragmenting the storage backend' },
  ],
});
