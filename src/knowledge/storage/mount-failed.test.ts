import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { aWaitingPod, UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'storage/mount-failed';
const NO_DRIVER =
  'MountVolume.MountDevice failed for volume "pvc-1" : driver name a.csi.test not found in the list of registered CSI drivers';

test.each([
  [NO_DRIVER, 'driver-missing', 'high'],
  [
    'MountVolume.SetUp failed for volume "nfs" : mount failed: exit status 32\nOutput: mount.nfs: access denied by server while mounting',
    'denied',
    'high',
  ],
  ['Unable to attach or mount volumes: unmounted volumes=[data]', 'timeout', 'low'],
])('%s', async (message, variant, confidence) => {
  const report = await aWaitingPod().event('Pod/shop/cart-0', UNTIL_NOW, 'FailedMount', message).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'active', variant, confidence });
});

test("the driver's crashing pod on that node is the cause", async () => {
  const report = await aWaitingPod()
    .event('Pod/shop/cart-0', UNTIL_NOW, 'FailedMount', NO_DRIVER)
    .crashingPod('storage/csi-node-h4wzn', 'a', '11:00')
    .analyze();
  expect(report.causes).toEqual(['workload/crash-loop']);
});

test('is harmless once the pod runs', async () => {
  const report = await aCluster()
    .pod('shop/cart-0', 'a')
    .event('Pod/shop/cart-0', '11:58', 'FailedMount', NO_DRIVER)
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});
