import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';

const ID = 'workload/cronjob-not-running';

test.each([
  [
    'cause',
    aCluster().event('CronJob/shop/cart', '11:58', 'UnparseableSchedule', 'unparseable schedule: "61 * * * *"'),
  ],
  [
    'benign',
    aCluster().object({
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { namespace: 'shop', name: 'cart' },
      spec: { suspend: true },
    }),
  ],
])('only a bad schedule is a fault: %s', async (role, cluster) => {
  expect((await cluster.analyze()).only(ID).role).toBe(role);
});
