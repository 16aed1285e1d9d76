import { expect, test } from 'vitest';
import { aCluster, every } from '../../../test/support/cluster.ts';
import { causesIn, failedPull, outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'certs/expired';
const x509 = (side) =>
  `x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is ${side} 2025-03-02T08:00:00Z`;

test.each([
  ['kubectl', 'cause cluster', [`Unable to connect to the server: ${x509('after')}`]],
  ['a clock that is behind', 'nothing', [`Unable to connect to the server: ${x509('before')}`]],
  ["kubeadm's table", 'cause cluster', ['apiserver   Mar 01, 2025 08:00 UTC   <invalid>   ca   no']],
  [
    'one stale client',
    'benign cluster',
    [
      ...podTable('kube-apiserver-a Running'),
      '$ kubectl logs kube-apiserver-a',
      `Unable to authenticate the request due to an error: ${x509('after')}`,
    ],
  ],
  [
    'a rotation notice',
    'nothing',
    ['Certificate expiration is 2025-04-01 08:00:00 +0000 UTC, rotation deadline is 2025-03-25'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([['a failed pull', [failedPull(x509('after'))]]])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test('in a gather it counts only where the pod that logs it is failing', async () => {
  const logging = (cluster) => cluster.log('shop/cart', every(30, '11:30', '11:59:30'), x509('after')).analyze();
  expect((await logging(aCluster().nodes('a').pod('shop/cart', 'a'))).only(ID).role).toBe('benign');
  expect((await logging(aCluster().nodes('a').crashingPod('shop/cart', 'a', '11:30'))).causes).toEqual([ID]);
});

test.each([
  ['2025', 'cause cluster'],
  ['2026', 'nothing'],
])("openssl's end date in %s, beside the date, is %s", async (year, expected) => {
  const dates = ['$ openssl x509 -noout -enddate -in kubelet.crt', `notAfter=Mar  1 08:00:00 ${year} GMT`];
  expect(await outcomeOf(ID, ...dates, '$ date', 'Tue Mar  4 10:00:00 UTC 2025')).toBe(expected);
});

test.each([
  ['certs/expired', 'certificate has expired or is not yet valid'],
  ['certs/untrusted-ca', 'certificate signed by unknown authority'],
  ['certs/name-mismatch', 'certificate is valid for 10.0.0.5, not 10.0.0.6'],
])("%s is seen in a peer's line that has no URL", async (id, why) => {
  const line = `2025-03-04 10:00:00.000000 W | rafthttp: health check for peer 1a2b3c4d5e6f7a8b could not connect: x509: ${why}`;
  expect(await causesIn(line, line.replace(':00.0', ':05.0'))).toEqual([id]);
});
