export const REMOVED = 'REDACTED';
const COLUMN_GAP = /(?<! ) {3,}(?!\s)/g;
const NARROWEST_GAP = 2;

/** The characters from `start` up to `end`. */
export interface Range {
  start: number;
  end: number;
}

/** Puts `text` in place of a range. */
export interface Edit extends Range {
  text: string;
}

export function removal(start: number, length: number): Edit {
  return { start, end: start + length, text: REMOVED };
}

/** A removal for the last group of each match, whose pattern has the flag `d`, in a text that starts at `offset`. */
export function removalsOfGroup(matches: readonly RegExpExecArray[], offset = 0): Edit[] {
  return matches.map(({ indices }) => {
    const [start, end] = indices!.findLast((group) => group !== undefined)!;
    return removal(offset + start, end - start);
  });
}

/** Every line stays where it was, so that line numbers hold; so do a table's columns, as far as its padding allows. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let position = 0;
  // How much longer the current line has become.
  let drift = 0;
  const repadded = (gap: string): string => {
    const width = Math.max(NARROWEST_GAP, gap.length - drift);
    drift -= gap.length - width;
    return ' '.repeat(width);
  };
  const keptUpTo = (end: number): string => {
    const kept = text.slice(position, end);
    if (drift === 0) return kept;
    const lineEnd = kept.indexOf('\n');
    if (lineEnd < 0) return kept.replace(COLUMN_GAP, repadded);
    const realigned = kept.slice(0, lineEnd + 1).replace(COLUMN_GAP, repadded);
    drift = 0;
    return realigned + kept.slice(lineEnd + 1);
  };
  for (const edit of withoutOverlaps(edits)) {
    const lineEnds = text.slice(edit.start, edit.end).match(/\r?\n[ \t]*/g) ?? [];
    result += keptUpTo(edit.start) + edit.text + lineEnds.map((end) => end + REMOVED).join('');
    if (edit.text !== REMOVED) drift += edit.text.length - (edit.end - edit.start);
    position = edit.end;
  }
  return result + keptUpTo(text.length);
}

/** A removal swallows whatever it touches. Of two stand-ins, the earlier and then the longer one wins. */
function withoutOverlaps(edits: readonly Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1);
    if (!last || edit.start >= last.end) kept.push(edit);
    else if (edit.text === REMOVED || last.text === REMOVED) {
      kept[kept.length - 1] = { start: last.start, end: Math.max(last.end, edit.end), text: REMOVED };
    }
  }
  return kept;
}

export function escapeForPattern(literal: string): string {
  return literal.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);
}
