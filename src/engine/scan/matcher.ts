import type { Fields, Signal } from '../../model/signal.ts';
import { Prefilter } from './prefilter.ts';

export interface Match {
  signal: Signal;
  fields: Fields;
  /** The values of the signal's key fields. */
  key: string;
  /** The matched text, and where it starts in the message. */
  matched: string;
  index: number;
}

// The scan looks for these itself, to find error lines whose level is not at their start.
const LEVEL_ANCHORS = ['level=error', 'level=fatal', '"level":"error', '"level":"fatal', '"level":"panic'];

/** Runs the signals whose anchors a message holds. */
export class Matcher {
  readonly prefilter: Prefilter;
  private readonly anchors: string[];
  private readonly signalsByAnchor: Signal[][];
  private scratch = Buffer.alloc(1 << 16);

  constructor(signals: readonly Signal[]) {
    const byAnchor = new Map<string, Signal[]>(LEVEL_ANCHORS.map((anchor) => [anchor, []]));
    for (const signal of signals) {
      for (const anchor of signal.anchors.map((text) => text.toLowerCase())) {
        byAnchor.set(anchor, [...(byAnchor.get(anchor) ?? []), signal]);
      }
    }
    this.anchors = [...byAnchor.keys()];
    this.signalsByAnchor = [...byAnchor.values()];
    this.prefilter = new Prefilter(this.anchors);
  }

  isLevelAnchor(anchor: number): boolean {
    return anchor < LEVEL_ANCHORS.length;
  }

  /** The anchors in a text that has been decoded already. */
  anchorsIn(text: string): number[] {
    if (this.scratch.length < text.length * 3) this.scratch = Buffer.alloc(text.length * 3);
    const hits = this.prefilter.find(this.scratch.subarray(0, this.scratch.write(text)));
    return hits.filter((_, index) => index % 2 === 1);
  }

  /** At most one match per signal. */
  match(message: string, anchors: readonly number[]): Match[] {
    const matches: Match[] = [];
    const tried: Signal[] = [];
    for (const anchor of anchors) {
      for (const signal of this.signalsByAnchor[anchor]!) {
        if (tried.includes(signal)) continue;
        tried.push(signal);
        const match = matchSignal(signal, message, this.anchors[anchor]!);
        if (match) matches.push(match);
      }
    }
    return matches;
  }
}

/** Each wrapping of a message adds backslashes before its quotes; patterns are written for none. */
export function unescapeQuotes(text: string): string {
  return text.includes('\\"') ? text.replace(/(?<!\\)\\+"/g, '"') : text;
}

// Patterns see only this much around their anchor, so that no line is long enough to make one slow.
const REACH = 4000;

function matchSignal(signal: Signal, whole: string, anchor: string): Match | undefined {
  const offset = whole.length > 2 * REACH ? Math.max(whole.search(literal(anchor)) - REACH, 0) : 0;
  const message = whole.slice(offset, offset + 2 * REACH);
  for (const pattern of signal.patterns ?? [literal(anchor)]) {
    const found = pattern.exec(message);
    if (!found) continue;
    const groups = found.groups ?? {};
    const fields = signal.fields ? signal.fields(groups, message) : { ...groups };
    if (fields) return { signal, fields, key: keyOf(signal, fields), matched: found[0], index: offset + found.index };
  }
  return undefined;
}

const literals = new Map<string, RegExp>();

function literal(text: string): RegExp {
  let pattern = literals.get(text);
  if (!pattern) literals.set(text, (pattern = new RegExp(text.replace(/[^\w ]/g, '\\$&'), 'i')));
  return pattern;
}

function keyOf(signal: Signal, fields: Fields): string {
  let key = '';
  for (const name of signal.key ?? Object.keys(fields)) if (name !== signal.peak) key += `${fields[name] ?? ''}|`;
  return key;
}

const matchers = new WeakMap<object, Matcher>();

/** One per set of signals: building it takes longer than analysing a small input, of which a fleet has thousands. */
export function matcherFor(signals: ReadonlyMap<string, Signal>): Matcher {
  let matcher = matchers.get(signals);
  if (!matcher) matchers.set(signals, (matcher = new Matcher([...signals.values()])));
  return matcher;
}
