import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';

const ID = 'node/kubelet-start-failed';
const kubelet = (clock: string, text: string) => `Mar 04 ${clock} w-1 kubelet[41]: ${text}`;

test.each([
  { text: 'failed to run Kubelet: running with swap on is not supported, please disable swap!', variant: 'swap' },
  {
    text: 'failed to run Kubelet: kubelet cgroup driver: "systemd" is different from docker cgroup driver: "cgroupfs"',
    variant: 'cgroup',
  },
  { text: 'Error: unknown flag: --allow-privileged', variant: 'flag' },
  { text: 'kubelet.service: Failed at step EXEC spawning /usr/bin/kubelet: Exec format error', variant: 'binary' },
])('names the variant $variant', async ({ text, variant }) => {
  const report = await aPaste(kubelet('10:00:00', text)).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', confidence: 'high', variant, entities: [{ name: 'w-1' }] });
});

test('an exit with no reason asks for the journal', async () => {
  const report = await aPaste(
    "Mar 04 10:00:00 w-1 systemd[1]: kubelet.service: Failed with result 'exit-code'.",
  ).analyze();
  expect(report.only(ID).confidence).toBe('low');
  expect(report.coverage.notGathered).toEqual(["the kubelet's journal on w-1"]);
});

test('waiting for kubeadm is harmless once it runs', async () => {
  const report = await aPaste(
    kubelet('10:00:00', 'failed to load Kubelet config file /a.yaml, error: open /a.yaml: no such file or directory'),
    kubelet('10:00:20', '"Successfully registered node" node="w-1"'),
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test("another program's unknown flag is not the kubelet's", async () => {
  const report = await aCluster()
    .nodes('w-1')
    .pod('shop/cart', 'w-1')
    .log('shop/cart', '11:59', 'unknown flag: --port')
    .analyze();
  expect(report.all(ID)).toEqual([]);
});

test("an exit is told with the kubelet's last error, whatever its wording", async () => {
  const report = await aPaste(
    kubelet('10:00:00', 'E0304 10:00:00.000000      41 a.go:1] "Plugin registry is locked"'),
    "Mar 04 10:00:00 w-1 systemd[1]: kubelet.service: Failed with result 'exit-code'.",
  ).analyze();
  expect(report.only(ID).evidence[0].text).toContain('Plugin registry is locked');
});
