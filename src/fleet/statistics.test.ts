import { describe, expect, test } from 'vitest';
import { randomSource } from '../../test/fleet/log-text.js';
import { checkFix, estimate, findChangePoint, fisherGreater, fisherTwoSided, withQValues } from './statistics.ts';

const of = (hits: number, total: number) => ({ hits, total });

describe("Fisher's exact test", () => {
  test.each([
    { source: "Fisher's tea tasting, all right", a: of(4, 4), b: of(0, 4), p: 1 / 70 },
    { source: "Fisher's tea tasting, three right", a: of(3, 4), b: of(1, 4), p: 17 / 70 },
    { source: "Fisher's convicted twins, as in R's manual", a: of(10, 13), b: of(2, 17), p: 0.0004652 },
    { source: 'a regression by Sippy', a: of(5, 20), b: of(2, 100), p: 0.001357 },
    { source: 'no regression by Sippy', a: of(3, 20), b: of(5, 100), p: 0.128 },
  ])('one-sided: $source', ({ a, b, p }) => {
    expect(fisherGreater(a, b) / p).toBeCloseTo(1, 3);
  });

  test.each([
    { source: 'tea tasting', a: of(3, 4), b: of(1, 4), p: 34 / 70 },
    { source: 'twins', a: of(10, 13), b: of(2, 17), p: 0.0005367 },
    { source: "whales and sharks, in SciPy's manual", a: of(8, 10), b: of(1, 6), p: 0.034965 },
  ])('two-sided: $source', ({ a, b, p }) => {
    expect(fisherTwoSided(a, b) / p).toBeCloseTo(1, 3);
    expect(fisherTwoSided(b, a) / p).toBeCloseTo(1, 3);
  });

  test('holds up on large and empty tables', () => {
    expect(fisherGreater(of(10, 100_000), of(50_000, 100_000))).toBeCloseTo(1, 6);
    expect(fisherGreater(of(50_000, 100_000), of(10, 100_000))).toBe(0);
    expect([fisherGreater(of(0, 0), of(3, 9)), fisherTwoSided(of(0, 5), of(0, 9))]).toEqual([1, 1]);
  });
});

test.each([
  { rate: of(81, 263), low: 0.2553, high: 0.3662 },
  { rate: of(0, 20), low: 0, high: 0.1611 },
  { rate: of(1, 29), low: 0.0061, high: 0.1718 },
])("Wilson's interval for $rate is as in Newcombe (1998)", ({ rate, low, high }) => {
  expect(estimate(rate)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

test("of the 15 p-values in Benjamini and Hochberg's paper, 4 are discoveries", () => {
  const values = [
    1, 0.0001, 0.0004, 0.0019, 0.0095, 0.0201, 0.0278, 0.0298, 0.0344, 0.0459, 0.324, 0.4262, 0.5719, 0.6528, 0.759,
  ];
  const tests = withQValues(values.map((p) => ({ p })));
  expect(tests.filter(({ q }) => q <= 0.05).map(({ p }) => p)).toEqual(values.slice(1, 5));
  expect(tests[6]!.q).toBeCloseTo((0.0298 * 15) / 7, 9);
});

describe('histories', () => {
  const times = Array.from({ length: 400 }, (_, index) => index);
  const series = (seed: number, rateAt: (time: number) => number) => {
    const random = randomSource(seed);
    return { times, hits: times.filter((time) => random.next() < rateAt(time)) };
  };

  test('a step is found near where it is', () => {
    const change = findChangePoint(series(1, (time) => (time < 250 ? 0.03 : 0.4)))!;
    expect(Math.abs(change.at - 250)).toBeLessThan(10);
    expect(change.p).toBeLessThan(1e-6);
  });

  test.each([0.02, 0.1, 0.5])('a steady rate of %d is seldom called changed or fixed', (rate) => {
    const steady = Array.from({ length: 1000 }, (_, seed) => series(seed, () => rate));
    expect(steady.filter((each) => (findChangePoint(each)?.p ?? 1) <= 0.05).length).toBeLessThan(50);
    expect(steady.filter((each) => checkFix(each, 0.01)?.verdict === 'fixed').length).toBeLessThan(20);
  });

  test('a fix is proven by exactly the number of runs that was asked for', () => {
    const after = (clean: number) =>
      checkFix(
        { times: times.slice(0, 91 + clean), hits: times.slice(0, 91).filter((time) => time % 10 === 0) },
        0.01,
      )!;
    const { verdict, cleanRuns, moreNeeded } = after(10);
    expect([verdict, cleanRuns]).toEqual(['unproven', 10]);
    expect([after(9 + moreNeeded!).verdict, after(10 + moreNeeded!).verdict]).toEqual(['unproven', 'fixed']);
    expect(fisherGreater(of(9, 90), of(0, 10 + moreNeeded!))).toBeLessThan(0.01);
    expect(fisherGreater(of(9, 90), of(0, 9 + moreNeeded!))).toBeGreaterThan(0.01);
  });

  test('one failure has no rate, and one after the fix refutes it', () => {
    expect(checkFix({ times, hits: [3] }, 0.01)).toMatchObject({ verdict: 'unknown', moreNeeded: null });
    expect(checkFix({ times, hits: [1, 2, 3, 60] }, 0.01, 50)).toMatchObject({
      verdict: 'still-failing',
      lastSeen: 60,
    });
  });
});
