import { defineDiagnosis } from '../../model/diagnosis.ts';
import { inNamespace } from '../shared/commands.ts';
import { degrades, ofNodes, ofPods } from '../shared/needs.ts';
import { OVN_COMPONENT, OVN_NAMESPACE } from '../shared/ovn/names.ts';
import { annotationTimedOut, describeTimeouts, TIMEOUT_EXCUSES, timeoutsByNode, type Wording } from './cni-timeouts.ts';
import { nodePodLogs } from './context.ts';
import { POD_STEPS, podAnnotated, portClaimed } from './pod-steps.ts';

const WORDING: Wording = {
  awaited: 'the OVN network annotation',
  oneNode: 'which points at its ovnkube-node, or at its having no free address',
  oneNodeWithAddress: 'and the pod did get an address, which points at its ovnkube-node',
  manyNodes: 'which points at the ovnkube control plane, its database or the API',
  late: [
    [podAnnotated, 'the annotation was set'],
    [portClaimed, 'ovn-controller claimed the port'],
  ],
};

export const podAnnotationTimeout = defineDiagnosis({
  id: 'ovn/pod-annotation-timeout',
  summary: 'CNI ADD timed out waiting for the k8s.ovn.org/pod-networks annotation, so the pod has no network.',
  component: OVN_COMPONENT,
  fix: 'Get the ovnkube controller that serves the node working again; the kubelet retries by itself.',
  details:
    "The controller writes a pod's address into this annotation, and nothing else can happen before it. " +
    '"canceled while waiting for annotations" only means that the pod was deleted meanwhile.',
  signals: [annotationTimedOut, ...POD_STEPS],
  canBeRoot: false,
  layer: 'request',
  breaks: [ofPods('starts'), degrades(['network'])],
  lacks: [ofNodes('cni')],
  excusedBy: TIMEOUT_EXCUSES,
  find: (cluster) =>
    timeoutsByNode(annotationTimedOut, cluster).map((timeouts) => ({
      ...describeTimeouts(timeouts, annotationTimedOut, WORDING, cluster),
      missing: cluster.layouts.has('must-gather') ? [] : ["the ovnkube controller's whole log"],
      next: [
        {
          command: nodePodLogs(cluster, timeouts[0].node, 'ovnkube-controller'),
          why: "shows why the pod was not annotated; up to OpenShift 4.13, read the leading ovnkube-master's log",
        },
        {
          command: `${inNamespace(cluster, OVN_NAMESPACE)} get lease,pods -o wide`,
          why: 'shows which controller leads, and recent restarts',
        },
      ],
    })),
});
