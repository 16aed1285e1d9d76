import { expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';

const ID = 'node/not-ready';
const SILENT = 'Kubelet stopped posting node status.';
const silentSince = (clock: string) => ({
  status: { conditions: [condition('Ready', 'Unknown', clock, 'NodeStatusUnknown', SILENT)] },
});

test('a silent node is the cause when nothing deeper shows', async () => {
  const report = await aCluster().nodes('w-1').node('w-2', silentSince('11:00')).analyze();
  expect(report.only(ID)).toMatchObject({
    role: 'cause',
    status: 'active',
    confidence: 'medium',
    variant: 'silent',
    measurements: { durationSeconds: 3600 },
  });
  expect(report.cluster.nodes).toMatchObject([
    { name: 'w-1', ready: true },
    { name: 'w-2', ready: false },
  ]);
});

test('when every node is silent, none is the cause', async () => {
  const report = await aCluster()
    .node('a', silentSince('11:00'))
    .node('b', silentSince('11:00'))
    .node('c', silentSince('11:00'))
    .analyze();
  expect(report.all(ID).map(({ role }) => role)).toEqual(['symptom']);
});

test.each([
  { reboot: '11:55', down: '11:56', role: 'benign' },
  { reboot: '11:00', down: '11:01', role: 'cause' },
])('a node that has been rebooting since $reboot is $role', async ({ reboot, down, role }) => {
  const input = aCluster()
    .node('w-1', silentSince(down))
    .event('Node/w-1', reboot, 'Reboot', 'Node will reboot into config rendered-worker-1f');
  expect((await input.analyze()).only(ID).role).toBe(role);
});

test.each([
  { age: '40s', role: 'benign' },
  { age: '12d', role: 'cause' },
])('a NotReady row of age $age is $role', async ({ age, role }) => {
  const report = await aPaste(
    'NAME   STATUS     ROLES    AGE   VERSION',
    `w-1    NotReady   worker   ${age}   v1.29.1`,
  ).analyze();
  expect(report.only(ID).role).toBe(role);
});

test('a past outage is recovered, and is on the timeline', async () => {
  const report = await aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'True', '10:09')] } })
    .event('Node/w-1', '10:00', 'NodeNotReady', 'Node w-1 status is now: NodeNotReady')
    .analyze({ timeline: true });
  expect(report.verdict).toBe('recovered');
  expect(report.only(ID).measurements.durationSeconds).toBe(540);
  expect(report.timeline).toMatchObject([{ lane: 'nodes', state: 'NotReady', level: 'error' }]);
});

test("a kubelet's first moment is no outage", async () => {
  const report = await aPaste(
    '"Node became not ready" node="w-1" condition={"message":"container runtime status check may not have completed yet"}',
  ).analyze();
  expect(report.all(ID)).toEqual([]);
});

test('an event that was counted many times is flapping, not one long outage', async () => {
  const report = await aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'True', '11:02')] } })
    .event('Node/w-1', ['09:00', '10:00', '11:00'], 'NodeNotReady', 'Node w-1 status is now: NodeNotReady')
    .analyze();
  expect(report.only(ID).measurements).toEqual({ durationSeconds: 120, outages: 3 });
});

test('of two NotReady nodes, the one that was not looked into is no second cause', async () => {
  const report = await aPaste(
    '$ kubectl get nodes',
    'NAME   STATUS     ROLES    AGE   VERSION',
    'w-1    NotReady   <none>   90d   v1.29.1',
    'w-2    NotReady   <none>   90d   v1.29.1',
    'Mar 04 10:00:00 w-1 kubelet[41]: failed to run Kubelet: running with swap on is not supported',
  ).analyze();
  expect(report.causes).toEqual(['node/kubelet-start-failed']);
  expect(report.all(ID)).toHaveLength(2);
});

test("a minute of NotReady at a kubelet's start is harmless", async () => {
  const report = await aPaste(
    '$ kubectl get events',
    'LAST SEEN   TYPE     REASON         OBJECT     MESSAGE',
    '20m         Normal   Starting       node/w-1   Starting kubelet.',
    '20m         Normal   NodeNotReady   node/w-1   Node w-1 status is now: NodeNotReady',
    '19m         Normal   NodeReady      node/w-1   Node w-1 status is now: NodeReady',
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test('nodes that went down together are one cause, whatever that does to their pods', async () => {
  const unready = { status: { conditions: [condition('Ready', 'False', '11:01')] } };
  const report = await aCluster()
    .nodes('w-1')
    .node('w-2', silentSince('11:00'))
    .node('w-3', silentSince('11:00:40'))
    .node('w-4', silentSince('09:00'))
    .pod('shop/cart-0', 'w-2', unready)
    .crashingPod('shop/web-0', 'w-3', '11:01')
    .analyze();
  expect(report.causes).toEqual([ID, ID]);
  expect(report.findings[0]).toMatchObject({
    title: '2 nodes went NotReady together: w-2 and w-3',
    defect: { type: 'kubelet-down' },
  });
});

const unitStatus = (unit: string, state: string) => [
  `root@w-1:~# systemctl status ${unit}`,
  `● ${unit}.service - ${unit}`,
  `     Loaded: loaded (/lib/systemd/system/${unit}.service; enabled; vendor preset: enabled)`,
  `     Active: ${state} since Tue 2025-03-04 11:58:00 UTC; 2min ago`,
];
const [DEAD, RUNNING] = ['inactive (dead)', 'active (running)'];

test.each([
  [[...unitStatus('kubelet', DEAD), ...unitStatus('containerd', RUNNING)], ['kubelet-down']],
  [[...unitStatus('kubelet', RUNNING), ...unitStatus('containerd', DEAD)], ['runtime-down']],
  [[...unitStatus('kubelet', RUNNING), ...unitStatus('docker', DEAD)], []],
  [[...unitStatus('kubelet', DEAD), ...unitStatus('kubelet', RUNNING)], []],
])('the states of units, case %#', async (lines, types) => {
  const causes = (await aPaste(...lines).analyze()).findings.filter(({ role }) => role === 'cause');
  expect(causes.map(({ defect }) => defect?.type)).toEqual(types);
});

test.each([
  ['11:58', 'benign'],
  ['11:20', 'cause'],
])('in an update, a master that only an operator reports as down since %s is %s', async (since, role) => {
  const history = [
    { state: 'Partial', version: '4.16.4', startedTime: at('11:10') },
    { state: 'Completed', version: '4.16.3', startedTime: at('08:00'), completionTime: at('08:30') },
  ];
  const message = `NodeControllerDegraded: The master nodes not ready: node "m-1" not ready because NodeStatusUnknown (${SILENT})`;
  const report = await aCluster()
    .object({
      apiVersion: 'config.openshift.io/v1',
      kind: 'ClusterVersion',
      metadata: { name: 'version' },
      status: { history },
    })
    .operator('kube-scheduler', condition('Degraded', 'True', since, 'NodeController_MasterNodesReady', message))
    .analyze();
  expect(report.only(ID).role).toBe(role);
});

test.each([
  { clocks: ['11:00', '11:05', '11:12'], titles: ['3 nodes went NotReady within 12 min: w-0, w-1 and w-2'] },
  { clocks: ['11:00', '11:05'], titles: [expect.stringMatching(/^w-1 is/), expect.stringMatching(/^w-0 is/)] },
  {
    clocks: ['10:00', '10:01', '11:00'],
    titles: [expect.stringMatching(/^2 nodes/), expect.stringMatching(/^w-2 is/)],
  },
])('nodes that fall in turn, at $clocks', async ({ clocks, titles }) => {
  const input = clocks.reduce(
    (all, clock, index) => all.node(`w-${index}`, silentSince(clock)),
    aCluster().nodes('up'),
  );
  expect((await input.analyze()).all(ID).map(({ title }) => title)).toEqual(titles);
});

test.each([
  { clocks: ['11:00', '11:14', '11:28'], others: [['w-1'], ['w-2']] },
  { clocks: ['11:00', '11:10', '11:20', '11:30'], others: [['w-1', 'w-2', 'w-3']] },
])("one kubelet's own fault does not explain the nodes that fall after it, at $clocks", async ({ clocks, others }) => {
  const report = await clocks
    .reduce((all, clock, index) => all.node(`w-${index}`, silentSince(clock)), aCluster().nodes('up'))
    .journal('w-0', 'kubelet', '11:00', 'failed to run Kubelet: running with swap on is not supported')
    .analyze();
  const nodesOf = (role: string) =>
    report.all(ID).flatMap((each) => (each.role === role ? [each.entities.map(({ name }) => name)] : []));
  expect(nodesOf('symptom')).toEqual([['w-0']]);
  expect(new Set(nodesOf('cause'))).toEqual(new Set(others));
});

test.each([
  { zone: 'b', isBlamed: true },
  { zone: undefined, isBlamed: false },
])('a zone is blamed only if there is another: $zone', async ({ zone, isBlamed }) => {
  const inZone = (name?: string) => ({ metadata: { labels: { 'topology.kubernetes.io/zone': name } } });
  const report = await aCluster()
    .node('up', inZone(zone))
    .node('w-1', { ...inZone('a'), ...silentSince('11:00') })
    .node('w-2', { ...inZone('a'), ...silentSince('11:00') })
    .analyze();
  expect(report.only(ID).explanation.includes('All are in zone a')).toBe(isBlamed);
});
