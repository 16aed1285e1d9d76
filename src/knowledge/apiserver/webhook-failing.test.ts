import { expect, test } from 'vitest';
import { aPaste, someFiles } from '../../../test/support/cluster.ts';
import { junit } from '../../../test/support/operators.ts';
import { causesIn, outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'apiserver/webhook-failing';
const NO_ENDPOINTS = 'no endpoints available for service "hook"';
const call = (error) =>
  `Internal error occurred: failed calling webhook "a.test": Post "https://hook.shop.svc:443/v?timeout=10s": ${error}`;

test.each([
  ['a Service that is gone', 'cause service-missing', [call('service "hook" not found')]],
  ['no endpoints, and no reason why', 'cause no-endpoints', [call(NO_ENDPOINTS)]],
  ['its pod crashing', 'symptom no-endpoints', [call(NO_ENDPOINTS), ...podTable('hook-0 CrashLoopBackOff')]],
  [
    'a crashing pod of the same product',
    'symptom refused',
    [
      call('dial tcp 10.96.4.4:443: connect: connection refused').replace('hook.shop', 'guard-webhook-service.shop'),
      '$ kubectl -n shop get pods',
      ...podTable('guard-manager-0 CrashLoopBackOff').slice(1),
    ],
  ],
  ['failing open', 'benign error', [`Failed calling webhook, failing open a.test: ${call('EOF')}`]],
  ['a denial', 'nothing', ['Error from server: admission webhook "a.test" denied the request: no owner label']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['its own timeout', [call('dial tcp 10.96.4.4:443: i/o timeout')]],
  ['its empty Service', [call(NO_ENDPOINTS)]],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test.each([
  { namespace: 'policy', causes: ['workload/quota-exceeded'] },
  { namespace: 'shop', causes: ['workload/quota-exceeded', 'apiserver/webhook-failing'] },
])('a workload in $namespace that has no pods leaves the causes $causes', async ({ namespace, causes }) => {
  const report = await aPaste(
    'Error from server (InternalError): Internal error occurred: failed calling webhook "a.test": Post "https://hook.policy.svc:443/v": no endpoints available for service "hook"',
    `$ kubectl -n ${namespace} get events`,
    'LAST SEEN   TYPE      REASON         OBJECT                          MESSAGE',
    '2m          Warning   FailedCreate   replicaset/manager-7c64f8d9b5   Error creating: pods "manager-7c64f8d9b5-x" is forbidden: exceeded quota: q, requested: pods=1, used: pods=2, limited: pods=2',
  ).analyze();
  expect(report.causes.toSorted()).toEqual(causes.toSorted());
});

test('the second line that the API server logs of a call that fails open is harmless too', async () => {
  const call = 'failed calling webhook "a.test": Post "https://h.s.svc:443/": service "h" not found';
  const report = await aPaste(
    `W0304 10:00:00.000000       1 dispatcher.go:170] Failed calling webhook, failing open a.test: ${call}`,
    `E0304 10:00:00.000100       1 dispatcher.go:174] ${call}`,
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test("in a failed test's own text it is that test's cause", async () => {
  const failure = 'Internal error occurred: failed calling webhook "a.test": Post "https://h.s.svc:443/": EOF';
  const report = await someFiles({ 'artifacts/junit/junit_e2e.xml': junit(['creates a pod', failure]) }).analyze();
  expect(report.causesOf(report.only('ci/test-failed'))).toEqual([ID]);
});
