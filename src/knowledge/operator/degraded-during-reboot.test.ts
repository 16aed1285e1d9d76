import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { degradedPeriod, ONE_REPLICA, plannedReboot } from '../../../test/support/operators.ts';

const TWO_REPLICAS = ONE_REPLICA.replace('1 of', '2 of');

test.each([
  {
    when: 'it lies inside the reboot',
    node: 'master-0',
    from: '10:01',
    to: '10:07',
    message: ONE_REPLICA,
    planned: true,
  },
  {
    when: 'it outlasts the reboot',
    node: 'master-0',
    from: '10:01',
    to: '10:30',
    message: ONE_REPLICA,
    planned: false,
  },
  { when: 'it began before', node: 'master-0', from: '09:55', to: '10:07', message: ONE_REPLICA, planned: false },
  {
    when: 'two replicas are down',
    node: 'master-0',
    from: '10:01',
    to: '10:07',
    message: TWO_REPLICAS,
    planned: false,
  },
  {
    when: 'only a worker rebooted',
    node: 'worker-0',
    from: '10:01',
    to: '10:07',
    message: ONE_REPLICA,
    planned: false,
  },
])('planned: $planned, when $when', async ({ node, from, to, message, planned }) => {
  const cluster = plannedReboot(aCluster().nodes('master-0', 'master-1', 'worker-0'), node, '10:00', '10:06');
  const report = await degradedPeriod(cluster, 'openshift-apiserver', from, to, message).analyze();
  const found = report.findings
    .filter(({ id }) => id.startsWith('operator/degraded'))
    .map(({ id, role }) => `${role} ${id}`);
  expect(found).toEqual([planned ? 'benign operator/degraded-during-reboot' : 'symptom operator/degraded']);
});

test('one period may span reboots in a row', async () => {
  const cluster = aCluster().nodes('master-0', 'master-1', 'master-2');
  plannedReboot(cluster, 'master-0', '10:00', '10:06');
  plannedReboot(cluster, 'master-1', '10:07', '10:13');
  plannedReboot(cluster, 'master-2', '10:14', '10:20');
  const report = await degradedPeriod(cluster, 'openshift-apiserver', '10:01', '10:21').analyze();
  expect(report.only('operator/degraded-during-reboot').measurements.longestSeconds).toBe(1200);
  expect(report.verdict).toBe('healthy');
});
