// Turns drafts, which hold what the input shows of each step, into a trace: each step's delay, and whether that was too
// long.
import type { Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { earliest, elapsed, latest, type Time } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { cutBeforeCredential } from '../../redact/credentials.ts';
import { citation, secondsOf, stampOf, type Stamp } from '../result.ts';

/** `missing` only where a source that would show the step is in the input; otherwise it is `unknown`. */
export type StepState = 'reached' | 'failed' | 'missing' | 'unknown';

export interface StepDraft {
  name: string;
  state: StepState;
  time?: Time;
  evidence?: Evidence;
  note?: string;
  /** The steps that it waits for. Its delay counts from the last of them that came before it. */
  after?: StepDraft[];
  /** A longer delay is late. */
  limitMs?: number;
}

export interface TraceStep {
  name: string;
  state: StepState;
  time: Stamp | null;
  /** Since the first step that has a time. */
  elapsedSeconds: number | null;
  /** Since the step named by `after`. */
  delaySeconds: number | null;
  after: string | null;
  limitSeconds: number | null;
  late: boolean;
  note: string | null;
  evidence: Evidence | null;
}

/** Something else that happened meanwhile. */
export interface Aside {
  time: Stamp;
  what: string;
  evidence: Evidence | null;
}

export interface Life {
  entity: Entity;
  node: string | null;
  steps: TraceStep[];
  alongside: Aside[];
  /** For a Machine, those of its set that did become Ready nodes. */
  siblings: { name: string; steps: TraceStep[] }[];
}

// Objects and events have whole seconds, so a step can seem to precede the one that it waited for.
export const ROUNDING_MS = 1000;
const MOST_NOTE = 300;

export function stepsOf(drafts: readonly StepDraft[]): TraceStep[] {
  const first = earliest(drafts.map(({ time }) => time));
  return inTimeOrder(drafts).map((draft) => {
    const { name, state, time, evidence, note, limitMs } = draft;
    const awaited = awaitedBy(draft);
    const gap = elapsed(awaited?.time, time);
    const delay = gap === undefined ? undefined : Math.max(gap, 0);
    return {
      name,
      state,
      time: stampOf(time),
      elapsedSeconds: secondsOf(elapsed(first, time)),
      delaySeconds: secondsOf(delay),
      after: awaited?.name ?? null,
      limitSeconds: secondsOf(limitMs),
      late: state === 'reached' && (delay ?? 0) > (limitMs ?? Infinity),
      note: note ? shorten(cutBeforeCredential(note), MOST_NOTE) : null,
      evidence: citation(evidence),
    };
  });
}

function awaitedBy({ after = [], time }: StepDraft): StepDraft | undefined {
  const before = after.filter((each) => elapsed(each.time, time) !== undefined && !precedes(time, each.time));
  const last = latest(before.map((each) => each.time));
  return before.findLast((each) => !precedes(each.time, last));
}

function precedes(time: Time | undefined, other: Time | undefined): boolean {
  const mayBeRounded = (time ?? 0) % ROUNDING_MS === 0;
  return (elapsed(time, other) ?? 0) >= (mayBeRounded ? ROUNDING_MS : 1);
}

/** Keeps the given order, except that a step moves up past one whose time is clearly later. */
function inTimeOrder(drafts: readonly StepDraft[]): StepDraft[] {
  const ordered: StepDraft[] = [];
  for (const draft of drafts) {
    const later = ordered.findIndex(({ time }) => precedes(draft.time, time));
    ordered.splice(later < 0 ? ordered.length : later, 0, draft);
  }
  return ordered;
}

export function asidesOf(found: readonly { start?: Time; what: string; evidence?: Evidence }[]): Aside[] {
  return found
    .flatMap(({ start, ...rest }) => (start === undefined ? [] : [{ start, ...rest }]))
    .sort((a, b) => a.start - b.start)
    .map(({ start, what, evidence }) => ({
      time: stampOf(start),
      what: cutBeforeCredential(what),
      evidence: citation(evidence),
    }));
}
