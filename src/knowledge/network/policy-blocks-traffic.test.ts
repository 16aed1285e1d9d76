import { expect, test } from 'vitest';
import { causesIn, crashingWith, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/policy-blocks-traffic';
const policy = (spec) => [
  '$ kubectl get networkpolicy deny -o json',
  JSON.stringify(
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'deny' },
      spec: { podSelector: {}, policyTypes: ['Egress'], ...spec },
    },
    null,
    2,
  ),
];
const timeout = crashingWith('panic: lookup db on 10.96.0.10:53: read udp 10.244.0.4:4321->10.96.0.10:53: i/o timeout');

test.each([
  ['no egress at all', 'cause egress', [...policy({}), ...timeout]],
  ['only HTTPS', 'cause egress', [...policy({ egress: [{ ports: [{ port: 443 }] }] }), ...timeout]],
  ['DNS allowed', 'nothing', [...policy({ egress: [{ ports: [{ port: 53 }] }] }), ...timeout]],
  ['pods that may be others', 'nothing', [...policy({ podSelector: { matchLabels: { app: 'db' } } }), ...timeout]],
  ['no failure', 'nothing', [...policy({})]],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([['the failed look-up and the crash loop', [...policy({}), ...timeout]]])(
  'it is the only cause of %s',
  async (_, lines) => {
    expect(await causesIn(...lines)).toEqual([ID]);
  },
);
