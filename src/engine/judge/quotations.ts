// Finds the effects whose messages quote a cause's line, as an outer error wraps a deeper one.
import { unescapeQuotes } from '../../formats/log-line.ts';
import { groupBy } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';

const MOST_COMPARED = 40;
const MIN_QUOTE_LENGTH = 10;

/** Looks for each distinct quote in each distinct text once, since thousands of pods tend to fail in the same words. */
export class Quotations {
  private readonly placesByText: ReadonlyMap<string, number[]>;
  private readonly placesByQuote = new Map<string, number[]>();

  constructor(private readonly effects: readonly Judged[]) {
    this.placesByText = groupBy([...effects.keys()], (place) => textOf(effects[place]!));
  }

  /** The effects that quote `cause`, in their given order. */
  of(cause: Judged): Judged[] {
    const quotes = new Set(sightingsOf(cause).map(({ matched }) => matched));
    const places = new Set([...quotes].flatMap((quote) => this.placesOf(quote)));
    return [...places].sort((a, b) => a - b).map((place) => this.effects[place]!);
  }

  private placesOf(quote: string): number[] {
    if (quote.length < MIN_QUOTE_LENGTH) return [];
    let found = this.placesByQuote.get(quote);
    if (!found) {
      found = [...this.placesByText].flatMap(([text, places]) => (text.includes(quote) ? places : []));
      this.placesByQuote.set(quote, found);
    }
    return found;
  }
}

function sightingsOf({ basis }: Judged): { matched: string; message: string }[] {
  return basis.slice(-MOST_COMPARED).flatMap(({ first, last }) => [first, last]);
}

function textOf(effect: Judged): string {
  return unescapeQuotes([...(effect.messages ?? []), ...sightingsOf(effect).map(({ message }) => message)].join('\n'));
}
