import { expect, test } from 'vitest';
import { raft } from '../../src/timeline/raft/raft.ts';
import { faultline } from '../support/cli.ts';
import { aPaste, every, someFiles, type TestInput } from '../support/cluster.ts';
import { A, anEtcdCluster, B, C, clusterStatus, etcdOn, timedOut, vlog, zap } from '../support/raft.ts';
import { onDisk } from './support.ts';

const groupOf = async (input: TestInput, objectiveMs?: number) =>
  (await raft(onDisk(input), { objectiveMs })).groups[0]!;

const slowStart = () =>
  aPaste(
    vlog('10:00:00', 'raft', 'local server ID is a1a1'),
    timedOut('10:00:10', 5),
    timedOut('10:00:20', 6),
    vlog('10:00:40', 'reconnect', 'ssl:db-1.db.svc:9643: connected'),
    vlog('10:00:42', 'raft', 'server b2b2 is leader for term 7'),
    vlog('10:00:55', 'reconnect', 'ssl:db-2.db.svc:9643: connected'),
  );

test('a restart has its time to each peer and to a leader, against the objective', async () => {
  const { name, restarts, leaderless } = await groupOf(slowStart());
  expect(name).toBe('OVN_Northbound');
  expect(restarts).toMatchObject([
    {
      peers: [
        { peer: 'db-1', seconds: 40 },
        { peer: 'db-2', seconds: 55 },
      ],
      leader: { seconds: 42, term: 7 },
      timeouts: 2,
      objective: 'missed',
    },
  ]);
  expect(leaderless).toMatchObject([{ scope: 'unknown', seconds: 42 }]);
  expect((await groupOf(slowStart(), 60_000)).restarts[0]!.objective).toBe('met');
  const { stdout, status } = await faultline(['raft', '--objective', '41s', ...onDisk(slowStart())]);
  expect(stdout).toMatch(/40 s +42 s +55 s +MISSED/);
  expect(status).toBe(0);
});

test('a log that has its newest line first gives the same restart', async () => {
  const reversed = aPaste(...String(slowStart().files()['paste.txt']).trim().split('\n').reverse());
  expect((await groupOf(reversed)).restarts).toMatchObject([{ leader: { seconds: 42 }, timeouts: 2 }]);
});

test("an OVSDB member's own timeouts are no outage of the cluster", async () => {
  const led = vlog('09:00:00', 'raft', 'server b2b2 is leader for term 4');
  const files = someFiles({
    'nbdb-0.log': [led, timedOut('10:00:10', 5), timedOut('10:00:50', 6), ''].join('\n'),
    'nbdb-1.log': [led, vlog('10:05:00', 'memory', 'idle'), ''].join('\n'),
  });
  expect((await groupOf(files)).leaderless).toMatchObject([{ scope: 'member', members: ['nbdb-0'], ended: false }]);
});

test('cluster/status alone gives the members and what each said', async () => {
  const { members, statuses } = await groupOf(aPaste(...clusterStatus({})));
  expect(members.map(({ id }) => id)).toEqual(['a1a1', 'c3c3']);
  expect(statuses).toMatchObject([{ term: 12, leader: null, unconnected: ['10.0.0.3'] }]);
});

const campaigning = (id: string) => zap(`${id} is starting a new election at term 2`);

test('an etcd member that is cut off is told from a cluster without a leader', async () => {
  const cutOff = anEtcdCluster()
    .log(etcdOn(2), every(2, '10:00', '10:01'), campaigning(B))
    .log(etcdOn(1), '11:00', 'idle');
  expect((await groupOf(cutOff)).leaderless).toMatchObject([
    { scope: 'member', members: ['master-2'], objective: 'missed' },
  ]);

  const election = anEtcdCluster();
  for (const [member, id] of [
    [2, B],
    [3, C],
  ] as const) {
    election
      .log(etcdOn(member), '10:00', zap(`raft.node: ${id} lost leader ${A} at term 3`))
      .log(etcdOn(member), '10:00:04', zap(`raft.node: ${id} elected leader ${B} at term 3`));
  }
  const { leaderless, terms, restarts } = await groupOf(election);
  expect(leaderless).toMatchObject([{ scope: 'cluster', seconds: 4, objective: 'met' }]);
  expect(terms.map(({ term, leader }) => [term, leader])).toEqual([
    [2, 'master-1'],
    [3, 'master-2'],
  ]);
  expect(restarts.map(({ leader }) => leader?.seconds)).toEqual([1, 1, 1]);
});
