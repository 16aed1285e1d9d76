import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { aPodThatDiesSaying, MOUNTS_CLAIM } from '../../../test/support/pods.ts';

const ID = 'storage/permission-denied';
const DENIED = "mkdir: cannot create directory '/data/db': Permission denied";

test('explains the crash loop', async () => {
  const report = await aPodThatDiesSaying(DENIED).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID).confidence).toBe('high');
});

test.each([
  'mkdir() "/var/cache/nginx/client_temp" failed (13: Permission denied)',
  'listen tcp :80: bind: permission denied',
])('%s is only the crash loop', async (line) => {
  expect((await aPodThatDiesSaying(line).analyze()).causes).toEqual(['workload/crash-loop']);
});

test('a warning of a pod that runs is harmless', async () => {
  const report = await aCluster()
    .pod('shop/cart-0', 'a', { spec: MOUNTS_CLAIM })
    .log('shop/cart-0', '11:59', DENIED)
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});
