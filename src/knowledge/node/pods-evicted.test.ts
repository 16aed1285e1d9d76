import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ID = 'node/pods-evicted';
const rows = (status: string) => [
  'NAME   READY   STATUS    RESTARTS   AGE',
  `db-0   0/1     ${status}   0          3h`,
];

test('an evicted row alone is harm without a cause', async () => {
  const report = await aPaste(...rows('Evicted')).analyze();
  expect([report.only(ID).role, report.verdict]).toEqual(['symptom', 'inconclusive']);
});

test('a pressure explains it', async () => {
  const report = await aPaste(...rows('Evicted'))
    .file('kubelet.log', 'eviction manager: attempting to reclaim memory\n')
    .analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['node/memory-pressure']);
});

test('a finished pod was not evicted', async () => {
  expect((await aPaste(...rows('Completed')).analyze()).all(ID)).toEqual([]);
});
