import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';

const ID = 'mco/os-update-failed';

test('an update that was not finalised explains the wrong image after the reboot', async () => {
  const report = await aPaste(
    "Mar 04 10:00:00 w-1 systemd[1]: ostree-finalize-staged.service: Failed with result 'timeout'.",
    'Mar 04 10:05:00 w-1 machine-config-daemon[41]: expected target osImageURL "r.test/os@sha256:1f", have "r.test/os@sha256:2e"',
  ).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.causesOf(report.only('mco/config-drift'))).toEqual([ID]);
});

test('a retry after which the node is Done is harmless', async () => {
  const report = await aCluster()
    .node('w-1', { metadata: { annotations: { 'machineconfiguration.openshift.io/state': 'Done' } } })
    .journal('w-1', 'machine-config-daemon', '11:00', 'Failed to update OS to r.test/os (will retry): exit status 1')
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});

test('finalising is no failure', async () => {
  expect((await aPaste('ostree-finalize-staged.service: Deactivated successfully.').analyze()).all(ID)).toEqual([]);
});
