import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';
import { pastedEvents } from '../../../test/support/pods.ts';

const ID = 'workload/ephemeral-storage-evicted';
const OVER = 'Usage of EmptyDir volume "cache" exceeds the limit "1Gi".';

test.each([
  ['11:50', 'cause'],
  ['02:00', 'benign'],
])('an eviction at %s is %s', async (when, role) => {
  const metadata = { ownerReferences: [{ kind: 'DaemonSet', name: 'cart' }] };
  const status = { phase: 'Failed', reason: 'Evicted', message: OVER, conditions: [condition('Ready', 'False', when)] };
  const report = await aCluster()
    .pod('shop/cart-h4wzn', 'a', { metadata, status })
    .pod('shop/cart-9pl2x', 'a', { metadata })
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, variant: 'empty-dir' });
});

test("a node's shortage is not the pod's", async () => {
  const report = await pastedEvents(
    '1m|Warning|Evicted|pod/cart-0|The node was low on resource: ephemeral-storage.',
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});
