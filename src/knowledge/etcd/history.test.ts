import { expect, test } from 'vitest';
import { at } from '../../../test/support/cluster.ts';
import { A, anEtcdCluster, B, etcdOn, zap } from '../../../test/support/raft.ts';
import { etcdHistory } from './history.ts';
import { etcdIntervals } from './restarts.ts';

const time = (clock: string) => Date.parse(at(clock));

test('a restart is followed from its stop to its peers and its leader', async () => {
  const cluster = await anEtcdCluster()
    .log(etcdOn(1), '11:00', zap('received signal; shutting down'))
    .log(etcdOn(2), '11:00:01', zap(`raft.node: ${B} lost leader ${A} at term 3`))
    .log(etcdOn(2), '11:00:03', zap(`raft.node: ${B} elected leader ${B} at term 3`))
    .log(etcdOn(1), '11:01', zap('starting an etcd server'), zap('restarting local member', { 'local-member-id': A }))
    .log(etcdOn(1), '11:01:02', zap('peer became active', { 'peer-id': B }))
    .log(etcdOn(1), '11:01:04', zap(`raft.node: ${A} elected leader ${B} at term 3`))
    .cluster();
  const { terms, leaderless, starts } = etcdHistory(cluster);
  expect(terms.map(({ term, leader }) => [term, leader.label])).toEqual([
    [2, 'master-1'],
    [3, 'master-2'],
  ]);
  expect(leaderless).toMatchObject([{ start: time('11:00:01'), end: time('11:00:03'), outcome: 'leader' }]);
  expect(starts.filter(({ stopped }) => stopped)).toMatchObject([
    {
      peers: [{ peer: { label: 'master-2' }, connected: { start: time('11:01:02') } }],
      leaderKnown: { start: time('11:01:04') },
    },
  ]);
  expect(cluster.activities('etcd-restart')).toMatchObject([{ start: time('11:00'), end: time('11:01:04') }]);
  expect(etcdIntervals(cluster).map(({ state }) => state)).toEqual(
    expect.arrayContaining(['leader (term 3)', 'no leader']),
  );
});
