import { expect, test } from 'vitest';
import { condition } from '../../../test/support/cluster.ts';
import { updating } from '../../../test/support/operators.ts';

const ID = 'upgrade/updates-unavailable';
const retrieving = (reason: string, message: string) =>
  updating('11:00', condition('RetrievedUpdates', 'False', '10:00', reason, message));
const notFound = (version: string) =>
  retrieving(
    'VersionNotFound',
    `Unable to retrieve available updates: currently reconciling cluster version ${version} not found in the "stable-4.15" channel`,
  );

test.each([
  { version: '4.16.3', role: 'cause' },
  { version: '4.16.0-0.nightly-2025-01-01-000000', role: 'benign' },
])('$version outside its channel is a $role', async ({ version, role }) => {
  expect((await notFound(version).analyze()).only(ID)).toMatchObject({ role, variant: 'version-not-found' });
});

test('having no channel is nothing', async () => {
  expect((await retrieving('NoChannel', 'The update channel has not been configured.').analyze()).all(ID)).toEqual([]);
});

test('it never ranks above a fault that harms a workload', async () => {
  const report = await notFound('4.16.3')
    .nodes('a')
    .journal('a', 'kernel', '11:59:30', 'nf_conntrack: table full, dropping packet')
    .analyze();
  expect(report.causes).toEqual(['network/conntrack-full', ID]);
});
