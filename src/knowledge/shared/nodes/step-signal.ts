import { defineSignal } from '../../../model/signal.ts';
import { keyed } from '../patterns.ts';

export type StepKind =
  | 'cordon'
  | 'drain'
  | 'drained'
  | 'reboot' // announced by the machine-config daemon or another updater
  | 'shutdown' // an orderly reboot, as the host's journal shows it
  | 'power-off'
  | 'not-ready'
  | 'booted'
  | 'ready'
  | 'updated'
  | 'degraded' // the daemon gave up
  | 'uncordon'
  | 'first-boot';

const status = (name: string): string =>
  String.raw`status is now: ${name}\b|${keyed('(?:event|status)')}${name}"|Recording (?:status change )?${name} event|reason/${name}\b`;

// In order of precedence.
const WORDINGS: [StepKind, string][] = [
  ['first-boot', 'Completing firstboot provisioning to'],
  ['reboot', 'Node will reboot into config|initiating reboot: |phase/Reboot|Commanding reboot for node'],
  ['degraded', 'Marking (?:Degraded|Unreconcilable) due to'],
  ['updated', 'Update completed for config'],
  ['uncordon', String.raw`${status('NodeSchedulable')}|uncordon succeeded|Uncordoning node`],
  [
    'cordon',
    String.raw`${status('NodeNotSchedulable')}|Cordoned node to apply|successfully cordoned|\bcordon succeeded|initiating cordon|is reporting Unschedulable`,
  ],
  [
    'drain',
    'Draining node to update|Update prepared; (?:beginning|requesting cordon and) drain|initiating drain|phase/Drain',
  ],
  ['drained', 'Successful drain took|drain complete"?$'],
  ['shutdown', 'System is rebooting|Reached target (?:reboot.target - )?(?:System )?Reboot'],
  ['power-off', 'System is powering down|Reached target (?:poweroff.target - )?(?:System )?Power[- ]Off'],
  ['booted', 'has been rebooted, boot id|Command line: BOOT_IMAGE'],
  [
    'not-ready',
    `${status('NodeNotReady')}|Node became not ready|is reporting NotReady|condition/Ready status/(?:False|Unknown)`,
  ],
  ['ready', `${status('NodeReady')}|: Reporting ready|just became ready|condition/Ready status/True`],
];
const KINDS = WORDINGS.map(([kind, source]) => ({ kind, pattern: new RegExp(source) }));
const HOST = String.raw`([a-zA-Z0-9][\w.-]*\w)`;
const NAMED = new RegExp(
  String.raw`\b[Nn]ode ${HOST}(?: status is now| has been rebooted|: | is reporting)|\bnode(?:[/=]|": ?(?:\{"name": ?)?)"?${HOST}|(?:message for|reboot for|Uncordoning) node:? ${HOST}`,
);

export const stepSignal = defineSignal<{ kind: StepKind; node?: string; config?: string }>({
  id: 'node/step',
  from: [
    'kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go',
    'kubernetes/kubernetes pkg/kubelet/nodestatus/setters.go',
    'kubernetes/kubernetes pkg/controller/util/node/controller_utils.go',
    'openshift/machine-config-operator pkg/daemon/daemon.go',
    'openshift/machine-config-operator pkg/daemon/drain.go',
    'openshift/machine-config-operator pkg/controller/drain/drain_controller.go',
    'openshift/machine-config-operator pkg/controller/node/node_controller.go',
    'systemd/systemd src/login/logind-action.c',
    'torvalds/linux arch/x86/kernel/setup.c',
    'kubereboot/kured cmd/kured/main.go',
    'unconfirmed: Commanding reboot for node',
    "unconfirmed: the phases in openshift/origin's intervals",
  ],
  anchors: [
    'NodeNotSchedulable',
    'NodeSchedulable',
    'NodeNotReady',
    'now: NodeReady',
    'NodeReady event',
    'Recording event message for node',
    'reason/NodeReady',
    'Completing firstboot',
    'will reboot into config',
    'initiating reboot',
    'phase/Reboot',
    'phase/Drain',
    'Commanding reboot',
    'Update completed for config',
    'cordon succeeded',
    'Uncordoning node',
    'Cordoned node to apply',
    'successfully cordoned',
    'initiating cordon',
    'is reporting Unschedulable',
    'Draining node to update',
    'Update prepared; ',
    'initiating drain',
    'Successful drain took',
    'drain complete',
    'System is rebooting',
    'target Reboot',
    'System Reboot',
    'System is powering down',
    'target Power-Off',
    'System Power Off',
    'has been rebooted',
    'Command line: BOOT_IMAGE',
    'Node became not ready',
    'is reporting NotReady',
    'condition/Ready status/',
    ': Reporting ready',
    'just became ready',
    'Marking Degraded due',
    'Marking Unreconcilable',
  ],
  patterns: KINDS.map(({ pattern }) => pattern),
  fields(_, message) {
    const { kind } = KINDS.find(({ pattern }) => pattern.test(message))!;
    const node = NAMED.exec(message)?.slice(1).find(Boolean);
    // Pods have a Ready condition too, and get a NodeNotReady event of their own.
    if (/\bpod\//.test(message) || (!node && message.includes('condition/Ready'))) return undefined;
    // Every kubelet is not ready for the moment before its first check of the runtime.
    if (/may not have completed yet|has yet to be successful/.test(message)) return undefined;
    return { kind, node, config: /rendered-[\w-]+/.exec(message)?.[0] };
  },
  keep: 'each',
  samples: [
    { line: 'NodeNotSchedulable: Node w-1 status is now: NodeNotSchedulable', kind: 'cordon', node: 'w-1' },
    { line: 'node w-1: cordon succeeded (currently schedulable: false)', kind: 'cordon', node: 'w-1' },
    { line: 'Node has been successfully cordoned', kind: 'cordon', node: undefined },
    { line: 'Update prepared; beginning drain', kind: 'drain' },
    { line: '"Update prepared; requesting cordon and drain via annotation to controller"', kind: 'drain' },
    { line: 'node w-1: initiating drain', kind: 'drain', node: 'w-1' },
    { line: 'Successful drain took 61.2 seconds', kind: 'drained' },
    {
      line: 'initiating reboot: Node will reboot into config rendered-worker-1f',
      kind: 'reboot',
      config: 'rendered-worker-1f',
    },
    {
      line: 'Mar 04 10:00:00.000 - 95s   I node/w-1 reason/NodeUpdate phase/Reboot roles/worker rebooted and kubelet started',
      kind: 'reboot',
      node: 'w-1',
    },
    { line: 'level=info msg="Commanding reboot for node: w-1"', kind: 'reboot', node: 'w-1' },
    { line: 'initiating reboot: Completing firstboot provisioning to rendered-worker-1f', kind: 'first-boot' },
    { line: 'Mar 04 10:00:00 w-1 systemd-logind[901]: System is rebooting.', kind: 'shutdown' },
    { line: 'Mar 04 10:00:00 w-1 systemd[1]: Reached target System Power Off.', kind: 'power-off' },
    { line: '"Recording event message for node" node="w-1" event="NodeNotReady"', kind: 'not-ready', node: 'w-1' },
    { line: '"Recording event message for node" node="w-1" event="NodeReady"', kind: 'ready', node: 'w-1' },
    {
      line: '"Recording status change event message for node" status="NodeNotReady" node="w-1"',
      kind: 'not-ready',
      node: 'w-1',
    },
    { line: 'Recording status change NodeNotReady event message for node w-1', kind: 'not-ready', node: 'w-1' },
    {
      line: 'Pool worker: node w-1: Reporting unready: node w-1 is reporting NotReady=Unknown',
      kind: 'not-ready',
      node: 'w-1',
    },
    {
      line: 'Mar 04 10:00:00.000 W node/w-1 condition/Ready status/Unknown reason/NodeStatusUnknown changed',
      kind: 'not-ready',
      node: 'w-1',
    },
    { line: 'Node w-1 has been rebooted, boot id: 5c1e', kind: 'booted', node: 'w-1' },
    { line: '"Fast updating node status as it just became ready"', kind: 'ready' },
    { line: 'Marking Degraded due to: failed to drain', kind: 'degraded' },
    { line: 'Node w-1 status is now: NodeReady', kind: 'ready', node: 'w-1' },
    {
      line: 'Update completed for config rendered-worker-1f and node has been successfully uncordoned',
      kind: 'updated',
    },
    { line: 'node w-1: uncordon succeeded (currently schedulable: true)', kind: 'uncordon', node: 'w-1' },
    {
      line: '{"msg":"Recording event message for node","v":2,"node":{"name":"w-1"},"event":"NodeNotReady"}',
      kind: 'not-ready',
      node: 'w-1',
    },
  ],
});
