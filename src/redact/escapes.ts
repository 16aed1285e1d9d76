// Sees through URL, JSON, CSV and XML escaping and a word processor's quotes, so that each rule is written once, for plain text.
import type { Edit } from './edits.ts';

/** A text with some rounds of escaping undone. */
export interface DecodedText {
  text: string;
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

/** The text as written, and then what each round of unescaping makes of it. */
export function layersOf(text: string): DecodedText[] {
  const layers: DecodedText[] = [];
  let layer: DecodedText | undefined = { text, toWritten: (edit) => edit };
  while (layer) layer = layers.push(layer) > MOST_ROUNDS ? undefined : rewritten(layer, ESCAPE, meaningOf);
  return layers;
}

/** `outer` with each match of `pattern` replaced by something no longer; undefined if there is none. */
export function rewritten(
  outer: DecodedText,
  pattern: RegExp,
  replacementOf: (found: string) => string,
): DecodedText | undefined {
  // Where each escape ends in the new text, and how many characters have gone by then.
  const ends = [0];
  const losses = [0];
  let lost = 0;
  const text = outer.text.replace(pattern, (escape, position: number) => {
    const meaning = replacementOf(escape);
    lost += escape.length - meaning.length;
    ends.push(position + escape.length - lost);
    losses.push(lost);
    return meaning;
  });
  if (ends.length === 1) return undefined;
  const outerPosition = (position: number): number => position + losses[lastAtMost(ends, position)]!;
  return {
    text,
    toWritten: (edit) => outer.toWritten({ ...edit, start: outerPosition(edit.start), end: outerPosition(edit.end) }),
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
