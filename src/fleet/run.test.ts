import { expect, test } from 'vitest';
import { variantsOf } from './run.ts';

test.each([
  ['periodic-ci-main-nightly-4.18-e2e-aws-ovn-serial', 'aws ovn none amd64 4.18'],
  ['periodic-ci-main-ci-4.10-upgrade-from-stable-4.9-e2e-gcp-sdn-upgrade', 'gcp sdn minor amd64 4.10'],
  ['periodic-ci-multiarch-4.19-ocp-e2e-upgrade-azure-ovn-arm64', 'azure ovn micro arm64 4.19'],
  ['periodic-ci-4.20-e2e-metal-ipi-ovn-ipv6', 'metal ovn none amd64 4.20'],
  ['pull-ci-shop-main-laws-unit', 'unknown unknown none amd64 unknown'],
])('%s is %s', (job, variants) => {
  expect(Object.values(variantsOf(job)).join(' ')).toBe(variants);
});

test("the job's cloud label serves where its name tells no platform", () => {
  expect([variantsOf('pull-e2e', 'azure4').platform, variantsOf('pull-e2e-gcp', 'aws').platform]).toEqual([
    'azure',
    'gcp',
  ]);
});
