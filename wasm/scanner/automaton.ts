// Runs the table that src/redact/automaton.ts builds. Each step waits for the one before, so four lanes run side by side.

/**
 * Lane n reads `length` bytes from `text + n * stride`. `columns` gives a byte's offset in a row of the table. An entry
 * is the address of the next row, plus 1 if a prefix ends there. The lane writes the offset in `text` and the entry of
 * each such end from `hits + n * room` on, and then an entry of 0.
 */
export function runAutomaton(
  firstRow: usize,
  columns: usize,
  text: usize,
  stride: usize,
  length: usize,
  hits: usize,
  room: usize,
): void {
  let a = firstRow;
  let b = firstRow;
  let c = firstRow;
  let d = firstRow;
  let hitA = hits;
  let hitB = hits + room;
  let hitC = hits + 2 * room;
  let hitD = hits + 3 * room;
  for (let at: usize = 0; at < length; at++) {
    a = step(a, columns, text + at);
    b = step(b, columns, text + at + stride);
    c = step(c, columns, text + at + 2 * stride);
    d = step(d, columns, text + at + 3 * stride);
    if (((a | b | c | d) & 1) === 0) continue;
    hitA = note(hitA, at, a);
    hitB = note(hitB, at + stride, b);
    hitC = note(hitC, at + 2 * stride, c);
    hitD = note(hitD, at + 3 * stride, d);
  }
  note(hitA, 0, 0);
  note(hitB, 0, 0);
  note(hitC, 0, 0);
  note(hitD, 0, 0);
}

function step(entry: usize, columns: usize, at: usize): usize {
  return load<u32>((entry & ~1) + usize(load<u8>(columns + usize(load<u8>(at)))));
}

// Always written and seldom kept, which is quicker than a branch that cannot be predicted.
function note(hit: usize, offset: usize, entry: usize): usize {
  store<u32>(hit, offset);
  store<u32>(hit, entry, 4);
  return hit + ((entry & 1) << 3);
}
