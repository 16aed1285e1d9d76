import { percentile } from '../model/collections.ts';

export interface Distribution {
  /** Runs in which the thing measured never happened. The figures are those of the others. */
  never: number;
  min: number | null;
  median: number | null;
  p90: number | null;
  max: number | null;
}

export function distributionOf(values: (number | null)[]): Distribution {
  const known = values.filter((value) => value !== null);
  const at = (percent: number): number | null => percentile(known, percent) ?? null;
  return {
    never: values.length - known.length,
    min: at(0),
    median: at(50),
    p90: at(90),
    max: at(100),
  };
}
