import { expect, test } from 'vitest';
import { aPaste, every } from '../../../test/support/cluster.ts';
import { clusterStatus, NO_BINDING, timedOut, vlog } from '../../../test/support/raft.ts';

const ID = 'ovsdb/raft-no-quorum';

const elections = () => every(10, '10:00', '10:01').map((clock, index) => timedOut(clock, index + 5));
const GAVE_UP = { status: 'disconnected from the cluster (election timeout)' };

test('elections without a winner explain pods without a network', async () => {
  const report = await aPaste(...elections())
    .file('events.txt', NO_BINDING)
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', measurements: { leaderlessSeconds: 70 } });
  expect(report.causesOf(report.only('ovn/port-binding-timeout'))).toEqual([ID]);
});

test('a leader in the end makes it a slow election', async () => {
  const report = await aPaste(
    ...elections(),
    vlog('10:01:05', 'raft', 'term 12: elected leader by 2+ of 3 servers'),
  ).analyze();
  expect(report.findings.map(({ id }) => id)).toEqual(['ovsdb/raft-election-slow']);
});

test.each([
  { statuses: [GAVE_UP], found: [{ role: 'cause' }] },
  { statuses: [GAVE_UP, { leader: 'b2b2' }], found: [] },
  { statuses: [GAVE_UP, { server: 'b2b2', leader: 'self' }], found: [{ role: 'symptom', variant: 'one-member' }] },
  {
    statuses: [{ leader: 'self' }, { server: 'b2b2', cluster: 'd4d4', leader: 'self' }],
    found: [{ role: 'cause', variant: 'split' }],
  },
])('cluster/status: $statuses', async ({ statuses, found }) => {
  expect((await aPaste(...statuses.flatMap(clusterStatus)).analyze()).all(ID)).toMatchObject(found);
});
