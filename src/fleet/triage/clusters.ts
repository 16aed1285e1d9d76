import { append, compareText, maxBy, type NonEmpty } from '../../model/collections.ts';
import type { Holder, TraitCount } from '../store/store.ts';
import { isNoise, isTestTrait, type FleetSize } from './traits.ts';

interface Cluster {
  /** The trait that gathered these runs. */
  template: string;
  runs: Holder[];
}

/**
 * Groups unexplained failures: the trait that most of them have takes its runs, and so on. Messages go before tests,
 * since one test can fail for several reasons.
 */
export function clusterFailures(runs: Holder[], counts: TraitCount[], fleet: FleetSize): Cluster[] {
  const telling = new Set(counts.filter((count) => isTelling(count, fleet)).map(({ trait }) => trait));
  const holders = new Map<string, NonEmpty<Holder>>();
  for (const run of runs) {
    for (const trait of run.values) if (telling.has(trait)) append(holders, trait, run);
  }
  // A run lists its most telling traits first, so that order settles ties.
  const place = (trait: string, own: Holder[]): number =>
    Math.min(...own.slice(0, 20).map(({ values }) => values.indexOf(trait)));
  const candidates = [...holders]
    .filter(([, own]) => own.length > 1)
    .map(([template, own]) => ({ template, runs: own, place: place(template, own) }))
    .sort((a, b) => a.place - b.place || compareText(a.template, b.template));
  const taken = new Set<Holder>();
  return [
    ...takeGreedily(
      candidates.filter(({ template }) => !isTestTrait(template)),
      taken,
    ),
    ...takeGreedily(
      candidates.filter(({ template }) => isTestTrait(template)),
      taken,
    ),
  ];
}

/** What failures with known causes print as well is a sign of failing, not of why. */
function isTelling(count: TraitCount, fleet: FleetSize): boolean {
  return !isNoise(count, fleet) && count.unexplained >= 2 * (count.failed - count.unexplained);
}

function takeGreedily(candidates: Cluster[], taken: Set<Holder>): Cluster[] {
  const clusters: Cluster[] = [];
  for (let left = candidates; ;) {
    left = left
      .map(({ template, runs }) => ({ template, runs: runs.filter((run) => !taken.has(run)) }))
      .filter(({ runs }) => runs.length > 1);
    const largest = maxBy(left, ({ runs }) => runs.length);
    if (!largest) return clusters;
    clusters.push(largest);
    for (const run of largest.runs) taken.add(run);
  }
}
