import { expect, test } from 'vitest';
import { aCluster, at, condition } from '../../../test/support/cluster.ts';

function config(name: string, created: string, metadata = {}) {
  const apiVersion = 'machineconfiguration.openshift.io/v1';
  return { apiVersion, kind: 'MachineConfig', metadata: { name, creationTimestamp: at(created), ...metadata } };
}

test('lists who changed what before the trouble, but not what was generated or installed', async () => {
  const managedFields = [
    { manager: 'kubectl-create', time: at('10:50'), fieldsV1: { 'f:spec': {} } },
    { manager: 'kubectl-edit', time: at('10:55'), fieldsV1: { 'f:spec': {} } },
  ];
  const report = await aCluster()
    .installed('10:00', '10:30')
    .node('w-1', { status: { conditions: [condition('Ready', 'Unknown', '11:00')] } })
    .object(config('99-worker-chrony', '10:50', { managedFields }))
    .object(config('99-worker-ssh', '10:05'))
    .object(config('rendered-worker-1f', '10:51'))
    .event('Node/w-1', '10:59', 'Reboot', 'Node will reboot into config rendered-worker-1f')
    .analyze({ timeline: true });
  expect(report.changes.map(({ description, by }) => [description, by])).toEqual([
    ['MachineConfig 99-worker-chrony created', 'kubectl-create'],
    ['MachineConfig 99-worker-chrony changed', 'kubectl-edit'],
    ['w-1 rebooted into rendered-worker-1f', 'machine-config-daemon'],
  ]);
  expect(
    report.timeline?.filter(({ lane, entity }) => lane === 'changes' && entity.kind !== 'ClusterVersion'),
  ).toHaveLength(3);
});
