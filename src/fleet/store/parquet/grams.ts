// A Bloom filter of the 7-character pieces of a batch's text, so that a search opens only batches that may match.
// Case is ignored. Pieces with digits are left out: ids and times would fill the filter and tell nothing.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Literals } from '../../../formats/user-regex.ts';

const GRAM_LENGTH = 7;
const LARGEST_BYTES = 2 ** 20;
const SMALLEST_BYTES = 2 ** 10;
const MOST_BITS_SET = 0.35;

/** Each byte's lower case, or 0 for those that end a piece. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return byte < 32 || byte > 126 || /\d/.test(character) ? 0 : character.toLowerCase().charCodeAt(0);
});

function forEachGram(text: string, visit: (hash: number) => void): void {
  // Ignoring case, the Kelvin sign matches k and the long s matches s.
  const bytes = Buffer.from(text.replaceAll('\u212a', 'k').replaceAll('\u017f', 's'));
  let [older, newer, length] = [0, 0, 0];
  for (let index = 0; index < bytes.length; index++) {
    const byte = FOLDED[bytes[index]!]!;
    length = byte === 0 ? 0 : length + 1;
    older = ((older << 8) | (newer >>> 24)) & 0xffffff;
    newer = (newer << 8) | byte;
    if (length < GRAM_LENGTH) continue;
    const mixed = Math.imul(newer, 0x9e3779b1) ^ Math.imul(older, 0x85ebca6b);
    visit(Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 9);
  }
}

export function buildGrams(texts: string[]): Uint8Array {
  const bits = new Uint8Array(LARGEST_BYTES);
  for (const text of texts) forEachGram(text, (hash) => (bits[hash >>> 3]! |= 1 << (hash & 7)));
  return shrunk(bits);
}

/** Halves the filter, by OR-ing its two halves, for as long as most bits stay clear. */
function shrunk(bits: Uint8Array): Uint8Array {
  if (bits.length <= SMALLEST_BYTES) return bits;
  const half = bits.slice(0, bits.length / 2);
  let set = 0;
  for (let index = 0; index < half.length; index++) {
    for (let byte = (half[index]! |= bits[half.length + index]!); byte !== 0; byte &= byte - 1) set++;
  }
  return set > half.length * 8 * MOST_BITS_SET ? bits : shrunk(half);
}

type Probe = (has: (hash: number) => boolean) => boolean;

function probeFor(literals: Literals): Probe {
  if (typeof literals === 'string') {
    const hashes: number[] = [];
    forEachGram(literals, (hash) => hashes.push(hash));
    return (has) => hashes.every(has);
  }
  const probes = ('all' in literals ? literals.all : literals.any).map(probeFor);
  return 'all' in literals ? (has) => probes.every((probe) => probe(has)) : (has) => probes.some((probe) => probe(has));
}

/** A test of whether the text behind a filter's file may hold `literals`. It reads only the bytes that it needs. */
export function mayHold(literals: Literals): (path: string) => boolean {
  const probe = probeFor(literals);
  const byte = new Uint8Array(1);
  return (path) => {
    const file = openSync(path, 'r');
    try {
      const { size } = fstatSync(file);
      return probe((hash) => {
        readSync(file, byte, 0, 1, (hash >>> 3) & (size - 1));
        return (byte[0]! & (1 << (hash & 7))) !== 0;
      });
    } finally {
      closeSync(file);
    }
  };
}
