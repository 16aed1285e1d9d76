import { expect, test } from 'vitest';
import { aPaste, condition } from '../../../test/support/cluster.ts';
import { updating } from '../../../test/support/operators.ts';

const ID = 'upgrade/blocked-by-precondition';
const refusal = (why: string) =>
  `Precondition "ClusterVersionUpgradeable" failed because of "${why}": see the documentation`;

test.each([
  [refusal('AdminAckRequired'), 'admin-ack'],
  [refusal('ClusterVersionOverridesSet'), 'overrides'],
  [refusal('PoolUpdating'), 'precondition'],
  ['The update cannot be verified: unable to locate a valid signature for one or more sources', 'unverified'],
])('%s is %s', async (message, variant) => {
  const report = await updating(
    '10:00',
    condition('ReleaseAccepted', 'False', '10:00', 'PreconditionChecks', message),
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'active', variant });
});

test('it explains the stall that old releases report', async () => {
  const unable = 'Unable to apply 4.16.5: it may not be safe to apply this update';
  const report = await updating('10:00', condition('Progressing', 'True', '10:00', 'X', unable)).analyze();
  expect(report.causesOf(report.only('upgrade/stalled'))).toEqual([ID]);
});

test('Upgradeable=False with no update asked for is nothing', async () => {
  const report = await updating(
    '10:00',
    condition('Upgradeable', 'False', '10:00', 'AdminAckRequired', 'Acknowledge this first'),
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});

test('a forced update was not refused', async () => {
  const report = await aPaste(
    `W0304 10:00:00.000000       1 sync_worker.go:1] Forced through blocking failures: ${refusal('X')}`,
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});

test.each([
  { asked: [], role: 'benign' },
  { asked: ['$ oc adm upgrade --to 4.17.1', 'Requested update to 4.17.1'], role: 'cause' },
])('Upgradeable=False is $role after $asked', async ({ asked, role }) => {
  const report = await aPaste(
    ...asked,
    '$ oc adm upgrade',
    'Upgradeable=False',
    '',
    '  Reason: AdminAckRequired',
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role, variant: 'admin-ack' });
});
