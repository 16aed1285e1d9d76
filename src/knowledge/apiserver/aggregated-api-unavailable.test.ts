import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'apiserver/aggregated-api-unavailable';
const UNABLE =
  'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request';
const table = (state) => [
  '$ kubectl get apiservices',
  'NAME                     SERVICE                      AVAILABLE                  AGE',
  `v1beta1.metrics.k8s.io   kube-system/metrics-server   ${state.padEnd(27)}9d`,
];

test.each([
  ['a Service that is gone', 'cause ServiceNotFound', [...table('False (ServiceNotFound)')]],
  ["a client's message", 'cause', [UNABLE]],
  [
    'its pod crashing',
    'symptom MissingEndpoints',
    [...table('False (MissingEndpoints)'), ...podTable('metrics-server-5d78c9869d-abcde CrashLoopBackOff')],
  ],
  ['all available', 'nothing', [...table('True')]],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('a gap that is over, in a gather, is benign', async () => {
  const report = await aCluster().nodes('a').pod('shop/cart', 'a').log('shop/cart', '10:00', UNABLE).analyze();
  expect(report.only(ID).role).toBe('benign');
});
