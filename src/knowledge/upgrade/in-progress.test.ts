import { expect, test } from 'vitest';
import { aPaste, condition } from '../../../test/support/cluster.ts';
import { degradedPeriod, updating } from '../../../test/support/operators.ts';

const WORKING = 'Working towards 4.16.5: 110 of 894 done (12% complete), waiting on etcd';
const workingSince = (since: string) => updating(since, condition('Progressing', 'True', since, 'Waiting', WORKING));

test.each([
  { since: '11:20', id: 'upgrade/in-progress', verdict: 'healthy' },
  { since: '06:00', id: 'upgrade/stalled', verdict: 'inconclusive' },
])('working since $since is $id at noon', async ({ since, id, verdict }) => {
  const report = await workingSince(since).analyze();
  expect(report.findings.map((finding) => finding.id)).toEqual([id]);
  expect(report).toMatchObject({ verdict, cluster: { version: '4.16.3' } });
});

test.each([
  { to: '11:34', role: 'benign' },
  { to: '11:55', role: 'symptom' },
])('a Degraded period from 11:30 to $to in it is $role', async ({ to, role }) => {
  const report = await degradedPeriod(workingSince('11:20'), 'etcd', '11:30', to).analyze();
  expect(report.only('operator/degraded').role).toBe(role);
});

test('a pasted table is enough', async () => {
  const report = await aPaste(
    '$ oc get clusterversion',
    'NAME      VERSION   AVAILABLE   PROGRESSING   SINCE   STATUS',
    `version   4.16.3    True        True          25m     ${WORKING}`,
  ).analyze();
  expect(report.only('upgrade/in-progress').role).toBe('benign');
  expect(report.verdict).toBe('healthy');
});
