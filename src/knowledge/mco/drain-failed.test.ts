import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'mco/drain-failed';
const FAILED = 'error: unable to drain node "w-1" due to error: global timeout reached: 2m0s';

test('alone it is inconclusive', async () => {
  const report = await aPaste(FAILED).analyze();
  expect(report.verdict).toBe('inconclusive');
  expect(report.only(ID).entities).toEqual([{ kind: 'Node', name: 'w-1' }]);
});

test('with a refusal, the budget is reported instead', async () => {
  const report = await aPaste(
    `error when evicting pod "db-0": Cannot evict pod as it would violate the pod's disruption budget.`,
    FAILED,
  ).analyze();
  expect(report.findings.map(({ id }) => id)).toEqual(['mco/drain-blocked-by-pdb']);
});
