// Sees through URL, JSON, CSV and XML escaping and a word processor's quotes, so that each rule is written once, for
// plain text.
import type { Edit } from './edits.ts';
import type { Rewriting, Sifted } from './sieve.ts';

/** A text with some rounds of escaping undone. */
export interface DecodedText {
  sifted: Sifted;
  /** The same edit, on the text as it was written. */
  toWritten(edit: Edit): Edit;
}

const MOST_ROUNDS = 4;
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
  for (let layer: DecodedText | undefined = asWritten(written); layer && layers.push(layer) <= MOST_ROUNDS;)
    layer = rewritten(layer, layer.sifted.matches(ESCAPE), meaningOf);
  return layers;
}

/** `outer` with each of `matches` replaced by something no longer; undefined if there is none. */
export function rewritten(
  outer: DecodedText,
  matches: readonly RegExpExecArray[],
  replacementOf: (found: string) => string,
): DecodedText | undefined {
  if (matches.length === 0) return undefined;
  const before = outer.sifted.text;
  let text = '';
  let copied = 0;
  const replacements = matches.map(({ 0: found, index }) => {
    const start = text.length + index - copied;
    text += before.slice(copied, index) + replacementOf(found);
    copied = index + found.length;
    return { start, end: text.length, lost: copied - text.length };
  });
  const outerPosition = (position: number): number => position + lostBy(position, replacements);
  return {
    sifted: outer.sifted.rewritten({ text: text + before.slice(copied), replacements }),
    toWritten: ({ start, end, text: standIn }) =>
      outer.toWritten({ start: outerPosition(start), end: outerPosition(end), text: standIn }),
  };
}

function meaningOf(escape: string): string {
  if (escape.startsWith('\x1b')) return '';
  return NAMED[escape] ?? (escape.length === 2 ? escape[1]! : String.fromCharCode(parseInt(escape.slice(-2), 16)));
}

function lostBy(position: number, replacements: Rewriting['replacements']): number {
  let passed = 0;
  for (let high = replacements.length; passed < high;) {
    const middle = (passed + high) >>> 1;
    if (replacements[middle]!.end <= position) passed = middle + 1;
    else high = middle;
  }
  return passed === 0 ? 0 : replacements[passed - 1]!.lost;
}
