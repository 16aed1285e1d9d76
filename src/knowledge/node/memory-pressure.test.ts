import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';

const ID = 'node/memory-pressure';
const REPORTED = 'System OOM encountered, victim process: java, pid: 41';

test.each([
  { kernel: 'Out of memory: Killed process 41 (java) total-vm:9000kB', found: 1 },
  { kernel: 'Memory cgroup out of memory: Killed process 41 (java) total-vm:9000kB', found: 0 },
])('the kernel decides: $kernel', async ({ kernel, found }) => {
  const input = aCluster()
    .nodes('w-1')
    .journal('w-1', 'kernel', '11:59', kernel)
    .event('Node/w-1', '11:59', 'SystemOOM', REPORTED);
  expect((await input.analyze()).all(ID)).toHaveLength(found);
});

test('it explains a slow runtime on that node only', async () => {
  const pleg = 'PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s';
  const report = await aCluster()
    .nodes('w-1', 'w-2')
    .event('Node/w-1', '11:55', 'EvictionThresholdMet', 'Attempting to reclaim memory')
    .journal('w-1', 'kubelet', '11:59', pleg)
    .journal('w-2', 'kubelet', '11:59', pleg)
    .analyze();
  const causes = report.all('node/runtime-unhealthy').map((each) => [each.entities[0]?.name, report.causesOf(each)]);
  expect(Object.fromEntries(causes)).toEqual({ 'w-1': [ID], 'w-2': [] });
});
