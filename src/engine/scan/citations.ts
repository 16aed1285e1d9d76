import { isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { MAX_EVIDENCE_LENGTH, type Evidence } from '../../model/evidence.ts';
import type { Source } from '../../model/observation.ts';
import type { Line } from '../../model/records.ts';
import { detached } from '../../model/words.ts';

export type Place = Pick<Source, 'input' | 'file'>;
export type ContextOf = (line: number) => Evidence['context'];

const MOST_LINES = 3;
export const CONTEXT_LINES = 3;

/** Cites a line, or as much of it as fits around the `length` characters at `position`. */
export function citeLine({ input, file }: Place, { line, text }: Line, position = 0, length = 0): Evidence {
  const shown = detached(windowAround(text, position, length, MAX_EVIDENCE_LENGTH).trim());
  const start = length > 0 ? shown.indexOf(text.slice(position, position + Math.min(length, 40))) : -1;
  if (start < 0) return { input, file, line, text: shown };
  return { input, file, line, text: shown, match: [start, Math.min(start + length, shown.length)] };
}

/** Cites those of a value's physical lines on which `wanted` stands, though they may be folded and escaped. */
export function citeText(place: Place, lines: readonly Line[], wanted: string): NonEmpty<Evidence> {
  for (const line of lines) {
    const position = line.text.indexOf(wanted);
    if (position >= 0) return [citeLine(place, line, position, wanted.length)];
  }
  const cited = findLoosely(lines, wanted).map(({ line, position }) => citeLine(place, line, position, wanted.length));
  return isNonEmpty(cited) ? cited : [citeLine(place, lines[0]!)];
}

const ESCAPE_OR_MARK = /\x1b\[[\d;]*[a-z]|\0+|\\[ntr]|\\u[\da-f]{4}|&#?\w+;|[^a-z\d]/gi;
const lettersOf = (text: string): string => text.replace(ESCAPE_OR_MARK, '');

// Folding and escaping change only what stands between letters and digits, so those alone are compared.
function findLoosely(lines: readonly Line[], wanted: string): { line: Line; position: number }[] {
  const letters = lines.map(({ text }) => lettersOf(text));
  const sought = lettersOf(wanted);
  const start = letters.join('').indexOf(sought);
  if (start < 0) return [];
  const found: { line: Line; position: number }[] = [];
  let offset = 0;
  for (const [index, line] of lines.entries()) {
    const { length } = letters[index]!;
    if (length > 0 && offset + length > start && offset < start + sought.length) {
      found.push({ line, position: positionOfLetter(line.text, Math.max(start - offset, 0)) });
    }
    offset += length;
  }
  // An error chain ends with its reason, so the last line is kept.
  return found.length > MOST_LINES ? [...found.slice(0, MOST_LINES - 1), found.at(-1)!] : found;
}

function positionOfLetter(text: string, letter: number): number {
  let position = letter;
  for (const skipped of text.matchAll(ESCAPE_OR_MARK)) {
    if (skipped.index > position) break;
    position += skipped[0].length;
  }
  return position;
}

/** At most `most` characters of `text` that hold the given part, or its end, and lean towards what follows it. */
export function windowAround(text: string, position: number, length: number, most: number): string {
  if (text.length <= most) return text;
  const lead = Math.min(Math.floor((most - length) / 4), most - length);
  const start = Math.max(0, Math.min(position - lead, text.length - most));
  return text.slice(start, start + most).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
}

/** Looks up the lines around a citation in a text that is held whole. */
export function contextIn(text: () => string, linesBefore = 0): ContextOf {
  let lines: string[] | undefined;
  return (number) => {
    const line = number - linesBefore;
    lines ??= text().split(/\r?\n/);
    const shown = (from: number, to: number): string[] =>
      lines!.slice(Math.max(from, 0), to).map((each) => detached(each.slice(0, MAX_EVIDENCE_LENGTH)));
    const indent = Math.max(lines[line - 1]?.search(/\S/) ?? 0, 0);
    return {
      before: shown(line - 1 - CONTEXT_LINES, line - 1),
      after: shown(line, line + CONTEXT_LINES),
      ...(indent > 0 && { indent }),
    };
  };
}
