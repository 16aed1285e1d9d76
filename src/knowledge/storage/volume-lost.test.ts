import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';

const ID = 'storage/volume-lost';

test.each([
  ['PersistentVolumeClaim', 'Lost', 'cause'],
  ['PersistentVolume', 'Released', 'benign'],
])('a %s that is %s is %s', async (kind, phase, role) => {
  const report = await aCluster()
    .object({ apiVersion: 'v1', kind, metadata: { name: 'data' }, status: { phase } })
    .analyze();
  expect(report.only(ID).role).toBe(role);
});
