import { expect, test } from 'vitest';
import { aCluster, every } from '../../../test/support/cluster.ts';
import { causesIn, crashingWith, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'apiserver/api-removed';
const OLD = 'Failed to list *v1beta1.Ingress: the server could not find the requested resource';

test.each([
  [
    'a removed beta',
    'cause removed',
    ['error: unable to recognize "a.yaml": no matches for kind "CronJob" in version "batch/v1beta1"'],
  ],
  [
    'a removed beta, by its resource',
    'cause removed',
    ['failed to list policy/v1beta1, Resource=poddisruptionbudgets: the server could not find the requested resource'],
  ],
  [
    "a CRD with a built-in kind's name",
    'cause not-installed',
    ['error: no matches for kind "Role" in version "iam.a.test/v1beta1"'],
  ],
  ['a missing CRD', 'cause not-installed', ['error: no matches for kind "Thing" in version "a.test/v1"']],
  ['an optional API', 'benign not-installed', ['no matches for kind "Thing" in version "a.test/v1", skipping']],
  [
    'a deprecation',
    'nothing',
    ['Warning: batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([['a crash loop', [...crashingWith(OLD)]]])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});

test('in a gather it counts only where the pod that logs it is failing', async () => {
  const logging = (cluster) => cluster.log('shop/cart', every(30, '11:30', '11:59:30'), OLD).analyze();
  expect((await logging(aCluster().nodes('a').pod('shop/cart', 'a'))).only(ID).role).toBe('benign');
  expect((await logging(aCluster().nodes('a').crashingPod('shop/cart', 'a', '11:30'))).causes).toEqual([ID]);
});
