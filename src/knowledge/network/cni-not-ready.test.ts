import { describe, expect, test } from 'vitest';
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
  expect(report.only(ID).title).toBe('The network plugin is not ready on a');
});

describe('where only an operator repeats the kubelet', () => {
  const NO_PLUGIN =
    'KubeletNotReady (container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: no CNI configuration file in /etc/kubernetes/cni/net.d/. Has your network provider started?)';
  const SILENT = 'NodeStatusUnknown (Kubelet stopped posting node status.)';
  const reporting = (reasons: Record<string, string>) => {
    const nodes = Object.entries(reasons).map(
      ([node, reason]) => `node "${node}" not ready since 2025-03-04 11:00:00 +0000 UTC because ${reason}`,
    );
    const message = `NodeControllerDegraded: The master nodes not ready: ${nodes.join(', ')}`;
    return aCluster().operator(
      'kube-scheduler',
      condition('Degraded', 'True', '11:02', 'NodeController_MasterNodesReady', message),
    );
  };

  test('the lead names the node, and claims no cause', async () => {
    const report = await reporting({ 'cp-1': NO_PLUGIN }).analyze();
    const [lead] = report.findings;
    expect(lead.title).toBe('Control-plane node cp-1 is NotReady: its network plugin is not ready');
    expect(lead.next.map(({ command }) => command)).toEqual([
      expect.stringContaining('spec.nodeName=cp-1'),
      expect.stringContaining('node/cp-1'),
    ]);
    expect(report.only('node/not-ready').explanation).toContain('Its kubelet reports: container runtime network');
    expect(report.verdict).toBe('inconclusive');
  });

  test('each of two nodes keeps its own reason', async () => {
    const report = await reporting({ 'cp-1': SILENT, 'cp-2': NO_PLUGIN }).analyze();
    expect(report.only(ID).entities).toEqual([{ kind: 'Node', name: 'cp-2' }]);
    const outages = report.findings.filter(({ id }) => id === 'node/not-ready');
    expect(outages.map((each) => [each.entities[0].name, report.causesOf(each)])).toEqual([
      ['cp-1', []],
      ['cp-2', [ID]],
    ]);
  });

  test.each([
    ['False', ['Control-plane node master-1 is NotReady: its network plugin is not ready']],
    ['True', []],
  ])("the Node's own Ready=%s outranks it", async (ready, titles) => {
    const own = condition('Ready', ready, '11:00', undefined, ready === 'False' ? NO_PLUGIN : undefined);
    const report = await reporting({ 'master-1': NO_PLUGIN })
      .node('master-1', { status: { conditions: [own] } })
      .analyze();
    expect(report.findings.filter(({ id }) => id === ID).map(({ title }) => title)).toEqual(titles);
  });
});
