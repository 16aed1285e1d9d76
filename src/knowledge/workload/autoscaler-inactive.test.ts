import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';

const ID = 'workload/autoscaler-inactive';

test.each([
  ['FailedGetResourceMetric', ['no-requests']],
  ['ScalingDisabled', []],
])('%s gives %j', async (reason, variants) => {
  const status = { conditions: [condition('ScalingActive', 'False', '11:00', reason, 'missing request for cpu')] };
  const report = await aCluster()
    .object({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { namespace: 'shop', name: 'cart' },
      status,
    })
    .analyze();
  expect(report.all(ID).map(({ variant }) => variant)).toEqual(variants);
});
