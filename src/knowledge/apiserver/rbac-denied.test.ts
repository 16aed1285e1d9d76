import { expect, test } from 'vitest';
import { aCluster, every } from '../../../test/support/cluster.ts';
import { causesIn, crashingWith, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'apiserver/rbac-denied';
const CART = 'system:serviceaccount:shop:cart';
const denial = (user) =>
  `failed to list *v1.Pod: pods is forbidden: User "${user}" cannot list resource "pods" in API group "" at the cluster scope`;

test.each([
  ['a service account', 'cause', [denial(CART)]],
  ['the scheduler at start', 'benign', [denial('system:kube-scheduler'), 'Caches are synced for scheduler']],
  ['curl without credentials', 'benign anonymous', ['forbidden: User "system:anonymous" cannot get path "/"']],
  [
    'a crash with a reason of its own',
    'benign',
    crashingWith(denial(CART), 'panic: runtime error: index out of range'),
  ],
  ['a quota', 'nothing', ['pods "cart-0" is forbidden: exceeded quota: compute']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([['a crash loop', [...crashingWith(denial(CART))]]])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test('in a gather it counts only where the pod that logs it is failing', async () => {
  const logging = (cluster) => cluster.log('shop/cart', every(30, '11:30', '11:59:30'), denial(CART)).analyze();
  expect((await logging(aCluster().nodes('a').pod('shop/cart', 'a'))).only(ID).role).toBe('benign');
  expect((await logging(aCluster().nodes('a').crashingPod('shop/cart', 'a', '11:30'))).causes).toEqual([ID]);
});
