// Compares two sides' programs as sets of steps, so that order alone is never a difference.
import { messageOfLine, parseLogLine } from '../formats/log-line.ts';
import { sumBy } from '../model/collections.ts';
import { MAX_EVIDENCE_LENGTH } from '../model/evidence.ts';
import { elapsed, formatTime, minutes, seconds, toIso } from '../model/time.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';
import { withoutColour } from './mask.ts';
import { findParting, type Fork } from './parting.ts';
import { inOrder, type Programs, type ProgramStep } from './programs.ts';
import type { CitedLine, LineDifferences, LoneLine, Parting, SharedLine } from './result.ts';

type Pair = { good: ProgramStep; bad: ProgramStep };

const OFTEN = { least: 10, factor: 5, shareFactor: 2 };
const ROTATION_GAP_MS = minutes(10);
const LEAD_MS = minutes(1);
const LATE = { leastMs: seconds(10), factor: 2, startUpMs: minutes(10) };

export interface Circumstances {
  /**
   * True when whole nodes or clusters are compared. Two of those always differ in some errors, so a new error means
   * less.
   */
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

/**
 * The steps that only `own` has. Of a program that the other side never ran, only the first line, the warnings and the
 * errors are listed.
 */
function loneSteps(own: Programs, other: Programs, sharesClock: boolean): ProgramStep[] {
  return [...own].flatMap(([program, steps]) => {
    const theirs = other.get(program);
    const all = [...steps.values()];
    const isTelling = ({ first, cited }: ProgramStep): boolean => cited || first.severity !== 'info';
    if (!theirs) return all.filter((step, index) => index === 0 || isTelling(step));
    const [opening] = theirs.values();
    // If the other log was rotated and begins at 10:30, a step that was over by 10:00 may have been in the part that is
    // lost.
    const begins = sharesClock && opening!.kind !== all[0]!.kind ? opening!.time : undefined;
    // If the other side has only a crashed container's log, it lacks everything after the crash. Only the first missing
    // step is listed then.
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
  // Between nodes, an error that is still going on weighs more. One from a program that only this node runs weighs
  // less.
  return isNoisy ? weight + 3 * Number(lasts) - Number(!good.has(program)) : weight;
}

/**
 * The bad side's step near which the parting is sought: the earliest warning or error that may have led to the worst
 * one.
 */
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

/**
 * Lower is listed first: the step at the parting, then those after it. The good side's own warnings come last, since
 * lacking them is no fault.
 */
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
    shared: shared && { good: citedLine(shared.good), bad: citedLine(shared.bad) },
    good: fork.good && loneLine(fork.good, bad),
    bad: turn && loneLine(turn, good),
    earlierDifferences: turn ? onlyBad.filter((step) => inOrder(step, turn) < 0).length : 0,
  };
}

function loneLine(step: ProgramStep, other: Programs): LoneLine {
  const { program, first } = step;
  return { program, severity: first.severity, ...citedLine(step), programIsLone: !other.has(program) };
}

function sharedLine({ good, bad }: Pair): SharedLine {
  return { program: bad.program, severity: bad.first.severity, good: citedLine(good), bad: citedLine(bad) };
}

const FIELDS_BEFORE_MESSAGE = /^(?:\{"|time=|ts=|level=).{0,200}?\b(?:msg|message)"?[=:] ?/;

function citedLine({ input, first, time, count }: ProgramStep): CitedLine {
  const text = cutBeforeCredential(first.text);
  return {
    input,
    file: first.log.file,
    line: first.line,
    text: text.slice(0, MAX_EVIDENCE_LENGTH),
    message: gistOf(text) + (text === first.text ? '' : '…'),
    time: toIso(time),
    timeText: time === undefined ? '' : formatTime(time, true),
    count,
  };
}

/** A long message keeps its end, where the innermost reason is. */
function gistOf(text: string): string {
  const gist = messageOfLine(parseLogLine(withoutColour(text)))
    .trim()
    .replace(FIELDS_BEFORE_MESSAGE, '');
  const half = MAX_EVIDENCE_LENGTH / 2;
  return gist.length > MAX_EVIDENCE_LENGTH ? `${gist.slice(0, half)}…${gist.slice(1 - half)}` : gist;
}
