// The variants in which a kind of failure is over-represented.
import { groupBy, sumBy } from '../../model/collections.ts';
import type { RunOutcome } from '../run.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE, withQValues } from '../statistics/discoveries.ts';
import { fisherGreater, shareOf, type Rate } from '../statistics/fisher.ts';
import type { JobTotals } from '../store/store.ts';
import { DIMENSIONS, UNKNOWN } from '../variants.ts';

export interface Concentration {
  /** `platform=aws`. */
  variant: string;
  inside: Rate;
  outside: Rate;
  q: number;
}

/** The runs of all jobs that have the same variants. */
interface Cell extends Rate {
  variants: string[];
}

const LEAST_RATIO = 2;

/** For each group of runs, the variants in which it is at least twice as common as elsewhere, beyond chance. */
export function findConcentrations(groups: RunOutcome[][], jobs: JobTotals[]): Concentration[][] {
  const cellOf = new Map(
    jobs.map(({ job, variants }) => {
      const known = DIMENSIONS.filter((key) => variants[key] !== UNKNOWN);
      return [job, known.map((key) => `${key}=${variants[key]}`).join(' ')];
    }),
  );
  const byCell = (runs: RunOutcome[]): Map<string, RunOutcome[]> => groupBy(runs, ({ job }) => cellOf.get(job) ?? '');
  const totals = [...groupBy(jobs, ({ job }) => cellOf.get(job)!)].map(([key, own]) => ({
    key,
    variants: key.split(' '),
    total: sumBy(own, ({ passed, failed }) => passed + failed),
  }));
  const tables = groups.map(byCell).map((own) =>
    totals.map(({ key, variants, total }) => {
      // An ingest may have added runs since the totals were taken.
      return { variants, total, hits: Math.min(own.get(key)?.length ?? 0, total) };
    }),
  );
  const variants = [...new Set(totals.flatMap((cell) => cell.variants))].filter(Boolean).sort();
  const tests = tables.flatMap((cells) => variants.map((variant) => ({ cells, variant, ...contrast(cells, variant) })));
  const significant = withQValues(tests.filter(({ outside }) => outside.total > 0))
    .filter(({ q }) => q <= DEFAULT_FALSE_DISCOVERY_RATE)
    .sort((a, b) => a.p - b.p);

  return tables.map((cells) => {
    const kept: Concentration[] = [];
    for (const { variant, inside, outside, q } of significant.filter((test) => test.cells === cells)) {
      if (kept.every((stronger) => addsTo(cells, variant, stronger.variant)))
        kept.push({ variant, inside, outside, q });
    }
    return kept;
  });
}

function contrast(cells: Cell[], variant: string): { inside: Rate; outside: Rate; p: number } {
  const rateOf = (own: Cell[]): Rate => ({
    hits: sumBy(own, ({ hits }) => hits),
    total: sumBy(own, ({ total }) => total),
  });
  const [inside, outside] = split(cells, variant).map(rateOf) as [Rate, Rate];
  const isHigher = inside.hits > 0 && shareOf(inside) >= LEAST_RATIO * shareOf(outside);
  return { inside, outside, p: isHigher ? fisherGreater(inside, outside) : 1 };
}

/** If all GCP jobs are amd64, a fault of GCP is commoner on amd64 too. That says nothing unless it holds with GCP fixed. */
function addsTo(cells: Cell[], variant: string, stronger: string): boolean {
  return split(cells, stronger).some((part) => contrast(part, variant).p <= 0.01);
}

function split(cells: Cell[], variant: string): [Cell[], Cell[]] {
  return [
    cells.filter(({ variants }) => variants.includes(variant)),
    cells.filter(({ variants }) => !variants.includes(variant)),
  ];
}
