import { expect, test } from 'vitest';
import { aPaste } from '../../../../test/support/cluster.ts';

test.each([
  ['NotReady', 'False'],
  ['constructor', undefined],
])("a node's STATUS of %s gives Ready=%s", async (status, ready) => {
  const cluster = await aPaste(
    'NAME   STATUS        ROLES    AGE   VERSION',
    `oak    ${status.padEnd(14)}worker   3d    v1.30.1`,
  ).cluster();
  expect(cluster.all('Node').map((node) => node.at('status', 'conditions', 0, 'status'))).toEqual([ready]);
});
