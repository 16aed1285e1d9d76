// A Machine from its creation to a Ready node. What is late depends on the platform, so its siblings are the measure.
import { stagesOf, type JoinStage } from '../../knowledge/machine/stages.ts';
import type { Cluster } from '../../model/cluster.ts';
import { percentile } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, hours, minutes } from '../../model/time.ts';
import { stepsOf, type Life, type Sign } from './steps.ts';

const MOST_SIBLINGS = 3;
const LIMIT_WITHOUT_SIBLINGS_MS = minutes(30);
const ROLE_LABEL = 'machine.openshift.io/cluster-api-machine-role';

export function machineLife(machine: Resource, cluster: Cluster): Life {
  const siblings = healthySiblings(machine, cluster);
  const signs = signsOf(stagesOf(machine, cluster));
  for (const sign of signs) {
    sign.limitMs = limitOf(
      sign,
      siblings.map((each) => each.signs),
    );
  }
  const registered = signs.some(({ name, state }) => name === 'node' && state === 'reached');
  return {
    entity: entity('Machine', machine.name, machine.namespace),
    node: (registered ? cluster.nodeOf(machine) : undefined) ?? null,
    steps: stepsOf(signs),
    alongside: [],
    siblings: siblings.slice(0, MOST_SIBLINGS).map((each) => ({ name: each.name, steps: stepsOf(each.signs) })),
  };
}

/** Of one of `firstBootHosts`. The stages that only a Machine records are unknown, not missing. */
export function hostLife(host: Resource, cluster: Cluster): Life {
  const stages = stagesOf(host, cluster).map((stage): JoinStage => {
    const { name, state } = stage;
    const needsMachine = name === 'created' || name === 'provisioned' || (name === 'node' && state === 'missed');
    return needsMachine ? { name, state: 'unknown', note: 'its Machine is not in the input' } : stage;
  });
  const steps = stepsOf(signsOf(stages).map((sign) => ({ ...sign, limitMs: LIMIT_WITHOUT_SIBLINGS_MS })));
  return { entity: entity('Host', host.name), node: null, steps, alongside: [], siblings: [] };
}

function signsOf(stages: readonly JoinStage[]): Sign[] {
  const signs: Sign[] = [];
  const registered = stages.find(({ name }) => name === 'node')?.time;
  for (const stage of stages) {
    const sign: Sign = { ...stage, state: stage.state === 'missed' ? 'missing' : stage.state, after: [...signs] };
    // Certificates are renewed and nodes rebooted; the record of the first time expires.
    const isRepeat = (elapsed(registered, stage.time) ?? 0) > hours(1) || isAfterJoining(stage, registered);
    if (isRepeat) Object.assign(sign, { after: [], note: 'the latest time, not the first' });
    const isHeldUp = signs.some(({ name, state }) => name !== 'serving CSR' && /missing|failed/.test(state));
    if (isHeldUp && sign.state === 'missing') sign.state = 'unknown';
    signs.push(sign);
  }
  return signs;
}

// The condition that dates the provisioning is set anew whenever the controller loses sight of the instance.
function isAfterJoining({ name, time }: JoinStage, registered: number | undefined): boolean {
  return name === 'provisioned' && (elapsed(registered, time) ?? 0) > 0;
}

/** Those of its own set first. */
function healthySiblings(machine: Resource, cluster: Cluster): { name: string; signs: Sign[] }[] {
  const isOfSet = ({ owner }: Resource): boolean => owner?.name === machine.owner?.name;
  return cluster
    .all('Machine')
    .filter((other) => other !== machine && other.labels[ROLE_LABEL] === machine.labels[ROLE_LABEL])
    .sort((a, b) => Number(isOfSet(b)) - Number(isOfSet(a)))
    .map((other) => ({ name: other.name, signs: signsOf(stagesOf(other, cluster)) }))
    .filter(({ signs }) => signs.every(({ state }) => state === 'reached' || state === 'unknown'))
    .filter(({ signs }) => signs.some(({ name, state }) => name === 'node' && state === 'reached'));
}

/** Twice what the siblings took between the same two stages, and at least two minutes more. */
function limitOf({ name, after = [] }: Sign, siblings: readonly Sign[][]): number {
  const from = after.findLast(({ time }) => time !== undefined)?.name;
  const timeIn = (signs: Sign[], stage: string | undefined): number | undefined =>
    signs.find((each) => each.name === stage)?.time;
  const delays = siblings.flatMap((signs) => elapsed(timeIn(signs, from), timeIn(signs, name)) ?? []);
  const usual = percentile(delays, 50);
  return usual === undefined ? LIMIT_WITHOUT_SIBLINGS_MS : Math.max(2 * usual, Math.max(usual, 0) + minutes(2));
}
