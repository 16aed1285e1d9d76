import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';

const ID = 'operator/rollout-in-progress';
const revisionSince = (since: string) =>
  aCluster().operator(
    'kube-apiserver',
    condition('Progressing', 'True', since, 'NodeInstaller', '1 node is at revision 8; 2 nodes are at revision 7'),
  );

test('a revision in its first minutes is expected, and is an activity', async () => {
  const report = await revisionSince('11:55').analyze();
  expect(report.only(ID)).toMatchObject({ role: 'benign', status: 'active' });
  expect(report.verdict).toBe('healthy');
  expect((await revisionSince('11:55').cluster()).activities('revision')).toMatchObject([{ end: undefined }]);
});

test('one that has stood for two hours is not in progress', async () => {
  const report = await revisionSince('10:00').analyze();
  expect(report.findings.map(({ id }) => id)).toEqual(['operator/progressing-stuck']);
});
