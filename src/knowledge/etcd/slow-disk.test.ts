import { expect, test } from 'vitest';
import { aPaste, every } from '../../../test/support/cluster.ts';
import { A, anEtcdCluster, B, etcdOn, plain, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/slow-disk';

const slowSync = zap('slow fdatasync', { took: '1.8s' });

test('slow syncs explain the election that follows', async () => {
  const report = await anEtcdCluster()
    .log(etcdOn(1), every(60, '11:50', '11:59'), slowSync)
    .log(etcdOn(2), '11:55:02', zap(`raft.node: ${B} changed leader from ${A} to ${B} at term 3`))
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', confidence: 'high', measurements: { longestSyncMs: 1800 } });
  expect(report.only(ID).title).toContain('master-1');
  expect(report.causesOf(report.only('etcd/leader-changes'))).toEqual([ID]);
});

test('one slow sync in a whole gather is harmless', async () => {
  expect((await anEtcdCluster().log(etcdOn(1), '11:00', slowSync).analyze()).only(ID).role).toBe('benign');
});

test.each([
  { text: 'wal: sync duration of 2.5s, expected less than 1s', role: 'cause', confidence: 'high' },
  {
    text: 'etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 2s)',
    role: 'cause',
    confidence: 'low',
  },
  { text: 'etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 20ms)', role: 'benign' },
  { text: 'etcdserver: request "a" with result "size:16" took too long (3s) to execute', role: 'symptom' },
  { text: 'etcdserver: request "a" with result "size:16" took too long (180ms) to execute', role: 'benign' },
  { text: 'etcdserver: request "a" with result "size:91000000" took too long (3s) to execute', role: 'benign' },
])('"$text", repeated, is $role', async ({ text, ...expected }) => {
  const report = await aPaste(...every(10, '10:00', '10:01').map((clock) => plain(clock, text))).analyze();
  expect(report.only(ID)).toMatchObject(expected);
});

test.each([
  { late: '2.5s', role: 'cause' },
  { late: '40ms', role: 'benign' },
])('one pasted heartbeat that is $late late is $role', async ({ late, role }) => {
  const report = await aPaste(
    `2025-03-04 10:00:00.000000 W | etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for ${late})`,
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role, confidence: 'low' });
});
