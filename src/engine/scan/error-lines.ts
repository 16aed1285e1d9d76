// Finds error-level lines without decoding them, for the lines that no anchor stopped at.
import { lineTemplate } from '../../formats/template.ts';
import { errorLine } from '../../model/signal.ts';
import type { Match } from './matcher.ts';

const SPACE = 32;
const isDigit = (byte: number | undefined): boolean => byte !== undefined && byte >= 48 && byte <= 57;

/** Where the program's own text starts, after the kubelet's or the journal's prefix. */
export function bodyStart(bytes: Uint8Array, start: number, end: number): number {
  if (bytes[start + 10] === 84 && bytes[start + 4] === 45) {
    let at = start + 20;
    while (at < end && bytes[at] !== SPACE) at++;
    const isCri = bytes[at + 1] === 115 && bytes[at + 7] === SPACE && bytes[at + 9] === SPACE;
    return at + (isCri ? 10 : 1);
  }
  if (bytes[start + 3] === SPACE && bytes[start + 9] === 58) {
    for (let at = start + 16; at < end - 1; at++) if (bytes[at] === 58 && bytes[at + 1] === SPACE) return at + 2;
  }
  return start;
}

const ERROR_WORDS = ['ERRO', 'Error', 'error:', 'FATA', 'Fatal', 'fatal', 'panic:', '[ERROR', '[FATAL'].map((word) =>
  Buffer.from(word),
);
const STARTS_ERROR_WORD = new Uint8Array(256);
for (const word of ERROR_WORDS) STARTS_ERROR_WORD[word[0]!] = 1;

/** Whether the text at `body` starts like an error: klog's `E0803`, `F0803`, or one of the usual words. */
export function startsWithError(bytes: Uint8Array, body: number): boolean {
  const first = bytes[body] ?? 0;
  if (STARTS_ERROR_WORD[first] === 0) return false;
  if (first <= 70 && isDigit(bytes[body + 1]) && bytes[body + 5] === SPACE) return true;
  return ERROR_WORDS.some((word) => word.every((byte, at) => bytes[body + at] === byte));
}

const [OTHER, LETTER, DIGIT] = [0, 1, 2];
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (isDigit(byte)) return DIGIT;
  return /[\w./-]/.test(String.fromCharCode(byte)) ? LETTER : OTHER;
});
const HASHED_BYTES = 240;

/** Equal for lines with the same `lineTemplate`, give or take a very long line's end. */
export function templateHash(bytes: Uint8Array, start: number, end: number): number {
  const stop = Math.min(end, start + HASHED_BYTES);
  let hash = 0;
  let word = 0;
  let classes = 0;
  for (let at = start; at < stop; at++) {
    const byte = bytes[at]!;
    const kind = CLASSES[byte]!;
    if (kind === OTHER) {
      if (classes === LETTER) hash = (Math.imul(hash, 0x01000193) + word) | 0;
      word = classes = 0;
    } else {
      word = ((word << 5) - word + byte) | 0;
      classes |= kind;
    }
  }
  // A word that the limit cut may have lost its digits.
  return (stop === end && classes === LETTER ? Math.imul(hash, 0x01000193) + word : hash) >> 1;
}

export function errorLineMatch(message: string, fatal: boolean, known: boolean): Match {
  const template = lineTemplate(message);
  return {
    signal: errorLine,
    fields: { template, fatal, known },
    key: template,
    matched: message.slice(0, 400),
    index: 0,
  };
}
