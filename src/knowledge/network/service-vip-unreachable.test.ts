import { expect, test } from 'vitest';
import { aCluster, aPaste, every } from '../../../test/support/cluster.ts';

const ID = 'network/service-vip-unreachable';
const failure = (reason) =>
  `failed to list: Get "https://172.30.0.1:443/api/v1/pods": dial tcp 172.30.0.1:443: ${reason}`;

function failingOn(nodes, reason = 'i/o timeout') {
  const cluster = aCluster()
    .nodes('a', 'b', 'c')
    .pod('infra/agent', 'a', { spec: { hostNetwork: true } });
  for (const [index, node] of nodes.entries()) {
    cluster.crashingPod(`shop/app${index}`, node, '11:30');
    cluster.log(`shop/app${index}/main/previous`, every(30, '11:30', '11:58'), failure(reason));
  }
  return cluster;
}

test('pods that fail on one node point at its datapath, and explain their restarts', async () => {
  const report = await failingOn(['a', 'a']).analyze();
  expect(report.only(ID)).toMatchObject({
    role: 'symptom',
    variant: 'one-node',
    confidence: 'high',
    measurements: { failingPods: 2, healthyHostNetworkPods: 1 },
  });
  expect(report.all('workload/crash-loop').map(report.causesOf)).toEqual([[ID], [ID]]);
});

test.each([
  { nodes: ['a', 'b', 'c'], reason: 'i/o timeout', variant: 'many-nodes' },
  { nodes: ['a', 'a'], reason: 'connect: connection refused', variant: 'refused' },
])('$reason on $nodes points at the backends', async ({ nodes, reason, variant }) => {
  const report = await failingOn(nodes, reason).analyze();
  expect(report.only(ID)).toMatchObject({ variant, entities: [{ kind: 'Service', name: 'kubernetes' }] });
});

test('a stray refusal in a healthy pod is benign', async () => {
  const cluster = aCluster()
    .nodes('a')
    .pod('shop/app', 'a')
    .log('shop/app', '11:59:50', failure('connect: connection refused'));
  expect((await cluster.analyze()).only(ID).role).toBe('benign');
});

test('a timeout to an outside host is not about a Service', async () => {
  expect((await aPaste('Get "https://a.test/": dial tcp 203.0.113.1:443: i/o timeout').analyze()).all(ID)).toEqual([]);
});

test('a failing connectivity check names the node from which it is made', async () => {
  const metadata = { name: 'source-to-api', namespace: 'checks', ownerReferences: [{ kind: 'Node', name: 'a' }] };
  const status = { conditions: [{ type: 'Reachable', status: 'False', message: failure('i/o timeout') }] };
  const check = {
    apiVersion: 'controlplane.operator.openshift.io/v1alpha1',
    kind: 'PodNetworkConnectivityCheck',
    metadata,
    status,
  };
  const report = await aCluster().nodes('a', 'b').object(check).analyze();
  expect(report.only(ID)).toMatchObject({ variant: 'one-node', entities: [{ name: 'a' }] });
});
