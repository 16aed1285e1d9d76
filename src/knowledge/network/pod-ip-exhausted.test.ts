import { expect, test } from 'vitest';
import { aCluster, every } from '../../../test/support/cluster.ts';
import { outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'network/pod-ip-exhausted';
const FULL = 'failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.254';

test.each([
  ['host-local', 'cause node-range', [FULL]],
  ['node subnets', 'cause node-subnets', ['error allocating network for node worker-9: no subnets available']],
  ['AWS', 'cause cloud-subnet', ['add cmd: failed to assign an IP address to container']],
  ['an alert rule', 'nothing', ['alert: V4SubnetAllocationThresholdExceeded']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('a full range with few pods is a leak', async () => {
  const report = await aCluster()
    .nodes('a')
    .pod('shop/cart', 'a', { status: { podIP: '10.244.1.7' } })
    .journal('a', 'kubelet', every(20, '11:50', '11:59:40'), FULL)
    .analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', variant: 'leak', entities: [{ name: 'a' }] });
});

test('a shortage in unnamed events is over once the container has started', async () => {
  const events = [
    `  Warning  FailedCreatePodSandBox  2m  kubelet  Failed to create pod sandbox: ${FULL}`,
    '  Normal   Started                 1m  kubelet  Started container cart',
  ];
  expect(await outcomeOf(ID, ...events)).toBe('benign node-range');
});
