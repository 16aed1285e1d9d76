// A run's reason is the title of its top cause, or else its step's own error or its test's assertion.
import { reasonTemplate } from '../../formats/ci/message.ts';
import { append, distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Report } from '../../model/report.ts';
import type { RunOutcome } from '../run.ts';
import { fisherGreater, shareOf } from '../statistics.ts';
import type { TraitCount } from '../store/store.ts';

export type RunReason = Pick<RunOutcome, 'cause' | 'title'>;

export interface ReasonGroup<T> extends RunReason {
  template: string;
  /** In their given order. */
  runs: NonEmpty<T>;
}

/** Marks the traits that are reasons for which a run failed. */
export const REASON_TRAIT = 'reason: ';
const MOST_REASONS = 5;

export function reasonOf({ verdict, findings }: Report): RunReason {
  const [lead] = findings;
  if (lead?.failure?.reason && lead.role !== 'cause') return { cause: '', title: lead.failure.reason };
  const top = findings.find(({ role }) => role === 'cause');
  // A cause that was over, and explains no failed test, is not why the run failed.
  if (!top || verdict !== 'fault') return { cause: '', title: '' };
  return { cause: top.variant ? `${top.id}:${top.variant}` : top.id, title: top.title };
}

export function reasonTrait(title: string): string {
  return REASON_TRAIT + reasonTemplate(title);
}

/** One fault often fails several tests of one component in several ways, and any of those may lead. */
export function reasonTraits(report: Report): string[] {
  const [lead, ...others] = report.findings;
  if (!lead?.failure?.reason) return [];
  const alike = others.filter(
    ({ variant, component, causedBy }) =>
      lead.variant === 'test' && variant === 'test' && component === lead.component && causedBy.length === 0,
  );
  const titles = distinct([reasonOf(report).title || undefined, ...alike.map(({ failure }) => failure?.reason)]);
  return titles.slice(0, MOST_REASONS).map(reasonTrait);
}

/**
 * Groups runs by their cause and title. A run that would be alone joins a group whose reason is among its traits: one
 * that failed tests A and B, and leads with B, joins the runs that lead with A.
 */
export function groupByReason<T extends RunReason>(
  runs: readonly T[],
  traitsOf: (run: T) => readonly string[],
): ReasonGroup<T>[] {
  const templates = new Map(distinct(runs.map(({ title }) => title)).map((title) => [title, reasonTemplate(title)]));
  const keyOf = (run: T): string => `${run.cause}\n${templates.get(run.title)}`;
  const byLead = groupBy(runs, keyOf);
  const sizes = new Map([...byLead].map(([key, { length }]) => [key, length]));
  const groups = new Map<string, NonEmpty<T>>();
  const joined = new Map<T, string>();
  for (const run of runs.filter((each) => !each.cause && sizes.get(keyOf(each)) === 1)) {
    if (sizes.get(keyOf(run)) !== 1) continue;
    const keys = traitsOf(run)
      .filter((trait) => trait.startsWith(REASON_TRAIT))
      .map((trait) => `\n${trait.slice(REASON_TRAIT.length)}`);
    const other = keys.find((key) => key !== keyOf(run) && sizes.get(key));
    if (!other) continue;
    sizes.set(other, sizes.get(other)! + 1).set(keyOf(run), 0);
    joined.set(run, other);
  }
  for (const run of runs) append(groups, joined.get(run) ?? keyOf(run), run);
  return [...groups].map(([key, members]) => {
    const [{ cause }, template] = [members[0], key.slice(key.indexOf('\n') + 1)];
    const titles = distinct(members.map(({ title }) => title));
    return { cause, template, title: titles.length === 1 ? titles[0]! : template, runs: members };
  });
}

// A trait is something that two failures can share: a failed test, or an error message with its variable parts masked.

export const TEST_TRAIT = 'test: ';

export function isTestTrait(trait: string): boolean {
  return trait.startsWith(TEST_TRAIT);
}

export interface FleetSize {
  failed: number;
  passed: number;
}

/** A trait that was also seen to do no harm, as in a passing run, is noise, unless it is far commoner in failed runs. */
export function isNoise({ failed, harmless }: TraitCount, fleet: FleetSize): boolean {
  if (harmless === 0) return false;
  const harmful = { hits: failed, total: Math.max(fleet.failed, failed) };
  const survived = { hits: harmless, total: Math.max(fleet.passed, harmless) };
  return shareOf(harmful) < 4 * shareOf(survived) || fisherGreater(harmful, survived) > 0.001;
}
