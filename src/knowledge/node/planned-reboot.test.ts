import { expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';

const ID = 'node/planned-reboot';
const ms = (clock: string) => Date.parse(at(clock));
const REBOOT = 'Node will reboot into config rendered-master-1f';

function withStatuses(node: string, statuses: Record<string, string | string[]>) {
  const cluster = aCluster().nodes(node);
  for (const [status, when] of Object.entries(statuses))
    cluster.event(`Node/${node}`, when, status, `Node ${node} status is now: ${status}`);
  return cluster;
}

test('a reboot runs from the cordon until the node is schedulable again', async () => {
  const input = withStatuses('master-0', {
    NodeNotSchedulable: '10:00',
    NodeNotReady: '10:03',
    NodeReady: '10:05',
    NodeSchedulable: '10:06',
  }).event('Node/master-0', '10:02', 'Reboot', REBOOT);
  expect((await input.cluster()).activities('reboot')).toMatchObject([
    { start: ms('10:00'), end: ms('10:06'), controlPlane: true },
  ]);
  const report = await input.analyze();
  expect(report.only(ID)).toMatchObject({ role: 'benign', measurements: { notReadySeconds: 120 } });
  expect(report.verdict).toBe('healthy');
});

test('events that were counted twice are two reboots', async () => {
  const input = withStatuses('w-1', {
    NodeNotSchedulable: ['09:00', '10:00'],
    NodeNotReady: ['09:03', '10:03'],
    NodeReady: ['09:05', '10:05'],
    NodeSchedulable: ['09:06', '10:06'],
  });
  expect((await input.cluster()).activities('reboot')).toMatchObject([
    { start: ms('09:00'), end: ms('09:06'), controlPlane: false },
    { start: ms('10:00'), end: ms('10:06') },
  ]);
});

test('it is open while the node is away', async () => {
  const input = withStatuses('w-1', { NodeNotSchedulable: '11:55' })
    .event('Node/w-1', '11:57', 'Reboot', REBOOT)
    .node('w-1', { spec: { unschedulable: true }, status: { conditions: [condition('Ready', 'Unknown', '11:58')] } });
  expect((await input.cluster()).activities('reboot')).toMatchObject([{ start: ms('11:55'), end: undefined }]);
  expect((await input.analyze()).verdict).toBe('healthy');
});

test('a journal shows an orderly reboot', async () => {
  const report = await aPaste(
    'Mar 04 10:00:00 w-1 systemd-logind[901]: System is rebooting.',
    'Mar 04 10:01:30 w-1 kernel: Command line: BOOT_IMAGE=/vmlinuz ro',
  ).analyze();
  expect(report.only(ID)).toMatchObject({ status: 'recovered', entities: [{ name: 'w-1' }] });
});

test.each([
  { what: 'a cordon alone', input: withStatuses('w-1', { NodeNotSchedulable: '11:55' }) },
  { what: 'an outage without a cordon', input: withStatuses('w-1', { NodeNotReady: '10:03', NodeReady: '10:05' }) },
  {
    what: "a new host's first boot",
    input: aCluster()
      .nodes('w-1')
      .journal('w-1', 'podman', '10:00', 'initiating reboot: Completing firstboot provisioning to rendered-worker-1f')
      .journal('w-1', 'systemd-logind', '10:00:01', 'System is rebooting.'),
  },
])('$what is no planned reboot', async ({ input }) => {
  expect((await input.cluster()).activities('reboot')).toEqual([]);
});

test('a node joins from its creation until it is first Ready', async () => {
  const input = aCluster().node('w-1', {
    metadata: { creationTimestamp: at('10:00') },
    status: { conditions: [condition('Ready', 'True', '10:02')] },
  });
  expect((await input.cluster()).activities('node-join')).toMatchObject([{ start: ms('10:00'), end: ms('10:02') }]);
});

test('an update that the daemon gave up on is not called routine', async () => {
  const report = await aPaste(
    'I0304 10:00:00.000000 1 update.go:1] Update prepared; beginning drain',
    'E0304 10:05:00.000000 1 writer.go:1] Marking Degraded due to: the moon is full',
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});
