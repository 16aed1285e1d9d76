// Writes YAML's plain, quoted and literal scalars as JSON.
import {
  afterSpaces,
  BACKSLASH,
  byteAt,
  COLON,
  Cursor,
  DASH,
  enterLine,
  giveUp,
  HASH,
  isBlank,
  LINE_FEED,
  put,
  putText,
  QUOTE,
  SPACE,
  standsAt,
} from './cursor';

const TAB = 9;
const APOSTROPHE = 39;
const PLUS = 43;
const DOT = 46;
const ZERO = 48;
const BAR = 124;
// A double holds every integer of 15 digits, and none of 17 exactly.
const EXACT_DIGITS: usize = 15;

function bytesEqual(bytes: v128, byte: u32): v128 {
  return i8x16.eq(bytes, i8x16.splat(i8(byte)));
}

/** Copies text into a JSON string, up to a line feed, `stop` or `otherStop`. Returns where that is. */
function copyUntil(start: usize, stop: u32, otherStop: u32): usize {
  let at = start;
  let out = Cursor.out;
  while (true) {
    const bytes = v128.load(at);
    const stops = v128.or(bytesEqual(bytes, stop), bytesEqual(bytes, otherStop));
    const escaped = v128.or(bytesEqual(bytes, QUOTE), bytesEqual(bytes, BACKSLASH));
    const controls = i8x16.lt_u(bytes, i8x16.splat(i8(SPACE)));
    const ordinary = ctz(i8x16.bitmask(v128.or(v128.or(stops, escaped), controls)) | (1 << 16));
    v128.store(out, bytes);
    at += ordinary;
    out += ordinary;
    if (ordinary === 16) continue;
    Cursor.out = out;
    const byte = byteAt(at);
    if (byte === LINE_FEED || byte === stop || byte === otherStop) break;
    putEscaped(byte);
    out = Cursor.out;
    at++;
  }
  return at;
}

// Printable ASCII is always written as it is, so that equal keys have equal bytes.
function putEscaped(unit: u32): void {
  const isPrintable = unit - SPACE < 95;
  if (!isPrintable || unit === QUOTE || unit === BACKSLASH) put(BACKSLASH);
  if (isPrintable) put(unit);
  else if (unit === LINE_FEED) putText('n');
  else {
    putText('u');
    for (let shift = 12; shift >= 0; shift -= 4) put('0123456789abcdef'.charCodeAt((unit >> shift) & 15));
  }
}

/** One line break becomes a space; of several, the first is dropped. */
function putFold(emptyLines: i32): void {
  if (emptyLines === 0) put(SPACE);
  for (let count = 0; count < emptyLines; count++) putEscaped(LINE_FEED);
}

function isWhite(at: usize): bool {
  return byteAt(at) === SPACE || byteAt(at) === TAB;
}

function startsPlain(at: usize): bool {
  const first = byteAt(at);
  if ((first | 32) - 97 < 26 || first - ZERO < 10) return true;
  if (first === DASH || first === COLON || first === 63) return byteAt(at + 1) > SPACE;
  // Redaction leaves `***HIDDEN***` unquoted, though a star is not allowed to begin a scalar.
  if (standsAt(at, '***')) return true;
  const isByteOrderMark = (load<u32>(at) & 0xffffff) === 0xbfbbef;
  return first > SPACE && !isByteOrderMark && !isAmong(first, ',[]{}#&*!|>\'"%@`');
}

function isAmong(byte: u32, bytes: string): bool {
  for (let index = 0; index < bytes.length; index++) if (u32(bytes.charCodeAt(index)) === byte) return true;
  return false;
}

/** Copies one line of a plain scalar. Returns the line feed or the key's colon that ends it. */
function copyPlainLine(start: usize): usize {
  let at = copyUntil(start, COLON, HASH);
  for (; byteAt(at) !== LINE_FEED; at = copyUntil(at + 1, COLON, HASH)) {
    if (byteAt(at) === COLON && isBlank(at + 1)) break;
    if (byteAt(at) === COLON ? byteAt(at + 1) === TAB : isWhite(at - 1)) giveUp();
    put(byteAt(at));
  }
  if (isWhite(at - 1) || isWhite(start)) giveUp();
  return at;
}

function afterDigits(start: usize): usize {
  let at = start;
  while (byteAt(at) - ZERO < 10) at++;
  return at;
}

/**
 * Whether a plain scalar is a number, boolean or null that JSON spells the same way. It gives up on other spellings,
 * such as `0x1F` or `True`. Go quotes every string that YAML 1.1 would misread, such as `yes`.
 */
function isBare(start: usize, end: usize): bool {
  const length = end - start;
  if (byteAt(start) > 57) {
    if (length === 1 && standsAt(start, '~')) giveUp();
    if (length !== 4 && length !== 5) return false;
    const lower = load<u32>(start) | 0x20202020;
    const isWord = length === 4 ? lower === 0x65757274 || lower === 0x6c6c756e : lower === 0x736c6166;
    if (!isWord) return false;
    if (length === 4 ? lower === load<u32>(start) : standsAt(start, 'false')) return true;
    giveUp();
    return false;
  }
  const digits = byteAt(start) === DASH || byteAt(start) === PLUS ? start + 1 : start;
  const point = afterDigits(digits);
  const exponent = byteAt(point) === DOT ? afterDigits(point + 1) : point;
  let last = exponent;
  if ((byteAt(exponent) | 32) === 101) {
    const power = byteAt(exponent + 1) === DASH || byteAt(exponent + 1) === PLUS ? exponent + 2 : exponent + 1;
    if (afterDigits(power) > power) last = afterDigits(power);
    if (last === end && last - power > 2) giveUp();
  }
  if (standsAt(start, '0x') || standsAt(start, '0o')) giveUp();
  if (last !== end || (point === digits && exponent <= point + 1)) return false;
  const isCanonical = byteAt(start) !== PLUS && point > digits && (byteAt(digits) !== ZERO || point === digits + 1);
  // An etcd member's id stays text, since a double would round it.
  if (isCanonical && point === end && point - digits > EXACT_DIGITS + 1) return false;
  if (!isCanonical || exponent === point + 1 || point - digits > EXACT_DIGITS) giveUp();
  return true;
}

/** Writes the key at the cursor and returns the address after its colon; or 0, with nothing written, if there is none. */
export function putKey(): usize {
  const start = Cursor.at;
  const out = Cursor.out;
  let end: usize = 0;
  if (byteAt(start) === QUOTE || byteAt(start) === APOSTROPHE) {
    end = putQuoted(start, -1);
  } else if (startsPlain(start)) {
    put(QUOTE);
    end = copyPlainLine(start);
    put(QUOTE);
  }
  if (end === 0 || byteAt(end) !== COLON || !isBlank(end + 1)) {
    Cursor.out = out;
    return 0;
  }
  // The key `1.0` means "1", `<<` merges maps, and `---` begins another document.
  const isNumber = byteAt(start) <= 57 && isBare(start, end) && afterDigits(start) !== end;
  if (byteAt(start) > 57) isBare(start, end);
  if (isNumber || standsAt(start, '<<:') || standsAt(start, '---') || standsAt(start, '...')) giveUp();
  return end + 1;
}

/** Writes a value that begins on the line of its key or dash, which is at `column`, and goes to the line after it. */
export function putScalar(start: usize, column: i32): void {
  const first = byteAt(start);
  if (first === QUOTE || first === APOSTROPHE) {
    const end = putQuoted(start, column);
    if (end === 0 || byteAt(end) !== LINE_FEED) giveUp();
    else enterLine(end + 1);
  } else if (first === BAR) putLiteral(start, column);
  else if (startsPlain(start)) putPlain(start, column);
  else giveUp();
}

function putPlain(start: usize, column: i32): void {
  const out = Cursor.out;
  put(QUOTE);
  let end = copyPlainLine(start);
  const firstEnd = end;
  while (byteAt(end) === LINE_FEED) {
    const emptyLines = enterLine(end + 1);
    if (Cursor.column <= column) break;
    putFold(emptyLines);
    end = copyPlainLine(Cursor.at);
  }
  put(QUOTE);
  if (byteAt(end) !== LINE_FEED) giveUp();
  else if (end === firstEnd && isBare(start, end)) {
    Cursor.out = out;
    copyUntil(start, LINE_FEED, LINE_FEED);
  }
}

/** Returns the address after the closing quote, or 0. With a `column` of -1 it must close on its first line. */
function putQuoted(start: usize, column: i32): usize {
  const quote = byteAt(start);
  const escape = quote === QUOTE ? u32(BACKSLASH) : quote;
  put(QUOTE);
  let at = copyUntil(start + 1, quote, escape);
  for (
    ;
    byteAt(at) !== quote || (quote === APOSTROPHE && byteAt(at + 1) === quote);
    at = copyUntil(at, quote, escape)
  ) {
    if (byteAt(at) === APOSTROPHE) {
      put(APOSTROPHE);
      at += 2;
    } else if (byteAt(at) === BACKSLASH && byteAt(at + 1) !== LINE_FEED) {
      at = putEscape(at + 1);
      if (at === 0) return 0;
    } else {
      const isJoined = byteAt(at) === BACKSLASH;
      if (column < 0 || (!isJoined && isWhite(at - 1))) return 0;
      const emptyLines = enterLine(isJoined ? at + 2 : at + 1);
      at = Cursor.at;
      // A lost closing quote must not swallow the entries after it. Go puts only the quote itself at the margin.
      const closes = byteAt(at) === quote && byteAt(at + 1) === LINE_FEED;
      if ((Cursor.column <= column && !closes) || byteAt(at) === TAB || (isJoined && emptyLines > 0)) return 0;
      if (!isJoined) putFold(emptyLines);
    }
  }
  put(QUOTE);
  return at + 1;
}

const ESCAPES = 'n"\\ /t0abvfreN_LP';
const ESCAPED = '\n"\\ /\t\0\x07\b\v\f\r\x1b\x85\xa0\u2028\u2029';

/** Writes what the escape at `at`, after its backslash, stands for. Returns the address after it, or 0. */
function putEscape(at: usize): usize {
  const letter = byteAt(at);
  for (let index = 0; index < ESCAPES.length; index++) {
    if (u32(ESCAPES.charCodeAt(index)) !== letter) continue;
    putEscaped(ESCAPED.charCodeAt(index));
    return at + 1;
  }
  let digits = 0;
  if (standsAt(at, 'x')) digits = 2;
  else if (standsAt(at, 'u')) digits = 4;
  else if (standsAt(at, 'U000')) digits = 8;
  else return 0;
  let point: u32 = 0;
  for (let index = 1; index <= digits; index++) {
    const digit = byteAt(at + index);
    if (digit - ZERO >= 10 && (digit | 32) - 97 >= 6) return 0;
    point = point * 16 + (digit <= 57 ? digit - ZERO : (digit | 32) - 87);
  }
  if (point > 0xffff) putEscaped(0xd7c0 + (point >> 10));
  putEscaped(point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
  return at + 1 + digits;
}

function putLiteral(start: usize, column: i32): void {
  let at = start + 1;
  let indent = byteAt(at) - 49 < 9 ? column + i32(byteAt(at++) - ZERO) : 0;
  const chomping = byteAt(at) === DASH || byteAt(at) === PLUS ? byteAt(at++) : 0;
  let first = at;
  while (byteAt(first) === LINE_FEED) first++;
  const isGuessed = indent === 0;
  if (isGuessed) indent = i32(afterSpaces(first) - first);
  if (first === at || indent <= column || (isGuessed && byteAt(first + indent) === LINE_FEED)) {
    giveUp();
    return;
  }
  put(QUOTE);
  const opened = Cursor.out;
  let afterText = opened;
  for (at++; at < Cursor.end; at++) {
    const text = afterSpaces(at);
    if (i32(text - at) < indent && byteAt(text) !== LINE_FEED) break;
    const from = min<usize>(at + indent, text);
    at = copyUntil(from, LINE_FEED, LINE_FEED);
    if (at > from) afterText = Cursor.out;
    putEscaped(LINE_FEED);
  }
  if (chomping !== PLUS) Cursor.out = afterText;
  if (chomping === 0 && afterText > opened) putEscaped(LINE_FEED);
  put(QUOTE);
  enterLine(at);
}
