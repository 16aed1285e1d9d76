import type { Cluster } from '../../model/cluster.ts';
import { isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { hours } from '../../model/time.ts';
import { ofCluster } from '../shared/needs.ts';
import { forms, type Formed } from '../shared/patterns.ts';

type Installer = Formed<'openshift-install' | 'kubeadm'>;

const gaveUp = defineSignal<Installer>({
  id: 'machine/installer-gave-up',
  from: [
    'openshift/installer cmd/openshift-install/create.go',
    'kubernetes/kubernetes cmd/kubeadm/app/cmd/phases/workflow/runner.go',
    'kubernetes/kubernetes cmd/kubeadm/app/util/apiclient/wait.go',
    "unconfirmed: couldn't initialize a Kubernetes cluster",
  ],
  anchors: [
    'failed to wait for bootstrapping',
    'Bootstrap failed to complete',
    'waiting for Kubernetes API',
    'execution phase wait-control-plane',
    'execution phase kubelet-start',
    'initialize a Kubernetes cluster',
    '[control-plane-check]',
  ],
  keep: 'each',
  ...forms([
    [
      'openshift-install',
      /[Ff]ailed to wait for bootstrapping|Bootstrap failed to complete|(?<!Still )waiting for Kubernetes API: |Failed waiting for Kubernetes API\./,
    ],
    [
      'kubeadm',
      /error execution phase (?:wait-control-plane|kubelet-start)|(?:couldn't|could not) initialize a Kubernetes cluster|\[control-plane-check\] \S+ is not healthy after/,
    ],
  ]),
  samples: [
    {
      line: 'FATAL failed to wait for bootstrapping to complete: timed out waiting for the condition',
      form: 'openshift-install',
    },
    { line: 'level=error msg=Bootstrap failed to complete: timed out waiting for the condition' },
    { line: 'ERROR Failed to wait for bootstrapping to complete. This error usually happens when' },
    { line: 'FATAL waiting for Kubernetes API: context deadline exceeded' },
    { line: "error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster", form: 'kubeadm' },
    { line: '[control-plane-check] kube-apiserver is not healthy after 4m0.001s', form: 'kubeadm' },
    {
      line: 'ERROR Failed waiting for Kubernetes API. This error usually happens when there is a problem on the bootstrap host',
      form: 'openshift-install',
    },
  ],
});

export const bootstrapFailed = defineDiagnosis({
  id: 'machine/bootstrap-failed',
  summary: 'The installer gave up waiting for the first control plane.',
  component: 'Installer',
  fix: "Mend what the hosts' journals show, and install again from a clean directory and clean hosts.",
  details:
    'openshift-install and kubeadm only see that their wait ran out. The causes that kubeadm lists are guesses that it ' +
    'prints every time.',
  signals: [gaveUp],
  canBeRoot: false,
  layer: 'upgrade',
  lacks: [ofCluster('works', { leadMs: hours(1), lagMs: hours(1) })],
  find(cluster) {
    // In a CI run, the failed step stands for it.
    const seen = cluster.observations(gaveUp).filter(({ source }) => source.chosen);
    return isNonEmpty(seen) ? [describeWait(seen, cluster)] : [];
  },
});

const NEXT = {
  'openshift-install': [
    {
      command: 'openshift-install gather bootstrap',
      why: 'collects the journals and container logs of the bootstrap and control-plane hosts',
    },
  ],
  kubeadm: [
    { command: 'sudo journalctl -u kubelet -n 100 --no-pager', why: 'shows whether the kubelet runs, and its errors' },
    { command: 'sudo crictl ps -a', why: 'shows which control-plane container exits' },
  ],
};

function describeWait(seen: NonEmpty<Observation<Installer>>, cluster: Cluster): Draft {
  const { form } = seen[0].fields;
  const hasJournal = cluster.logs.some(({ source }) => source.node && source.unit);
  return {
    title: `${form} gave up waiting for the control plane`,
    explanation: 'Its wait ran out. Why is only in the logs of the hosts.',
    confidence: 'high',
    variant: form,
    basis: seen,
    entities: [],
    missing: hasJournal ? [] : ["the hosts' journals"],
    next: NEXT[form],
  };
}
