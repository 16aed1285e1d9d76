import { expect, test } from 'vitest';
import { aWaitingPod, pastedEvents, UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'storage/attach-failed';
const HELD = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) cart-old';

test('explains the mount timeout, though it is said only once', async () => {
  const report = await aWaitingPod()
    .pod('shop/cart-old', 'b')
    .event('Pod/shop/cart-0', '11:30', 'FailedAttachVolume', HELD)
    .event('Pod/shop/cart-0', UNTIL_NOW, 'FailedMount', 'Unable to attach or mount volumes: unmounted volumes=[data]')
    .analyze();
  expect(report.only(ID)).toMatchObject({ status: 'active', variant: 'multi-attach', confidence: 'high' });
  expect(report.causes).toEqual([ID]);
});

test('is harmless once the volume has moved', async () => {
  const report = await pastedEvents(
    `5m|Warning|FailedAttachVolume|pod/cart-0|${HELD}`,
    '4m|Normal|SuccessfulAttachVolume|pod/cart-0|AttachVolume.Attach succeeded for volume "pvc-1"',
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});
