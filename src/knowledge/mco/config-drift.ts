import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { shellWord, shorten } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { daemonErrors, daemonLog, type DaemonError } from './daemon-errors.ts';
import { HOLDS_UP_UPDATES } from './pools.ts';

type Drift = Formed<'content' | 'mode' | 'missing' | 'os-image' | 'other'>;

const drift = defineSignal<Drift>({
  id: 'mco/drift',
  from: [
    'openshift/machine-config-operator pkg/daemon/daemon.go',
    'openshift/machine-config-operator pkg/daemon/on_disk_validation.go',
    'openshift/machine-config-operator@4.1 pkg/daemon/daemon.go',
  ],
  anchors: [
    'unexpected on-disk state',
    'mismatch for file',
    'expected target osImageURL',
    'ConfigDriftDetected',
    'missing expected kernel arguments',
  ],
  ...forms([
    ['content', /content mismatch for file:? "?(?<detail>\/[^\s":;]+)/],
    ['mode', /mode mismatch for file:? "?(?<detail>\/[^\s":;]+)/],
    ['missing', /could not stat file:? "?(?<detail>\/[^\s":;]+)/],
    ['os-image', /expected target osImageURL/],
    ['other', /(?:unexpected on-disk state|ConfigDriftDetected|missing expected kernel arguments).{0,200}/],
  ]),
  samples: [
    {
      line: 'Marking Degraded due to: unexpected on-disk state validating against rendered-worker-1f: content mismatch for file "/etc/chrony.conf"',
      form: 'content',
      detail: '/etc/chrony.conf',
    },
    {
      line: 'content mismatch for file /etc/crio/crio.conf: # a comment',
      form: 'content',
      detail: '/etc/crio/crio.conf',
    },
    { line: 'mode mismatch for file: "/etc/motd"; expected: -rw-r--r--', form: 'mode' },
    {
      line: 'unexpected on-disk state validating against rendered-worker-1f: could not stat file "/etc/motd": lstat',
      form: 'missing',
    },
    { line: 'expected target osImageURL "r.test/os@sha256:1f", have "r.test/os@sha256:2e"', form: 'os-image' },
    { line: 'Marking Degraded due to: unexpected on-disk state validating against rendered-worker-1f', form: 'other' },
  ],
});

export const configDrift = defineDiagnosis({
  id: 'mco/config-drift',
  summary: "The machine-config daemon found a node's files or OS image different from its rendered config.",
  component: 'Machine Config Operator',
  fix: 'Restore the file, or create /run/machine-config-daemon-force on the node to have it rewritten. Make lasting changes in a MachineConfig.',
  details:
    'A different OS image just after an update means that the update did not take. ' +
    '"Config Drift Monitor started" and "Validated on-disk state" are routine.',
  signals: [drift],
  canBeRoot: true,
  onset: 'standing',
  breaks: HOLDS_UP_UPDATES,
  find: (cluster) => daemonErrors(cluster.observations(drift), cluster).map((found) => describeDrift(found, cluster)),
});

function describeDrift({ errors, nodes, where, draft }: DaemonError<Observation<Drift>>, cluster: Cluster): Draft {
  const telling = errors.find(({ fields }) => fields.form !== 'other') ?? errors[0];
  const { form, detail: file } = telling.fields;
  const difference = {
    content: `The content of ${file} was changed.`,
    mode: `The mode of ${file} was changed.`,
    missing: `${file} is missing.`,
    'os-image': 'It has booted another OS image than its config names, as when an update was not finalised.',
    other: `The daemon says: ${shorten(telling.first.matched, 200)}.`,
  }[form];
  const look = file
    ? { command: onNode(cluster, nodes[0], `stat ${shellWord(file)}`), why: 'shows when it was changed' }
    : { command: onNode(cluster, nodes[0], 'rpm-ostree status'), why: 'shows the booted image' };
  return {
    ...draft,
    title: `${file ?? 'The OS'} on ${where} differs from its MachineConfig`,
    explanation: `${difference} The daemon applies nothing more to that node until it matches.`,
    confidence: 'high',
    variant: form,
    next: [look, daemonLog(nodes[0], cluster)],
  };
}
