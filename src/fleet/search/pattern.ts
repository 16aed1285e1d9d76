// Users' patterns are RE2's, here and in the stores, so matching takes time in proportion to the text.
import { compileUserRegex, requiredLiterals, type UserRegex } from '../../formats/user-regex.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { formatCount, shorten } from '../../model/words.ts';
import type { LineQuery } from '../store/store.ts';

const MOST_CHARACTERS = 2000;
/** A query can be stopped only between texts, so what one text may cost is bounded too. */
const MOST_INSTRUCTIONS = 2500;

type Pattern = Pick<LineQuery, 'regex' | 'matchesWhole' | 'literals'>;

/** `what` names the option in the error. */
export function compileRegex(source: string, what: string): UserRegex {
  const refuse = (reason: string): UsageError =>
    new UsageError(`${what} is an invalid regular expression: ${shorten(reason, 200)}`);
  if (source.length > MOST_CHARACTERS) throw refuse(`it is longer than ${formatCount(MOST_CHARACTERS)} characters`);
  let compiled: UserRegex;
  try {
    compiled = compileUserRegex(source);
  } catch (error) {
    throw refuse(messageOf(error).replace('error parsing regexp: ', ''));
  }
  if (compiled.programSize() > MOST_INSTRUCTIONS) throw refuse('it repeats too much');
  return compiled;
}

/** As with `rg -S`, case is ignored unless the pattern has a capital letter. */
export function compilePattern(source: string): Pattern {
  const compiled = compileRegex(source, 'search');
  const letters = source.replace(/\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.|\(\?P?<\w+>|\(\?[a-zA-Z-]+/g, '');
  // A group rather than leading flags, which older ClickHouse servers overlook.
  const regex = `(?${/\p{Lu}/u.test(letters) ? '' : 'i'}m:${source})`;
  if (source.includes(String.raw`\Q`)) compileRegex(regex, 'search');
  return {
    regex,
    matchesWhole: !/\\[Az]|\(\?[a-zA-Z]*-/.test(source),
    literals: requiredLiterals(compiled).literals,
  };
}
