import { expect, test } from 'vitest';
import { aCluster, at, condition } from '../../../test/support/cluster.ts';
import { stagesOf } from './stages.ts';

async function stagesWith(status: object, input = aCluster()) {
  const metadata = { name: 'pool-a-b7k2x', namespace: 'openshift-machine-api', creationTimestamp: at('10:00') };
  const cluster = await input
    .object({ apiVersion: 'machine.openshift.io/v1beta1', kind: 'Machine', metadata, status })
    .cluster();
  return Object.fromEntries(stagesOf(cluster.all('Machine')[0]!, cluster).map((stage) => [stage.name, stage]));
}

test('a Ready node shows that the unrecorded stages were reached', async () => {
  const input = aCluster().node('w-1', {
    metadata: { creationTimestamp: at('10:04') },
    status: { conditions: [condition('Ready', 'True', '10:05')] },
  });
  expect(await stagesWith({ phase: 'Running', nodeRef: { name: 'w-1' } }, input)).toMatchObject({
    ignition: { state: 'reached', note: 'it is not recorded, but a later stage is' },
    node: { state: 'reached', time: Date.parse(at('10:04')) },
    'serving CSR': { state: 'unknown' },
    ready: { state: 'reached', time: Date.parse(at('10:05')) },
  });
});

test('without a journal the stages on the host are unknown, not missed', async () => {
  expect(await stagesWith({ phase: 'Provisioned' })).toMatchObject({
    provisioned: { state: 'reached' },
    ignition: { state: 'unknown' },
    node: { state: 'missed' },
  });
});
