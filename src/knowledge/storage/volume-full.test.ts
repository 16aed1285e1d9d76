import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { aPodThatDiesSaying } from '../../../test/support/pods.ts';

const ID = 'storage/volume-full';

test('names the claim and explains the crash loop', async () => {
  const report = await aPodThatDiesSaying('panic: write /data/wal/7: no space left on device').analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID).entities[0]).toMatchObject({ kind: 'PersistentVolumeClaim', name: 'data' });
});

test.each(['write /tmp/x: no space left on device', 'inotify_add_watch /data: no space left on device'])(
  '%s is not about the volume',
  async (line) => {
    expect((await aPodThatDiesSaying(line).analyze()).all(ID)).toEqual([]);
  },
);

test('df in the pod shows it', async () => {
  const report = await aPaste(
    '$ kubectl exec cart-0 -- df -h',
    'Filesystem  Size  Used Avail Use% Mounted on',
    '/dev/sdb     10G   10G     0 100% /store',
  ).analyze();
  expect(report.only(ID).title).toBe('The volume at /store is full');
});
