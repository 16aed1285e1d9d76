// Finds where things are in block-style YAML by indentation alone, without building them.
import { endOfQuoted, flowChildren, keyText, startOfValue } from '../json/flow.ts';
import type { Child, ValueSpan } from '../json/located.ts';
import { endOfLine, matchEnd } from '../json/source.ts';

/** Finds the next line that is indented no further than a column, and is not one of the exceptions. */
function outdentFinder(exceptions: (column: number) => string): (text: string, from: number, column: number) => number {
  const patterns: RegExp[] = [];
  return (text, from, column) => {
    patterns[column] ??= new RegExp(String.raw`\n(?! {${column + 1}}| *\n)${exceptions(column)}`, 'g');
    const end = matchEnd(patterns[column], text, from);
    return end < 0 ? text.length : end;
  };
}

/** The start of the first line after the list item whose dash is at `column`. */
const endOfItem = outdentFinder(() => '(?! *#)');
/** The same for a map entry. A list may stand in the column of its key, and a long key's colon does. */
const endOfEntry = outdentFinder((column) => String.raw`(?! *#| {${column}}[-:][ \n])`);

const DASH = /-[ \n]/y;
const PLAIN_KEY = /(?![[{|>#])(?:[^\n:#]|:(?!\s)|(?<!\s)#){1,1024}(?=:\s)/y;
const COLON = /[ \t]*:(?=\s)/y;

export function blockChildren(text: string, parent: ValueSpan): Child[] | undefined {
  const { valueStart } = parent;
  if (valueStart >= parent.end) return undefined;
  if (parent.flow || text[valueStart] === '{' || text[valueStart] === '[') return flowChildren(text, parent);
  const isList = matchEnd(DASH, text, valueStart) >= 0;
  if (!isList && !keyAt(text, valueStart)) return undefined;
  const column = valueStart - text.lastIndexOf('\n', valueStart) - 1;
  const children: Child[] = [];
  for (let start = valueStart; start < parent.end;) {
    const end = Math.min((isList ? endOfItem : endOfEntry)(text, start, column), parent.end);
    const head = isList ? { key: children.length, end: start + 1 } : keyAt(text, start);
    const childStart = head ? Math.min(startOfValue(text, head.end), end) : start;
    children.push({ key: head?.key ?? '', start, valueStart: childStart, end, flow: false });
    start = startOfValue(text, end);
  }
  return children;
}

/** The key at `start`, and the end of its colon. */
function keyAt(text: string, start: number): { key: string; end: number } | undefined {
  if (text.startsWith('? ', start)) {
    const lineEnd = endOfLine(text, start);
    const colon = matchEnd(/\n *:(?=\s)/g, text, lineEnd);
    if (colon < 0) return undefined;
    return {
      key: keyText(
        text
          .slice(start + 2, colon - 1)
          .replace(/\n */g, ' ')
          .trim(),
      ),
      end: colon,
    };
  }
  const isQuoted = text[start] === '"' || text[start] === "'";
  const keyEnd = isQuoted ? endOfQuoted(text, start) : matchEnd(PLAIN_KEY, text, start);
  const end = keyEnd < 0 ? -1 : matchEnd(COLON, text, keyEnd);
  return end < 0 ? undefined : { key: keyText(text.slice(start, keyEnd).trimEnd()), end };
}
