import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';

const ID = 'storage/backend-unhealthy';

test.each([
  ['HEALTH_ERR', ['cause']],
  ['HEALTH_WARN', ['benign']],
  ['HEALTH_OK', []],
])('%s gives %j', async (health, roles) => {
  const report = await aCluster()
    .object({
      apiVersion: 'ceph.rook.io/v1',
      kind: 'CephCluster',
      metadata: { namespace: 'shop', name: 'cart' },
      status: { ceph: { health } },
    })
    .analyze();
  expect(report.all(ID).map(({ role }) => role)).toEqual(roles);
});
