// Finds hundreds of literal anchors in one pass, ignoring case. It hashes the 8 bytes at every fourth position. An
// anchor of 11 bytes or more covers one such gram wherever it starts, so four of its grams are registered.

const MAX_ANCHORS = 8192;
const FOLD_CASE: u64 = 0x2020202020202020;
const MIX: u64 = 0x9e3779b97f4a7c15;
// The filter is small enough to stay in the first-level cache. A gram sets some bits of one word in it.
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
    const hashes = hashesAt(text + window + shift);
    filter[i32x4.extract_lane(hashes, 0) >>> (32 - WORD_BITS)] |= i32x4.extract_lane(marksOf(hashes), 0);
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
  // Four positions are hashed at once. The last may lie past the end, where `confirm` finds nothing.
  for (let at = start; at < end; at += 16) {
    const hashes = hashesAt(at);
    const slots = i32x4.shl(i32x4.shr_u(hashes, 32 - WORD_BITS), 2);
    let known = v128.load32_zero(words + i32x4.extract_lane(slots, 0));
    known = v128.load32_lane(words + i32x4.extract_lane(slots, 1), known, 1);
    known = v128.load32_lane(words + i32x4.extract_lane(slots, 2), known, 2);
    known = v128.load32_lane(words + i32x4.extract_lane(slots, 3), known, 3);
    const missing = v128.andnot(marksOf(hashes), known);
    for (let passed = i32x4.bitmask(i32x4.eq(missing, i32x4.splat(0))); passed !== 0; passed &= passed - 1) {
      next = confirm(at + 4 * ctz(passed), start, end, next, limit);
    }
  }
  return next;
}

/** Of the grams at `at` and 4, 8 and 12 bytes after it. */
function hashesAt(at: usize): v128 {
  const fold = i8x16.splat(32);
  const low = i32x4.mul(v128.or(v128.load(at), fold), i32x4.splat(0x2545f491));
  return i32x4.mul(
    i32x4.add(v128.xor(low, i32x4.shr_u(low, 15)), v128.or(v128.load(at, 4), fold)),
    i32x4.splat(0x61c88647),
  );
}

/** The bits that each gram sets in its word of the filter: about one in four. */
function marksOf(hashes: v128): v128 {
  const mixed = v128.xor(hashes, i32x4.shl(hashes, 13));
  return v128.and(mixed, v128.xor(hashes, i32x4.shr_u(mixed, 11)));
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
