import { expect, test } from 'vitest';
import { aPaste, every } from '../../../test/support/cluster.ts';
import { anEtcdCluster, C, etcdOn, probeFailed, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/data-corrupt';

test("a member's panic explains its absence, though its peers missed it first", async () => {
  const report = await anEtcdCluster()
    .crashingPod('openshift-etcd/etcd-master-3', 'master-3', '11:00', {}, 'etcd')
    .log(etcdOn(3, 'previous'), '11:58', zap('discovery failed', { error: 'walpb: crc mismatch' }))
    .log(etcdOn(1), every(30, '11:00', '11:59:30'), probeFailed(C, '10.0.0.3'))
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ status: 'active', variant: 'wal' });
  expect(report.causesOf(report.only('etcd/peer-unreachable'))).toEqual([ID]);
});

test.each([
  { frame: 'go.etcd.io/etcd/server/v3/mvcc/backend.newBackend()', found: 1 },
  { frame: 'github.com/containerd/containerd/metadata.NewDB()', found: 0 },
])('a bbolt panic in $frame', async ({ frame, found }) => {
  const report = await aPaste(
    'panic: freepages: failed to get all reachable pages (page 3: out of bounds)',
    frame,
  ).analyze();
  expect(report.all(ID)).toHaveLength(found);
});

test('a check that passes is no damage', async () => {
  expect((await aPaste(zap('initial corruption checking passed; no corruption')).analyze()).findings).toEqual([]);
});
