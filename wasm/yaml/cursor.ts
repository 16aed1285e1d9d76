// Where the YAML is being read and the JSON written. The text ends with a line feed, and 32 NULs follow it.

export const LINE_FEED = 10;
export const SPACE: u32 = 32;
export const QUOTE = 34;
export const HASH = 35;
export const DASH = 45;
export const COLON = 58;
export const BACKSLASH = 92;

export const FINE = 0;
/** The text is not as Go writes it, though it may be valid. */
export const UNUSUAL = 1;
export const TOO_DEEP = 2;

export class Cursor {
  /** The next byte to read, and its column: -1 at the end. */
  static at: usize = 0;
  static column: i32 = 0;
  static end: usize = 0;
  /** The next byte to write. */
  static out: usize = 0;
  static failure: i32 = FINE;
}

export function byteAt(at: usize): u32 {
  return u32(load<u8>(at));
}

export function isBlank(at: usize): bool {
  return byteAt(at) === SPACE || byteAt(at) === LINE_FEED;
}

export function giveUp(): void {
  if (Cursor.failure === FINE) Cursor.failure = UNUSUAL;
}

export function put(byte: u32): void {
  store<u8>(Cursor.out++, byte);
}

export function putText(text: string): void {
  for (let index = 0; index < text.length; index++) put(text.charCodeAt(index));
}

export function standsAt(at: usize, text: string): bool {
  for (let index = 0; index < text.length; index++)
    if (byteAt(at + index) !== u32(text.charCodeAt(index))) return false;
  return true;
}

/** A bit for each of the 16 bytes from `at` on that is `byte`. */
function placesOf(byte: u32, at: usize): i32 {
  return i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(i8(byte))));
}

export function afterSpaces(start: usize): usize {
  let at = start;
  let spaces = 16;
  for (; spaces === 16; at += spaces) spaces = ctz(~placesOf(SPACE, at));
  return at;
}

/** The start of the line after the one that holds `from`. */
export function nextLine(from: usize): usize {
  let at = from;
  let others = 16;
  for (; others === 16; at += others) others = ctz(placesOf(LINE_FEED, at) | (1 << 16));
  return at + 1;
}

/** Goes to the first byte that is not blank, from the line that begins at `start`. Returns the empty lines passed. */
export function enterLine(start: usize): i32 {
  let lineStart = start;
  let at = afterSpaces(start);
  let emptyLines = 0;
  for (; byteAt(at) === LINE_FEED; emptyLines++) {
    lineStart = at + 1;
    at = afterSpaces(lineStart);
  }
  Cursor.at = at;
  Cursor.column = at < Cursor.end ? i32(at - lineStart) : -1;
  return emptyLines;
}

export function lineFeedsBetween(start: usize, end: usize): i32 {
  let count = 0;
  let at = start;
  for (; at + 16 <= end; at += 16) count += popcnt(placesOf(LINE_FEED, at));
  for (; at < end; at++) count += i32(byteAt(at) === LINE_FEED);
  return count;
}
