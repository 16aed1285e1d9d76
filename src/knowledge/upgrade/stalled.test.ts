import { expect, test } from 'vitest';
import { aPaste, condition, someFiles } from '../../../test/support/cluster.ts';
import { updating } from '../../../test/support/operators.ts';

const ID = 'upgrade/stalled';
const failingSince = (since: string) =>
  updating(
    '10:00',
    condition(
      'Progressing',
      'True',
      '10:00',
      'ClusterOperatorDegraded',
      'Unable to apply 4.16.5: the cluster operator dns is degraded',
    ),
    condition('Failing', 'True', since, 'ClusterOperatorDegraded', 'Cluster operator dns is degraded'),
  );

test.each([
  { operator: 'dns', causes: ['operator/degraded'] },
  { operator: 'insights', causes: [] },
])('only the operator that it names explains it: $operator', async ({ operator, causes }) => {
  const report = await failingSince('10:50')
    .operator(operator, condition('Degraded', 'True', '10:30', 'X', '1 pod is unavailable'))
    .analyze();
  expect(report.only(ID).title).toBe('The update to 4.16.5 is held up by dns');
  expect(report.causesOf(report.only(ID))).toEqual(causes);
});

test('failing for three minutes is common', async () => {
  expect((await failingSince('11:57').analyze()).only(ID).role).toBe('benign');
});

test('an installer that gave up is harm without a cause', async () => {
  const report = await aPaste(
    'level=error msg=failed to initialize the cluster: Cluster operators console, ingress are not available',
  ).analyze();
  expect(report.only(ID).title).toBe('The installation is held up by console and ingress');
  expect(report.verdict).toBe('inconclusive');
});

test.each([
  { last: 'Waiting for CEO to finish...', verdict: 'inconclusive' },
  { last: 'bootkube.service complete', verdict: 'healthy' },
])('a log bundle whose bootkube ends with $last is $verdict', async ({ last, verdict }) => {
  const report = await someFiles({
    'log-bundle-1/bootstrap/journals/bootkube.log': `Mar 04 10:00:00 boot bootkube.sh[15]: ${last}\n`,
  }).analyze();
  expect(report.verdict).toBe(verdict);
});
