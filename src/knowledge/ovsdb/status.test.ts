import { expect, test } from 'vitest';
import { clusterStatus } from '../../../test/support/raft.ts';
import { parseClusterStatus } from './status.ts';

test('reads each status among other text', () => {
  const lines = ['Name: web', 'Status: Running', ...clusterStatus({ leader: 'self' }), ...clusterStatus({})];
  const [first, second, ...rest] = parseClusterStatus(lines.map((line) => `    ${line}\r`));
  expect(first).toMatchObject({
    database: 'OVN_Southbound',
    clusterId: 'c0c0',
    leader: 'a1a1',
    term: 12,
    electionTimerMs: 16_000,
    connections: [
      { peer: 'b2b2', direction: 'out', connected: true },
      { peer: 'c3c3', direction: 'out', connected: false },
      { peer: 'b2b2', direction: 'in', connected: true },
    ],
    servers: [{ self: true }, { address: 'ssl:10.0.0.3:9644', lastMessageMs: 90_000 }],
  });
  expect(second!.leader).toBeUndefined();
  expect(rest).toEqual([]);
});

test('reads what a grep left of several', () => {
  const statuses = parseClusterStatus(['Role: leader', 'Leader: self', 'Role: candidate', 'Leader: unknown']);
  expect(statuses.map(({ leader }) => leader)).toEqual(['self', undefined]);
});
