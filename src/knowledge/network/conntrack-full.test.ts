import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';

const ID = 'network/conntrack-full';
const FULL = 'nf_conntrack: table full, dropping packet';

test.each([
  { last: '11:59:30', status: 'active', verdict: 'fault' },
  { last: '11:10', status: 'recovered', verdict: 'recovered' },
])('drops until $last are $status at noon', async ({ last, status, verdict }) => {
  const report = await aCluster().nodes('a', 'b').journal('a', 'kernel', last, FULL).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status, entities: [{ kind: 'Node', name: 'a' }] });
  expect(report.verdict).toBe(verdict);
});

test('a pasted dmesg names no node and is still a cause', async () => {
  const report = await aPaste(`[81234.512345] ${FULL}`).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'unknown', entities: [] });
});

test('sizing the table is no fault', async () => {
  const report = await aPaste(
    'I0304 10:00:00.000000       1 conntrack.go:52] Setting nf_conntrack_max to 131072',
  ).analyze();
  expect(report.findings).toEqual([]);
  expect(report.verdict).toBe('healthy');
});
