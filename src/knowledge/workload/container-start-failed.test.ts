import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';
import { aPodThatDiesSaying } from '../../../test/support/pods.ts';

const ID = 'workload/container-start-failed';
const NOT_FOUND = 'unable to start container process: exec: "serve": executable file not found in $PATH';

test.each([
  [
    'command-not-found',
    aCluster().crashingPod('shop/cart-0', 'a', '11:30', { reason: 'StartError', exitCode: 128, message: NOT_FOUND }),
  ],
  ['wrong-architecture', aPodThatDiesSaying('exec /cart: exec format error')],
])('%s explains the crash loop', async (variant, cluster) => {
  const report = await cluster.analyze();
  expect(report.only(ID)).toMatchObject({ variant, status: 'active' });
  expect(report.causes).toEqual([ID]);
});

test('a failed exec in a live container is not reported', async () => {
  expect((await aPaste(`OCI runtime exec failed: exec failed: ${NOT_FOUND}`).analyze()).all(ID)).toEqual([]);
});
