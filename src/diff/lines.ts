// Compares two sides' programs as sets of steps, so that order alone is never a difference.
import { sumBy } from '../model/collections.ts';
import { elapsed, minutes, seconds } from '../model/time.ts';
import { occurrenceOf } from './occurrence.ts';
import { findParting, type Fork } from './parting.ts';
import { inOrder, type Programs, type ProgramStep } from './programs.ts';
import type { LineDifferences, LoneLine, Parting, SharedLine } from './result.ts';

type Pair = { good: ProgramStep; bad: ProgramStep };

const OFTEN = { least: 10, factor: 5, shareFactor: 2 };
const ROTATION_GAP_MS = minutes(10);
const LEAD_MS = minutes(1);
const LATE = { leastMs: seconds(10), factor: 2, startUpMs: minutes(10) };

export interface Circumstances {
  /** Nodes or clusters, where some error is new in any comparison. */
  isNoisy: boolean;
  /** Both sides were gathered together, so their times can be compared. */
  sharesClock: boolean;
}

export function compareLines(good: Programs, bad: Programs, { isNoisy, sharesClock }: Circumstances): LineDifferences {
  const weigh = (step: ProgramStep): number => weightOf(step, good, isNoisy);
  const onlyBad = loneSteps(bad, good, sharesClock).sort((a, b) => weigh(b) - weigh(a) || inOrder(a, b));
  const missing = loneSteps(good, bad, sharesClock).sort(inOrder);
  const pairs = [...bad].flatMap(([program, steps]) =>
    [...steps.values()].flatMap((step): Pair[] => {
      const twin = good.get(program)?.get(step.kind);
      return twin ? [{ good: twin, bad: step }] : [];
    }),
  );
  const late = isNoisy ? [] : later(pairs);
  const lead = leadOf(onlyBad, weigh, isNoisy);
  const fork = findParting(
    good,
    bad,
    lead,
    missing,
    late.map((pair) => pair.good),
  );
  const rank = (step: ProgramStep): number => rankOfMissing(step, fork, bad);
  return {
    parting: fork ? partingOf(fork, good, bad, onlyBad) : null,
    onlyBad: onlyBad.map((step) => loneLine(step, good)),
    neverInBad: missing.sort((a, b) => rank(a) - rank(b)).map((step) => loneLine(step, bad)),
    moreOften: moreOften(pairs, good, bad).map(sharedLine),
    later: late.map((pair) => ({ ...sharedLine(pair), goodAfterMs: after(pair.good), badAfterMs: after(pair.bad) })),
    sharedKinds: pairs.length,
  };
}

/** A program that the other side lacks is told by its first line and its troubles, not by all that it says. */
function loneSteps(own: Programs, other: Programs, sharesClock: boolean): ProgramStep[] {
  return [...own].flatMap(([program, steps]) => {
    const theirs = other.get(program);
    const all = [...steps.values()];
    const isTelling = ({ first, cited }: ProgramStep): boolean => cited || first.severity !== 'info';
    if (!theirs) return all.filter((step, index) => index === 0 || isTelling(step));
    const [opening] = theirs.values();
    // Where their log begins in mid-run, it cannot show that they skipped what was over by then.
    const begins = sharesClock && opening!.kind !== all[0]!.kind ? opening!.time : undefined;
    // Nor does the log of a container's previous run show what the current one skipped, only where it stopped.
    const lacksCurrent = [...theirs.values()].every(({ isPrevious }) => isPrevious);
    const isCovered = ({ lastTime, isPrevious }: ProgramStep): boolean =>
      (elapsed(lastTime, begins) ?? 0) < ROTATION_GAP_MS && (isPrevious || !lacksCurrent);
    const lone = all.filter(({ kind }) => !theirs.has(kind));
    return lone.filter((step, index) => isCovered(step) || isTelling(step) || (lacksCurrent && index === 0));
  });
}

function weightOf({ program, first, cited, lasts }: ProgramStep, good: Programs, isNoisy: boolean): number {
  if (cited) return 8;
  if (first.severity === 'info') return first.continues ? -1 : 0;
  const weight = first.severity === 'error' ? 3 : 2;
  // Another node runs other pods, and has had other passing troubles.
  return isNoisy ? weight + 3 * Number(lasts) - Number(!good.has(program)) : weight;
}

/** The line to look for the parting around. */
function leadOf(
  onlyBad: ProgramStep[],
  weigh: (step: ProgramStep) => number,
  isNoisy: boolean,
): ProgramStep | undefined {
  const [worst] = onlyBad;
  if (isNoisy || !worst) return worst;
  // Another program's warning from well before, such as the kernel's about other hardware, did not lead to it.
  const mayLeadToIt = ({ program, time }: ProgramStep): boolean =>
    program === worst.program || (elapsed(time, worst.time) ?? 0) <= LEAD_MS;
  return onlyBad.filter((step) => weigh(step) > 0 && mayLeadToIt(step)).sort(inOrder)[0] ?? worst;
}

/** First the step at the parting and those after it. What went wrong only on the good side is no step at all. */
function rankOfMissing(step: ProgramStep, fork: Fork | undefined, bad: Programs): number {
  if (step === fork?.good) return 0;
  if (step.first.severity !== 'info' || step.first.continues) return 5;
  const from = fork?.shared?.good;
  if (from && inOrder(from, step) < 0 && (step.program === from.program || step.first.log === from.first.log)) return 1;
  if (!bad.has(step.program)) return 4;
  return step.lasts ? 2 : 3;
}

function moreOften(pairs: Pair[], good: Programs, bad: Programs): Pair[] {
  const totalsOf = (programs: Programs): Map<string, number> =>
    new Map([...programs].map(([name, steps]) => [name, sumBy(steps.values(), ({ count }) => count)]));
  const [goodTotals, badTotals] = [totalsOf(good), totalsOf(bad)];
  // A log that is simply longer has more of everything.
  const isDenser = (pair: Pair): boolean =>
    pair.bad.count / badTotals.get(pair.bad.program)! >=
    (OFTEN.shareFactor * pair.good.count) / goodTotals.get(pair.good.program)!;
  return pairs
    .filter((pair) => pair.bad.first.severity !== 'info' && isDenser(pair))
    .filter((pair) => pair.bad.count >= Math.max(OFTEN.least, OFTEN.factor * pair.good.count))
    .sort((a, b) => b.bad.count / b.good.count - a.bad.count / a.good.count);
}

/** Steps of a start-up that took much longer to come. Only logs that begin alike can tell. */
function later(pairs: Pair[]): Pair[] {
  const opening = ({ first }: ProgramStep): string | undefined => first.log.kinds.values().next().value?.kind;
  return pairs
    .filter(({ good, bad }) => bad.first.severity === 'info' && !bad.first.continues && opening(good) === opening(bad))
    .filter(({ good }) => after(good) <= LATE.startUpMs)
    .filter(({ good, bad }) => after(bad) >= Math.max(LATE.factor * after(good), after(good) + LATE.leastMs))
    .sort((a, b) => inOrder(a.bad, b.bad));
}

function after({ first }: ProgramStep): number {
  return elapsed(first.log.start, first.time) ?? NaN;
}

function partingOf(fork: Fork, good: Programs, bad: Programs, onlyBad: ProgramStep[]): Parting {
  const { shared, bad: turn } = fork;
  return {
    program: (turn ?? fork.good)!.program,
    shared: shared && { good: occurrenceOf(shared.good), bad: occurrenceOf(shared.bad) },
    good: fork.good && loneLine(fork.good, bad),
    bad: turn && loneLine(turn, good),
    earlierDifferences: turn ? onlyBad.filter((step) => inOrder(step, turn) < 0).length : 0,
  };
}

function loneLine(step: ProgramStep, other: Programs): LoneLine {
  const { program, first } = step;
  return { program, severity: first.severity, ...occurrenceOf(step), programIsLone: !other.has(program) };
}

function sharedLine({ good, bad }: Pair): SharedLine {
  return { program: bad.program, severity: bad.first.severity, good: occurrenceOf(good), bad: occurrenceOf(bad) };
}
