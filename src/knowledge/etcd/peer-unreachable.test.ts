import { expect, test } from 'vitest';
import { aCluster, aPaste, every } from '../../../test/support/cluster.ts';
import { A, anEtcdCluster, C, etcdOn, probeFailed, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/peer-unreachable';

const awayUntil = (end: string) => anEtcdCluster().log(etcdOn(1), every(5, '11:00', end), probeFailed(C, '10.0.0.3'));
const back = zap('peer became active', { 'peer-id': C });

test('names the peer, not the member that logs', async () => {
  const finding = (await awayUntil('11:59:55').analyze()).only(ID);
  expect(finding).toMatchObject({ role: 'cause', status: 'active', variant: 'refused' });
  expect(finding.entities.map(({ name }) => name)).toEqual(['master-3', 'master-3', 'etcd-master-3']);
});

test.each([
  { end: '11:02:00', role: 'benign' },
  { end: '11:40:00', role: 'cause' },
])('a member that is back at $end is $role', async ({ end, role }) => {
  const report = await awayUntil(end).log(etcdOn(1), end.replace(/00$/, '02'), back).analyze();
  expect(report.only(ID)).toMatchObject({ role, status: 'recovered' });
});

test.each([
  { stopped: 3, role: 'benign' },
  { stopped: 2, role: 'cause' },
])('an orderly stop of member $stopped makes the absence of member 3 $role', async ({ stopped, role }) => {
  const report = await awayUntil('11:08:00')
    .log(etcdOn(stopped), '11:00', zap('received signal; shutting down'))
    .log(etcdOn(1), '11:08:02', back)
    .analyze();
  expect(report.only(ID).role).toBe(role);
});

test('a member that is shutting down blames nobody', async () => {
  const canceled = zap('peer became inactive (message send to peer failed)', {
    'peer-id': A,
    error: 'context canceled',
  });
  expect((await aPaste(canceled).analyze()).all(ID)).toEqual([]);
});

test('etcdctl tables give the member its name', async () => {
  const report = await aPaste(
    `${C}, started, cp-3, https://10.0.0.3:2380, https://10.0.0.3:2379, false`,
    '| https://10.0.0.1:2379 |   true | 9ms |                           |',
    '| https://10.0.0.3:2379 |  false |  5s | context deadline exceeded |',
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', entities: [{ name: 'cp-3' }] });
  expect(report.cluster.etcd).toEqual({ members: 2, healthy: 1 });
});

test('the unixs endpoints of a gather are no members', async () => {
  const health = [
    { endpoint: 'https://10.0.0.1:2379', health: true },
    { endpoint: 'unixs://10.0.0.1:0', health: false },
  ];
  const report = await aCluster().file('etcd_info/endpoint_health.json', JSON.stringify(health)).analyze();
  expect(report.findings).toEqual([]);
  expect(report.cluster.etcd).toEqual({ members: 1, healthy: 1 });
});

test("the one id that is missed and the operator's one unhealthy name are one member", async () => {
  const report = await aPaste(probeFailed(C, '10.0.0.3'))
    .file('operator.txt', 'EtcdMembersDegraded: 2 of 3 members are available, cp-3 is unhealthy')
    .analyze();
  expect(report.only(ID).title).toBe('etcd member cp-3 is unreachable');
});

test("kubeadm's check before a join names the member that is gone", async () => {
  const report = await aPaste(
    'error execution phase check-etcd: etcd cluster is not healthy: failed to dial endpoint https://10.0.0.3:2379 with maintenance client: context deadline exceeded',
  ).analyze();
  expect(report.only('etcd/peer-unreachable').title).toContain('10.0.0.3');
});

test('one failed health check, with no other member asked, is inconclusive', async () => {
  const report = await aPaste(
    'https://10.0.0.3:2379 is unhealthy: failed to commit proposal: context deadline exceeded',
  ).analyze();
  expect(report.verdict).toBe('inconclusive');
});
