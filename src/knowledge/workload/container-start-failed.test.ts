import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';
import { aPodThatDiesSaying } from '../../../test/support/pods.ts';

const ID = 'workload/container-start-failed';
const NOT_FOUND = 'unable to start container process: exec: "serve": executable file not found in $PATH';

test.each([
  [
    'command-not-found',
    aCluster().crashingPod('shop/cart-0', 'a', '11:30', { reason: 'StartError', exitCode: 128, message: NOT_FOUND }),
  ],
  ['wrong-architecture', aPodThatDiesSaying('exec /cart: exec format error')],
])('%s explains the crash loop', async (variant, cluster) => {
  const report = await cluster.analyze();
  expect(report.only(ID)).toMatchObject({ variant, status: 'active' });
  expect(report.causes).toEqual([ID]);
});

test('a failed exec in a live container is not reported', async () => {
  expect((await aPaste(`OCI runtime exec failed: exec failed: ${NOT_FOUND}`).analyze()).all(ID)).toEqual([]);
});

test.each([
  'systemd[812]: backup.service: Failed at step EXEC spawning /usr/bin/backup: Exec format error',
  'systemd[812]: backup.service: Failed to execute /usr/bin/backup: Exec format error',
  'backup.sh[812]: /usr/bin/backup.sh: line 4: /usr/bin/tar: cannot execute binary file: Exec format error',
])("a host's own program is no container: %s", async (line) => {
  const report = await aPaste(`Mar 04 10:00:00 w-1 ${line}`).analyze();
  expect(report.all(ID)).toEqual([]);
  expect(report.findings.flatMap(({ next }) => next.map(({ command }) => command))).toContainEqual(
    expect.stringContaining('journalctl'),
  );
});
