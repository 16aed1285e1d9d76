import { expect, test } from 'vitest';
import { aCluster, aPaste, condition } from '../../../test/support/cluster.ts';
import { degradedPeriod, ONE_REPLICA } from '../../../test/support/operators.ts';

const ID = 'operator/degraded';

test('a period longer than a reboot should take is reported with its length', async () => {
  const report = await degradedPeriod(
    aCluster().operator('openshift-apiserver'),
    'openshift-apiserver',
    '10:00',
    '10:25',
  ).analyze();
  expect(report.only(ID)).toMatchObject({
    role: 'symptom',
    status: 'recovered',
    measurements: { longestSeconds: 1500 },
  });
  expect(report.only(ID).explanation).toContain('longer than the 15 min');
  expect(report.verdict).toBe('recovered');
});

test('a period inside the installation is expected', async () => {
  const report = await degradedPeriod(aCluster().installed('09:00', '09:40'), 'etcd', '09:10', '09:30').analyze();
  expect(report.only(ID).role).toBe('benign');
  expect(report.verdict).toBe('healthy');
});

test('a change of message alone is no period', async () => {
  const changed = 'Status for clusteroperator/etcd changed: Degraded message changed from "" to "x"';
  const report = await aCluster()
    .operator('etcd')
    .event('Deployment/a/b', '10:00', 'OperatorStatusChanged', changed)
    .analyze();
  expect(report.all(ID)).toEqual([]);
});

test.each([
  { message: ONE_REPLICA, role: 'symptom', verdict: 'inconclusive' },
  {
    message: 'OAuthConfigDegraded: identity provider "corp" has an invalid issuer URL',
    role: 'cause',
    verdict: 'fault',
  },
])('with nothing deeper, "$message" makes it a $role', async ({ message, role, verdict }) => {
  const report = await aCluster()
    .operator('authentication', condition('Degraded', 'True', '11:00', 'Error', message))
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, status: 'active', end: null, measurements: { longestSeconds: 3600 } });
  expect(report.verdict).toBe(verdict);
});

test.each([
  { namespace: 'openshift-console', causes: ['workload/crash-loop'] },
  { namespace: 'shop', causes: [] },
])('a crash loop in $namespace explains the console operator: $causes', async ({ namespace, causes }) => {
  const report = await aCluster()
    .nodes('a')
    .crashingPod(`${namespace}/web`, 'a', '11:00')
    .operator('console', condition('Available', 'False', '11:02', 'NoReplicas', '0 replicas available'))
    .analyze();
  expect(report.causesOf(report.only(ID))).toEqual(causes);
});

test('an operator that needs another is its symptom', async () => {
  const report = await aPaste(
    '$ oc get co',
    'NAME      VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE',
    'console   4.16.3    False       False         True       20m',
    'ingress   4.16.3    False       False         True       22m',
  ).analyze();
  const [ingress, console] = ['ingress', 'console'].map((name) =>
    report.all(ID).find(({ entities }) => entities[0]?.name === name),
  );
  expect(console?.causedBy).toEqual([ingress?.key]);
  expect(report.verdict).toBe('inconclusive');
});

test.each([
  [
    'Mar 04 10:00:00.000 E clusteroperator/dns changed Degraded to True: X: y',
    'Mar 04 10:02:30.000 W clusteroperator/dns changed Degraded to False',
  ],
  ['Mar 04 10:00:00.000 - 150s  E clusteroperator/dns condition/Degraded reason/X status/True y', ''],
])('times a period from the CI monitor: %s', async (...lines) => {
  expect((await aPaste(...lines).analyze()).only(ID).measurements.longestSeconds).toBe(150);
});

test.each([
  { since: '25m', role: 'benign' },
  { since: '2h40m', role: 'symptom' },
])('a Degraded row of the API server, $since into an update, is $role', async ({ since, role }) => {
  const report = await aPaste(
    '$ oc get clusterversion',
    'NAME      VERSION   AVAILABLE   PROGRESSING   SINCE   STATUS',
    `version   4.7.1     True        True          ${since.padEnd(5)}   Working towards 4.7.2: 26% complete`,
    '$ oc get co',
    'NAME                  VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE',
    'openshift-apiserver   4.7.1     True        False         True       9d',
  ).analyze();
  expect(report.only('operator/degraded').role).toBe(role);
});

test('an operator may be called constructor', async () => {
  const report = await aCluster()
    .operator('constructor', condition('Degraded', 'True', '09:00'))
    .analyze();
  expect(report.only(ID).entities[0]).toEqual({ kind: 'ClusterOperator', name: 'constructor' });
});
