/** Stricter than the usual 5%, since people ask these questions every day. */
export const DEFAULT_FALSE_DISCOVERY_RATE = 0.01;

/**
 * Gives each test its Benjamini-Hochberg q-value, keeping their order. Of those with `q` at most 0.05, no more than
 * 5% are expected to be chance.
 */
export function withQValues<T extends { p: number }>(tests: T[]): (T & { q: number })[] {
  const adjusted = tests.map((test) => ({ ...test, q: 1 }));
  let least = 1;
  adjusted
    .toSorted((a, b) => b.p - a.p)
    .forEach((test, index) => {
      least = Math.min(least, (test.p * tests.length) / (tests.length - index));
      test.q = least;
    });
  return adjusted;
}
