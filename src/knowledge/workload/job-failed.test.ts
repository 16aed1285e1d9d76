import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';

const ID = 'workload/job-failed';

test.each([
  ['11:00', 'cause'],
  ['2025-02-01T00:00:00Z', 'benign'],
])('a Job that failed at %s is %s', async (when, role) => {
  const status = {
    conditions: [
      condition('Failed', 'True', when, 'BackoffLimitExceeded', 'Job has reached the specified backoff limit'),
    ],
  };
  const report = await aCluster()
    .object({ apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace: 'shop', name: 'cart' }, status })
    .analyze();
  expect(report.only(ID).role).toBe(role);
});
