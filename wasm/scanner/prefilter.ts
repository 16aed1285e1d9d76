// Finds hundreds of literal anchors in one pass, ignoring case. It hashes the 8 bytes at every fourth position. An
// anchor of 11 bytes or more covers one such gram wherever it starts, so four of its grams are registered.

const MAX_ANCHORS = 8192;
const FOLD_CASE: u64 = 0x2020202020202020;
const MIX: u64 = 0x9e3779b97f4a7c15;
// The filter is small enough to stay in the first-level cache. A gram sets two bits of one word in it.
const WORD_BITS = 13;
const BUCKET_BITS = 14;

const filter = new StaticArray<u32>(1 << WORD_BITS);
// Grams are chained per bucket; 0 ends a chain. Gram g belongs to anchor (g - 1) / 4.
const firstInBucket = new StaticArray<i32>(1 << BUCKET_BITS);
const nextInBucket = new StaticArray<i32>(MAX_ANCHORS * 4 + 1);
const gramValues = new StaticArray<u64>(MAX_ANCHORS * 4 + 1);
const gramOffsets = new StaticArray<i32>(MAX_ANCHORS * 4 + 1);
const anchorTexts = new StaticArray<usize>(MAX_ANCHORS);
const anchorLengths = new StaticArray<i32>(MAX_ANCHORS);
const filterAddress = changetype<usize>(filter);
let anchorCount = 0;

/** `text` is in lower case and stays where it is. Its grams are taken from `window` on. Returns its number. */
export function addAnchor(text: usize, length: i32, window: i32): i32 {
  assert(anchorCount < MAX_ANCHORS);
  anchorTexts[anchorCount] = text;
  anchorLengths[anchorCount] = length;
  for (let shift = 0; shift < 4; shift++) {
    const gram = anchorCount * 4 + shift + 1;
    const value = load<u64>(text + window + shift) | FOLD_CASE;
    const hash = value * MIX;
    const bucket = i32(hash >> (64 - BUCKET_BITS));
    filter[i32(hash >> (64 - WORD_BITS))] |= (1 << u32(hash >> 46)) | (1 << u32(hash >> 41));
    gramValues[gram] = value;
    gramOffsets[gram] = window + shift;
    nextInBucket[gram] = firstInBucket[bucket];
    firstInBucket[bucket] = gram;
  }
  return anchorCount++;
}

/** Writes (address, anchor) pairs from `hits` on, line by line, and returns their end. There is room for one in 4 bytes. */
export function findAnchors(start: usize, end: usize, hits: usize): usize {
  const limit = hits + (end - start) * 2;
  const words = filterAddress;
  let next = hits;
  // Four positions share one branch. The last may lie past the end, where `confirm` finds nothing.
  for (let at = start; at < end; at += 16) {
    let passed = passes(at, words) | (passes(at + 4, words) << 4) | (passes(at + 8, words) << 8);
    for (passed |= passes(at + 12, words) << 12; passed !== 0; passed &= passed - 1) {
      next = confirm(at + ctz(passed), start, end, next, limit);
    }
  }
  return next;
}

function passes(at: usize, words: usize): u32 {
  const hash = (load<u64>(at) | FOLD_CASE) * MIX;
  const word = load<u32>(words + (usize(hash >> (64 - WORD_BITS)) << 2));
  return (word >> u32(hash >> 46)) & (word >> u32(hash >> 41)) & 1;
}

function confirm(at: usize, start: usize, end: usize, hits: usize, limit: usize): usize {
  const value = load<u64>(at) | FOLD_CASE;
  let next = hits;
  for (let gram = firstInBucket[i32((value * MIX) >> (64 - BUCKET_BITS))]; gram !== 0; gram = nextInBucket[gram]) {
    const anchor = (gram - 1) >> 2;
    const from = at - gramOffsets[gram];
    if (gramValues[gram] !== value || from < start || from + anchorLengths[anchor] > end) continue;
    if (next >= limit || !standsAt(from, anchor)) continue;
    store<u32>(next, from);
    store<i32>(next + 4, anchor);
    next += 8;
  }
  return next;
}

function differ(at: usize, other: usize): bool {
  return (load<u64>(at) | FOLD_CASE) !== (load<u64>(other) | FOLD_CASE);
}

function standsAt(from: usize, anchor: i32): bool {
  const text = anchorTexts[anchor];
  const length = anchorLengths[anchor];
  // Most near misses differ in their first or last eight bytes.
  if (differ(from, text) || differ(from + length - 8, text + length - 8)) return false;
  for (let index = 0; index < length; index++) {
    const byte = u32(load<u8>(from + index));
    if ((byte - 65 < 26 ? byte + 32 : byte) !== u32(load<u8>(text + index))) return false;
  }
  return true;
}
