// Finds the lines that may hold a literal, without decoding the others. It looks only at a few bytes, a gram, at
// regular steps. For example, wherever the 10 bytes of `connection` lie, one of the 4-byte grams at every 7th position
// lies wholly inside them. For all but short literals that beats Buffer.indexOf, and it takes any number of literals,
// in any letter case, in one pass.
import type { Entry } from '../bundle/entry.ts';
import { append, maxBy, type NonEmpty } from '../model/collections.ts';

export const LINE_FEED = 0x0a;

export interface Literal {
  text: string;
  anyCase?: boolean;
}

/** Where the next candidate line starts at or after `from`, itself a line start; past the end if there is none. */
type Prefilter = (bytes: Buffer) => (from: number) => number;

// The characters that JSON never escapes. A line may be wrapped in JSON by Docker, `logcli` or Promtail, so only these
// are sought in the raw bytes.
const NEVER_ESCAPED = /[ !#-%(-.0-;=?-[\]-~]+/g;
const LONGEST_NEEDLE = 64;
const LOWER_CASE = 0x20;
const WORD_BYTES = 4;
const HASH_VALUES = 2 ** 14;
const SHORT_BYTES = 9;

/** A literal, in lower case, and where in it a gram lies. */
interface Candidate {
  needle: Uint8Array;
  at: number;
}

interface Grams {
  stride: number;
  /** Keeps a gram's bytes of a 32-bit word. */
  mask: number;
  isKnown: Uint8Array;
  candidates: Map<number, NonEmpty<Candidate>>;
}

export function prefilterFor(literals: Literal[] = []): Prefilter {
  const texts = literals.map(({ text }) => maxBy(text.match(NEVER_ESCAPED) ?? [], ({ length }) => length) ?? '');
  if (texts.length === 0 || texts.includes('')) return () => (from) => from;
  const needles = texts.map((text) => Buffer.from(text.slice(0, LONGEST_NEEDLE)));
  const isShort = literals.length === 1 && !literals[0]!.anyCase && needles[0]!.length <= SHORT_BYTES;
  const grams = gramsOf(needles.map((needle) => Uint8Array.from(needle, (byte) => byte | LOWER_CASE)));
  return (bytes) => {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    return (from) => {
      const hit = isShort ? bytes.indexOf(needles[0]!, from) : find(grams, bytes, view, from);
      return hit < 0 ? bytes.length : bytes.lastIndexOf(LINE_FEED, hit) + 1;
    };
  };
}

/** The offset of the first candidate line of `entry`, or Infinity. It is read through `buffer`. */
export async function firstCandidate(entry: Entry, prefilter: Prefilter, buffer: Buffer): Promise<number> {
  const advance = buffer.length - LONGEST_NEEDLE;
  // Where the line starts that the buffer begins in.
  let lineStart = 0;
  for (let offset = 0, carried = 0; ; offset += advance, carried = buffer.copy(buffer, 0, advance)) {
    const filled = carried + (await entry.read(buffer.subarray(carried)));
    const found = prefilter(buffer.subarray(0, filled))(0);
    if (found < filled) return found > 0 ? offset + found : lineStart;
    if (filled < buffer.length) return Infinity;
    const lineFeed = buffer.lastIndexOf(LINE_FEED, advance - 1);
    if (lineFeed >= 0) lineStart = offset + lineFeed + 1;
  }
}

function gramsOf(needles: Uint8Array[]): Grams {
  const shortest = Math.min(...needles.map(({ length }) => length));
  const gramBytes = Math.min(Math.ceil(shortest / 2), WORD_BYTES);
  const grams: Grams = {
    stride: shortest - gramBytes + 1,
    mask: (-1 >>> (8 * (WORD_BYTES - gramBytes))) | 0,
    isKnown: new Uint8Array(HASH_VALUES),
    candidates: new Map(),
  };
  for (const needle of needles) {
    const padded = Buffer.concat([needle, Buffer.alloc(WORD_BYTES)]);
    for (let at = 0; at < grams.stride; at++) {
      const key = hash(padded.readInt32LE(at), grams.mask);
      grams.isKnown[key] = 1;
      append(grams.candidates, key, { needle, at });
    }
  }
  return grams;
}

/** The top 14 bits of a product, with the word's letters in lower case. */
function hash(word: number, mask: number): number {
  return Math.imul((word | 0x20202020) & mask, 0x2c1b3c6d) >>> 18;
}

/** Where the first literal from `from` on starts, or -1. */
function find({ stride, mask, isKnown, candidates }: Grams, bytes: Buffer, view: DataView, from: number): number {
  const { length } = bytes;
  for (let position = from; ; position += stride) {
    position = skip(view, position, length - WORD_BYTES, stride, mask, isKnown);
    if (position >= length) return -1;
    const rest = length - position;
    const key = hash(rest < WORD_BYTES ? bytes.readIntLE(position, rest) : view.getInt32(position, true), mask);
    for (const { needle, at } of candidates.get(key) ?? []) {
      if (position - at >= from && holds(bytes, position - at, needle)) return position - at;
    }
  }
}

function skip(view: DataView, from: number, last: number, stride: number, mask: number, isKnown: Uint8Array): number {
  let position = from;
  // Each turn tests four positions, since the loop's own overhead costs as much as one test.
  for (; position + 3 * stride <= last; position += 4 * stride) {
    const known =
      isKnown[hash(view.getInt32(position, true), mask)]! |
      isKnown[hash(view.getInt32(position + stride, true), mask)]! |
      isKnown[hash(view.getInt32(position + 2 * stride, true), mask)]! |
      isKnown[hash(view.getInt32(position + 3 * stride, true), mask)]!;
    if (known !== 0) break;
  }
  while (position <= last && isKnown[hash(view.getInt32(position, true), mask)] === 0) position += stride;
  return position;
}

function holds(bytes: Buffer, start: number, needle: Uint8Array): boolean {
  let matched = 0;
  while (matched < needle.length && (bytes[start + matched]! | LOWER_CASE) === needle[matched]) matched++;
  return matched === needle.length;
}
