import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { causesIn, crashingWith, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/dependency-unreachable';
const DATABASE = 'dial tcp 203.0.113.9:5432: i/o timeout';

test.each([
  ['a database', 'cause dial-timeout', [DATABASE]],
  [
    'an object store',
    'cause refused',
    ['Put "https://s3.a.test/b/k": dial tcp 203.0.113.9:443: connect: connection refused'],
  ],
  ['a Service of the cluster', 'nothing', ['dial tcp 10.96.4.4:5432: connect: connection refused']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('it stands beside the crash loop, and is benign in a pod that is well', async () => {
  expect(await causesIn(...crashingWith(`panic: ${DATABASE}`))).toEqual(['workload/crash-loop', ID]);
  const report = await aCluster().nodes('a').pod('shop/cart', 'a').log('shop/cart', '11:59', DATABASE).analyze();
  expect(report.only(ID).role).toBe('benign');
});
