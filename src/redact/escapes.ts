// Sees through URL, JSON, CSV and XML escaping and a word processor's quotes, so that each rule is written once, for
// plain text.
import type { Edit } from './edits.ts';
import type { OnMatch, Sifted } from './sieve.ts';

/** A text with some rounds of escaping undone. */
export interface DecodedText {
  sifted: Sifted;
  /** The same edit, on the text as it was written. */
  toWritten(edit: Edit): Edit;
}

const MOST_ROUNDS = 4;
const MOST_PARTS = 2 ** 16;
const ESCAPE =
  /\\(?:[nrt"\\/]|u00[0-7][\da-fA-F]|x[0-7][\da-fA-F])|%(?:0[9ADad]|[2-7][\dA-Fa-f])|&(?:quot|apos|amp|lt|gt|#3[49]|#10|#xA);|\x1b\[[\d;]{0,20}m|""(?=\w)|""(?<=\w"")|\xe2\x80[\x8b\x98\x99\x9c-\x9e]|\xc2\xa0|[\u200b\u2018\u2019\u201c-\u201e]/g;
const NAMED: Record<string, string> = {
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&quot;': '"',
  '&#34;': '"',
  '&apos;': "'",
  '&#39;': "'",
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&#10;': '\n',
  '&#xA;': '\n',
  '""': '"',
};
// Each as it is in a report's text, and as its bytes are in a file that is read as Latin-1.
for (const [meaning, characters] of Object.entries({ '"': '“”„', "'": '‘’', ' ': '\xa0', '': '\u200b' })) {
  for (const character of characters) NAMED[character] = NAMED[Buffer.from(character).toString('latin1')] = meaning;
}

export function asWritten(sifted: Sifted): DecodedText {
  return { sifted, toWritten: (edit) => edit };
}

/** The text as written, and then what each round of unescaping makes of it. */
export function layersOf(written: Sifted): DecodedText[] {
  const layers: DecodedText[] = [];
  let layer: DecodedText | undefined = asWritten(written);
  while (layer && layers.push(layer) <= MOST_ROUNDS) {
    const sifted: Sifted = layer.sifted;
    layer = rewritten(layer, (onMatch) => sifted.visit(ESCAPE, onMatch), meaningOf);
  }
  return layers;
}

/** `outer` with each match that `search` reports replaced by one character or none; undefined if there is no match. */
export function rewritten(
  outer: DecodedText,
  search: (onMatch: OnMatch) => void,
  replacementOf: (found: string) => string,
): DecodedText | undefined {
  const before = outer.sifted.text;
  const [ends, losses] = [[0], [0]];
  const parts: string[] = [];
  let text = '';
  let copied = 0;
  let lost = 0;
  search(({ 0: found, index }) => {
    const replacement = replacementOf(found);
    // Joined now and then, since millions of short strings take many times the room of their text.
    if (parts.push(before.slice(copied, index), replacement) >= MOST_PARTS) text += parts.splice(0).join('');
    copied = index + found.length;
    lost += found.length - replacement.length;
    ends.push(copied - lost);
    losses.push(lost);
  });
  if (ends.length === 1) return undefined;
  parts.push(before.slice(copied));
  const outerPosition = (position: number): number => position + losses[lastAtMost(ends, position)]!;
  return {
    sifted: outer.sifted.rewritten({ text: text + parts.join(''), ends, losses }),
    toWritten: ({ start, end, text: standIn }) =>
      outer.toWritten({ start: outerPosition(start), end: outerPosition(end), text: standIn }),
  };
}

function meaningOf(escape: string): string {
  if (escape.startsWith('\x1b')) return '';
  return NAMED[escape] ?? (escape.length === 2 ? escape[1]! : String.fromCharCode(parseInt(escape.slice(-2), 16)));
}

function lastAtMost(sorted: readonly number[], value: number): number {
  let low = 0;
  for (let high = sorted.length; high - low > 1;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! <= value) low = middle;
    else high = middle;
  }
  return low;
}
