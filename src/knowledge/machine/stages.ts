// A Machine's way from an object to a Ready node.
import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, type Time } from '../../model/time.ts';
import { isNodeReady, nodeObject } from '../shared/nodes/state.ts';
import { stepsByNode } from '../shared/nodes/steps.ts';
import { firstBootPulls, firstBootUnit, ignitionLine } from './first-boot.ts';
import { machineOf, phaseOf } from './hosts.ts';
import { signingRequests } from './signing-requests.ts';

export type StageName =
  | 'created'
  | 'provisioned'
  | 'ignition'
  | 'first-boot pull'
  | 'pivot'
  | 'reboot'
  | 'client CSR'
  | 'node'
  | 'serving CSR'
  | 'ready';

export interface JoinStage {
  name: StageName;
  /** `missed` only where a source that would show it is there. */
  state: 'reached' | 'failed' | 'missed' | 'unknown';
  time?: Time;
  evidence?: Evidence;
  /** Why it has no citation. */
  note?: string;
}

type StageState = Omit<JoinStage, 'name'>;

/** Every stage, in order. */
export function stagesOf(machine: Resource, cluster: Cluster): JoinStage[] {
  const stages: [StageName, StageState][] = [
    ['created', { state: 'reached', time: machine.createdAt, evidence: machine.cite() }],
    ['provisioned', provisioned(machine)],
    ...onHost(machine, cluster),
    ['client CSR', certificate(machine, 'client', cluster)],
    ['node', registered(machine, cluster)],
    ['serving CSR', certificate(machine, 'serving', cluster)],
    ['ready', ready(machine, cluster)],
  ];
  // A node can be Ready without a serving certificate; every other stage needs those before it.
  const furthest = stages.findLastIndex(([, { state }]) => state === 'reached' || state === 'failed');
  return stages.map(([name, stage], index) =>
    index < furthest && stage.state !== 'reached' && name !== 'serving CSR'
      ? { name, state: 'reached', note: 'it is not recorded, but a later stage is' }
      : { name, ...stage },
  );
}

function provisioned(machine: Resource): StageState {
  const condition = machine.condition('InstanceExists');
  const time = condition?.status === 'True' ? condition.since : undefined;
  if (machine.string('spec', 'providerID'))
    return { state: 'reached', time, evidence: machine.cite('spec', 'providerID') };
  const phase = phaseOf(machine);
  if (!phase) return { state: 'missed', note: 'the Machine has no phase and no instance' };
  const evidence = machine.cite('status', 'phase');
  if (phase === 'Failed') return { state: 'failed', evidence };
  return { state: phase === 'Provisioned' || phase === 'Running' ? 'reached' : 'missed', time, evidence };
}

function onHost(machine: Resource, cluster: Cluster): [StageName, StageState][] {
  const host = cluster.nodeOf(machine);
  const own = <T extends { node?: string }>(items: readonly T[]): T[] =>
    items.filter(({ node }) => node === host || machineOf(node, cluster) === machine);
  const ignition = own(cluster.observations(ignitionLine)).filter(
    ({ fields }) => fields.form !== 'server' && fields.form !== 'attempt',
  );
  const units = own(cluster.observations(firstBootUnit));
  const pulls = own(firstBootPulls(cluster));
  const pivot = stepsByNode(cluster)
    .get(host)
    ?.find(({ kind }) => kind === 'first-boot');
  const absent: StageState =
    ignition.length + units.length + pulls.length > 0
      ? { state: 'missed', note: "the host's journal does not show it" }
      : { state: 'unknown', note: "the journal of the host's first boot is not in the input" };
  const seen = (state: StageState['state'], observation: Observation | undefined): StageState | undefined =>
    observation && { state, time: observation.start, evidence: observation.first.evidence[0] };
  const applied =
    ignition.find(({ fields }) => fields.form === 'finished') ??
    ignition.findLast(({ fields }) => fields.form === 'fetched');
  const lastWord = ignition.at(-1)?.fields.form;
  const pivoted: StageState | undefined = pivot && { state: 'reached', time: pivot.start, evidence: pivot.evidence };
  return [
    [
      'ignition',
      (lastWord === 'fetched' || lastWord === 'finished'
        ? seen('reached', applied)
        : seen('failed', ignition.at(-1))) ?? absent,
    ],
    [
      'first-boot pull',
      seen(
        'reached',
        units.find(({ fields }) => fields.form === 'pulled'),
      ) ??
        seen('failed', pulls[0]) ??
        absent,
    ],
    ['pivot', pivoted ?? absent],
    ['reboot', pivoted ?? absent],
  ];
}

function certificate(machine: Resource, use: 'client' | 'serving', cluster: Cluster): StageState {
  const all = signingRequests(cluster).filter((request) => request.use === use);
  const own = all.filter(({ node }) => node === cluster.nodeOf(machine));
  const request = own.find(({ state }) => state === 'approved') ?? own[0];
  if (request)
    return {
      state: request.state === 'approved' ? 'reached' : 'failed',
      time: request.resource.createdAt,
      evidence: request.resource.cite(),
    };
  if (all.length === 0 && !cluster.hasList('certificatesigningrequests'))
    return { state: 'unknown', note: 'the list of CSRs is not in the input' };
  const mayBeIts = all.some(
    ({ node, resource }) => !node && (elapsed(machine.createdAt, resource.createdAt) ?? 0) >= 0,
  );
  if (mayBeIts) return { state: 'unknown', note: 'the CSRs do not say which node they are for' };
  return { state: 'missed', note: 'no CSR names it; approved ones are deleted after an hour' };
}

function registered(machine: Resource, cluster: Cluster): StageState {
  const node = nodeObject(cluster.nodeOf(machine), cluster);
  if (node) return { state: 'reached', time: node.createdAt, evidence: node.cite() };
  if (machine.string('status', 'nodeRef', 'name'))
    return { state: 'reached', evidence: machine.cite('status', 'nodeRef', 'name') };
  return phaseOf(machine) === 'Running'
    ? { state: 'reached', evidence: machine.cite('status', 'phase') }
    : { state: 'missed', note: 'the Machine has no Node' };
}

function ready(machine: Resource, cluster: Cluster): StageState {
  const name = cluster.nodeOf(machine);
  const node = nodeObject(name, cluster);
  const step = stepsByNode(cluster)
    .get(name)
    ?.find(({ kind }) => kind === 'ready');
  if (step) return { state: 'reached', time: step.start, evidence: step.evidence };
  const condition = node?.condition('Ready');
  if (condition) return { state: isNodeReady(node) ? 'reached' : 'missed', evidence: condition.cite() };
  return { state: 'unknown', note: 'its Node is not in the input' };
}
