import { expect, test } from 'vitest';
import { aWaitingPod, pastedEvents, UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'workload/missing-config';
const NO_SECRET = 'MountVolume.SetUp failed for volume "tls" : secret "cart-tls" not found';

test("a missing secret explains the kubelet's mount timeout", async () => {
  const report = await aWaitingPod()
    .event('Pod/shop/cart-0', UNTIL_NOW, 'FailedMount', NO_SECRET)
    .event('Pod/shop/cart-0', '11:57', 'FailedMount', 'Unable to attach or mount volumes: unmounted volumes=[tls]')
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID).entities).toContainEqual({ kind: 'Secret', name: 'cart-tls', namespace: 'shop' });
});

test('a missing key', async () => {
  const report = await aWaitingPod('CreateContainerConfigError')
    .event('Pod/shop/cart-0', UNTIL_NOW, 'Failed', "Error: couldn't find key url in ConfigMap shop/cart")
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'active', variant: 'key' });
});

test('is harmless once the pod has got further', async () => {
  const report = await aWaitingPod()
    .event('Pod/shop/cart-0', '11:31', 'FailedMount', NO_SECRET)
    .event('Pod/shop/cart-0', '11:32', 'Pulling', 'Pulling image "cart"')
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});

test("the kubelet's cold cache is nothing", async () => {
  const report = await pastedEvents(
    '1m|Warning|FailedMount|pod/cart-0|MountVolume.SetUp failed for volume "tls" : object "shop"/"tls" not registered',
  ).analyze();
  expect(report.findings).toEqual([]);
});
