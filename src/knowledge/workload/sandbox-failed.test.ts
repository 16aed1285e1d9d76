import { expect, test } from 'vitest';
import { aWaitingPod, UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'workload/sandbox-failed';

test.each([
  ['no runtime for "kata" is configured', ID],
  ['failed to pull image "r.test/pause:3": manifest unknown', 'image/pull-failed'],
])('%s is %s', async (why, cause) => {
  const report = await aWaitingPod()
    .event('Pod/shop/cart-0', UNTIL_NOW, 'FailedCreatePodSandBox', `Failed to create pod sandbox: ${why}`)
    .analyze();
  expect(report.causes).toEqual([cause]);
});
