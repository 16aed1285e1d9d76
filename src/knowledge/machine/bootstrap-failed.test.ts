import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'machine/bootstrap-failed';
const GAVE_UP = "error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster";

test('alone it is inconclusive, and asks for the journals', async () => {
  const report = await aPaste(GAVE_UP).analyze();
  expect(report.verdict).toBe('inconclusive');
  expect(report.only(ID).next[0].command).toContain('journalctl -u kubelet');
});

test('a kubelet that exits explains it', async () => {
  const report = await aPaste(
    GAVE_UP,
    'Mar 04 10:00:00 m-1 kubelet[41]: failed to run Kubelet: running with swap on is not supported',
  ).analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['node/kubelet-start-failed']);
});

test('an installer that is still waiting has not given up', async () => {
  const report = await aPaste('DEBUG Still waiting for Kubernetes API: EOF').analyze();
  expect(report.all(ID)).toEqual([]);
});

test("none of the installer's closing lines is an unknown error", async () => {
  const report = await aPaste(
    'ERROR Bootstrap failed to complete: timed out waiting for the condition',
    'ERROR Failed to wait for bootstrapping to complete. This error usually happens when there is a problem',
    'FATAL Bootstrap failed to complete',
  ).analyze();
  expect(report.findings.map(({ id }) => id)).toEqual([ID]);
});
