import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { pastedEvents } from '../../../test/support/pods.ts';

const ID = 'workload/quota-exceeded';
const rejected = (why: string) =>
  `3m|Warning|FailedCreate|replicaset/cart-6b9d7f5c84|Error creating: pods "cart-1" is forbidden: ${why}`;
const EXCEEDED = 'exceeded quota: team, requested: pods=1, used: pods=10, limited: pods=10';

test.each([
  [EXCEEDED, 'exceeded'],
  ['failed quota: team: must specify limits.cpu', 'unspecified'],
  ['maximum cpu usage per Container is 1, but limit is 2', 'limit-range'],
])('%s', async (why, variant) => {
  const finding = (await pastedEvents(rejected(why)).analyze()).only(ID);
  expect(finding).toMatchObject({ role: 'cause', variant, entities: [{ kind: 'Deployment', name: 'cart' }] });
});

test('is harmless once the pod is created', async () => {
  const report = await pastedEvents(
    rejected(EXCEEDED),
    '2m|Normal|SuccessfulCreate|replicaset/cart-6b9d7f5c84|Created pod: cart-2',
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test('a quota that has not been counted yet is not exceeded', async () => {
  expect((await pastedEvents(rejected('status unknown for quota: team')).analyze()).all(ID)).toEqual([]);
});

test("a rejection in a finished deployer's log still stands", async () => {
  const report = await aPaste(
    'NAME            READY   STATUS   RESTARTS   AGE',
    'cart-2-deploy   0/1     Error    0          20m',
    '$ oc logs cart-2-deploy',
    '-->  FailedCreate: cart-2 Error creating: pods "cart-2-" is forbidden: failed quota: team: must specify cpu',
  ).analyze();
  expect(report.causes).toEqual([ID]);
});
