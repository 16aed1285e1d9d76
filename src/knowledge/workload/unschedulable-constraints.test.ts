import { expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';
import { anObject, aSite, aSiteRefusing, CART, HOSTNAME, OF_CART, REQUIRED } from '../../../test/support/placement.ts';
import { anUnscheduledPod } from '../../../test/support/pods.ts';

const ID = 'workload/unschedulable-constraints';
const AVOIDS = "0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules.";

test.each([
  [
    "3 node(s) didn't match Pod's node affinity/selector. preemption: 0/3 nodes are available: 3 Insufficient cpu.",
    'selector',
    'high',
  ],
  ['3 node(s) had untolerated taint {team: blue}.', 'taint', 'high'],
  ['3 node(s) had volume node affinity conflict.', 'volume-zone', 'high'],
  ['3 node(s) had untolerated taint {node.kubernetes.io/network-unavailable: }.', 'node-state', 'low'],
])('%s', async (reasons, variant, confidence) => {
  const report = await anUnscheduledPod(`0/3 nodes are available: ${reasons}`).analyze();
  expect(report.only(ID)).toMatchObject({ variant, confidence });
});

test.each([
  ['11:57', 'benign'],
  ['11:20', 'cause'],
])('the extra replica of a rollout begun at %s is %s', async (since, role) => {
  const ownerReferences = [{ kind: 'Deployment', name: 'cart' }];
  const conditions = [condition('PodScheduled', 'False', since, 'Unschedulable', AVOIDS)];
  const report = await aCluster()
    .object({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'shop', name: 'cart' } })
    .pod('shop/cart-6b9d7f5c84-h4wzn', 'a', { metadata: { ownerReferences } })
    .pod('shop/cart-7f48cd6b97-9pl2x', undefined, {
      metadata: { ownerReferences, creationTimestamp: at(since) },
      status: { phase: 'Pending', conditions, containerStatuses: [] },
    })
    .analyze();
  expect(report.only(ID).role).toBe(role);
});

const MASTER = '1 node(s) were unschedulable';
const UNSELECTED = "node(s) didn't match Pod's node affinity/selector";
const SHUNNED = `${MASTER}, 2 node(s) didn't match pod anti-affinity rules`;
const BATCH = { spec: { taints: [{ key: 'team', value: 'batch', effect: 'NoSchedule' }] } };
const inZone = (zone) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }] }],
});
const near = (type, app) => ({
  affinity: { [type]: { [REQUIRED]: [{ labelSelector: { matchLabels: { app } }, topologyKey: HOSTNAME }] } },
});
const listening = { containers: [{ name: 'main', ports: [{ containerPort: 80, hostPort: 9100 }] }] };
const withAgents = (cluster, ...nodes) =>
  nodes.reduce(
    (all, node) => all.pod(`shop/agent-${node}`, node, { metadata: { labels: { app: 'agent' } }, spec: listening }),
    cluster,
  );
const overRacks = {
  topologySpreadConstraints: [{ topologyKey: 'rack', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
};

test.each([
  {
    when: 'a selector fits no node, one of which is cordoned',
    cluster: aSiteRefusing(`2 node(s) were unschedulable, 1 ${UNSELECTED}`, { nodeSelector: { disk: 'nvme' } }).node(
      'b',
      { spec: { unschedulable: true } },
    ),
    defect: { type: 'node-selector', field: 'spec.template.spec.nodeSelector.disk', found: 'disk=nvme' },
  },
  {
    when: 'the selector fits and the affinity does not',
    cluster: aSiteRefusing(`${MASTER}, 2 ${UNSELECTED}`, {
      nodeSelector: { disk: 'ssd' },
      affinity: { nodeAffinity: { [REQUIRED]: inZone('c') } },
    }),
    defect: { type: 'node-affinity', found: 'zone=c' },
  },
  {
    when: 'the one node that the selector fits is tainted',
    cluster: aSiteRefusing(`${MASTER}, 1 node(s) had untolerated taint(s), 1 ${UNSELECTED}`, {
      nodeSelector: { disk: 'ssd' },
    }).node('a', BATCH),
    defect: { type: 'taint', remedy: 'oc adm taint node a team=batch:NoSchedule-' },
  },
  {
    when: 'the one node that the selector fits is cordoned',
    cluster: aSiteRefusing(`2 node(s) were unschedulable, 1 ${UNSELECTED}`, { nodeSelector: { disk: 'ssd' } }).node(
      'a',
      { spec: { unschedulable: true } },
    ),
    defect: { type: 'cordon', remedy: 'oc adm uncordon a' },
  },
  {
    when: 'the worker that it ran on is tainted, and the other was cordoned before',
    cluster: aSiteRefusing('2 node(s) were unschedulable, 1 node(s) had untolerated taint(s)')
      .node('a', BATCH)
      .node('b', { spec: { unschedulable: true } })
      .event(
        'Pod/shop/cart-6b9d7f5c84-h4wzn',
        '11:20',
        'Scheduled',
        'Successfully assigned shop/cart-6b9d7f5c84-h4wzn to a',
      ),
    defect: { type: 'taint' },
  },
  {
    when: 'it shuns a pod that is on each worker',
    cluster: withAgents(aSiteRefusing(SHUNNED, near('podAntiAffinity', 'agent')), 'a', 'b'),
    defect: { type: 'pod-anti-affinity', found: `app=agent per ${HOSTNAME}` },
  },
  {
    when: 'the only worker without that pod is cordoned',
    cluster: withAgents(
      aSiteRefusing(
        "2 node(s) were unschedulable, 1 node(s) didn't match pod anti-affinity rules",
        near('podAntiAffinity', 'agent'),
      ),
      'a',
    ).node('b', { spec: { unschedulable: true } }),
    defect: { type: 'cordon', found: 'b is cordoned' },
  },
  {
    when: 'the only worker without that pod is set aside for other work',
    cluster: withAgents(
      aSiteRefusing(
        `${MASTER}, 1 node(s) had untolerated taint(s), 1 node(s) didn't match pod anti-affinity rules`,
        near('podAntiAffinity', 'agent'),
      ),
      'a',
    ).node('b', BATCH),
    defect: { type: 'pod-anti-affinity' },
  },
  {
    when: 'it must run beside a pod that does not exist',
    cluster: aSiteRefusing(`${MASTER}, 2 node(s) didn't match pod affinity rules`, near('podAffinity', 'cache')),
    defect: { type: 'pod-affinity', found: `app=cache per ${HOSTNAME}` },
  },
  {
    when: 'its host port is taken',
    cluster: withAgents(
      aSiteRefusing(`${MASTER}, 2 node(s) didn't have free ports for the requested pod ports`, listening),
      'a',
      'b',
    ),
    defect: { type: 'host-port', found: '9100' },
  },
  {
    when: 'its rollout spreads over a label that no node has',
    cluster: aSiteRefusing(
      `${MASTER}, 2 node(s) didn't match pod topology spread constraints (missing required label)`,
      overRacks,
    ).pod('shop/cart-6b9d7f5c84-h4wzn', 'a', { metadata: OF_CART }),
    defect: { type: 'topology-spread', found: 'rack' },
  },
])('$defect.type, when $when', async ({ cluster, defect }) => {
  const report = await cluster
    .event(
      'Pod/shop/cart-5d4f8b7c96-x2v7q',
      '11:50',
      'FailedScheduling',
      '0/3 nodes are available: 3 Insufficient cpu.',
    )
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({ confidence: 'high', defect: { object: CART, ...defect } });
});

test('a volume out of reach is a defect of its claim', async () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const report = await aSiteRefusing(`${MASTER}, 2 node(s) didn't match PersistentVolume's node affinity`, { volumes })
    .object(
      anObject('v1', 'PersistentVolumeClaim', 'shop/data', { spec: { volumeName: 'pv1' }, status: { phase: 'Bound' } }),
    )
    .object(anObject('v1', 'PersistentVolume', 'pv1', { spec: { nodeAffinity: { required: inZone('c') } } }))
    .analyze();
  expect(report.only(ID).defect).toMatchObject({ type: 'volume-topology', object: { name: 'data' }, found: 'zone=c' });
});

test.each([
  ['is leaving', { deletionTimestamp: at('11:59') }, 'benign'],
  ['stays', {}, 'cause'],
])('a rollout whose old pod %s', async (_, metadata, role) => {
  const report = await aSiteRefusing(SHUNNED, near('podAntiAffinity', 'cart'))
    .pod('shop/cart-6b9d7f5c84-h4wzn', 'a', { metadata: { ...OF_CART, ...metadata } })
    .pod('shop/cart-6b9d7f5c84-k8tvq', 'b', { metadata: OF_CART })
    .analyze();
  expect(report.only(ID).role).toBe(role);
});

test('a reason that is not known is quoted', async () => {
  const finding = (await aSiteRefusing(`${MASTER}, 2 node(s) have no licence left`).analyze()).only(ID);
  expect(finding.title).toContain('2 node(s) have no licence left');
  expect(finding.defect).toBeUndefined();
});

test.each(['pod affinity', 'pod anti-affinity'])(
  'a %s that `describe` hides is not put down to a cordon',
  async (rule) => {
    const message = `0/3 nodes are available: 2 node(s) were unschedulable, 1 node(s) didn't match ${rule} rules.`;
    const pod = [
      '$ kubectl describe pod cart-0',
      'Name:             cart-0',
      'Namespace:        web',
      'Node:             <none>',
      'Status:           Pending',
      'Node-Selectors:   <none>',
      'Tolerations:      <none>',
      'Events:',
      '  Type     Reason            Age   From               Message',
      '  ----     ------            ----  ----               -------',
      `  Warning  FailedScheduling  5m    default-scheduler  ${message}`,
    ];
    const cluster = aSite()
      .node('b', { spec: { unschedulable: true } })
      .file('pod.txt', pod.join('\n'));
    expect((await cluster.analyze()).only(ID).defect.type).toBe(rule.replace(' ', '-'));
  },
);

test('a table of nodes is enough to discount a cordoned control plane', async () => {
  const report = await aPaste(
    '$ kubectl get nodes',
    'NAME   STATUS                     ROLES           AGE   VERSION',
    'm      Ready,SchedulingDisabled   control-plane   90d   v1.29.1',
    'w-1    Ready                      <none>          90d   v1.29.1',
    '$ kubectl get events',
    'LAST SEEN   TYPE      REASON             OBJECT       MESSAGE',
    `2m          Warning   FailedScheduling   pod/cart-0   0/2 nodes are available: ${MASTER}, 1 ${UNSELECTED}.`,
  ).analyze();
  expect(report.only(ID).variant).toBe('selector');
});

test.each([
  ['11:57', 'benign'],
  ['11:00', 'symptom'],
])('a pod that waits for a node created at %s is %s', async (created, role) => {
  const conditions = [condition('Ready', 'False', created, 'KubeletNotReady', 'CSINode is not yet initialized')];
  const report = await aSiteRefusing(
    `${MASTER}, 1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }, 1 ${UNSELECTED}`,
    { nodeSelector: { disk: 'ssd' } },
  )
    .node('a', { metadata: { creationTimestamp: at(created) }, status: { conditions } })
    .analyze();
  expect(report.only(ID).role).toBe(role);
});

test.each([
  { when: 'the volume is in a zone with no node', zone: 'c', variant: 'volume-zone', role: 'cause' },
  { when: 'nothing else is in the way', zone: undefined, variant: 'outdated', role: 'symptom' },
])('a refusal over a claim that is bound now is not repeated, when $when', async ({ zone, variant, role }) => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const report = await aSiteRefusing('pod has unbound immediate PersistentVolumeClaims', { volumes })
    .object(
      anObject('v1', 'PersistentVolumeClaim', 'shop/data', { spec: { volumeName: 'pv1' }, status: { phase: 'Bound' } }),
    )
    .object(
      anObject('v1', 'PersistentVolume', 'pv1', { spec: zone ? { nodeAffinity: { required: inZone(zone) } } : {} }),
    )
    .analyze();
  const finding = report.only(ID);
  expect(finding).toMatchObject({ variant, role });
  expect(finding.defect?.type).toBe(zone && 'volume-topology');
  expect(finding.title + finding.explanation).not.toMatch(/not bound|unbound/);
  expect(report.all('storage/pvc-unbound')).toEqual([]);
});

test('a claim that is being deleted is still bound, and still in the way', async () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const report = await aSiteRefusing('persistentvolumeclaim "data" is being deleted', { volumes })
    .object(anObject('v1', 'PersistentVolumeClaim', 'shop/data', { status: { phase: 'Bound' } }))
    .analyze();
  expect(report.only(ID).variant).toBe('claim');
});
