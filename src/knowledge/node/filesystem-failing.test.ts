import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';

const ID = 'node/filesystem-failing';

test('a filesystem that went read-only explains NotReady', async () => {
  const report = await aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'Unknown', '11:52')] } })
    .journal(
      'w-1',
      'kernel',
      '11:50',
      'I/O error, dev sda, sector 41',
      'EXT4-fs (sda1): Remounting filesystem read-only',
    )
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ variant: 'stopped', status: 'active' });
});

test.each([
  '[1.000000] blk_update_request: I/O error, dev fd0, sector 0',
  'open /etc/app/state: read-only file system',
  'open /var/lib/kubelet/pods/1f/volumes/kubernetes.io~secret/a: read-only file system',
])('%s is not a failing disk', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});
