import { expect, test } from 'vitest';
import { aCluster, aPaste, every } from '../../../test/support/cluster.ts';

const ID = 'etcd/brief-unavailability';

test.each([
  { end: '11:00:12', role: 'benign', durationSeconds: 12 },
  { end: '11:05:00', role: 'symptom', durationSeconds: 300 },
])('errors until $end are $role', async ({ end, role, durationSeconds }) => {
  const report = await aCluster()
    .log('shop/web', every(4, '11:00', end), 'etcdserver: request timed out')
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, measurements: { durationSeconds } });
});

test.each([
  { error: 'leader changed', verdict: 'healthy' },
  { error: 'request timed out', verdict: 'inconclusive' },
])('a paste that ends with "$error" is $verdict', async ({ error, verdict }) => {
  const report = await aPaste('$ kubectl get pods', `Error from server: etcdserver: ${error}`).analyze();
  expect(report.verdict).toBe(verdict);
});
