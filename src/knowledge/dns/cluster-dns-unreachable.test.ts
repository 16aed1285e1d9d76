import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'dns/cluster-dns-unreachable';
const lookup = (reason) =>
  `dial tcp: lookup db.shop.svc on 10.96.0.10:53: read udp 10.244.0.4:4321->10.96.0.10:53: ${reason}`;

test.each([
  ['a timeout', 'symptom no-answer', [lookup('i/o timeout')]],
  ['a refusal', 'symptom no-backend', [lookup('read: connection refused')]],
  ['nslookup', 'symptom no-answer', [';; connection timed out; no servers could be reached']],
  ['a name that always exists', 'symptom no-answer', ["nslookup: can't resolve 'kubernetes.default'"]],
  [
    'CoreDNS starting',
    'benign waiting-for-api',
    ['[INFO] plugin/ready: Still waiting on: "kubernetes"', '.:53', 'CoreDNS-1.11.1'],
  ],
  ['an answer', 'nothing', ['lookup db.shop.svc on 10.96.0.10:53: no such host']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('crashing DNS pods explain it', async () => {
  const report = await aPaste(
    ...podTable('coredns-5d78c9869d-abcde CrashLoopBackOff'),
    '$ kubectl logs cart-0',
    lookup('i/o timeout'),
  ).analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['workload/crash-loop']);
});
