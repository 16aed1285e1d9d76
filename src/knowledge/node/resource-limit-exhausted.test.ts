import { expect, test } from 'vitest';
import { aCluster, aPaste, every } from '../../../test/support/cluster.ts';

const ID = 'node/resource-limit-exhausted';

test('used-up inotify watches explain the kubelet that exits', async () => {
  const report = await aPaste(
    'Mar 04 10:00:00 w-1 kubelet[41]: F0304 10:00:00.000000 41 kubelet.go:1] Failed to start cAdvisor inotify_add_watch /sys/fs/cgroup/a: no space left on device',
  ).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.causesOf(report.only('node/kubelet-start-failed'))).toEqual([ID]);
});

test('one pod that cannot fork may have reached its own limit', async () => {
  const report = await aCluster()
    .nodes('w-1')
    .pod('shop/cart', 'w-1')
    .log('shop/cart', every(10, '11:58', '11:59'), 'sh: fork: retry: Resource temporarily unavailable')
    .analyze();
  expect(report.only(ID)).toMatchObject({
    confidence: 'medium',
    variant: 'pids',
    entities: [{ name: 'cart' }, { name: 'w-1' }],
  });
});

test.each([
  'read /dev/stdin: resource temporarily unavailable',
  'runtime/cgo: pthread_create failed: Operation not permitted',
])('%s is no limit', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});
