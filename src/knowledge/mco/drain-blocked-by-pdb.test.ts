import { expect, test } from 'vitest';
import { aCluster, aPaste, every } from '../../../test/support/cluster.ts';

const ID = 'mco/drain-blocked-by-pdb';
const CONTROLLER = 'mco/machine-config-controller-b7k2x';
const refused = (pod: string) =>
  `error when evicting pods/"${pod}" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`;

function draining() {
  return aCluster()
    .nodes('master-0')
    .node('w-1', { spec: { unschedulable: true } })
    .pod(CONTROLLER, 'master-0')
    .pod('shop/db-0', 'w-1');
}

test('each pod is judged alone, on the node that is drained', async () => {
  const report = await draining()
    .log(CONTROLLER, every(60, '11:00', '11:59'), refused('db-0'))
    .log(CONTROLLER, '11:00', refused('web-0'))
    .log(CONTROLLER, '11:01', 'Evicted pod shop/web-0')
    .analyze();
  expect(report.all(ID)).toMatchObject([
    { role: 'cause', status: 'active', entities: [{ name: 'w-1' }, { name: 'db-0' }] },
    { role: 'benign', status: 'recovered' },
  ]);
});

test('a few minutes of refusals are normal', async () => {
  const report = await draining()
    .log(CONTROLLER, every(5, '11:57', '11:59'), refused('db-0'))
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});

test.each([
  { more: [], role: 'cause' },
  { more: ['pod/db-0 evicted'], role: 'benign' },
])("kubectl's output with $more is $role", async ({ more, role }) => {
  expect((await aPaste('$ kubectl drain w-1', refused('db-0'), ...more).analyze()).only(ID).role).toBe(role);
});

test('a timeout without a budget is something else', async () => {
  expect((await aPaste('failed to drain node: w-1 after 1 hour').analyze()).all(ID)).toEqual([]);
});
