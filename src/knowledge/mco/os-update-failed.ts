import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { shorten } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { ofNodes } from '../shared/needs.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { daemonErrors, daemonLog, type DaemonError } from './daemon-errors.ts';
import { HOLDS_UP_UPDATES } from './pools.ts';

type Failure = Formed<'busy' | 'packages' | 'finalize' | 'rebase'>;

const failure = defineSignal<Failure>({
  id: 'mco/os-update-error',
  from: [
    'openshift/machine-config-operator pkg/daemon/update.go',
    'openshift/machine-config-operator@4.1 pkg/daemon/update.go',
    'coreos/rpm-ostree src/daemon/rpmostreed-sysroot.cxx',
    'coreos/rpm-ostree rust/src/journal.rs',
    'ostreedev/ostree src/boot/ostree-finalize-staged.service',
    'rpm-software-management/libdnf libdnf/dnf-goal.cpp',
  ],
  anchors: [
    'failed to update OS',
    'running rpm-ostree',
    'execute rpm-ostree',
    'failed to run pivot',
    'Transaction in progress',
    'not depsolve transaction',
    'Packages not found',
    'ostree-finalize-staged',
    'OSTree Finalize Staged',
    'failed to finalize previous deployment',
  ],
  ...forms([
    ['busy', /(?<detail>error: Transaction in progress.{0,200})/],
    ['packages', /(?<detail>(?:Could not depsolve transaction|error: Packages not found).{0,300})/],
    [
      'finalize',
      /(?<detail>ostree-finalize-staged\.service:? (?:Failed with|failed|Control process exited).{0,300}|Failed to (?:stop|start) (?:\S+ - )?OSTree Finalize Staged|failed to finalize previous deployment)/,
    ],
    [
      'rebase',
      /(?:failed to update OS\b|error running rpm-ostree|failed to execute rpm-ostree|failed to run pivot)(?<detail>.{0,1200})/i,
    ],
  ]),
  samples: [
    {
      line: 'Marking Degraded due to: failed to update OS to r.test/os@sha256:1f : error running rpm-ostree rebase: error: Creating importer: exit status 1',
      form: 'rebase',
    },
    { line: 'failed to run pivot: failed to start machine-config-daemon-host.service: exit status 1', form: 'rebase' },
    { line: 'Warning: failed to finalize previous deployment', form: 'finalize' },
    { line: 'error: Transaction in progress: rebase --experimental', form: 'busy' },
    {
      line: 'error running rpm-ostree update --install usbguard: error: Packages not found: usbguard',
      form: 'packages',
    },
    { line: "ostree-finalize-staged.service: Failed with result 'timeout'.", form: 'finalize' },
  ],
});

export const osUpdateFailed = defineDiagnosis({
  id: 'mco/os-update-failed',
  summary: 'rpm-ostree could not apply the OS update on an existing node.',
  component: 'Machine Config Operator / rpm-ostree',
  fix: "Mend what rpm-ostree's error names (the registry, disk space, a layered package, a stuck transaction); the daemon then tries again.",
  details:
    'The Node exists already, unlike on a first boot. The end of the error may name a deeper cause. One retry that succeeds is harmless.',
  signals: [failure],
  canBeRoot: true,
  onset: 'standing',
  breaks: HOLDS_UP_UPDATES,
  lacks: [ofNodes('hosts')],
  find: (cluster) =>
    daemonErrors(cluster.observations(failure), cluster).map((found) => describeFailure(found, cluster)),
});

function describeFailure({ errors, nodes, where, draft }: DaemonError<Observation<Failure>>, cluster: Cluster): Draft {
  const { form, detail = '' } = (errors.find(({ fields }) => fields.form !== 'rebase') ?? errors[0]).fields;
  // Image references fill most of the message before rpm-ostree's own words.
  const words = /\berror: .*/.exec(detail)?.[0] ?? detail.replace(/@sha256:[\da-f]+/g, '');
  return {
    ...draft,
    title: `The OS of ${where} could not be updated`,
    explanation: `It stays on its old OS image. The error is: ${shorten(words, 300)}`,
    confidence: 'high',
    variant: form,
    next: [
      {
        command: onNode(cluster, nodes[0], 'journalctl -u rpm-ostreed -u ostree-finalize-staged -n 100 --no-pager'),
        why: "shows rpm-ostree's own errors",
      },
      daemonLog(nodes[0], cluster),
    ],
  };
}
