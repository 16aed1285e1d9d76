import { expect, test } from 'vitest';
import { causesIn, failedPull, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'certs/name-mismatch';

test.each([
  [
    'other names',
    'cause other-names',
    ['Unable to connect to the server: x509: certificate is valid for 10.96.0.1, 10.0.0.5, not 203.0.113.7'],
  ],
  ['prose', 'nothing', ['description: how long the certificate is valid for, not counting renewal']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['a failed pull', [failedPull('x509: certificate relies on legacy Common Name field, use SANs instead')]],
  [
    'missing metrics',
    [
      '$ kubectl top nodes',
      'Error from server (ServiceUnavailable): the server is currently unable to handle the request (get nodes.metrics.k8s.io)',
      '$ kubectl -n kube-system logs deploy/metrics-server',
      'E0304 10:00:00.000000 1 scraper.go:140] "Failed to scrape node" err="Get \\"https://10.0.0.5:10250/metrics/resource\\": x509: cannot validate certificate for 10.0.0.5 because it doesn\'t contain any IP SANs"',
    ],
  ],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});
