import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';
import { UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'image/registry-storage-unconfigured';
const removed = () =>
  aCluster()
    .operator('image-registry')
    .log('openshift-image-registry/operator', '10:00', 'Available: The registry is removed');

test("the operator's condition is the cause", async () => {
  const report = await aCluster()
    .operator(
      'image-registry',
      condition('Degraded', 'True', '10:00', 'StorageNotConfigured', 'storage backend not configured'),
    )
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'active', variant: 'no-storage' });
});

test('a removed registry is harmless', async () => {
  expect((await removed().analyze()).only(ID).role).toBe('benign');
});

test('until a build needs it', async () => {
  const message =
    'an image stream cannot be used as build output because the integrated container image registry is not configured';
  const report = await removed().event('Build/shop/cart-1', UNTIL_NOW, 'InvalidOutputReference', message).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', variant: 'removed' });
});
