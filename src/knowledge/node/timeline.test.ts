import { expect, test } from 'vitest';
import { aCluster, at } from '../../../test/support/cluster.ts';

test('a planned reboot is drawn phase by phase', async () => {
  const status = (name: string) => [name, `Node w-1 status is now: ${name}`] as const;
  const report = await aCluster()
    .nodes('w-1')
    .event('Node/w-1', '10:00', 'Cordon', 'Cordoned node to apply update')
    .event('Node/w-1', '10:01', 'Drain', 'Draining node to update config.')
    .event('Node/w-1', '10:02', 'Reboot', 'Node will reboot into config rendered-worker-1f')
    .event('Node/w-1', '10:03', ...status('NodeNotReady'))
    .event('Node/w-1', '10:05', ...status('NodeReady'))
    .event('Node/w-1', '10:06', ...status('NodeSchedulable'))
    .analyze({ timeline: true });
  const span = (from: string, to: string) => [from, to].map((clock) => new Date(at(clock)).toISOString());
  const lane = report.timeline!.filter((each) => each.lane === 'nodes' && each.level === 'planned');
  expect(Object.fromEntries(lane.map(({ state, start, end }) => [state, [start, end]]))).toEqual({
    cordoned: span('10:00', '10:06'),
    draining: span('10:01', '10:02'),
    rebooting: span('10:02', '10:05'),
    NotReady: span('10:03', '10:05'),
  });
});
