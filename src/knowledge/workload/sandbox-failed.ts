import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { ofPods, podsDown } from '../shared/needs.ts';
import { draftOf, isOver, whoOf } from '../shared/pods/incidents.ts';
import { lasting, reportsOf, SANDBOX, stallsOf } from '../shared/pods/stalls.ts';

const sandboxError = defineSignal({
  id: 'workload/sandbox-error',
  from: [
    'kubernetes/kubernetes pkg/kubelet/kuberuntime/kuberuntime_manager.go',
    'kubernetes/kubernetes pkg/kubelet/container/sync_result.go',
    'kubernetes/kubernetes pkg/kubelet/kuberuntime/kuberuntime_sandbox.go',
  ],
  anchors: ['create pod sandbox', 'with CreatePodSandboxError', 'Failed to create sandbox for pod'],
  patterns: [
    /Failed (?:to )?create pod sandbox.{0,2000}/,
    /with CreatePodSandboxError: .{0,2000}/,
    /Failed to create sandbox for pod".{0,2000}/,
  ],
  samples: [
    { line: 'Failed to create pod sandbox: rpc error: code = Unknown desc = no runtime for "kata" is configured' },
    { line: 'Failed create pod sandbox.' },
    { line: 'failed to "CreatePodSandbox" for "cart-0_shop(0a1b)" with CreatePodSandboxError: "no such runtime"' },
    {
      line: '"Failed to create sandbox for pod" err="rpc error: code = Unknown desc = no such runtime" pod="shop/cart-0"',
    },
  ],
});

export const sandboxFailed = defineDiagnosis({
  id: 'workload/sandbox-failed',
  summary: "A pod's sandbox cannot be created, for a reason that no other diagnosis knows.",
  component: 'Node / container runtime',
  fix: "Mend what the end of the runtime's message names: the network plugin, a runtime class or a sysctl.",
  details:
    'Any known fault in the message, of the pod or of its node is the cause instead. Attempts that later succeeded are not reported.',
  signals: [sandboxError],
  canBeRoot: true,
  layer: 'outcome',
  breaks: podsDown('serves'),
  lacks: [ofPods('starts', { leadMs: minutes(30) })],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(5) },
  ],
  find: (cluster) =>
    stallsOf(cluster, reportsOf(cluster, sandboxError), SANDBOX)
      .filter((stall) => !isOver(stall) && stall.seen.every(({ source }) => source.medium !== 'test'))
      .map((stall): Draft => ({
        ...draftOf(stall),
        title: `No sandbox can be created for ${whoOf(stall)}`,
        explanation: `The runtime's message ends: ${shorten(innermost(stall.seen.at(-1)!.last.matched), 240)}.${lasting(stall, cluster)}`,
        confidence: 'low',
        next: [{ command: describe(cluster, 'pod', stall.pods[0]), why: 'shows the whole message' }],
      })),
});

/** Each layer puts its words in front, except Multus, which adds its configuration, and the kubelet's own keys. */
function innermost(message: string): string {
  const [error = ''] = message.split(/\s*'?:? StdinData: |"+ pod="/);
  return error.split(': ').slice(-3).join(': ');
}
