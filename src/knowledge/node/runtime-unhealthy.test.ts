import { expect, test } from 'vitest';
import { aCluster, aPaste, condition, every } from '../../../test/support/cluster.ts';

const ID = 'node/runtime-unhealthy';

test('a stalled PLEG explains NotReady', async () => {
  const message = 'PLEG is not healthy: pleg was last seen active 9m5s ago; threshold is 3m0s';
  const report = await aCluster()
    .node('w-1', { status: { conditions: [condition('Ready', 'False', '11:50', 'KubeletNotReady', message)] } })
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.causesOf(report.only('node/not-ready'))).toEqual([ID]);
});

test.each([
  { times: ['11:59'], role: 'benign' },
  { times: every(5, '11:55', '11:59'), role: 'cause' },
])('a runtime that is down is $role', async ({ times, role }) => {
  const report = await aCluster().nodes('w-1').journal('w-1', 'kubelet', times, 'container runtime is down').analyze();
  expect(report.only(ID).role).toBe(role);
});

test.each([
  'Registration of the containerd container factory failed: dial unix /run/containerd/containerd.sock: connect: no such file or directory',
  'PLEG is not healthy: pleg has yet to be successful',
  '[container runtime is down PLEG is not healthy: pleg was last seen active 2562047h47m16.854775807s ago; threshold is 3m0s]',
  '"ExecSync cmd from runtime service failed" err="rpc error: code = DeadlineExceeded desc = timed out"',
])('%s is not the runtime failing', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});

test.each([
  { call: 'RunPodSandbox', confidence: 'low' },
  { call: 'ListContainers', confidence: 'medium' },
])('a deadline of $call has $confidence confidence', async ({ call, confidence }) => {
  const report = await aPaste(`${call} from runtime service failed: rpc error: code = DeadlineExceeded`).analyze();
  expect(report.only(ID).confidence).toBe(confidence);
});

test("an exit is told with the runtime's last error", async () => {
  const report = await aPaste(
    'Mar 04 10:00:00 w-1 crio[9]: time="2025-03-04T10:00:00Z" level=fatal msg="no such hooks directory"',
    "Mar 04 10:00:00 w-1 systemd[1]: crio.service: Failed with result 'exit-code'.",
  ).analyze();
  expect(report.only(ID).evidence[0].text).toContain('no such hooks directory');
});
