// Regular expressions as tests of a line, with the literals that let the prefilter skip most lines.
import { compileUserRegex, requiredLiterals, type Literals } from '../../formats/user-regex.ts';
import { maxBy } from '../../model/collections.ts';
import type { Literal } from '../prefilter.ts';

export interface TextTest {
  test(text: string): boolean;
  /** Text passes only if it holds one of these. */
  literals?: Literal[];
}

export function searchFor(source: string): TextTest {
  const regex = compileUserRegex(source);
  const { literals, anyCase } = requiredLiterals(regex);
  return { test: (text) => regex.test(text), literals: choiceOf(literals, anyCase) };
}

/** Label values are matched from end to end. */
export function matchesWhole(source: string): (text: string) => boolean {
  const regex = compileUserRegex(source, true);
  return (text) => regex.testExact(text);
}

function choiceOf(literals: Literals, anyCase: boolean): Literal[] | undefined {
  if (typeof literals === 'string') return [{ text: literals, anyCase }];
  if ('all' in literals) return mostSelective(literals.all.map((part) => choiceOf(part, anyCase)));
  return anyOf(literals.any.map((part) => choiceOf(part, anyCase)));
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
