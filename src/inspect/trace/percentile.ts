/** By nearest rank, so the answer is always a value that was measured. */
export function rankOf(values: readonly number[], percent: number): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil((values.length * percent) / 100) - 1, 0)];
}
