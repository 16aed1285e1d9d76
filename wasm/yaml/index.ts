// Turns the YAML that Go's emitters write into JSON, for JSON.parse to build. On any other YAML it gives up and never
// guesses. src/formats/yaml/fast.ts is its other half.
import {
  byteAt,
  COLON,
  Cursor,
  DASH,
  enterLine,
  FINE,
  giveUp,
  HASH,
  isBlank,
  LINE_FEED,
  lineFeedsBetween,
  nextLine,
  put,
  QUOTE,
  SPACE,
  standsAt,
  TOO_DEEP,
  UNUSUAL,
} from './cursor';
import { putKey, putScalar } from './scalars';

/** Writes one unusual list item as JSON at `out`, and returns the end of that; or 0 if it cannot. */
declare function putUnusualItem(start: usize, end: usize, depth: i32, out: usize): usize;
/** Called where each item of the top map's `items` begins, and where the last one ends. */
declare function markItem(start: usize, linesBefore: i32): void;

const COMMA = 44;
// The items of a bare list and of a List are the deepest that are read by other means on their own.
const ITEM_DEPTH = 2;

let maxDepth = 0;
// For each key to leave out: that key, and the key that it must stand below or nothing. Each is a length byte and JSON.
let skips: usize = 0;
// Bit N is set if one of those keys is N bytes long, give or take 64.
let skipLengths: u64 = 0;
let counted: usize = 0;
let linesCounted = 0;

/** Where the caller may begin to use the memory. */
export function firstFree(): usize {
  return (__heap_base + 63) & ~63;
}

/** Writes the JSON from `out` on. Returns its length, or minus the failure. It takes at most six times the room. */
export function transcode(start: usize, end: usize, out: usize, keys: usize, depth: i32, depthLimit: i32): i32 {
  Cursor.end = end;
  Cursor.out = out;
  Cursor.failure = FINE;
  maxDepth = depthLimit;
  skips = keys;
  skipLengths = 0;
  for (let key = keys; byteAt(key) > 0; key = after(after(key))) skipLengths |= u64(1) << u64(byteAt(key));
  counted = start;
  linesCounted = 0;
  enterLine(standsAt(start, '---\n') ? start + 4 : start);
  putBlock(0, 0, -1, depth + 1);
  if (Cursor.column >= 0) giveUp();
  return Cursor.failure === FINE ? i32(Cursor.out - out) : -Cursor.failure;
}

function after(text: usize): usize {
  return text + 1 + byteAt(text);
}

function isText(text: usize, other: usize, length: usize): bool {
  return usize(byteAt(text)) === length && memory.compare(text + 1, other, length) === 0;
}

function isSkipped(key: usize, length: usize, owner: usize, ownerLength: usize): bool {
  if (((skipLengths >> u64(length)) & 1) === 0) return false;
  for (let skip = skips; byteAt(skip) > 0; skip = after(after(skip))) {
    if (isText(skip, key, length) && (byteAt(after(skip)) === 0 || isText(after(skip), owner, ownerLength)))
      return true;
  }
  return false;
}

function isAtDash(): bool {
  return Cursor.column >= 0 && load<u16>(Cursor.at) === (DASH | (SPACE << 8));
}

function isTooDeep(depth: i32): bool {
  if (depth > maxDepth) Cursor.failure = TOO_DEEP;
  return depth > maxDepth;
}

/** What stands under a key at `column` that has nothing after it on its line. `owner` is that key, in the JSON. */
function putBlock(owner: usize, ownerLength: usize, column: i32, depth: i32): void {
  if (Cursor.column >= column && isAtDash()) putList(owner, ownerLength, depth);
  else if (Cursor.column <= column) {
    store<u32>(Cursor.out, 0x6c6c756e); // null
    Cursor.out += 4;
  } else if (!putMap(owner, ownerLength, depth)) giveUp();
}

/** False, with nothing written, if no key stands at the cursor. */
function putMap(owner: usize, ownerLength: usize, depth: i32): bool {
  const column = Cursor.column;
  const opening = Cursor.out;
  put(123);
  for (let isFirst = true; Cursor.failure === FINE && Cursor.column === column; isFirst = false) {
    const key = Cursor.out;
    const value = load<u16>(Cursor.at) === (63 | (SPACE << 8)) ? putLongKey() : putKey();
    if (value === 0 && isFirst) {
      Cursor.out = opening;
      return false;
    }
    if (value === 0) giveUp();
    if (Cursor.failure !== FINE || isTooDeep(depth)) break;
    const length = Cursor.out - key;
    if (isSkipped(key, length, owner, ownerLength)) {
      Cursor.out = key;
      skipLines(value, column, true);
      continue;
    }
    put(COLON);
    if (byteAt(value) === LINE_FEED) {
      enterLine(value + 1);
      putBlock(key, length, column, depth + 1);
    } else putInline(value + 1, column, depth + 1);
    put(COMMA);
  }
  if (Cursor.column > column) giveUp();
  if (byteAt(Cursor.out - 1) === COMMA) Cursor.out--;
  put(125);
  return true;
}

/** A key of over 128 characters is written `? KEY`, with `: VALUE` on a later line. Returns what `putKey` does. */
function putLongKey(): usize {
  const column = Cursor.column;
  const key = Cursor.out;
  putScalar(Cursor.at + 2, column);
  if (byteAt(key) !== QUOTE || Cursor.column !== column || !standsAt(Cursor.at, ': ')) giveUp();
  return Cursor.at + 1;
}

function putInline(start: usize, column: i32, depth: i32): void {
  const opening = byteAt(start);
  // `{}` or `[]`
  if ((opening | 32) !== 123 || byteAt(start + 1) !== opening + 2 || byteAt(start + 2) !== LINE_FEED) {
    putScalar(start, column);
  } else if (!isTooDeep(depth)) {
    put(opening);
    put(opening + 2);
    enterLine(start + 3);
  }
}

/** Goes past the entry or item at `column`. An entry's list may stand in the column of its key. */
function skipLines(from: usize, column: i32, isEntry: bool): void {
  for (enterLine(nextLine(from)); Cursor.column >= 0; enterLine(nextLine(Cursor.at))) {
    const first = byteAt(Cursor.at);
    const isOwnList = isEntry && Cursor.column === column && first === DASH && isBlank(Cursor.at + 1);
    if (Cursor.column <= column && first !== HASH && !isOwnList) break;
  }
}

function putList(owner: usize, ownerLength: usize, depth: i32): void {
  if (isTooDeep(depth)) return;
  const column = Cursor.column;
  const isMarked = depth === ITEM_DEPTH && ownerLength === 7 && standsAt(owner, '"items"');
  put(91);
  while (Cursor.failure === FINE && Cursor.column === column && isAtDash()) {
    const start = Cursor.at - column;
    const out = Cursor.out;
    if (isMarked) mark(start);
    putItem(owner, ownerLength, column, depth + 1);
    if (Cursor.failure === UNUSUAL && depth <= ITEM_DEPTH) putByOtherMeans(start, column, depth, out);
    put(COMMA);
  }
  if (isMarked && Cursor.failure === FINE) mark(startOfLine());
  store<u8>(Cursor.out - 1, 93);
}

function putItem(owner: usize, ownerLength: usize, column: i32, depth: i32): void {
  Cursor.at += 2;
  Cursor.column = column + 2;
  if (isAtDash()) putList(owner, ownerLength, depth);
  else if (!putMap(owner, ownerLength, depth)) putInline(Cursor.at, column, depth);
  if (Cursor.column > column) giveUp();
}

function putByOtherMeans(start: usize, column: i32, depth: i32, out: usize): void {
  enterLine(start);
  // The second dash of `- - a` does not open its line.
  if (Cursor.column !== column) return;
  skipLines(start, column, false);
  const end = putUnusualItem(start, startOfLine(), depth, out);
  if (end === 0) return;
  Cursor.out = end;
  Cursor.failure = FINE;
}

function startOfLine(): usize {
  return Cursor.column < 0 ? Cursor.end : Cursor.at - Cursor.column;
}

function mark(start: usize): void {
  linesCounted += lineFeedsBetween(counted, start);
  counted = start;
  markItem(start, linesCounted);
}
