import { defineDiagnosis } from '../../model/diagnosis.ts';
import { degrades, ofNodes, ofPods } from '../shared/needs.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { bindingTimedOut, describeTimeouts, TIMEOUT_EXCUSES, timeoutsByNode, type Wording } from './cni-timeouts.ts';
import { askController, nodePodLogs } from './context.ts';
import { portClaimed, portInstalled } from './pod-steps.ts';

const WORDING: Wording = {
  awaited: 'the OVS port binding',
  oneNode: 'which points at its ovn-controller',
  manyNodes: 'which points at northd or the southbound database',
  late: [
    [portClaimed, 'ovn-controller claimed the port'],
    [portInstalled, 'its flows were installed'],
  ],
};

export const portBindingTimeout = defineDiagnosis({
  id: 'ovn/port-binding-timeout',
  summary: "CNI ADD timed out waiting for ovn-controller to bind the pod's port and install its flows.",
  component: OVN_COMPONENT,
  fix: "Get the node's ovn-controller connected and keeping up; the kubelet retries by itself.",
  details:
    'The pod has its address, so the ovnkube controller did its part. By itself it does not say what is wrong: ' +
    'that is in the log of ovn-controller, northd or the southbound database. One retry that succeeds is harmless.',
  signals: [bindingTimedOut],
  canBeRoot: false,
  layer: 'request',
  breaks: [ofPods('starts'), degrades(['network'])],
  lacks: [ofNodes('networks')],
  excusedBy: TIMEOUT_EXCUSES,
  find: (cluster) =>
    timeoutsByNode(bindingTimedOut, cluster).map((timeouts) => ({
      ...describeTimeouts(timeouts, bindingTimedOut, WORDING, cluster),
      missing: cluster.layouts.has('must-gather') ? [] : ["ovn-controller's whole log"],
      next: [
        {
          command: nodePodLogs(cluster, timeouts[0].node, 'ovn-controller'),
          why: 'shows whether it claimed the port, stalled or lost its database',
        },
        {
          command: askController(cluster, timeouts[0].node, 'connection-status'),
          why: 'shows whether it is connected to the southbound database',
        },
      ],
    })),
});
