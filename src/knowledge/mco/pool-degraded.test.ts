import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'mco/pool-degraded';
const table = (states: string) =>
  aPaste('NAME     CONFIG               UPDATED   UPDATING   DEGRADED', `worker   rendered-worker-1f   ${states}`);

test('a degraded row is harm without a cause', async () => {
  const report = await table('False     True       True').analyze();
  expect([report.only(ID).role, report.verdict]).toEqual(['symptom', 'inconclusive']);
  expect(report.coverage.notGathered).toEqual(['the conditions of MachineConfigPool worker']);
});

test('an updating pool is not degraded', async () => {
  expect((await table('False     True       False').analyze()).verdict).toBe('healthy');
});

test("the daemon's error is shown in any wording", async () => {
  const report = await aPaste('Marking Degraded due to: the moon is full').analyze();
  expect(report.only(ID).explanation).toContain('the moon is full');
});
