import { expect, test } from 'vitest';
import { aCluster, aPaste, at } from '../../../test/support/cluster.ts';

const ID = 'workload/oom-killed';

test('explains the crash loop', async () => {
  const report = await aCluster()
    .crashingPod('shop/cart-0', 'a', '11:30', { reason: 'OOMKilled', exitCode: 137 })
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID).status).toBe('active');
});

test("the kernel's report finds its pod by UID", async () => {
  const uid = '0a1b2c3d-1111-2222-3333-444455556666';
  const report = await aCluster()
    .pod('shop/cart-0', 'a', { metadata: { uid } })
    .journal(
      'a',
      'kernel',
      '11:59',
      `oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg=/kubepods/pod${uid},task=java,pid=7`,
      'Memory cgroup out of memory: Killed process 7 (java)',
    )
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', entities: [{ name: 'cart-0' }] });
});

test('a kill long ago is harmless', async () => {
  const lastState = { terminated: { reason: 'OOMKilled', finishedAt: at('03:00') } };
  const containerStatuses = [{ name: 'main', ready: true, restartCount: 1, lastState }];
  expect((await aCluster().pod('shop/cart-0', 'a', { status: { containerStatuses } }).analyze()).only(ID).role).toBe(
    'benign',
  );
});

test('status 137 alone is not one', async () => {
  expect((await aCluster().crashingPod('shop/cart-0', 'a', '11:30', { exitCode: 137 }).analyze()).all(ID)).toEqual([]);
});

test('a piece of describe output without the name is about "a pod"', async () => {
  const report = await aPaste(
    'Containers:',
    '  cart:',
    '    State:          Waiting',
    '      Reason:       CrashLoopBackOff',
    '    Last State:     Terminated',
    '      Reason:       OOMKilled',
    '      Exit Code:    137',
    '    Ready:          False',
    '    Restart Count:  4',
  ).analyze();
  expect(report.only(ID)).toMatchObject({
    title: 'Container cart of a pod was killed for lack of memory',
    entities: [],
  });
});
