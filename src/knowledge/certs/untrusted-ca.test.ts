import { expect, test } from 'vitest';
import { aCluster, every } from '../../../test/support/cluster.ts';
import { causesIn, failedPull, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'certs/untrusted-ca';
const UNKNOWN = 'x509: certificate signed by unknown authority';

test.each([
  [
    'a CA that was made anew',
    'cause replaced-ca',
    [
      `Unable to connect to the server: ${UNKNOWN} (possibly because of "crypto/rsa: verification error" while trying to verify)`,
    ],
  ],
  ['curl', 'cause unknown-ca', ['curl: (60) SSL certificate problem: self-signed certificate in certificate chain']],
  [
    "only the server's side",
    'symptom rejected-by-peer',
    ['http: TLS handshake error from 10.0.0.9:4321: remote error: tls: bad certificate'],
  ],
  ['a health check', 'nothing', ['http: TLS handshake error from 10.0.0.9:4321: EOF']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  ['a failed pull', [failedPull(UNKNOWN)]],
  [
    'a webhook that fails',
    [`Internal error occurred: failed calling webhook "a.test": Post "https://hook.shop.svc:443/v": ${UNKNOWN}`],
  ],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test('in a gather it counts only where the pod that logs it is failing', async () => {
  const logging = (cluster) => cluster.log('shop/cart', every(30, '11:30', '11:59:30'), UNKNOWN).analyze();
  expect((await logging(aCluster().nodes('a').pod('shop/cart', 'a'))).only(ID).role).toBe('benign');
  expect((await logging(aCluster().nodes('a').crashingPod('shop/cart', 'a', '11:30'))).causes).toEqual([ID]);
});
