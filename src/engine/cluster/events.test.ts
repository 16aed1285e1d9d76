import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const ROW = '5s          Warning   FailedScheduling   pod/store-0   0/2 nodes are available: 2 Insufficient cpu.';
const table = (...rows: string[]) => [
  '$ kubectl get events -n shop',
  'LAST SEEN   TYPE      REASON             OBJECT        MESSAGE',
  ...rows,
];

test.each([
  { when: 'one table has two equal rows', lines: table(ROW, ROW), events: 2 },
  { when: 'a row is printed again', lines: [...table(ROW), ...table(ROW)], events: 1 },
  { when: 'two equal rows are printed again', lines: [...table(ROW, ROW), ...table(ROW, ROW)], events: 2 },
])('$events events, when $when', async ({ lines, events }) => {
  expect((await aPaste(...lines).cluster()).events()).toHaveLength(events);
});
