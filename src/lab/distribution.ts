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
  return {
    never: values.length - known.length,
    min: percentile(known, 0),
    median: percentile(known, 50),
    p90: percentile(known, 90),
    max: percentile(known, 100),
  };
}

/** By nearest rank, so the answer is always a value that was measured. */
export function percentile(values: number[], rank: number): number | null {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil((values.length * rank) / 100) - 1, 0)] ?? null;
}
