import { expect, test } from 'vitest';
import { outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'network/service-no-endpoints';
const service = (app, addresses) => [
  '$ kubectl describe svc cart',
  'Name:              cart',
  'Namespace:         shop',
  `Selector:          app=${app}`,
  'Type:              ClusterIP',
  'IP:                10.96.4.4',
  'Port:              <unset>  80/TCP',
  'TargetPort:        8080/TCP',
  `Endpoints:         ${addresses}`,
];
const pod = [
  '$ kubectl get pods --show-labels',
  'NAME     READY   STATUS    RESTARTS   AGE   LABELS',
  'cart-0   1/1     Running   0          40m   app=cart',
];
const endpoints = (name) => [
  '$ kubectl get endpoints',
  'NAME             ENDPOINTS   AGE',
  `${name.padEnd(17)}<none>      40m`,
];

test.each([
  ['a selector with a typo', 'cause selector-mismatch', [...service('crat', '<none>'), ...pod]],
  ['a ready pod of its name', 'cause selector-mismatch', [...endpoints('cart'), ...podTable('cart-0 Running')]],
  ['crashing pods', 'symptom backends-unready', [...endpoints('cart'), ...podTable('cart-0 CrashLoopBackOff')]],
  ['a Service that works', 'nothing', [...service('cart', '10.244.0.7:8080'), ...pod]],
  ["a leader's lock", 'nothing', [...endpoints('kube-scheduler')]],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('a port that no pod declares counts once a client is refused', async () => {
  const spec = { containers: [{ name: 'main', ports: [{ containerPort: 3000 }] }] };
  const cart = JSON.stringify(
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'cart-0', labels: { app: 'cart' } }, spec },
    null,
    2,
  );
  const lines = [...service('cart', '10.244.0.7:8080'), '$ kubectl get pod cart-0 -o json', cart];
  expect(await outcomeOf(ID, ...lines)).toBe('nothing');
  expect(
    await outcomeOf(ID, ...lines, '$ curl cart', 'curl: (7) Failed to connect to cart port 80: Connection refused'),
  ).toBe('cause port-mismatch');
});
