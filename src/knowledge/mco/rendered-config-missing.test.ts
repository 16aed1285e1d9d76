import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';

const ID = 'mco/rendered-config-missing';
const MISSING =
  'Marking Degraded due to: machineconfig.machineconfiguration.openshift.io "rendered-worker-1f" not found';

test.each([
  { state: 'Degraded', role: 'cause' },
  { state: 'Done', role: 'benign' },
])('on a node that is $state it is $role', async ({ state, role }) => {
  const report = await aCluster()
    .node('w-1', { metadata: { annotations: { 'machineconfiguration.openshift.io/state': state } } })
    .pod('mco/machine-config-daemon-b7k2x', 'w-1')
    .log('mco/machine-config-daemon-b7k2x', '11:59', MISSING)
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, entities: [{ name: 'w-1' }] });
});

test('a config that is not a rendered one is something else', async () => {
  expect((await aPaste(MISSING.replace('rendered-worker-1f', '99-worker-ssh')).analyze()).all(ID)).toEqual([]);
});
