import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { A, anEtcdCluster, B, C, campaigns, etcdOn, plain, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/member-mismatch';

const ignoredBy = (peer: string) =>
  plain('10:00:41', `rafthttp: request sent was ignored (cluster ID mismatch: peer[${peer}]=c1, local=c2)`);

test('the member that disagrees with both peers is the odd one, and that explains its elections', async () => {
  const report = await aPaste(...campaigns(C, '10:00:00', '10:00:40'), ignoredBy(A), ignoredBy(B)).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ variant: 'cluster-id', entities: [{ name: C }] });
});

test("a healthy member's log names the odd peer", async () => {
  expect((await aPaste(ignoredBy(B)).analyze()).only(ID).entities).toMatchObject([{ name: B }]);
});

test('a removal that is logged once and is long over is harmless', async () => {
  const removed = zap('server error', { error: 'the member has been permanently removed from the cluster' });
  expect((await anEtcdCluster().log(etcdOn(3, 'previous'), '08:00', removed).analyze()).only(ID).role).toBe('benign');
});
