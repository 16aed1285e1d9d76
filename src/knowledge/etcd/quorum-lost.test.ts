import { expect, test } from 'vitest';
import { aPaste, every } from '../../../test/support/cluster.ts';
import { A, anEtcdCluster, B, C, campaigns, etcdOn, plain, probeFailed, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/quorum-lost';

const alone = () => [
  ...campaigns(A, '10:00:00', '10:00:40'),
  plain('10:00:41', `rafthttp: health check for peer ${B} could not connect: dial tcp 10.0.0.2:2380: i/o timeout`),
  plain('10:00:41', `rafthttp: health check for peer ${C} could not connect: dial tcp 10.0.0.3:2380: i/o timeout`),
];

test('a survivor that campaigns alone explains its missing peers', async () => {
  const report = await aPaste(...alone()).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ confidence: 'high', measurements: { unreachableMembers: 2 } });
  expect(report.all('etcd/peer-unreachable').map(report.causesOf)).toEqual([[ID], [ID]]);
});

test('the same log beside a healthy member is one member cut off', async () => {
  const health = 'https://10.0.0.2:2379 is healthy: successfully committed proposal: took = 9ms';
  const report = await aPaste(...alone())
    .file('health.txt', health)
    .analyze();
  expect(report.causes).toEqual(['etcd/peer-unreachable']);
  expect(report.only('etcd/peer-unreachable').entities).toEqual([{ kind: 'EtcdMember', name: A }]);
});

test("the others' logs show that they kept their leader", async () => {
  const times = every(5, '11:50', '11:59:55');
  const report = await anEtcdCluster()
    .log(etcdOn(3), times, zap(`${C} is starting a new election at term 2`), probeFailed(A, '10.0.0.1', 'i/o timeout'))
    .log(etcdOn(1), times, probeFailed(C, '10.0.0.3', 'i/o timeout'))
    .analyze();
  expect(report.all(ID)).toEqual([]);
  expect(report.only('etcd/peer-unreachable').title).toContain('master-3');
});

test.each([
  { leaderAt: '10:00:20', found: [] },
  { leaderAt: '10:02:00', found: [{ status: 'recovered', measurements: { leaderlessSeconds: 120 } }] },
])('elections until a leader at $leaderAt', async ({ leaderAt, found }) => {
  const elected = plain(leaderAt, `raft: raft.node: ${A} elected leader ${B} at term 10`);
  const report = await aPaste(...campaigns(A, '10:00:00', leaderAt), elected).analyze();
  expect(report.all(ID)).toMatchObject(found);
});

test.each([
  ['EtcdMembersDegraded: 1 of 3 members are available, cp-2 is unhealthy, cp-3 is unhealthy'],
  [
    '| https://10.0.0.1:2379 | aaaa000000000001 | 3.5.9 | 90 MB | false | false | 9 | 81 | 81 | etcdserver: no leader |',
  ],
  ['ALERTS{alertname="etcdInsufficientMembers",alertstate="firing"}'],
])('is told without a log by %s', async (line) => {
  expect((await aPaste(line).analyze()).causes).toEqual([ID]);
});
