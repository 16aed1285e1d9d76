// Finds the findings whose lines a message quotes, as an outer error wraps a deeper one.
import { unescapeQuotes } from '../../formats/log-line.ts';
import { append, maxBy, type NonEmpty } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Sighting } from '../../model/observation.ts';

const MOST_COMPARED = 40;
const MOST_QUOTED = 20;
const MIN_QUOTE_LENGTH = 10;
const WORD = /\w+/g;

interface Quote {
  text: string;
  /** `no such host` reads the same for every host, so the outer message must name this one too. */
  host?: string;
  authors: Judged[];
}

/** Each quote is filed under its rarest whole word, so a message is searched only for quotes that may be in it. */
export class Quotations {
  private readonly quotesByWord = new Map<string, NonEmpty<Quote>>();
  private readonly quotedByText = new Map<string, Judged[]>();

  constructor(findings: readonly Judged[]) {
    const quotes = new Map<string, Quote>();
    for (const finding of findings) {
      for (const { matched: text, fields } of sightingsOf(finding)) {
        if (text.length < MIN_QUOTE_LENGTH) continue;
        const host = typeof fields.host === 'string' ? fields.host : undefined;
        const key = `${host} ${text}`;
        if (!quotes.has(key)) quotes.set(key, { text, host, authors: [] });
        const { authors } = quotes.get(key)!;
        if (authors.at(-1) !== finding && authors.length < MOST_QUOTED) authors.push(finding);
      }
    }
    const words = new Map([...quotes.values()].map((quote) => [quote, wholeWordsOf(quote)]));
    const uses = new Map<string, number>();
    for (const word of [...words.values()].flat()) uses.set(word, (uses.get(word) ?? 0) + 1);
    for (const [quote, own] of words) append(this.quotesByWord, maxBy(own, (word) => -uses.get(word)!) ?? '', quote);
  }

  quotedBy(effect: Judged): Judged[] {
    const messages = [...(effect.messages ?? []), ...sightingsOf(effect).map(({ message }) => message)];
    const text = unescapeQuotes([...new Set(messages)].join('\n'));
    let quoted = this.quotedByText.get(text);
    if (!quoted) {
      const candidates = [...new Set(['', ...(text.match(WORD) ?? [])])].flatMap(
        (word) => this.quotesByWord.get(word) ?? [],
      );
      const found = candidates.filter((quote) => text.includes(quote.text) && text.includes(quote.host ?? ''));
      this.quotedByText.set(text, (quoted = [...new Set(found.flatMap(({ authors }) => authors))]));
    }
    return quoted;
  }
}

// The first and last words are left out, since a match may begin or end in the middle of one.
function wholeWordsOf({ text, host = '' }: Quote): string[] {
  return [...(text.replace(/^\w+|\w+$/g, '').match(WORD) ?? []), ...(host.match(WORD) ?? [])];
}

function sightingsOf({ basis }: Judged): Sighting[] {
  return basis.slice(-MOST_COMPARED).flatMap(({ first, last }) => [first, last]);
}
