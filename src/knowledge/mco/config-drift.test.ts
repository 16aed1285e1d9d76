import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';

const ID = 'mco/config-drift';
const pool = (status: object, spec = {}) => ({
  apiVersion: 'machineconfiguration.openshift.io/v1',
  kind: 'MachineConfigPool',
  metadata: { name: 'worker' },
  spec,
  status,
});

test('the node and file are read from the escaped condition, and it explains the pool', async () => {
  const message = String.raw`Node w-1 is reporting: "unexpected on-disk state validating against rendered-worker-1f: content mismatch for file \"/etc/motd\"", Node w-2 is reporting: "other"`;
  const report = await aCluster()
    .nodes('w-1', 'w-2')
    .object(pool({ conditions: [condition('NodeDegraded', 'True', '11:00', '', message)] }))
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', title: '/etc/motd on w-1 differs from its MachineConfig' });
  expect(report.causesOf(report.only('mco/pool-degraded'))).toEqual([ID]);
});

test.each(['Config Drift Monitor started', 'Validated on-disk state'])('%s is routine', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});
