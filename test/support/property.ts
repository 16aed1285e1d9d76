import fc from 'fast-check';
import { expect } from 'vitest';
import { UsageError } from '../../src/model/errors.ts';

const DEFAULT_SEED = 1;
const seed = Number(process.env.FAULTLINE_FUZZ_SEED ?? DEFAULT_SEED);
const scale = Number(process.env.FAULTLINE_FUZZ_SCALE ?? 1);

/** For `fc.assert` where a property needs other than 100 runs, so that `npm run fuzz` can still multiply them. */
export function runs(count: number) {
  return { numRuns: Math.ceil(count * scale) };
}

fc.configureGlobal({ seed, ...runs(100) });

/** fast-check with a fixed seed, which `npm run fuzz` replaces. That runs each test file that imports it from here. */
export { fc };

/** A text of these pieces. */
export const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 10 });

// Punctuation, numbers that are out of range, and names that every JavaScript object has.
const JUNK = [...'"\'`\\{}[]()<>|/:=,.*%$@#-\n\t 0é😀\0'.split(/(?:)/u), '9'.repeat(20), 'constructor', '__proto__'];

/** One of `samples` with up to three edits. An edit replaces some characters or one word, or repeats or drops a part. */
export function damaged(...samples: string[]) {
  const edit = fc.record({
    way: fc.constantFrom('replace', 'word', 'word', 'repeat', 'end'),
    place: fc.noBias(fc.nat()),
    length: fc.nat(12),
    junk: fc.constantFrom('', '', '', ...JUNK),
  });
  return (
    fc
      .tuple(fc.noBias(fc.constantFrom(...samples)), fc.array(edit, { minLength: 1, maxLength: 3 }))
      .map(([sample, edits]) =>
        edits.reduce((text, { way, place, length, junk }) => {
          const words = [...text.matchAll(/\w+/g)];
          const word = way === 'word' ? words[place % words.length] : undefined;
          const from = word?.index ?? place % (text.length + 1);
          const to = from + (word?.[0].length ?? length);
          if (way === 'end') return text.slice(0, from);
          return text.slice(0, from) + (way === 'repeat' ? text.slice(from, to).repeat(2) : junk) + text.slice(to);
        }, sample),
      )
      // An edit may cut an emoji in half, which no file can hold.
      .map((text) => Buffer.from(text).toString())
  );
}

/** The paths in a result that hold what a parser gives by mistake: NaN, a function, or `undefined` written as text. */
export function slipsIn(value: unknown, path = ''): string[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, part]) => slipsIn(part, `${path}.${key}`));
  const isSlip =
    Number.isNaN(value) ||
    typeof value === 'function' ||
    (typeof value === 'string' && /\bundefined\b|\bNaN\b|\[object Object\]|\[native code\]/.test(value));
  return isSlip ? [`${path}: ${String(value)}`] : [];
}

/**
 * `read` must give a result for each sample. For a damaged one it may also give none or throw a UsageError, but it may
 * not crash or give a result with slips in it.
 */
export async function expectToBearDamage(samples: string[], read: (text: string) => unknown, count = 200) {
  for (const sample of samples) expect([sample, await read(sample)]).not.toContain(undefined);
  const property = fc.asyncProperty(damaged(...samples), async (text) => {
    let result;
    try {
      result = await read(text);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      result = error.message;
    }
    expect(slipsIn(result)).toEqual([]);
  });
  await fc.assert(property, runs(count));
}
