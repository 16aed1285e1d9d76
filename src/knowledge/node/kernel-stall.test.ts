import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';

const ID = 'node/kernel-stall';
const HUNG = 'INFO: task postgres:412 blocked for more than 120 seconds.';

test.each([
  { ready: 'True', role: 'benign' },
  { ready: 'Unknown', role: 'cause' },
])('a hung task on a node whose Ready is $ready is $role', async ({ ready, role }) => {
  const input = aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', ready, '11:52')] } })
    .journal('w-1', 'kernel', '11:50', HUNG);
  expect((await input.analyze()).only(ID).role).toBe(role);
});

test("the kernel's advice on silencing it is no stall", async () => {
  const report = await aPaste(
    '[12.000000] "echo 0 > /proc/sys/kernel/hung_task_timeout_secs" disables this message.',
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});
