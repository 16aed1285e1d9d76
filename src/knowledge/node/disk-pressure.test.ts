import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';

const ID = 'node/disk-pressure';

test.each([
  'write /var/lib/containers/storage/overlay/1f/link: no space left on device',
  'E0304 10:00:00.000000 1 a.go:1] eviction manager: attempting to reclaim nodefs',
  '/dev/sda4       120G  120G   20K 100% /sysroot',
])('%s is a full node', async (line) => {
  expect((await aPaste(line).analyze()).only(ID).role).toBe('cause');
});

test.each([
  'inotify_add_watch /var/lib/kubelet/pods: no space left on device',
  'could not write to file "/data/wal": No space left on device',
  'write /var/lib/kubelet/pods/1f/volumes/kubernetes.io~csi/pvc-1/mount/a: no space left on device',
  'Node w-1 status is now: NodeHasNoDiskPressure',
  '/dev/loop0       64M   64M     0 100% /',
])('%s is not', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});

test('an evicted pod that lingers does not keep the pressure active', async () => {
  const status = { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: ephemeral-storage.' };
  const report = await aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'True'), condition('DiskPressure', 'False')] } })
    .pod('shop/cart', 'w-1', { status })
    .analyze();
  expect(report.only(ID)).toMatchObject({ status: 'recovered', measurements: { evictedPods: 1 } });
});

test('it explains the node that then goes NotReady', async () => {
  const conditions = [
    condition('Ready', 'False', '11:10'),
    condition('DiskPressure', 'True', '11:00', 'KubeletHasDiskPressure', 'kubelet has disk pressure'),
  ];
  const report = await aCluster().node('w-1', { status: { conditions } }).analyze();
  expect(report.causesOf(report.only('node/not-ready'))).toEqual([ID]);
});

test('the taint alone shows it', async () => {
  const report = await aPaste(
    '$ kubectl describe node w-1',
    'Name:     w-1',
    'Roles:    <none>',
    'Taints:   node.kubernetes.io/disk-pressure:NoSchedule',
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', entities: [{ name: 'w-1' }] });
});
