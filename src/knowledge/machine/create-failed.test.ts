import { expect, test } from 'vitest';
import { aCluster, aPaste, at } from '../../../test/support/cluster.ts';

const ID = 'machine/create-failed';
const REFUSED = 'pool-a-b7k2x: reconciler failed to Create machine: error launching instance: VcpuLimitExceeded';

function withMachine(status: object) {
  const metadata = { name: 'pool-a-b7k2x', namespace: 'openshift-machine-api', creationTimestamp: at('11:00') };
  return aCluster().object({ apiVersion: 'machine.openshift.io/v1beta1', kind: 'Machine', metadata, status });
}

test.each([
  { phase: 'Provisioning', role: 'cause', status: 'active' },
  { phase: 'Running', role: 'benign', status: 'recovered' },
])('a refusal for a Machine that is $phase is $role', async ({ phase, role, status }) => {
  const report = await withMachine({ phase }).log('openshift-machine-api/controllers', '11:01', REFUSED).analyze();
  expect(report.only(ID)).toMatchObject({ role, status, variant: 'quota', entities: [{ name: 'pool-a-b7k2x' }] });
});

test("a failed Machine's error counts in any wording", async () => {
  const report = await withMachine({ phase: 'Failed', errorMessage: 'the template is sealed' }).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', explanation: 'The error is: the template is sealed' });
});

test('waiting for the instance is no refusal', async () => {
  expect(
    (await aPaste('pool-a-b7k2x: reconciler failed to Create machine: requeue in: 20s').analyze()).all(ID),
  ).toEqual([]);
});
