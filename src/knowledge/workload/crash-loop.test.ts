import { expect, test } from 'vitest';
import { aCluster, aPaste, at } from '../../../test/support/cluster.ts';

const ID = 'workload/crash-loop';
const HEADER = 'NAME     READY   STATUS             RESTARTS        AGE';
const crashing = (lastExit = {}) => aCluster().nodes('a').crashingPod('shop/cart-0', 'a', '11:30', lastExit);

test.each([
  ['the termination message', crashing({ message: 'starting\nError: unknown flag: --colour' })],
  ['the previous log', crashing().log('shop/cart-0/main/previous', '11:58', 'Error: unknown flag: --colour', 'Usage:')],
  [
    'a pasted log',
    aPaste(
      HEADER,
      'cart-0   0/1     CrashLoopBackOff   5 (40s ago)     8m',
      '$ oc logs cart-0 -p',
      'Error: unknown flag: --colour',
    ),
  ],
])('cites the reason from %s', async (_, input) => {
  const finding = (await input.analyze()).only(ID);
  expect(finding).toMatchObject({ role: 'cause', status: 'active', variant: 'fatal-error', confidence: 'medium' });
  expect(finding.evidence[0]?.text).toContain('unknown flag');
});

test.each([
  [{ exitCode: 137, reason: 'Error' }, 'killed'],
  [{ exitCode: 0, reason: 'Completed' }, 'completes'],
  [{ exitCode: 139, reason: 'Error' }, 'crashed'],
])('%j is the variant %s', async (lastExit, variant) => {
  const report = await crashing(lastExit).analyze();
  expect(report.only(ID).variant).toBe(variant);
  expect(report.causes).toEqual([ID]);
});

test.each([
  ['cart-0   0/1     Running            8               36m', 1],
  ['cart-0   1/1     Running            6 (20s ago)     9m', 1],
  ['cart-0   0/1     Error              4 (50s ago)     3m', 1],
  ['cart-0   1/1     Running            189 (7h ago)    90d', 0],
  ['cart-0   1/1     Running            25 (2m ago)     90d', 0],
  ['cart-0   1/1     Running            4 (8m ago)      10m', 0],
])('the row %s gives %i findings', async (row, count) => {
  expect((await aPaste(HEADER, row).analyze()).all(ID)).toHaveLength(count);
});

test('back-offs of a pod that is ready now are harmless', async () => {
  const report = await aCluster()
    .pod('shop/cart-0', 'a')
    .event('Pod/shop/cart-0', ['10:00', '10:01'], 'BackOff', 'Back-off restarting failed container')
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'benign', status: 'recovered' });
});

test.each([
  ['Succeeded', 'benign'],
  ['Failed', 'cause'],
])('a failed installer whose successor has %s is %s', async (phase, role) => {
  const containerStatuses = [{ name: 'main', state: { terminated: { exitCode: 1, finishedAt: at('11:00') } } }];
  const report = await aCluster()
    .pod('openshift-etcd/installer-9-master-0', 'master-0', { status: { phase: 'Failed', containerStatuses } })
    .pod('openshift-etcd/installer-10-master-0', 'master-0', { status: { phase } })
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, variant: 'installer' });
});

test('failed pods of one name in a table are the attempts of a Job', async () => {
  const attempt = (suffix: string) => `seed-${suffix}   0/1   Error   0   4m`;
  const lines = [HEADER, attempt('b7x2q'), attempt('k9w4z'), '$ kubectl logs seed-k9w4z', 'Error: no such table'];
  const report = await aPaste(...lines).analyze();
  expect(report.only(ID).evidence[0]!.text).toBe('Error: no such table');
});

test('pods that are gone are not counted among those that keep exiting', async () => {
  const ownerReferences = [{ kind: 'ReplicaSet', name: 'cart-6d5c7b8f9', controller: true }];
  const report = await aCluster()
    .nodes('a')
    .crashingPod('shop/cart-6d5c7b8f9-b7x2q', 'a', '11:50')
    .object({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'shop', name: 'cart-6d5c7b8f9-b7x2q', ownerReferences },
    })
    .event('Pod/shop/cart-6d5c7b8f9-k9w4z', '11:55', 'BackOff', 'Back-off restarting failed container')
    .analyze();
  expect(report.only(ID).title).toContain('of shop/cart-6d5c7b8f9-b7x2q keeps');
});

test('a young rollout whose new pod is in a crash loop is not expected', async () => {
  const rows = [
    'cart-6d5c7b8f9-b7x2q   1/1   Running   0   9d',
    'cart-7f5c7b8d4-k9w4z   0/1   CrashLoopBackOff   3   1m',
  ];
  const report = await aPaste(HEADER, ...rows).analyze();
  expect(report.findings.map(({ id }) => id)).toEqual([ID]);
});

test.each([
  ['store', ['image/pull-failed']],
  ['ledger', ['image/pull-failed', ID]],
])('a loop that cannot connect to %s, while store cannot start, has the causes %s', async (host, causes) => {
  const report = await aPaste(
    HEADER,
    'cart-0    0/1   CrashLoopBackOff   7   20m',
    'store-0   0/1   ImagePullBackOff   0   20m',
    '$ kubectl logs cart-0',
    `Error: could not connect to ${host}:7000`,
  ).analyze();
  expect(report.causes.toSorted()).toEqual(causes);
});

test.each([
  ['install-chart-b7x2q', 'healthy'],
  ['cart-6d5c7b8f9-b7x2q', 'fault'],
])('%s, Completed after two restarts, is %s', async (name, verdict) => {
  expect((await aPaste(HEADER, `${name}   0/1   Completed   2   3m`).analyze()).verdict).toBe(verdict);
});
