import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

test.each([
  { answers: ['HTTP/2 502'], verdict: 'inconclusive' },
  { answers: ['HTTP/1.1 504 Gateway Time-out', 'HTTP/1.1 200 OK'], verdict: 'healthy' },
  { answers: ['HTTP/1.1 403 Forbidden'], verdict: 'healthy' },
])('curl answered with $answers beside a ready pod is $verdict', async ({ answers, verdict }) => {
  const report = await aPaste(
    ...answers.flatMap((answer) => ['$ curl -I https://cart.example.com', answer]),
    '$ kubectl get pods',
    'NAME     READY   STATUS    RESTARTS   AGE',
    'cart-0   1/1     Running   0          2d',
  ).analyze();
  expect(report.verdict).toBe(verdict);
});
