// Pods in the states that the workload, storage and image diagnoses look for.
import { aCluster, aPaste, condition, every } from './cluster.ts';

/** A cluster whose pod shop/cart-0 has waited on node `a`, with this reason, since 11:30. */
export function aWaitingPod(reason = 'ContainerCreating') {
  const containerStatuses = [{ name: 'main', ready: false, state: { waiting: { reason } } }];
  const status = { phase: 'Pending', conditions: [condition('Ready', 'False', '11:30')], containerStatuses };
  return aCluster().nodes('a').pod('shop/cart-0', 'a', { status });
}

/** A cluster whose pod shop/cart-0 the scheduler has refused, with this message, since 11:30. */
export function anUnscheduledPod(message: string, spec = {}) {
  const conditions = [condition('PodScheduled', 'False', '11:30', 'Unschedulable', message)];
  return aCluster().pod('shop/cart-0', undefined, {
    spec,
    status: { phase: 'Pending', conditions, containerStatuses: [] },
  });
}

export const UNTIL_NOW = every(120, '11:30', '11:58');

/** `kubectl get events`; the cells of a row are parted by `|`. */
export function pastedEvents(...rows: string[]) {
  const table = ['LAST SEEN|TYPE|REASON|OBJECT|MESSAGE', ...rows].map((row) =>
    row
      .split('|')
      .map((cell, column) => (column < 4 ? cell.padEnd(36) : cell))
      .join(''),
  );
  return aPaste('$ kubectl -n shop get events', ...table);
}

/** The spec of a pod that mounts the claim `data` at /data. */
export const MOUNTS_CLAIM = {
  containers: [{ name: 'main', volumeMounts: [{ name: 'store', mountPath: '/data' }] }],
  volumes: [{ name: 'store', persistentVolumeClaim: { claimName: 'data' } }],
};

/** A crashing pod with that spec, whose log ends with `line`. */
export function aPodThatDiesSaying(line: string) {
  return aCluster()
    .crashingPod('shop/cart-0', 'a', '11:30')
    .object({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace: 'shop', name: 'cart-0' }, spec: MOUNTS_CLAIM })
    .log('shop/cart-0/main/previous', '11:58', line);
}
