import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { word } from '../shared/commands.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { daemonErrors, type DaemonError } from './daemon-errors.ts';
import { HOLDS_UP_UPDATES } from './pools.ts';

type Missing = Formed<'bootstrap-mismatch' | 'not-found'>;

const missingConfig = defineSignal<Missing>({
  id: 'mco/missing-config',
  from: [
    'openshift/machine-config-operator pkg/daemon/daemon.go',
    'openshift/machine-config-operator@4.16 pkg/daemon/daemon.go',
    'kubernetes/apimachinery pkg/api/errors/errors.go',
  ],
  anchors: [
    'machineconfig.machineconfiguration.openshift.io ',
    'machineconfigs.machineconfiguration.openshift.io ',
    'missing MachineConfig ',
    'bootstrap generated MC',
  ],
  ...forms([
    ['bootstrap-mismatch', /bootstrap generated MC (?<detail>rendered-[\w-]+)/i],
    ['not-found', /machineconfigs?\.machineconfiguration\.openshift\.io "(?<detail>rendered-[\w-]+)" not found/],
    ['not-found', /missing MachineConfig (?<detail>rendered-[\w-]+)/],
  ]),
  samples: [
    {
      line: 'Marking Degraded due to: machineconfig.machineconfiguration.openshift.io "rendered-master-1f" not found',
      detail: 'rendered-master-1f',
    },
    { line: 'Marking Degraded due to: missing MachineConfig rendered-worker-1f', form: 'not-found' },
    {
      line: 'bootstrap generated MC rendered-master-1f and in-cluster generated MC rendered-master-2e for this node do not match.',
      form: 'bootstrap-mismatch',
    },
  ],
});

export const renderedConfigMissing = defineDiagnosis({
  id: 'mco/rendered-config-missing',
  summary: 'A node refers to a rendered MachineConfig that does not exist.',
  component: 'Machine Config Operator',
  fix: "Recreate the config from /etc/machine-config-daemon/currentconfig on the node, or point the node's annotations at one that exists. After a bootstrap mismatch, correct the install manifests.",
  details:
    'On all masters from their birth, the bootstrap host and the cluster rendered different configs; later, someone deleted ' +
    'it. Every installation logs it for a moment, before the first render.',
  signals: [missingConfig],
  canBeRoot: true,
  onset: 'standing',
  breaks: HOLDS_UP_UPDATES,
  excusedBy: [{ activity: 'node-join', scope: 'node' }],
  find: (cluster) => daemonErrors(cluster.observations(missingConfig), cluster).map(describeMissing),
});

function describeMissing({ errors, nodes, where, draft }: DaemonError<Observation<Missing>>): Draft {
  const { form, detail: config } = (errors.find(({ fields }) => fields.form === 'bootstrap-mismatch') ?? errors[0])
    .fields;
  const why =
    form === 'not-found'
      ? 'It was deleted, or only the bootstrap host ever rendered it.'
      : 'The bootstrap host rendered it, and the cluster renders a different one.';
  return {
    ...draft,
    title: `The rendered MachineConfig of ${where} does not exist`,
    explanation: `The daemon needs ${config} to know the node's present state. ${why}`,
    confidence: 'high',
    variant: form,
    next: [
      { command: 'oc get machineconfigs --sort-by=.metadata.creationTimestamp', why: 'lists the configs that exist' },
      {
        command: `oc get node ${word(nodes[0], 'NODE')} -o jsonpath='{.metadata.annotations}'`,
        why: 'shows those that the node refers to',
      },
    ],
  };
}
