import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';

const ID = 'node/unexpected-reboot';
const AFTER = ['-- Reboot --', 'Mar 04 10:04:00 w-1 kernel: Linux version 5.14.0'];

function rebooted() {
  return aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'True', '10:05')] } })
    .event('Node/w-1', '10:01', 'NodeNotReady', 'Node w-1 status is now: NodeNotReady')
    .event('Node/w-1', '10:04', 'Rebooted', 'Node w-1 has been rebooted, boot id: 1f');
}

test('a new boot id with no drain explains the outage', async () => {
  const report = await rebooted().analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'recovered', confidence: 'medium' });
  expect(report.causesOf(report.only('node/not-ready'))).toEqual([ID]);
});

test('after a drain it is planned', async () => {
  const report = await rebooted().event('Node/w-1', '09:58', 'Drain', 'Draining node to update config.').analyze();
  expect(report.all(ID)).toEqual([]);
  expect(report.verdict).toBe('healthy');
});

test.each([
  { last: 'kubelet[41]: SyncLoop (PLEG): event for pod', found: 1 },
  { last: 'systemd[1]: Stopped Kubernetes Kubelet.', found: 0 },
])('a boot marker after "$last"', async ({ last, found }) => {
  expect((await aPaste(`Mar 04 10:00:00 w-1 ${last}`, ...AFTER).analyze()).all(ID)).toHaveLength(found);
});

test('lockups before a panic are part of the crash', async () => {
  const report = await aPaste(
    '[8123.100000] watchdog: BUG: soft lockup - CPU#3 stuck for 23s! [java:41]',
    '[8124.100000] Kernel panic - not syncing: softlockup: hung tasks',
  ).analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ variant: 'panic', confidence: 'high' });
});
