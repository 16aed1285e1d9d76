import { expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';

const ID = 'operator/olm-install-failed';
const olm = (kind: string, name: string, rest: object, namespace = 'addons') => ({
  apiVersion: 'operators.coreos.com/v1alpha1',
  kind,
  metadata: { name, namespace },
  ...rest,
});
const csv = (phase: string, since: string, reason = 'RequirementsNotMet') =>
  olm('ClusterServiceVersion', 'widgets.v1.2.0', {
    status: { phase, reason, message: 'not all requirements were found', lastTransitionTime: at(since) },
  });
const failedPlan = olm('InstallPlan', 'install-x7k2p', {
  spec: { clusterServiceVersionNames: ['widgets.v1.2.0'] },
  status: {
    phase: 'Failed',
    conditions: [condition('Installed', 'False', '11:58', 'InstallComponentFailed', 'error creating role r: invalid')],
  },
});

test("a failed plan and its waiting CSV are one add-on's fault, told in the plan's words", async () => {
  const finding = (await aCluster().object(failedPlan).object(csv('Pending', '11:58')).analyze()).only(ID);
  expect(finding).toMatchObject({ role: 'cause', status: 'active', component: 'Add-on operator / widgets' });
  expect(finding.evidence[0]?.text).toContain('error creating role');
});

test.each([
  { when: 'a CSV has waited two minutes', objects: [csv('Installing', '11:58')], found: 0 },
  { when: 'a CSV has waited an hour', objects: [csv('Pending', '11:00')], found: 1 },
  { when: 'the waiting CSV is a copy', objects: [csv('Pending', '11:00', 'Copied')], found: 0 },
  { when: 'a later plan succeeded', objects: [failedPlan, csv('Succeeded', '11:59', 'InstallSucceeded')], found: 0 },
  {
    when: 'a failure type is False',
    objects: [olm('Subscription', 's', { status: { conditions: [condition('ResolutionFailed', 'False')] } })],
    found: 0,
  },
])('$found findings when $when', async ({ objects, found }) => {
  const report = await objects.reduce((cluster, object) => cluster.object(object), aCluster()).analyze();
  expect(report.all(ID)).toHaveLength(found);
});

test.each([
  ['constraints not satisfiable: no operators found in package widgets', 'resolution'],
  ['no operator group found that is managing this namespace', 'operator-group'],
  ['bundle unpacking failed. Reason: DeadlineExceeded', 'unpack'],
  ['error using catalog shop (in namespace olm): failed to list bundles', 'catalog'],
])('a pasted "%s" is the variant %s', async (message, variant) => {
  const report = await aPaste(
    `E0304 10:00:00.000000       1 queueinformer_operator.go:290] sync "addons" failed: ${message}`,
  ).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', variant });
});
