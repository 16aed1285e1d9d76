import { Random } from '../../parts/random.ts';
import { drawShape, isService, type Shape, type Workload } from '../application/shape.ts';
import type { Fault } from '../faults/fault.ts';

export interface SweepStep {
  /** None in a control. */
  faults: { fault: Fault; victim: Workload }[];
  /** Gets a new, sound version first. */
  rollout?: Workload;
  /** It runs under load, and its captures hold metrics. */
  monitored: boolean;
  /** For the choices that are made while the step runs. */
  seed: number;
}

export interface SweepPlan {
  seed: number;
  shape: Shape;
  steps: SweepStep[];
}

// Of every eight steps, in an order that is drawn. The first step of all has a single fault.
const FAULTS_PER_STEP = [1, 1, 1, 1, 1, 1, 2, 0];

/** No fault is drawn twice before each was drawn once. Without a `count`, the plan ends there. */
export function drawPlan(seed: number, faults: Fault[], count?: number): SweepPlan {
  const random = new Random(seed);
  const shape = { ...drawShape(random), monitored: faults.some(({ monitored }) => monitored) };
  const steps: SweepStep[] = [];
  let deck = random.shuffle(faults);
  let sizes = [1];
  let controls = 0;
  const controlsPerMonitored = faults.every(({ monitored }) => monitored) ? 1 : 2;
  while (count === undefined ? deck.length > 0 : steps.length < count) {
    if (deck.length === 0) deck = random.shuffle(faults);
    if (sizes.length === 0) sizes = random.shuffle(FAULTS_PER_STEP);
    const size = sizes.pop();
    const drawn =
      (size === 2 && drawPair(random, shape, deck)) ||
      deck.slice(0, size && 1).map((fault) => aim(random, shape, fault));
    deck = deck.filter((each) => !drawn.some(({ fault }) => fault === each));
    const rollout = random.below(size === 0 ? 2 : 4) === 0 ? random.pick(shape.workloads.filter(isService)) : undefined;
    const monitored =
      size === 0
        ? shape.monitored && controls++ % controlsPerMonitored === 0
        : drawn.some(({ fault }) => fault.monitored);
    steps.push({ faults: drawn, rollout, monitored, seed: random.below(2 ** 32) });
  }
  return { seed, shape, steps };
}

function aim(random: Random, shape: Shape, fault: Fault): SweepStep['faults'][number] {
  return { fault, victim: random.pick(shape.workloads.filter((workload) => fault.suits(workload, shape))) };
}

/** Two faults whose victims do not call each other, and are not on the path of every request, so neither hides the other. */
function drawPair(random: Random, shape: Shape, deck: Fault[]): SweepStep['faults'] | undefined {
  const pair: SweepStep['faults'] = [];
  const isApart = (workload: Workload): boolean =>
    (workload.role === 'backend' || workload.role === 'archiver') &&
    pair.every(
      ({ victim }) =>
        victim !== workload && !victim.calls.includes(workload.name) && !workload.calls.includes(victim.name),
    );
  for (const fault of deck.filter(({ alone }) => !alone)) {
    const victims = shape.workloads.filter((workload) => fault.suits(workload, shape) && isApart(workload));
    if (victims.length > 0 && pair.push({ fault, victim: random.pick(victims) }) === 2) return pair;
  }
  return undefined;
}
