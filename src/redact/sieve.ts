// Some thirty patterns would each read the whole text. One pass finds where any could begin, and each is tried only
// there.
import { Automaton, type Starts } from './automaton.ts';
import type { Range } from './edits.ts';
import { folded, LONGEST_PREFIX, prefixesOf } from './prefixes.ts';

/** A pattern with the flag `g` that matches no empty text, or the beginnings of some words. */
type Sought = RegExp | readonly string[];

/** What has become of a text in which some pieces were each replaced by one character, or by none. */
export interface Rewriting {
  text: string;
  /** Where each replacement ends in the new text, and how many characters have gone by then. Both begin with a 0. */
  ends: readonly number[];
  losses: readonly number[];
}

export type OnMatch = (match: RegExpExecArray) => void;

// Less text than this is searched sooner than the automaton is built.
const WORTH_BUILDING = 2 ** 20;

/** It learns the patterns as they are asked for, so they must be constants. */
export class Sieve {
  /** Undefined for a pattern whose prefixes have not been needed yet. */
  readonly #prefixes = new Map<Sought, readonly string[] | undefined>();
  #automaton: Automaton<Sought> | undefined;
  #isStale = false;
  #charactersSeen = 0;

  constructor(private readonly worthBuilding = WORTH_BUILDING) {}

  sift(text: string): Sifted {
    this.#charactersSeen += text.length;
    if (this.#isStale && this.#charactersSeen >= this.worthBuilding) this.#build();
    return new Sifted(text, this);
  }

  /** Undefined if the text must be searched without it, this time or always. */
  automatonFor(sought: Sought): Automaton<Sought> | undefined {
    if (!this.#prefixes.has(sought)) {
      const isPattern = sought instanceof RegExp;
      this.#prefixes.set(sought, isPattern ? undefined : sought.map(folded));
      if (isPattern) this.#isStale = true;
      else this.#build();
    }
    return this.#automaton?.has(sought) ? this.#automaton : undefined;
  }

  #build(): void {
    this.#isStale = this.#charactersSeen < this.worthBuilding;
    const usable = new Map<Sought, readonly string[]>();
    for (const [sought, known] of this.#prefixes) {
      const prefixes = known ?? (this.#isStale ? undefined : prefixesOf(sought as RegExp));
      this.#prefixes.set(sought, prefixes);
      if (prefixes && !prefixes.includes('')) usable.set(sought, prefixes);
    }
    this.#automaton = new Automaton(usable);
  }
}

/** A text that many patterns are run over. */
export class Sifted {
  #scanned: { by: Automaton<Sought>; starts: Starts<Sought> } | undefined;
  #isLatin1: boolean | undefined;

  constructor(
    readonly text: string,
    private readonly sieve: Sieve,
    private readonly origin?: Rewriting & { outer: Sifted },
  ) {}

  /** As `text.matchAll(pattern)`. */
  readonly matches = (pattern: RegExp): RegExpExecArray[] => {
    const matches: RegExpExecArray[] = [];
    this.visit(pattern, (match) => matches.push(match));
    return matches;
  };

  /** The same one by one, where there may be millions. `onMatch` must not search for the pattern itself. */
  visit(pattern: RegExp, onMatch: OnMatch): void {
    const automaton = this.sieve.automatonFor(pattern);
    if (automaton && (this.#isLatin1 ??= isLatin1(this.text)))
      visitAt(this.#startsOf(pattern, automaton), pattern, this.text, onMatch);
    else visitAll(pattern, this.text, onMatch);
  }

  /** In order, the positions where one of `words` may stand. None is longer than LONGEST_PREFIX. */
  readonly startsOf = (words: readonly string[]): readonly number[] =>
    words.length === 0 ? [] : this.#startsOf(words, this.sieve.automatonFor(words)!);

  /**
   * Of the new text, only the surroundings of the replacements are scanned. The other starts are this text's, moved.
   */
  rewritten(rewriting: Rewriting): Sifted {
    return new Sifted(rewriting.text, this.sieve, { ...rewriting, outer: this });
  }

  #startsOf(sought: Sought, by: Automaton<Sought>): readonly number[] {
    const { text, origin } = this;
    if (this.#scanned?.by !== by)
      this.#scanned = { by, starts: by.scan(text, origin ? surroundings(origin) : [{ start: 0, end: text.length }]) };
    const own = this.#scanned.starts(sought);
    return origin ? merged(moved(origin.outer.#startsOf(sought, by), origin), own) : own;
  }
}

export function isLatin1(text: string): boolean {
  return !/[^\0-\xff]/.test(text);
}

export function allMatches(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  visitAll(pattern, text, (match) => matches.push(match));
  return matches;
}

// `matchAll` copies its pattern, which costs more than searching a short text does.
function visitAll(pattern: RegExp, text: string, onMatch: OnMatch): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) onMatch(match);
}

const stickies = new WeakMap<RegExp, RegExp>();

function visitAt(starts: readonly number[], pattern: RegExp, text: string, onMatch: OnMatch): void {
  if (starts.length === 0) return;
  if (!stickies.has(pattern)) stickies.set(pattern, new RegExp(pattern, pattern.flags.replace('g', 'y')));
  const sticky = stickies.get(pattern)!;
  let end = 0;
  for (const start of starts) {
    if (start < end) continue;
    sticky.lastIndex = start;
    const match = sticky.exec(text);
    end = match ? sticky.lastIndex : start + 1;
    if (match) onMatch(match);
  }
}

// Each range costs about as much as scanning this many characters, so those that are closer are joined.
const NARROWEST_GAP = 200;

function surroundings({ ends }: Rewriting): Range[] {
  const ranges: Range[] = [];
  for (const end of ends) {
    const start = Math.max(end - 1 - LONGEST_PREFIX, 0);
    const last = ranges.at(-1);
    if (last && start - last.end < NARROWEST_GAP) last.end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

/** One that lay inside a replaced piece goes no further than its end, so the order holds. */
function moved(starts: readonly number[], { ends, losses }: Rewriting): number[] {
  let next = 1;
  return starts.map((start) => {
    while (next < ends.length && ends[next]! + losses[next]! <= start) next++;
    const position = start - losses[next - 1]!;
    return next < ends.length ? Math.min(position, ends[next]!) : position;
  });
}

function merged(a: readonly number[], b: readonly number[]): readonly number[] {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const result: number[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;)
    result.push(j === b.length || (i < a.length && a[i]! < b[j]!) ? a[i++]! : b[j++]!);
  return result;
}
