// The runs and bugs nearest to a failure. Where both have a reason, that decides. Otherwise a shared cause counts more
// than all other evidence together, a shared message counts more the rarer it is among failures, and noise does not count.
import { compareText, distinct, sumBy } from '../../model/collections.ts';
import { resolveFilter } from '../filter.ts';
import { runKey, type Bug, type CiRun, type RunOutcome } from '../run.ts';
import type { Store, TraitCount } from '../store/store.ts';
import { isNoise, isTestTrait, REASON_TRAIT, reasonTrait, type FleetSize } from './reasons.ts';

export interface SoughtFailure {
  cause: string;
  traits: string[];
  /** Its key, if it is itself a stored run or bug. */
  key?: string;
}

export interface Likeness {
  /** From 0 to 1. */
  score: number;
  /** `related`: some evidence is shared, but too little, or the causes differ. */
  verdict: 'duplicate' | 'same-cause' | 'related';
  sameCause: boolean;
  /** Weightiest first. */
  shared: string[];
}

export interface Similar {
  cause: string;
  /** The subject's traits that runs survive too. */
  ignoredNoise: string[];
  /** How many runs are duplicates, shown or not. */
  duplicates: number;
  /** How many have the subject's cause, duplicates or not. */
  withSameCause: number;
  /** Noise is learnt mostly from these. */
  passingRuns: number;
  runs: (CiRun & Likeness)[];
  bugs: (Bug & Likeness)[];
}

const CAUSE_SHARE = 0.6;
const REASON_SHARE = 0.7;
const TEST_WEIGHT = 0.5;
/** A message that no other failure has counts little, since it is often a detail that a duplicate would not repeat. */
const UNSHARED_WEIGHT = 0.1;
/** A bug report may quote a message with more or less around it; shorter texts would be found in anything. */
const LEAST_CONTAINED = 30;

export async function findSimilar(
  store: Store,
  subject: SoughtFailure,
  most: number,
  filter?: string,
): Promise<Similar> {
  const { selection, jobs } = await resolveFilter(store, filter);
  const [failures, counts, bugs] = await Promise.all([
    store.outcomes({ ...selection, only: 'failed' }),
    store.traitCounts(selection, subject.traits),
    store.bugs(),
  ]);
  const fleet = { failed: failures.length, passed: sumBy(jobs, ({ passed }) => passed) };
  const countOf = new Map(counts.map((count) => [count.trait, count]));
  const reasons = subject.traits.filter((trait) => trait.startsWith(REASON_TRAIT));
  const messages = subject.traits.filter((trait) => !reasons.includes(trait));
  const weighed = messages.map((trait) => [trait, weightOf(trait, countOf.get(trait), fleet)] as const);
  const weights = new Map(weighed.filter(([, weight]) => weight > 0));

  const holders = await store.holders('traits', selection, [...weights.keys()]);
  const sharedByRun = new Map(holders.map((run) => [runKey(run), run.values]));
  const others = failures
    .filter((run) => runKey(run) !== subject.key)
    .map((run) => ({ run, shared: sharedByRun.get(runKey(run)) ?? [] }));
  const recurring = [...new Set(others.flatMap(({ shared }) => shared))];
  const judge = judgeFor(subject, weights, genericTraits(others));
  const alsoFailed = new Map(
    (await store.holders('traits', selection, reasons)).map((run) => [runKey(run), run.values[0]]),
  );
  const runs = others
    .flatMap(({ run, shared }) => {
      const [byEvidence] = judge(run.cause, shared, recurring);
      const canTell = reasons.length > 0 && run.title !== '';
      const own = canTell ? reasonTrait(run.title) : '';
      const reason = reasons.includes(own) ? own : alsoFailed.get(runKey(run));
      const likeness = canTell
        ? byReason(reason, byEvidence, run.cause !== '' && run.cause === subject.cause)
        : byEvidence;
      return likeness ? [{ ...run, ...likeness }] : [];
    })
    .sort((a, b) => b.score - a.score || b.finished - a.finished);
  const shown = runs.slice(0, most);
  const details = new Map((await store.find(shown)).map((run) => [runKey(run), run]));

  const nearBugs = bugs
    .filter(({ key }) => key !== subject.key)
    .flatMap((bug) => {
      const shared = [...weights.keys()].filter((trait) => bug.traits.some((own) => quotes(own, trait)));
      // A report quotes a line or two, so it is measured against the weightiest few.
      const weightiest = [...new Set([...shared, ...recurring])].sort((a, b) => weights.get(b)! - weights.get(a)!);
      return judge(bug.cause, shared, weightiest.slice(0, Math.max(shared.length, 1))).map((likeness) => ({
        ...bug,
        ...likeness,
      }));
    })
    .sort((a, b) => b.score - a.score || compareText(a.key, b.key));
  return {
    cause: subject.cause,
    ignoredNoise: messages.filter((trait) => !weights.has(trait)),
    duplicates: runs.filter(({ verdict }) => verdict === 'duplicate').length,
    withSameCause: runs.filter(({ sameCause }) => sameCause).length,
    passingRuns: fleet.passed,
    runs: shown.flatMap((run) => (details.has(runKey(run)) ? { ...details.get(runKey(run))!, ...run } : [])),
    bugs: nearBugs.slice(0, most),
  };
}

/** `reason` is the trait of the reason that the two share, if any. */
function byReason(
  reason: string | undefined,
  byEvidence: Likeness | undefined,
  sameCause: boolean,
): Likeness | undefined {
  const { score = 0, shared = [] } = byEvidence ?? {};
  if (!reason)
    return byEvidence && { ...byEvidence, score: score * REASON_SHARE, verdict: sameCause ? 'same-cause' : 'related' };
  const message = reason.slice(REASON_TRAIT.length);
  return {
    score: REASON_SHARE + score * (1 - REASON_SHARE),
    verdict: 'duplicate',
    sameCause,
    shared: distinct([message, ...shared]),
  };
}

function weightOf(trait: string, count: TraitCount | undefined, fleet: FleetSize): number {
  if (count && isNoise(count, fleet)) return 0;
  const rarity = Math.log((fleet.failed + 2) / Math.min(count?.failed || 1, fleet.failed + 1));
  return rarity * (isTestTrait(trait) ? TEST_WEIGHT : 1);
}

function quotes(a: string, b: string): boolean {
  return a === b || (Math.min(a.length, b.length) >= LEAST_CONTAINED && (a.includes(b) || b.includes(a)));
}

/** The traits that runs with different causes have, such as `connection refused`. Sharing one makes no duplicate. */
function genericTraits(others: { run: RunOutcome; shared: string[] }[]): Set<string> {
  const firstCause = new Map<string, string>();
  const generic = new Set<string>();
  for (const { run, shared } of others.filter((other) => other.run.cause)) {
    for (const trait of shared) {
      if (!firstCause.has(trait)) firstCause.set(trait, run.cause);
      else if (firstCause.get(trait) !== run.cause) generic.add(trait);
    }
  }
  return generic;
}

/** Takes another failure's cause, the traits that it shares, and those that a duplicate would be expected to. */
type Judge = (cause: string, shared: string[], expected: string[]) => Likeness[];

function judgeFor(subject: SoughtFailure, weights: Map<string, number>, generic: Set<string>): Judge {
  const weigh = (traits: string[]): number => sumBy(traits, (trait) => weights.get(trait)!);
  const whole = weigh([...weights.keys()]);
  const order = new Map(subject.traits.map((trait, place) => [trait, place]));
  const causeShare = subject.cause ? CAUSE_SHARE : 0;
  return (cause, shared, expected) => {
    const sameCause = cause !== '' && cause === subject.cause;
    if (!sameCause && shared.length === 0) return [];
    const [found, wanted] = [weigh(shared), weigh(expected)];
    const evidence = found && found / (wanted + (whole - wanted) * UNSHARED_WEIGHT);
    const causesDiffer = !sameCause && cause !== '' && subject.cause !== '';
    const sharesMessage = shared.some((trait) => !isTestTrait(trait) && !generic.has(trait));
    const otherwise = sameCause ? 'same-cause' : 'related';
    return [
      {
        score: Number(sameCause) * causeShare + evidence * (1 - causeShare),
        verdict: !causesDiffer && sharesMessage && found >= wanted / 2 ? 'duplicate' : otherwise,
        sameCause,
        shared: shared.toSorted((a, b) => weights.get(b)! - weights.get(a)! || order.get(a)! - order.get(b)!),
      },
    ];
  };
}
