import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { timedOut, vlog } from '../../../test/support/raft.ts';

const ID = 'ovsdb/raft-election-slow';

const start = (clock: string, database: string) => [
  `2025-03-04T${clock}+00:00 - starting ${database}`,
  vlog(clock, 'raft', `local server ID is ${database === 'nbdb' ? 'a1a1' : 'b2b2'}`),
];
const led = (clock: string, term: number) => vlog(clock, 'raft', `server c3c3 is leader for term ${term}`);

test('times each database and each restart by itself', async () => {
  const report = await aPaste(
    ...start('10:00:00', 'nbdb'),
    timedOut('10:00:10', 4),
    vlog('10:00:45', 'reconnect', 'ssl:10.0.0.3:9643: connected'),
    led('10:00:50', 8),
    ...start('10:00:05', 'sbdb'),
    led('10:00:22', 3),
    ...start('10:30:00', 'nbdb'),
    led('10:30:11', 9),
  ).analyze();
  expect(report.all(ID).map(({ role, measurements }) => [role, measurements.electionSeconds])).toEqual([
    ['symptom', 50],
    ['benign', 17],
    ['benign', 11],
  ]);
  expect(report.all(ID)[0]!.explanation).toContain('For 45 s of it no peer was connected');
});

test('a member that rejoins late, in a term that had its leader, is no outage', async () => {
  const report = await aPaste(...start('10:00:00', 'nbdb'), led('10:00:50', 8))
    .file('nbdb-2.log', led('09:00:00', 8))
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'benign', variant: 'one-member' });
});

test("a lone member's first election does not last its host's uptime", async () => {
  const report = await aPaste(
    vlog('10:00:00', 'raft', 'term 2: 930000 ms timeout expired, starting election'),
    vlog('10:00:00', 'raft', 'term 2: elected leader by 1+ of 1 servers'),
    vlog('10:00:00', 'raft', 'local server ID is a1a1'),
  ).analyze();
  expect(report.verdict).toBe('healthy');
});
