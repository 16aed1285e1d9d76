// A user's regular expression runs in RE2, as in Loki: it takes linear time whatever it is given.
import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { maxBy } from '../../model/collections.ts';
import type { Literal } from '../logs/prefilter.ts';

export interface TextTest {
  test(text: string): boolean;
  /** Text passes only if it holds one of these. */
  literals?: Literal[];
}

/** The tree of required strings that re2js derives from an expression. */
interface Prefilter {
  type: number;
  str: string;
  subs: Prefilter[];
}

const [EXACT, ALL_OF, ANY_OF] = [1, 2, 3];
const ANY_CASE = '(?i)';

// Loaded on first use: most queries have no regular expression, and it takes longer to load than a small one to run.
export function compileRegex(source: string, dotMatchesLineFeed = false): RE2JS {
  const engine = (createRequire(import.meta.url)('re2js') as { RE2JS: typeof RE2JS }).RE2JS;
  return engine.compile(source, dotMatchesLineFeed ? engine.DOTALL : 0);
}

export function searchFor(source: string): TextTest {
  const regex = compileRegex(source);
  // re2js finds no literals under (?i).
  const plain = source.startsWith(ANY_CASE) ? compileRegex(source.slice(ANY_CASE.length)) : regex;
  const { prefilter } = plain.re2() as { prefilter?: Prefilter | null };
  return { test: (text) => regex.test(text), literals: prefilter ? literalsOf(prefilter, plain !== regex) : undefined };
}

/** Label values are matched from end to end. */
export function matchesWhole(source: string): (text: string) => boolean {
  const regex = compileRegex(source, true);
  return (text) => regex.testExact(text);
}

function literalsOf({ type, str, subs }: Prefilter, anyCase: boolean): Literal[] | undefined {
  if (type === EXACT) return [{ text: str, anyCase }];
  const parts = subs.map((sub) => literalsOf(sub, anyCase));
  if (type === ALL_OF) return mostSelective(parts);
  return type === ANY_OF ? anyOf(parts) : undefined;
}

/** The literals of a choice between tests; none if one of the tests has none. */
export function anyOf(choices: (Literal[] | undefined)[]): Literal[] | undefined {
  return choices.every((literals) => literals !== undefined) ? choices.flat() : undefined;
}

/** Of several requirements that all hold, the one likely to rule out the most. */
export function mostSelective(requirements: (Literal[] | undefined)[]): Literal[] | undefined {
  return maxBy(
    requirements.filter((literals) => literals !== undefined),
    (literals) => Math.min(...literals.map(({ text }) => text.length)) / literals.length,
  );
}
