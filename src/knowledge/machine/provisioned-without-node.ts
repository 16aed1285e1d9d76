import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { formatDuration } from '../../model/time.ts';
import { overSsh } from '../shared/commands.ts';
import { inSeconds } from '../shared/episodes.ts';
import { ofCluster, ofNodes } from '../shared/needs.ts';
import { MACHINE_API, waitingMachines } from './hosts.ts';
import { stagesOf, type JoinStage } from './stages.ts';

const tooFewNodes = defineSignal({
  id: 'machine/too-few-nodes',
  from: [
    'openshift/machine-api-operator pkg/operator/sync.go',
    'unconfirmed: to equal or exceed machine count',
    'unconfirmed: Instances failed to join the kubernetes cluster',
  ],
  anchors: ['minimum worker replica count', 'to equal or exceed machine count', 'Instances failed to join the'],
  patterns: [
    /Instances failed to join the kubernetes cluster/i,
    /minimum worker replica count \(\d+\) not yet met/,
    /waiting for node count \(\d+\) to equal or exceed machine count \(\d+\)/,
  ],
  samples: [
    { line: 'NodeCreationFailure: Instances failed to join the kubernetes cluster' },
    { line: 'minimum worker replica count (2) not yet met: current running replicas 0, waiting for [w-a w-b]' },
    { line: 'Timed out waiting for node count (5) to equal or exceed machine count (6).' },
  ],
});

export const provisionedWithoutNode = defineDiagnosis({
  id: 'machine/provisioned-without-node',
  summary: 'A Machine has an instance, but it never became a Node.',
  component: 'Machine API',
  fix: "Mend the first stage that the host's journal or console shows failing, or delete the Machine so that it is replaced.",
  details:
    'A host fetches its Ignition config, pulls an image, pivots, reboots, asks for a certificate and registers; the first ' +
    'stage that it missed locates the fault. That takes up to 15 minutes in a cloud and an hour on bare metal.',
  signals: [tooFewNodes],
  canBeRoot: false,
  onset: 'standing',
  breaks: [ofCluster('joins')],
  lacks: [ofNodes('joins'), ofNodes('runs')],
  excusedBy: [{ activity: 'node-join', scope: 'node' }],
  find(cluster) {
    const reports = cluster.observations(tooFewNodes).filter(({ status }) => status !== 'recovered');
    if (cluster.all('Machine').length === 0 && reports.length > 0) return [describeReports(reports, cluster)];
    return waitingMachines(cluster).map((machine) => describeMachine(machine, reports, cluster));
  },
});

function describeMachine(machine: Resource, reports: Observation[], cluster: Cluster): Draft {
  const stages = stagesOf(machine, cluster);
  const stop = stages.find(({ state }) => state !== 'reached')!;
  const request = stages.find(({ name }) => name === 'client CSR')!;
  const age = cluster.age(machine.createdAt);
  const address = stringAt(
    machine.array('status', 'addresses').find((each) => stringAt(each, 'type') === 'InternalIP'),
    'address',
  );
  return {
    title: `Machine ${machine.name} has not become a node${age ? ` in ${formatDuration(age)}` : ''}`,
    explanation: `Its instance exists. ${explainStop(stop, request)}`,
    confidence: 'high',
    variant: stop.state === 'unknown' ? undefined : stop.name.toLowerCase().replace(' ', '-'),
    status: 'active',
    start: machine.createdAt,
    basis: reports,
    chosen: machine.source.chosen,
    entities: [machine],
    evidence: [machine.cite('status', 'phase'), ...(stop.evidence ? [stop.evidence] : [])],
    measurements: { count: undefined, waitedSeconds: inSeconds(age) },
    missing: [
      ...(stop.state === 'unknown' ? [`the journal or console output of ${machine.name}`] : []),
      ...(request.state === 'unknown' && cluster.all('CertificateSigningRequest').length === 0
        ? ['the list of CSRs']
        : []),
    ],
    next: [
      {
        command: overSsh(cluster, address ?? 'ADDRESS', 'journalctl -b --no-pager'),
        why: 'shows how far its first boot got; if ssh fails, read its serial console',
      },
      { command: 'oc get csr', why: 'shows whether its kubelet has asked for a certificate' },
    ],
  };
}

function explainStop({ name, state }: JoinStage, request: JoinStage): string {
  if (state === 'failed') return `It failed at the stage "${name}", and reached none after that.`;
  if (state === 'missed') return `The first stage that it never reached is "${name}".`;
  const unasked =
    request.state === 'missed' ? 'It has not asked for a certificate, so it stopped before its kubelet ran. ' : '';
  return `${unasked}Only its journal or console can show whether Ignition, the first-boot pull or the kubelet failed.`;
}

function describeReports(reports: Observation[], cluster: Cluster): Draft {
  const hasMachines = reports.some(({ first }) => !first.matched.startsWith('Instances'));
  return {
    title: 'Some machines have not become nodes',
    explanation: 'There are fewer nodes than machines. The input does not say which are missing, nor how far they got.',
    confidence: 'medium',
    basis: reports,
    entities: [],
    missing: [hasMachines ? 'the list of Machines' : "an instance's journal", 'the list of CSRs'],
    next: [
      hasMachines
        ? { command: `${MACHINE_API} get machines -o wide`, why: 'shows which have an instance and no node' }
        : {
            command: overSsh(cluster, undefined, 'journalctl -u kubelet -b --no-pager'),
            why: 'shows why its kubelet does not register',
          },
    ],
  };
}
