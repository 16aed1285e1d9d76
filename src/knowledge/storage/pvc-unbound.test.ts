import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { anUnscheduledPod, MOUNTS_CLAIM, pastedEvents, UNTIL_NOW } from '../../../test/support/pods.ts';

const ID = 'storage/pvc-unbound';
const UNBOUND = '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.';
const claim = (phase: string) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { namespace: 'shop', name: 'data' },
  status: { phase },
});
const CLAIM = 'PersistentVolumeClaim/shop/data';

test('explains why its pod is not scheduled', async () => {
  const report = await anUnscheduledPod(UNBOUND, MOUNTS_CLAIM)
    .object(claim('Pending'))
    .event(CLAIM, UNTIL_NOW, 'ProvisioningFailed', 'storageclass.storage.k8s.io "fast" not found')
    .analyze();
  expect(report.only(ID)).toMatchObject({ variant: 'no-class', entities: [{ name: 'data' }] });
  expect(report.causes).toEqual([ID]);
  expect(report.causesOf(report.only('workload/unschedulable-constraints'))).toEqual([ID]);
});

test("the scheduler's word is enough", async () => {
  expect(
    (await pastedEvents(`1m (x9 over 20m)|Warning|FailedScheduling|pod/cart-0|${UNBOUND}`).analyze()).causes,
  ).toEqual([ID]);
});

test('a claim that waits for a pod which has no room is not the cause', async () => {
  const report = await anUnscheduledPod('0/3 nodes are available: 3 Insufficient cpu.', MOUNTS_CLAIM)
    .object(claim('Pending'))
    .event(CLAIM, UNTIL_NOW, 'WaitForFirstConsumer', 'waiting for first consumer to be created before binding')
    .analyze();
  expect(report.causes).toEqual(['workload/unschedulable-resources']);
});

test('is harmless once bound', async () => {
  const report = await aCluster()
    .object(claim('Bound'))
    .event(CLAIM, '11:58', 'ProvisioningFailed', 'failed to provision volume with StorageClass "fast": busy')
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});
