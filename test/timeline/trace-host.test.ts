import { expect, test } from 'vitest';
import { trace } from '../../src/inspect/trace/trace.ts';
import { aCluster, at, condition, type TestCluster } from '../support/cluster.ts';
import { onDisk, outline } from './support.ts';

function withMachine(cluster: TestCluster, name: string, joined?: string) {
  if (joined) {
    cluster.node(name, {
      metadata: { creationTimestamp: at(joined) },
      status: { conditions: [condition('Ready', 'True', joined)] },
    });
  }
  return cluster.object({
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'Machine',
    metadata: { name, namespace: 'openshift-machine-api', creationTimestamp: at('10:00') },
    spec: { providerID: `aws:///${name}` },
    status: {
      phase: joined ? 'Running' : 'Provisioned',
      nodeRef: joined && { name },
      conditions: [condition('InstanceExists', 'True', '10:01')],
    },
  });
}

function machines() {
  const cluster = aCluster();
  for (const [name, joined] of Object.entries({ a: '10:05', b: '10:06', slow: '10:21', lost: undefined })) {
    withMachine(cluster, name, joined);
  }
  return onDisk(cluster);
}

test('a machine is late by the measure of its siblings', async () => {
  expect(outline((await trace('machine', 'slow', machines())).steps)).toContain('node reached 1200 LATE');
  expect(outline((await trace('machine', 'b', machines())).steps)).toContain('node reached 300');
});

test('a machine without a node stands beside those that joined', async () => {
  const { steps, siblings, node } = await trace('machine', 'lost', machines());
  expect(outline(steps)).toEqual(['created reached', 'provisioned reached 60', 'node missing']);
  expect(siblings.map(({ name }) => name)).toEqual(['a', 'b', 'slow']);
  expect(node).toBeNull();
  await expect(trace('node', 'lost', machines())).rejects.toThrow('Try: trace machine lost');
});

const rebooting = () =>
  aCluster()
    .event('Node/w', '10:00', 'Cordon', 'Cordoned node to apply update')
    .event('Node/w', '10:02', 'Reboot', 'Node will reboot into config rendered-worker-2');

test("a node's slow reboot is late", async () => {
  const cluster = rebooting()
    .node('w', { status: { conditions: [condition('Ready', 'True', '10:28')] } })
    .event('Node/w', '10:27', 'Rebooted', 'Node w has been rebooted, boot id: 1234');
  expect(outline((await trace('node', 'w', onDisk(cluster))).steps).slice(1, 5)).toEqual([
    'cordoned reached',
    'reboot ordered reached 120',
    'booted reached 1500 LATE',
    'Ready reached 60',
  ]);
});

test('a node that does not come back lacks its Ready', async () => {
  const cluster = rebooting().node('w', { status: { conditions: [condition('Ready', 'Unknown', '10:03')] } });
  expect(outline((await trace('node', 'w', onDisk(cluster))).steps).slice(-2)).toEqual([
    'NotReady reached 60',
    'Ready missing',
  ]);
});
