// Finds where the two sides part: the last step that both took before the bad one went its own way.
import { elapsed, minutes } from '../model/time.ts';
import { inOrder, type Programs, type ProgramStep } from './programs.ts';

/** The last step that both sides took, and what each did next. */
export interface Fork {
  shared?: { good: ProgramStep; bad: ProgramStep };
  good?: ProgramStep;
  bad?: ProgramStep;
}

const SAME_EPISODE_MS = minutes(2);
const NEAR_MS = minutes(30);

/**
 * `lead` is the most telling step that only the bad side took. `missing` are the good side's steps that the bad side
 * never took, in order, and `late` those that it took much later.
 */
export function findParting(
  good: Programs,
  bad: Programs,
  lead: ProgramStep | undefined,
  missing: ProgramStep[],
  late: ProgramStep[],
): Fork | undefined {
  const steps = missing.filter(({ first }) => first.severity === 'info' && !first.continues);
  // If the bad side logged no warning or error of its own, the place where it stopped says more than a harmless extra
  // line.
  const stop = lead && (lead.cited || lead.first.severity !== 'info') ? undefined : firstStop(good, bad, steps);
  if (stop) return stop;
  if (!lead) return undefined;
  const turn = startOfRun(lead, bad, good);
  const before = lastShared(turn, bad, good);
  if (!before) return { bad: turn };
  const next = [...steps, ...late].filter((step) => inOrder(before.twin, step) < 0).sort(inOrder);
  const isNear = ({ time }: ProgramStep): boolean => (elapsed(before.twin.time, time) ?? 0) <= NEAR_MS;
  const inSameLog = next.filter((step) => step.first.log === before.twin.first.log && isNear(step));
  const instead = inSameLog.find(({ program }) => program === turn.program) ?? inSameLog[0];
  return { shared: { good: before.twin, bad: before.own }, good: instead, bad: turn };
}

/** The first missing step that follows a shared one. What comes before all of those may just have been rotated away. */
function firstStop(good: Programs, bad: Programs, missing: ProgramStep[]): Fork | undefined {
  const openings = new Map<ProgramStep['first']['log'], ProgramStep>();
  for (const step of stepsOf(good).sort(inOrder)) {
    if (twinOf(step, bad) && !openings.has(step.first.log)) openings.set(step.first.log, step);
  }
  const step = missing.find((each) => inOrder(openings.get(each.first.log) ?? each, each) < 0);
  const before = step && lastShared(step, good, bad);
  if (!before) return undefined;
  const next = stepsOf(bad)
    .filter((each) => each.first.log === before.twin.first.log && inOrder(before.twin, each) < 0)
    .sort(inOrder)
    .find((each) => !twinOf(each, good));
  return { shared: { good: before.own, bad: before.twin }, good: step, bad: next };
}

/** Goes back over the new steps that lead up to `step` without a shared one or a pause between them. */
function startOfRun(step: ProgramStep, own: Programs, other: Programs): ProgramStep {
  if (!other.has(step.program)) return step;
  const steps = [...own.get(step.program)!.values()].filter((each) => each === step || !each.first.continues);
  let start = step;
  for (const previous of steps.slice(0, steps.indexOf(step)).reverse()) {
    if (twinOf(previous, other) || (elapsed(previous.time, start.time) ?? 0) > SAME_EPISODE_MS) break;
    start = previous;
  }
  return start;
}

/**
 * The last step before `step` that both sides took. It is sought in the same program first, and then anywhere in the
 * same log.
 */
function lastShared(
  step: ProgramStep,
  own: Programs,
  other: Programs,
): { own: ProgramStep; twin: ProgramStep } | undefined {
  const earlier = stepsOf(own)
    .filter((each) => !each.first.continues && inOrder(each, step) < 0 && twinOf(each, other))
    .sort(inOrder);
  const isInSameLog = ({ first }: ProgramStep): boolean => first.log === step.first.log;
  const isJustBefore = ({ time }: ProgramStep): boolean => (elapsed(time, step.time) ?? 0) <= SAME_EPISODE_MS;
  const last =
    earlier.findLast((each) => each.program === step.program && (isInSameLog(each) || isJustBefore(each))) ??
    earlier.findLast(isInSameLog);
  return last && { own: last, twin: twinOf(last, other)! };
}

function twinOf({ program, kind }: ProgramStep, other: Programs): ProgramStep | undefined {
  return other.get(program)?.get(kind);
}

function stepsOf(programs: Programs): ProgramStep[] {
  return [...programs.values()].flatMap((steps) => [...steps.values()]);
}
