// A Machine from its creation to a Ready node. Bare metal takes far longer than a cloud, so a step is late only in
// comparison with the Machine's siblings.
import { ScannedResource } from '../../engine/cluster/resource.ts';
import { firstBootPulls, firstBootUnit, ignitionLine } from '../../knowledge/machine/first-boot.ts';
import { stagesOf, type JoinStage } from '../../knowledge/machine/stages.ts';
import type { Cluster } from '../../model/cluster.ts';
import { percentile } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, hours, minutes } from '../../model/time.ts';
import { stepsOf, type Life, type StepDraft } from './steps.ts';

const MOST_SIBLINGS = 3;
const LIMIT_WITHOUT_SIBLINGS_MS = minutes(30);
const ROLE_LABEL = 'machine.openshift.io/cluster-api-machine-role';

export function machineLife(machine: Resource, cluster: Cluster): Life {
  const siblings = healthySiblings(machine, cluster);
  const drafts = draftsOf(stagesOf(machine, cluster));
  for (const draft of drafts) {
    draft.limitMs = limitOf(
      draft,
      siblings.map((each) => each.drafts),
    );
  }
  const registered = drafts.some(({ name, state }) => name === 'node' && state === 'reached');
  return {
    entity: entity('Machine', machine.name, machine.namespace),
    node: (registered ? cluster.nodeOf(machine) : undefined) ?? null,
    steps: stepsOf(drafts),
    alongside: [],
    siblings: siblings.slice(0, MOST_SIBLINGS).map((each) => ({ name: each.name, steps: stepsOf(each.drafts) })),
  };
}

/** Of one of `firstBootHosts`. The stages that only a Machine records are unknown, not missing. */
export function hostLife(host: Resource, cluster: Cluster): Life {
  const stages = stagesOf(host, cluster).map((stage): JoinStage => {
    const { name, state } = stage;
    const needsMachine = name === 'created' || name === 'provisioned' || (name === 'node' && state === 'missed');
    return needsMachine ? { name, state: 'unknown', note: 'its Machine is not in the input' } : stage;
  });
  const steps = stepsOf(draftsOf(stages).map((draft) => ({ ...draft, limitMs: LIMIT_WITHOUT_SIBLINGS_MS })));
  return { entity: entity('Host', host.name), node: null, steps, alongside: [], siblings: [] };
}

function draftsOf(stages: readonly JoinStage[]): StepDraft[] {
  const drafts: StepDraft[] = [];
  const registered = stages.find(({ name }) => name === 'node')?.time;
  for (const stage of stages) {
    const draft: StepDraft = {
      ...stage,
      state: stage.state === 'missed' ? 'missing' : stage.state,
      after: [...drafts],
    };
    // A certificate request or a boot long after the node joined is a renewal or a reboot. The record of the first one
    // has expired.
    const isRepeat = (elapsed(registered, stage.time) ?? 0) > hours(1) || isAfterJoining(stage, registered);
    if (isRepeat) Object.assign(draft, { after: [], note: 'the latest time, not the first' });
    const isHeldUp = drafts.some(({ name, state }) => name !== 'serving CSR' && /missing|failed/.test(state));
    if (isHeldUp && draft.state === 'missing') draft.state = 'unknown';
    drafts.push(draft);
  }
  return drafts;
}

// The controller resets the condition that dates the provisioning whenever it loses sight of the instance, so it can be
// later than the join.
function isAfterJoining({ name, time }: JoinStage, registered: number | undefined): boolean {
  return name === 'provisioned' && (elapsed(registered, time) ?? 0) > 0;
}

/** Those of its own set first. */
function healthySiblings(machine: Resource, cluster: Cluster): { name: string; drafts: StepDraft[] }[] {
  const isOfSet = ({ owner }: Resource): boolean => owner?.name === machine.owner?.name;
  return cluster
    .all('Machine')
    .filter((other) => other !== machine && other.labels[ROLE_LABEL] === machine.labels[ROLE_LABEL])
    .sort((a, b) => Number(isOfSet(b)) - Number(isOfSet(a)))
    .map((other) => ({ name: other.name, drafts: draftsOf(stagesOf(other, cluster)) }))
    .filter(({ drafts }) => drafts.every(({ state }) => state === 'reached' || state === 'unknown'))
    .filter(({ drafts }) => drafts.some(({ name, state }) => name === 'node' && state === 'reached'));
}

/** Twice what the siblings took between the same two stages, and at least two minutes more. */
function limitOf({ name, after = [] }: StepDraft, siblings: readonly StepDraft[][]): number {
  const from = after.findLast(({ time }) => time !== undefined)?.name;
  const timeIn = (drafts: StepDraft[], stage: string | undefined): number | undefined =>
    drafts.find((each) => each.name === stage)?.time;
  const delays = siblings.flatMap((drafts) => elapsed(timeIn(drafts, from), timeIn(drafts, name)) ?? []);
  const usual = percentile(delays, 50);
  return usual === undefined ? LIMIT_WITHOUT_SIBLINGS_MS : Math.max(2 * usual, Math.max(usual, 0) + minutes(2));
}

// A new host that the input knows only from its journal, with no Machine to stand for it.

/** For each host whose first boot is logged, a Machine that has nothing but that host's name. */
export function firstBootHosts(cluster: Cluster): Resource[] {
  const logged = [
    ...cluster.observations(ignitionLine).filter(({ fields }) => fields.form !== 'server'),
    ...cluster.observations(firstBootUnit),
    ...firstBootPulls(cluster),
  ];
  const hosts = new Map<string, Resource>();
  for (const { node: name, source, first } of logged) {
    if (!name || name === 'localhost' || hosts.has(name)) continue;
    const value = { kind: 'Machine', metadata: { name }, partial: true };
    hosts.set(name, new ScannedResource([{ source, located: { value, linesAt: () => [first.evidence[0]] } }]));
  }
  return [...hosts.values()];
}
