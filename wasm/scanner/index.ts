// The inner loop of the scan, in AssemblyScript; src/engine/scan/line-scanner.ts is its other half. It marks the lines
// that hold an anchor or an error, and folds their repeats, so that JavaScript decodes about one line in thirty.
import {
  bodyOf,
  clockNear,
  ERROR,
  FATAL,
  indexOf,
  NO_ERROR,
  repeatHash,
  secondsAt,
  severityAt,
  templateHash,
} from './lines';
import { addAnchor, findAnchors } from './prefilter';

export { runAutomaton } from './automaton';
export { findAnchors };

// A run is a line and its repeats, as these 32-bit fields and then its anchors.
const FIRST_LINE = 0;
const LAST_LINE = 12;
const COUNT = 24;
const SEVERITY = 28;
const TEMPLATE = 32;
const ANCHOR_COUNT = 36;
const ANCHORS = 40;
const MOST_ANCHORS = 22;
const RUN_BYTES = ANCHORS + MOST_ANCHORS * 4;

const MARKS_ERROR = -2;
const NEVER_FOLDS = -1;
const MOST_TEMPLATES = 300;
const MOST_FATAL_TEMPLATES = 90;
const TABLE_SIZE = 1 << 13;
const MOST_PROBES = 8;

const foldSeconds = new Array<i32>();
// The runs that a repeat may join, by hash. A slot belongs to the scan whose number it holds, so none needs clearing.
const slotHashes = new StaticArray<u64>(TABLE_SIZE);
const slotScans = new StaticArray<i32>(TABLE_SIZE);
const slotRuns = new StaticArray<usize>(TABLE_SIZE);
const slotSeconds = new StaticArray<i32>(TABLE_SIZE);
let scanNumber = 0;

export let lineCount = 0;

export function reserve(bytes: usize): usize {
  return heap.alloc(bytes);
}

/** A line with this anchor joins an equal one at most `seconds` before it; or see MARKS_ERROR and NEVER_FOLDS. */
export function register(text: usize, length: i32, window: i32, seconds: i32): void {
  addAnchor(text, length, window);
  foldSeconds.push(seconds);
}

/** Writes runs from `runs` on, and returns their end. `hits` is scratch space. */
export function scan(text: usize, textEnd: usize, hits: usize, runs: usize): usize {
  const hitsEnd = findAnchors(text, textEnd, hits);
  let hit = hits;
  let run = runs;
  let templates = 0;
  let line = 0;
  scanNumber++;
  for (let start = text, end = text; start < textEnd; start = end + 1) {
    end = indexOf(10, start, textEnd);
    line++;
    const body = bodyOf(start, end);
    let severity = body < end ? severityAt(body) : NO_ERROR;
    let anchors = 0;
    let quietSeconds = i32.MAX_VALUE;
    for (; hit < hitsEnd && load<usize>(hit) < end; hit += 8) {
      const anchor = load<i32>(hit + 4);
      if (foldSeconds[anchor] === MARKS_ERROR) {
        severity = max(severity, ERROR);
      } else {
        anchors = withAnchor(run, anchors, anchor);
        quietSeconds = min(quietSeconds, foldSeconds[anchor]);
      }
    }
    if (anchors === 0 && severity === NO_ERROR) continue;

    let earlier: usize = 0;
    if (anchors === 0) {
      // Fatal lines have room of their own, since the one that matters comes last.
      const hasRoom = templates < (severity === FATAL ? MOST_TEMPLATES + MOST_FATAL_TEMPLATES : MOST_TEMPLATES);
      earlier = runToJoin(templateHash(body, end), 0, 0, hasRoom ? run : 0);
      if (earlier === 0 && !hasRoom) continue;
      if (earlier === 0) templates++;
    } else if (quietSeconds !== NEVER_FOLDS) {
      const clock = clockNear(start, end);
      if (clock !== 0) earlier = runToJoin(repeatHash(start, clock, body, end), secondsAt(clock), quietSeconds, run);
    }
    if (earlier !== 0) {
      storeLine(earlier + LAST_LINE, line, start - text, end - text);
      store<i32>(earlier + COUNT, load<i32>(earlier + COUNT) + 1);
      continue;
    }
    storeLine(run + FIRST_LINE, line, start - text, end - text);
    storeLine(run + LAST_LINE, line, start - text, end - text);
    store<i32>(run + COUNT, 1);
    store<i32>(run + SEVERITY, severity);
    store<u32>(run + TEMPLATE, severity === NO_ERROR ? 0 : templateHash(body, end));
    store<i32>(run + ANCHOR_COUNT, anchors);
    run += RUN_BYTES;
  }
  lineCount = line;
  return run;
}

function storeLine(field: usize, line: i32, start: usize, end: usize): void {
  store<i32>(field, line);
  store<u32>(field + 4, start);
  store<u32>(field + 8, end);
}

function withAnchor(run: usize, count: i32, anchor: i32): i32 {
  for (let index = 0; index < count; index++) if (load<i32>(run + ANCHORS + index * 4) === anchor) return count;
  if (count === MOST_ANCHORS) return count;
  store<i32>(run + ANCHORS + count * 4, anchor);
  return count + 1;
}

/** The run that a line with this hash continues. If there is none, `own` takes its place and 0 is returned. */
function runToJoin(hash: u64, seconds: i32, quietSeconds: i32, own: usize): usize {
  let slot = i32((hash * 0x9e3779b97f4a7c15) >> 32) & (TABLE_SIZE - 1);
  for (let probes = 1; probes < MOST_PROBES && slotScans[slot] === scanNumber && slotHashes[slot] !== hash; probes++) {
    slot = (slot + 1) & (TABLE_SIZE - 1);
  }
  const silence = seconds - slotSeconds[slot];
  if (slotScans[slot] === scanNumber && slotHashes[slot] === hash && silence >= 0 && silence <= quietSeconds) {
    slotSeconds[slot] = seconds;
    return slotRuns[slot];
  }
  if (own === 0) return 0;
  slotHashes[slot] = hash;
  slotScans[slot] = scanNumber;
  slotRuns[slot] = own;
  slotSeconds[slot] = seconds;
  return 0;
}
