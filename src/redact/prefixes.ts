// Works out from a pattern's source what its matches can begin with, so that no list of anchors has to be kept by hand.

/**
 * A character or class, a group of alternatives, or nothing for what takes no character; repeated `min` to `max` times.
 */
interface Item {
  content: string | Item[][] | undefined;
  min: number;
  max: number;
}

const TOKEN =
  /(\(\?(?:<?[=!]|:|<\w+>)|\[(?:\\.|[^\]\\])*\]|\\(?:x[\da-f]{2}|u[\da-f]{4}|k<\w+>|\d+|.)|[^])(?:([?*+]|\{\d+,?\d*\})\??)?/gi;
const LOOKAROUND = /^\(\?<?[=!]/;
const ASSERTION = /^(?:[$^]|\\[bB])$/;
const BACKREFERENCE = /^\\[k1-9]/;
const SHORT_COUNTS: Record<string, string> = { '?': '{0,1}', '*': '{0,}', '+': '{1,}' };
const LATIN_1 = String.fromCharCode(...Array(256).keys());
const WIDEST_CLASS = 12;
const MOST_PER_ALTERNATIVE = 120;
export const LONGEST_PREFIX = 10;

/** Prefixes ignore case and which digit it is: `Sha256` becomes `sha000`. */
export function folded(text: string): string {
  return text.replace(/[A-Z1-9]/g, (character) => (character < 'A' ? '0' : character.toLowerCase()));
}

/**
 * Every match of `pattern` in a Latin-1 text, once folded, begins with one of these: `/\bgh[op]_\w+/` gives `gho_` and
 * `ghp_`. They include the empty string if a match can begin with almost anything.
 */
export function prefixesOf(pattern: RegExp): string[] {
  const finished = new Set<string>();
  const classes = new Map<string, string[]>();
  const charactersOf = (atom: string): string[] => {
    if (!classes.has(atom)) {
      const members = LATIN_1.match(new RegExp(atom, pattern.ignoreCase ? 'gis' : 'gs')) ?? [];
      classes.set(atom, [...new Set(folded(members.join('')))]);
    }
    return classes.get(atom)!;
  };
  const finish = (prefixes: string[]): string[] => {
    for (const prefix of prefixes) finished.add(prefix);
    return [];
  };
  const afterOne = (open: string[], { content }: Item): string[] => {
    if (content === undefined) return open;
    if (typeof content !== 'string') return content.flatMap((items) => items.reduce(afterAll, open));
    if (BACKREFERENCE.test(content)) return finish(open);
    const characters = charactersOf(content);
    if (characters.length > WIDEST_CLASS) return finish(open);
    // Where there are too many, those with few letters go on: `:00:00` is in every line of a log, and `:fe:ab` is not.
    const continued = open.toSorted((a, b) => lettersIn(a) - lettersIn(b));
    finish(continued.splice(MOST_PER_ALTERNATIVE / characters.length));
    const longer = continued.flatMap((prefix) => characters.map((character) => prefix + character));
    finish(longer.filter(({ length }) => length === LONGEST_PREFIX));
    return longer.filter(({ length }) => length < LONGEST_PREFIX);
  };
  const afterAll = (before: string[], item: Item): string[] => {
    const after = item.min === 0 ? [...before] : [];
    for (let count = 1, open = before; count <= item.max && open.length > 0; count++) {
      open = count > LONGEST_PREFIX ? finish(open) : afterOne(open, item);
      if (count >= item.min) after.push(...open);
    }
    return [...new Set(after)];
  };
  finish(afterOne([''], { content: parse(pattern.source), min: 1, max: 1 }));
  return [...finished];
}

function lettersIn(prefix: string): number {
  return prefix.replace(/[^a-z]/g, '').length;
}

function parse(source: string): Item[][] {
  const groups = [{ opening: '', options: [[]] as Item[][] }];
  for (const { 1: token = '', 2: count = '{1}' } of source.matchAll(TOKEN)) {
    if (token.startsWith('(')) groups.push({ opening: token, options: [[]] });
    else if (token === '|') groups.at(-1)!.options.push([]);
    else {
      const closed = token === ')' ? groups.pop()! : undefined;
      const takesNothing = closed ? LOOKAROUND.test(closed.opening) : ASSERTION.test(token);
      const [min = '', max = min] = (SHORT_COUNTS[count] ?? count).slice(1, -1).split(',');
      const content = takesNothing ? undefined : (closed?.options ?? token);
      const { options } = groups.at(-1)!;
      options.at(-1)!.push({ content, min: Number(min), max: max ? Number(max) : Infinity });
    }
  }
  return groups[0]!.options;
}
