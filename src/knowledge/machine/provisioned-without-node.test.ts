import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'machine/provisioned-without-node';
const machines = (age: string) => [
  'NAME           PHASE         TYPE   REGION   ZONE   AGE',
  `pool-a-b7k2x   Provisioned   big    north    a      ${age}`,
];

test.each([
  { age: '4m', role: 'benign', verdict: 'healthy' },
  { age: '25m', role: 'symptom', verdict: 'inconclusive' },
  { age: '3h', role: 'symptom', verdict: 'inconclusive' },
])('after $age it is $role', async ({ age, role, verdict }) => {
  const report = await aPaste(...machines(age)).analyze();
  expect([report.only(ID).role, report.verdict]).toEqual([role, verdict]);
});

test('it says what would show the stage', async () => {
  const report = await aPaste(...machines('3h')).analyze();
  expect(report.coverage.notGathered).toEqual(['the journal or console output of pool-a-b7k2x', 'the list of CSRs']);
});

test('with a journal it names the first stage that was missed', async () => {
  const report = await aPaste(...machines('3h'))
    .file('journal.log', 'Mar 04 10:00:00 pool-a-b7k2x systemd[1]: Finished Machine Config Daemon Pull.\n')
    .analyze();
  expect(report.only(ID).variant).toBe('pivot');
});
