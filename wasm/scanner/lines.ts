// What can be told of a log line from its bytes. Callers leave 32 readable bytes after the text.

const SPACE = 32;
const COLON = 58;

export const NO_ERROR = 0;
export const ERROR = 1;
export const FATAL = 2;

function byteAt(at: usize): u32 {
  return u32(load<u8>(at));
}

function isDigit(at: usize): bool {
  return byteAt(at) - 48 < 10;
}

/** The next `byte` from `start` on, or `end`. */
export function indexOf(byte: u32, start: usize, end: usize): usize {
  const wanted = i8x16.splat(i8(byte));
  for (let at = start; at < end; at += 32) {
    const low = i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
    const found = low | (i8x16.bitmask(i8x16.eq(v128.load(at, 16), wanted)) << 16);
    if (found !== 0) return min<usize>(at + ctz(found), end);
  }
  return end;
}

/** Where the program's own text starts, after the prefixes of grep and of the kubelet or the journal. */
export function bodyOf(start: usize, end: usize): usize {
  if (end - start < 20) return start;
  const body = afterStamp(start, end);
  if (body !== start) return body;
  const line = afterGrep(start, end);
  return end - line < 20 ? line : afterStamp(line, end);
}

// `path:12:` or `path:`, where the path has a dot and no space.
function afterGrep(start: usize, end: usize): usize {
  const colon = indexOf(COLON, start, min<usize>(start + 300, end));
  if (byteAt(colon) !== COLON || byteAt(colon + 1) === SPACE || indexOf(SPACE, start, colon) < colon) return start;
  if (indexOf(46, start, colon) === colon) return start;
  let at = colon + 1;
  while (at < end && isDigit(at)) at++;
  return min<usize>(byteAt(at) === COLON ? at + 1 : colon + 1, end);
}

function afterStamp(start: usize, end: usize): usize {
  if (byteAt(start + 10) === 84 && byteAt(start + 4) === 45) {
    const space = indexOf(SPACE, start + 19, end);
    const isCri = byteAt(space + 1) === 115 && byteAt(space + 7) === SPACE && byteAt(space + 9) === SPACE;
    return min<usize>(space + (isCri ? 10 : 1), end);
  }
  if (byteAt(start + 3) === SPACE && byteAt(start + 9) === COLON)
    return min<usize>(indexOf(COLON, start + 16, end) + 2, end);
  return start;
}

function startsWith(at: usize, word: string): bool {
  for (let index = 0; index < word.length; index++)
    if (byteAt(at + index) !== u32(word.charCodeAt(index))) return false;
  return true;
}

/** By klog's `E0803` or `F0803`, or one of the usual first words. */
export function severityAt(body: usize): i32 {
  const first = byteAt(body);
  const isKlog = isDigit(body + 1) && byteAt(body + 5) === SPACE;
  if (first === 69) return isKlog || startsWith(body, 'ERRO') || startsWith(body, 'Error') ? ERROR : NO_ERROR;
  if (first === 70) return isKlog || startsWith(body, 'FATA') || startsWith(body, 'Fatal') ? FATAL : NO_ERROR;
  if (first === 101) return startsWith(body, 'error:') ? ERROR : NO_ERROR;
  if (first === 102) return startsWith(body, 'fatal') ? FATAL : NO_ERROR;
  if (first === 112) return startsWith(body, 'panic:') ? FATAL : NO_ERROR;
  return first === 91 && (startsWith(body, '[ERROR') || startsWith(body, '[FATAL')) ? ERROR : NO_ERROR;
}

const CLOCK_REACH = 64;

/** The first `dd:dd:dd` near `start`, or 0. */
export function clockNear(start: usize, end: usize): usize {
  const stop = min<usize>(start + CLOCK_REACH, end);
  for (let at = indexOf(COLON, start + 2, stop); at + 6 <= stop; at = indexOf(COLON, at + 1, stop)) {
    if (byteAt(at + 3) === COLON && isDigit(at - 2) && isDigit(at + 1) && isDigit(at + 5)) return at - 2;
  }
  return 0;
}

export function secondsAt(clock: usize): i32 {
  return (twoDigits(clock) * 60 + twoDigits(clock + 3)) * 60 + twoDigits(clock + 6);
}

function twoDigits(at: usize): i32 {
  return (byteAt(at) - 48) * 10 + byteAt(at + 1) - 48;
}

function mix(hash: u64, value: u64): u64 {
  return rotl<u64>((hash ^ value) * 0x9e3779b97f4a7c15, 29);
}

/**
 * Equal for lines that say the same thing on the same day: that differ only in their clocks, in URL queries, and in
 * numbers such as resource versions, ephemeral ports and `#17`. `clock` is the line's first.
 */
export function repeatHash(start: usize, clock: usize, body: usize, end: usize): u64 {
  let hash = hashSteady(0, start, clock);
  let at = clock + 8;
  const ownClock = body > clock ? clockNear(body, end) : 0;
  if (ownClock !== 0) {
    hash = hashSteady(hash, afterFraction(at), ownClock);
    at = ownClock + 8;
  }
  return hashSteady(hash, afterFraction(at), end);
}

function afterFraction(clockEnd: usize): usize {
  let at = clockEnd;
  if (byteAt(at) === 46) for (at++; isDigit(at);) at++;
  return at;
}

// Eight bytes a step, while no long number, `?` or `#` starts among them.
function hashSteady(seed: u64, start: usize, end: usize): u64 {
  let hash = seed;
  let at = start;
  while (at < end) {
    const bytes = v128.load(at);
    const digits = i8x16.bitmask(i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(48)), i8x16.splat(10)));
    const longNumbers = digits & (digits >> 1) & (digits >> 2) & (digits >> 3) & (digits >> 4);
    const marks = i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(63)), i8x16.eq(bytes, i8x16.splat(35))));
    const steady = min<usize>(ctz(longNumbers | marks | 256), end - at);
    if (steady > 0) hash = mix(hash, load<u64>(at) << u64(64 - 8 * steady));
    at += steady;
    if (steady === 8 || at >= end) continue;
    const from = at;
    if (isDigit(at)) {
      while (at < end && isDigit(at)) at++;
      // Five digits below the ephemeral range are a service's port, which tells one target from another.
      if (at - from === 5 && twoDigits(from) < 33) hash = mix(hash, load<u64>(from) << 24);
    } else {
      do at++;
      while (at < end && byteAt(at) !== 34 && byteAt(at) !== SPACE);
    }
  }
  return hash;
}

const TEMPLATE_BYTES = 200;

/** Equal for lines with the same words, leaving out each word that holds a digit, as `lineTemplate` does. */
export function templateHash(body: usize, end: usize): u32 {
  const stop = min<usize>(body + TEMPLATE_BYTES, end);
  let hash: u32 = 0;
  let word: u32 = 0;
  let hasDigit = false;
  for (let at = body; at < stop; at++) {
    const byte = byteAt(at);
    // Letters, `_`, and the run from `-` to `9`.
    if ((byte | 32) - 97 < 26 || byte - 45 < 13 || byte === 95) {
      word = word * 31 + byte;
      hasDigit = hasDigit || byte - 48 < 10;
    } else {
      if (word !== 0 && !hasDigit) hash = hash * 0x01000193 + word;
      word = 0;
      hasDigit = false;
    }
  }
  // A word that the limit cut may have lost its digits.
  return stop === end && !hasDigit ? hash * 0x01000193 + word : hash;
}
