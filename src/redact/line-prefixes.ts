// A log, a mail or a diff puts something before each line, which hides the indentation that marks a Secret's values.
import { escapeForPattern } from './edits.ts';
import { rewritten, type DecodedText } from './escapes.ts';
import type { OnMatch } from './sieve.ts';

// The ends of lines that lead to a credential on another line.
const LEADS_ON =
  /(?:"?kind"?: ?["']?(?:Secret|OAuthClient)(?:List)?["',]*|(?:pass(?:word|wd|phrase)|secret|token|key): [|>][-+\d]*)[ \t\r]*$/gim;
const LONGEST_PREFIX = 300;
const MOST_FORMS = 8;
const DIFF = '[-+ ]';
const GREP = String.raw`(?:[\w./-]{1,${LONGEST_PREFIX}}?[:-])??\d+[:-]`;

/** The text with a prefix taken off every line, once for each form of prefix that stands before a LEADS_ON line. */
export function withoutLinePrefixes(layer: DecodedText): DecodedText[] {
  const { text, matches } = layer.sifted;
  const forms = new Set<string>();
  let leadsOn = false;
  for (const { index } of matches(LEADS_ON)) {
    leadsOn = true;
    const before = /(?:^|\n)([^\n]*)$/.exec(text.slice(Math.max(index - LONGEST_PREFIX, 0), index))![1]!;
    const form = formOf(before);
    if (form && forms.size < MOST_FORMS) forms.add(form);
  }
  if (leadsOn && /^\+[ \w"-]/m.test(text)) forms.add(DIFF);
  return [...forms].flatMap((form) => {
    const search = (onMatch: OnMatch): void => {
      for (const match of text.matchAll(new RegExp(`^${form}`, 'gm'))) onMatch(match);
    };
    return rewritten(layer, search, () => '') ?? [];
  });
}

/** `Mar 04 10:00:00 host sh[7]:   db-` gives a pattern for six words with that punctuation between them. */
function formOf(before: string): string | undefined {
  if (/^(?:[\w./-]+[:-])?\d+[:-](?!\d)/.test(before) && !/^\d{4}-\d\d-|^\d+:\d\d/.test(before)) return GREP;
  const prefix = before.replace(/[\w.-]*$/, '').replace(/(?:^|\s)[\s-]*$/, '');
  if (prefix === '' || prefix === '+') return undefined;
  const parts = prefix.trimStart().match(/[\w.-]+|\s+|[^]/g)!;
  const patternOf = (part: string): string => {
    if (/^\s/.test(part)) return '[ \\t]+';
    return /^[\w.-]/.test(part) ? String.raw`[\w.-]{1,253}` : escapeForPattern(part);
  };
  return `[ \\t]{0,8}${parts.map(patternOf).join('')}[ \\t]?`;
}
