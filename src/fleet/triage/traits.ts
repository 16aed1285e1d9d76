// A trait is something that two failures can share: a failed test, or an error message with its variable parts masked.
import { fisherGreater, shareOf } from '../statistics/fisher.ts';
import type { TraitCount } from '../store/store.ts';

export const TEST_TRAIT = 'test: ';

export function isTestTrait(trait: string): boolean {
  return trait.startsWith(TEST_TRAIT);
}

export interface FleetSize {
  failed: number;
  passed: number;
}

/** A trait that some run survived is noise, unless it is clearly far commoner where it did harm. */
export function isNoise({ failed, harmless }: TraitCount, fleet: FleetSize): boolean {
  if (harmless === 0) return false;
  const harmful = { hits: failed, total: Math.max(fleet.failed, failed) };
  const survived = { hits: harmless, total: Math.max(fleet.passed, harmless) };
  return shareOf(harmful) < 4 * shareOf(survived) || fisherGreater(harmful, survived) > 0.001;
}
