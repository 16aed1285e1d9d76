import { expect, test } from 'vitest';
import { trace } from '../../src/timeline/trace/trace.ts';
import { faultline } from '../support/cli.ts';
import { aCluster, aPaste, at, condition, type TestCluster } from '../support/cluster.ts';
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

const failedPull = (host: string) =>
  [
    `Mar 04 10:02:00 ${host} systemd[1]: Starting Machine Config Daemon Pull...`,
    `Mar 04 10:03:00 ${host} sh[7]: Error: Error initializing source docker://quay.io/a/ocp-v4.0-art-dev@sha256:1f: error pinging docker registry quay.io: Get "https://quay.io/v2/": dial tcp 192.0.2.1:443: i/o timeout\n`,
  ].join('\n');

test('a host that only its journal names is traced, and nothing of its Machine is called missing', async () => {
  const inputs = onDisk(aPaste(failedPull('pool-a-b7k2x')));
  const { steps, entity } = await trace('machine', 'pool-a-b7k2x', inputs);
  expect(entity).toMatchObject({ kind: 'Host', name: 'pool-a-b7k2x' });
  expect(outline(steps)).toEqual(['first-boot pull failed']);
  await expect(trace('machine', 'pool-a-b7k2', inputs)).rejects.toThrow('Did you mean pool-a-b7k2x?');
  await expect(trace('machine', 'x', onDisk(aCluster().node('a')))).rejects.toThrow('no Machines and no journal');
});

test("the host of the only waiting Machine gives that Machine's trace", async () => {
  const cluster = withMachine(aCluster(), 'lost').file('host.log', failedPull('ip-10-0-9-9'));
  expect((await trace('machine', 'ip-10-0-9-9', onDisk(cluster))).entity.name).toBe('lost');
});

test('siblings stand side by side without the start that their names share', async () => {
  const cluster = withMachine(withMachine(aCluster(), 'demo-x1-worker-a-one', '10:05'), 'demo-x1-worker-b-two');
  const { stdout } = await faultline(['trace', 'machine', 'demo-x1-worker-b-two', ...onDisk(cluster)]);
  expect(stdout).toMatch(/^STEP +…-b-two +…-a-one$/m);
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
