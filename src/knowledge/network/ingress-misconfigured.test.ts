import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/ingress-misconfigured';

test.each([
  [
    'a missing Secret',
    'cause secret',
    [
      'Error getting SSL certificate "shop/tls": local SSL certificate shop/tls was not found. Using default certificate',
    ],
  ],
  [
    'the default backend that describe invents',
    'nothing',
    ['Default backend:  default-http-backend:80 (<error: endpoints "default-http-backend" not found>)'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['cart', 0],
  ['crat', 1],
])('in a bundle, a backend named %s gives %i warnings', async (name, count) => {
  const metadata = { name: 'cart', namespace: 'shop' };
  const spec = { rules: [{ http: { paths: [{ backend: { service: { name } } }] } }] };
  const report = await aCluster()
    .object({ apiVersion: 'v1', kind: 'Service', metadata })
    .object({ apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec })
    .analyze();
  expect(report.all(ID).map(({ role }) => role)).toEqual(Array(count).fill('benign'));
});
