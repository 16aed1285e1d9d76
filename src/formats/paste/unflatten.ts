// Splits a line that was many before a tracker or a chat program joined them.
import { endOfQuoted, escapedLines } from './escaped.ts';
import { readsAsEnglish, voiceOf } from './prose.ts';
import { indentOf, isBlank, type Row, sliceRow } from './rows.ts';
import { type Start, startsIn } from './starts.ts';

const SHORTEST_FLATTENED = 160;

/** The lines that `row` was made of; undefined if it is just one. */
export function unflatten(row: Row): Row[] | undefined {
  const { text } = row;
  if (row.inline || row.lines.length > 1 || text.length < 60) return undefined;
  const starts = startsIn(text);
  if (!showsJoins(text, starts)) return undefined;
  if (starts[0]!.at > 0) starts.unshift({ kind: 'text', at: 0, headEnd: 0 });
  const inline = { ...row, inline: true };
  return starts
    .flatMap((start, index) => piecesOf(inline, start, starts[index + 1]?.at ?? text.length))
    .filter((piece) => !isBlank(piece));
}

function showsJoins(text: string, starts: readonly Start[]): boolean {
  const inner = starts.filter(({ at }) => at > indentOf(text));
  const count = (...kinds: Start['kind'][]): number => inner.filter(({ kind }) => kinds.includes(kind)).length;
  if (count('record', 'header', 'escaped', 'field') > 0 || count('stamp', 'row') > 1 || starts[0]?.kind === 'escaped')
    return true;
  const opening = starts.length > inner.length ? starts[0]!.kind : undefined;
  if (count('row', 'output') > 0 && (opening !== undefined || text.length >= SHORTEST_FLATTENED)) return true;
  if (opening === 'record' || opening === 'stamp') return false;
  // A sentence may mention a command or a time. A harness logs its command after a prefix.
  return count('command', 'stamp') > 0 && starts.length > 1 && text.length >= SHORTEST_FLATTENED;
}

function piecesOf(row: Row, start: Start, end: number): Row[] {
  const { kind, at, headEnd } = start;
  if (kind === 'text' || kind === 'field') return [sliceRow(row, at, end)];
  if (kind === 'header' && row.text.endsWith(' AGE', headEnd))
    return [sliceRow(row, at, headEnd), ...rowsEndingInAge(row, headEnd, end)];
  if (kind === 'escaped') {
    const closing = Math.min(endOfQuoted(row.text, headEnd), end);
    return [...escapedLines(row, headEnd, closing), sliceRow(row, Math.min(closing + 1, end), end)];
  }
  if (kind === 'path')
    return [sliceRow(row, row.text[at] === '`' ? at + 1 : at, headEnd), sliceRow(row, Math.min(headEnd + 1, end), end)];
  const hasMessage =
    kind !== 'header' && (kind !== 'row' || /(?:Normal|Warning|True|False|Unknown) /.test(row.text.slice(at, headEnd)));
  const ownEnd = hasMessage ? at + lengthOfOutput(row.text.slice(at, end), headEnd - at) : headEnd;
  const rest = row.text.startsWith(VIEWER_LINK, ownEnd) ? ownEnd + VIEWER_LINK.length : ownEnd;
  return [sliceRow(row, at, ownEnd), sliceRow(row, rest, end)];
}

function rowsEndingInAge(row: Row, from: number, to: number): Row[] {
  const ages = [...row.text.slice(from, to).matchAll(/ (?:\d+[smhdy]){1,2}(?!\S)(?! (?:\d+[smhdy]){1,2}(?!\S))/g)];
  const ends = [...ages.map((age) => from + age.index + age[0].length), to];
  return ends.map((end, index) => sliceRow(row, ends[index - 1] ?? from, end));
}

// Grafana's link at the end of a line is copied with it.
const VIEWER_LINK = 'Show context';
const AFTER_OUTPUT =
  /Show context| (?:Version-Release number|How reproducible|Steps to Reproduce|(?:Actual|Expected) results|Additional info|\[\d+\]: http|#{3})/;
const OPENS_REMARK =
  /^(?:So|If|It|I|We|And|But|This|These|That|Then|Here|Any|Also|However|Note|Looks|Thanks|From|After|As|My|Our)\b[ ,']/;

// The last line of a pasted piece runs straight into the writer's next sentence.
function lengthOfOutput(segment: string, headLength: number): number {
  const marked = segment.search(AFTER_OUTPUT);
  const text = marked < 0 ? segment : segment.slice(0, marked);
  for (const match of text.matchAll(/"(?:[^"\\]|\\.){0,4000}"|(?<=[^:|\s] |\}" )[A-Za-z]/g)) {
    const { index } = match;
    if (index <= headLength || match[0].length > 1) continue;
    if (text[0] === '{' && text.startsWith('}" ', index - 3)) return index - 2;
    if (!/[A-Z]/.test(match[0]) || /\.go:\d+\] $/.test(text.slice(Math.max(index - 16, 0), index))) continue;
    const rest = text.slice(index, index + 300);
    const isNewSentence = text[index - 2] === '.';
    const isRemark = OPENS_REMARK.test(rest)
      ? !isNewSentence || voiceOf(rest) === 'person'
      : opensPersonalSentence(rest);
    if (isRemark && readsAsEnglish(rest.split(' ', 12).join(' '))) return index;
  }
  return text.length;
}

function opensPersonalSentence(rest: string): boolean {
  return /^[A-Z][a-z]+ [a-z]/.test(rest) && voiceOf(rest.split(/\. | [A-Z][a-z]/, 1)[0]!) === 'person';
}
