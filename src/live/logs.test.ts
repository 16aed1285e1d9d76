import { expect, test } from 'vitest';
import { tempFolder } from '../../test/support/files.ts';
import { readCluster } from '../engine/analyze.ts';
import { podsByInterest } from './logs.ts';

function workload(namespace: string, name: string, { replicas = 1, ready = 'True', calls = '' } = {}) {
  const labels = { app: name };
  const spec = { containers: [{ name, env: [{ name: 'URL', value: calls }] }] };
  const ownerReferences = [{ kind: 'StatefulSet', name, controller: true }];
  return [
    { kind: 'StatefulSet', metadata: { name, namespace }, spec: { template: { metadata: { labels }, spec } } },
    { kind: 'Service', metadata: { name, namespace }, spec: { selector: labels, ports: [{ port: 80 }] } },
    ...Array.from({ length: replicas }, (_, n) => ({
      kind: 'Pod',
      metadata: { name: `${name}-${n}`, namespace, labels, ownerReferences, uid: `${name}${n}` },
      spec,
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready }] },
    })),
  ];
}

test('harmed pods come first, then what they call and what calls them, and no workload uses up the budget', async () => {
  const items = [
    ...workload('other', 'archive'),
    ...workload('shop', 'bystander'),
    ...workload('shop', 'web', { replicas: 2, calls: 'http://orders:80' }),
    ...workload('shop', 'orders', { replicas: 5, ready: 'False', calls: 'http://store.data.svc:80' }),
    ...workload('data', 'store'),
  ];
  const cluster = await readCluster([tempFolder({ 'all.json': JSON.stringify({ kind: 'List', items }) })]);
  expect(podsByInterest(cluster).map(({ name }) => name)).toEqual(
    'orders-0 orders-1 orders-2 store-0 web-0 bystander-0 archive-0 orders-3 orders-4 web-1'.split(' '),
  );
});
