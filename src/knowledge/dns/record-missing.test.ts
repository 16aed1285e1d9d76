import { expect, test } from 'vitest';
import { aCluster, condition, every } from '../../../test/support/cluster.ts';
import { causesIn, crashingWith, failedPull, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'dns/record-missing';
const miss = (name) => `dial tcp: lookup ${name} on 172.30.0.10:53: no such host`;

test.each([
  ['the apps wildcard', 'cause wildcard', [miss('console.apps.a.test'), miss('oauth.apps.a.test')]],
  ['the internal API name', 'cause api', [miss('api-int.c.a.test')]],
  ["Java's wording", 'cause outside', ['java.net.UnknownHostException: db.a.test: Name or service not known']],
  ['dig', 'cause api', [';; ->>HEADER<<- opcode: QUERY, status: NXDOMAIN, id: 7', ';api-int.c.a.test.  IN  A']],
  ['a headless Service at start', 'benign service', [miss('alertmanager-main-1.alertmanager-operated')]],
  [
    'a resolver that is silent',
    'nothing',
    ['lookup a.test on 10.96.0.10:53: read udp 10.244.0.4:4321->10.96.0.10:53: i/o timeout'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['a failed pull', [failedPull(miss('reg.a.test'))]],
  ['a crash loop', [...crashingWith(`panic: ${miss('db.a.test')}`)]],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test('in a gather it counts only where the pod that logs it is failing', async () => {
  const logging = (cluster) => cluster.log('shop/cart', every(30, '11:30', '11:59:30'), miss('db.a.test')).analyze();
  expect((await logging(aCluster().nodes('a').pod('shop/cart', 'a'))).only(ID).role).toBe('benign');
  expect((await logging(aCluster().nodes('a').crashingPod('shop/cart', 'a', '11:30'))).causes).toEqual([ID]);
});

test('a node whose kubelet cannot resolve the API is not ready because of it', async () => {
  const notReady = { status: { conditions: [condition('Ready', 'Unknown', '11:31')] } };
  const report = await aCluster()
    .node('a', notReady)
    .journal('a', 'kubelet', every(30, '11:30', '11:59:30'), miss('api-int.c.a.test'))
    .analyze();
  expect(report.causes).toEqual([ID]);
});
