export const REMOVED = 'REDACTED';

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function removal(start: number, length: number): Edit {
  return { start, end: start + length, text: REMOVED };
}

/** A removal for each match of `pattern`, which has the flags `g` and `d`, in the `text` that starts at `offset`. */
export function removalsOfGroup(pattern: RegExp, text: string, offset = 0): Edit[] {
  return Array.from(text.matchAll(pattern), ({ indices }) => {
    const [start, end] = indices!.findLast((group) => group !== undefined)!;
    return removal(offset + start, end - start);
  });
}

/** Every line stays where it was, so that line numbers hold. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let position = 0;
  for (const edit of withoutOverlaps(edits)) {
    const lineEnds = text.slice(edit.start, edit.end).match(/\r?\n[ \t]*/g) ?? [];
    result += text.slice(position, edit.start) + edit.text + lineEnds.map((end) => end + REMOVED).join('');
    position = edit.end;
  }
  return result + text.slice(position);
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
