import { expect, test } from 'vitest';
import { aCluster, at, condition } from '../../../test/support/cluster.ts';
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
