import { expect, test } from 'vitest';
import { causesIn, failedPull, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/proxy-misconfigured';

test.each([
  [
    'a Service sent to the proxy',
    'cause captures-internal',
    ['Post "https://hook.shop.svc:443/v": Service Unavailable'],
  ],
  ['curl', 'cause refuses', ['curl: (56) Received HTTP code 403 from proxy after CONNECT']],
  ['only telemetry', 'benign refuses', ['Post "https://infogw.api.openshift.com/upload": Forbidden']],
  [
    "the API's own refusal",
    'nothing',
    ['Error from server (Forbidden): pods is forbidden: User "dana" cannot list resource "pods"'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['a refused pull', [failedPull('Forbidden')]],
  [
    'a pull that cannot find the proxy',
    [failedPull('proxyconnect tcp: dial tcp: lookup p.a.test on 10.0.0.2:53: no such host')],
  ],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});
