import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'workload/scheduling-gated';

test.each([
  ['2m', 'benign'],
  ['5h', 'cause'],
])('a wait of %s is %s', async (age, role) => {
  const report = await aPaste(
    'NAME     READY   STATUS            RESTARTS   AGE',
    `cart-0   0/1     SchedulingGated   0          ${age}`,
  ).analyze();
  expect(report.only(ID).role).toBe(role);
});
