import { expect, test } from 'vitest';
import { aCluster, condition } from '../../../test/support/cluster.ts';
import { outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'network/cni-not-ready';
const NOT_READY =
  'Mar 04 10:00:01 a kubelet[9]: NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized';

test.each([
  ["the kubelet's line alone", 'symptom no-config', [NOT_READY]],
  [
    'a missing binary',
    'cause binary-missing',
    ['failed to setup network for sandbox: failed to find plugin "bridge" in path [/opt/cni/bin]'],
  ],
  [
    'no plugin among the pods',
    'cause not-installed',
    [...podTable('coredns-5d78c9869d-abcde Pending', 'kube-proxy-b7x9k Running'), '$ journalctl -u kubelet', NOT_READY],
  ],
  [
    'a boot',
    'benign no-config',
    [NOT_READY, 'Mar 04 10:00:31 a kubelet[9]: "Recording event message for node" event="NodeReady"'],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test("the node's crashing network pod explains it", async () => {
  const report = await aCluster()
    .node('a', {
      status: {
        conditions: [
          condition('Ready', 'False', '11:30', 'KubeletNotReady', 'NetworkPluginNotReady: cni plugin not initialized'),
        ],
      },
    })
    .crashingPod('kube-system/calico-node-b7x9k', 'a', '11:30')
    .analyze();
  expect(report.causesOf(report.only(ID))).toEqual(['workload/crash-loop']);
});
