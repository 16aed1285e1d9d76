import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';

const ID = 'workload/rollout-stalled';

test("its pod's fault explains it", async () => {
  const status = {
    conditions: [
      condition('Progressing', 'False', '11:40', 'ProgressDeadlineExceeded', 'It has timed out progressing.'),
    ],
  };
  const report = await aCluster()
    .object({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'shop', name: 'cart' }, status })
    .crashingPod('shop/cart-0', 'a', '11:30')
    .object({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'shop', name: 'cart-0', ownerReferences: [{ kind: 'Deployment', name: 'cart' }] },
    })
    .analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['workload/crash-loop']);
});
