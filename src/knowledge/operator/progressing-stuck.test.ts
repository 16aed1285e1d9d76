import { expect, test } from 'vitest';
import { aCluster, condition, aPaste } from '../../../test/support/cluster.ts';

const ID = 'operator/progressing-stuck';
const progressingSince = (since: string, message = 'Have 5 available DNS pods, want 6.') =>
  aCluster().operator('dns', condition('Progressing', 'True', since, 'Reconciling', message));

test('an hour with one message is stuck', async () => {
  const report = await progressingSince('11:00').analyze();
  expect(report.only(ID)).toMatchObject({ role: 'symptom', measurements: { idleSeconds: 3600 } });
  expect(report.verdict).toBe('inconclusive');
});

test('a passed deadline is stuck at once', async () => {
  expect((await progressingSince('11:50', 'ProgressDeadlineExceeded').analyze()).all(ID)).toHaveLength(1);
});

test('an hour with a message that moves is not', async () => {
  const moved = 'Status for clusteroperator/dns changed: Progressing message changed from "Have 4" to "Have 5"';
  const report = await progressingSince('11:00')
    .event('Deployment/a/b', '11:50', 'OperatorStatusChanged', moved)
    .analyze();
  expect(report.all(ID)).toEqual([]);
});

test('its crashing pod explains it', async () => {
  const report = await progressingSince('11:00')
    .nodes('a')
    .crashingPod('openshift-dns/dns-default-x7k2p', 'a', '10:59')
    .analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['workload/crash-loop']);
});

test('in a table, waiting for a node that is down is no rollout', async () => {
  const report = await aPaste(
    '$ kubectl get nodes',
    'NAME   STATUS     ROLES    AGE   VERSION',
    'w-1    NotReady   <none>   90d   v1.29.1',
    'w-2    NotReady   <none>   90d   v1.29.1',
    '$ oc get co dns',
    'NAME   VERSION   AVAILABLE   PROGRESSING   DEGRADED   SINCE   MESSAGE',
    'dns    4.16.3    True        True          False      40d     Have 4 available DNS pods, want 6.',
  ).analyze();
  expect(report.causesOf(report.only(ID))).toContain('node/not-ready');
});
