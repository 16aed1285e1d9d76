import { expect, test } from 'vitest';
import { A, anEtcdCluster, B, C, etcdOn, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/leader-changes';

function withElections(times: string[], handedOver: boolean) {
  const cluster = anEtcdCluster();
  for (const [index, time] of times.entries()) {
    if (handedOver) cluster.log(etcdOn(1), time, zap(`${A} [term 2] starts to transfer leadership to ${B}`));
    for (const [member, id] of [A, B, C].entries()) {
      cluster.log(etcdOn(member + 1), time, zap(`raft.node: ${id} elected leader ${B} at term ${index + 3}`));
    }
  }
  return cluster;
}

test.each([
  { times: ['11:00'], handedOver: false, role: 'benign' },
  { times: ['11:00', '11:05', '11:10'], handedOver: false, role: 'symptom' },
  { times: ['11:00', '11:05', '11:10'], handedOver: true, role: 'benign' },
])('elections at $times, handed over: $handedOver, are $role', async ({ times, handedOver, role }) => {
  const report = await withElections(times, handedOver).analyze();
  expect(report.only(ID)).toMatchObject({ role, measurements: { leaderChanges: times.length } });
});

test('learning of the leader at start is no change', async () => {
  expect((await anEtcdCluster().analyze()).findings).toEqual([]);
});
