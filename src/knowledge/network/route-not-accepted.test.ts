import { expect, test } from 'vitest';
import { outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/route-not-accepted';
const verdict = (type, status, reason?) => ({ conditions: [{ type, status, reason }] });
const route = (kind, status) =>
  JSON.stringify(
    {
      apiVersion: kind === 'Route' ? 'route.openshift.io/v1' : 'gateway.networking.k8s.io/v1',
      kind,
      metadata: { name: 'cart' },
      status,
    },
    null,
    2,
  );

test.each([
  [
    'a host that is taken',
    'cause HostAlreadyClaimed',
    [route('Route', { ingress: [verdict('Admitted', 'False', 'HostAlreadyClaimed')] })],
  ],
  [
    'one of two routers admitting',
    'nothing',
    [route('Route', { ingress: [verdict('Admitted', 'False'), verdict('Admitted', 'True')] })],
  ],
  [
    'a missing backend',
    'cause BackendNotFound',
    [route('HTTPRoute', { parents: [verdict('ResolvedRefs', 'False', 'BackendNotFound')] })],
  ],
  ['an accepted Gateway', 'nothing', [route('Gateway', verdict('Accepted', 'True'))]],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});
