// A user's regular expression runs in RE2, which takes time in proportion to the text whatever it is given.
import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';

export type UserRegex = RE2JS;

/** Text that every match holds. `{ all: [] }` demands nothing. */
export type Literals = string | { all: Literals[] } | { any: Literals[] };

/** The tree of required strings that re2js derives for its own use. */
interface Prefilter {
  type: number;
  str: string;
  subs: Prefilter[];
}

const [EXACT, ALL_OF, ANY_OF] = [1, 2, 3];
const ANY_CASE = '(?i)';

// Loaded on first use: most commands have no regular expression, and it takes longer to load than a small one to run.
export function compileUserRegex(source: string, dotMatchesLineFeed = false): UserRegex {
  const engine = (createRequire(import.meta.url)('re2js') as { RE2JS: typeof RE2JS }).RE2JS;
  return engine.compile(source, dotMatchesLineFeed ? engine.DOTALL : 0);
}

export function requiredLiterals(regex: UserRegex): { literals: Literals; anyCase: boolean } {
  const source = regex.pattern();
  const anyCase = source.startsWith(ANY_CASE);
  // re2js finds no literals under (?i).
  const plain = anyCase ? compileUserRegex(source.slice(ANY_CASE.length)) : regex;
  return { literals: literalsOf(plain.re2().prefilter as Prefilter | null), anyCase };
}

function literalsOf(filter: Prefilter | null): Literals {
  if (filter?.type === EXACT) return filter.str;
  if (filter?.type === ALL_OF) return { all: filter.subs.map(literalsOf) };
  if (filter?.type === ANY_OF) return { any: filter.subs.map(literalsOf) };
  return { all: [] };
}
