// Splits a line that was many before a tracker or a chat program joined them.
import { CLIENT_VERBS, PROGRAMS } from './prompt.ts';
import { readsAsEnglish, voiceOf } from './prose.ts';
import { DISPLAY_TIME, JOURNAL_WRITER, JSON_RECORD, KLOG, LOGFMT, STAMP, SYSLOG_STAMP } from './record-start.ts';
import { indentOf, isBlank, type Row, sliceRow } from './rows.ts';
import { escapedLines, endOfQuoted } from './escaped.ts';
import { INLINE_HEADER, inlineRowSource } from './tables/inline.ts';

const OWN_HEAD = String.raw`${KLOG}|${STAMP}\|\d|${JSON_RECORD}|(?:${LOGFMT}(?:[^ ]{0,40} ){0,2}?level=|${LOGFMT})|(?:raft)?\d{4}/\d\d/\d\d \d\d:\d\d:\d\d[ .]|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} [DINWEC] \|`;
const WRAPPER = String.raw`(?:${SYSLOG_STAMP}|${STAMP}) ${JOURNAL_WRITER} |${STAMP} (?:std(?:out|err) [FP] )?|${DISPLAY_TIME}`;
const STARTS = {
  record: String.raw`(?:${WRAPPER})?(?:${OWN_HEAD})|${SYSLOG_STAMP}:? (?:${JOURNAL_WRITER}|[IWE] |- |INFO)|${STAMP} - ${STAMP} \(\d+\) |\[ {0,6}\d+\.\d{6}\] `,
  // A time alone may as well be part of a message.
  stamp: String.raw`(?<!\b(?:is|after|before|at|since|until|time|to|from|and|of|by|on|than|around|between) )${STAMP}\s(?=\S)`,
  command: String.raw`(?:\[[\w.-]{1,64}@[^\]]{1,200}\][$#]|[\w.-]{1,64}@[\w.-]{1,253}:\S{0,200}[$#]|sh-\d\.\d[$#]|\$) [a-z./]|# (?:${PROGRAMS}) |(?:oc|kubectl|omg|omc) (?:-n|${CLIENT_VERBS}) `,
  error: String.raw`Error from server|Unable to connect to the server|The connection to the server|No resources found`,
  escaped: String.raw`message"?: "`,
  path: String.raw`\x60?[\w./-]{0,300}namespaces/[\w.-]{1,63}/pods/[\w./-]{1,600}`,
  header: INLINE_HEADER,
};
type StartKind = keyof typeof STARTS | 'row' | 'text';

interface Start {
  kind: StartKind;
  at: number;
  /** Where what told its kind ends. */
  headEnd: number;
}

let startPattern: RegExp | undefined;

function startsIn(text: string): Start[] {
  startPattern ??= new RegExp(
    String.raw`(?<=^|\s|"(?=\{"))(?:${Object.entries({ ...STARTS, row: inlineRowSource() })
      .map(([kind, source]) => `(?<${kind}>${source})`)
      .join('|')})`,
    'g',
  );
  const starts: Start[] = [];
  startPattern.lastIndex = 0;
  for (let match = startPattern.exec(text); match; match = startPattern.exec(text)) {
    const { groups = {}, index } = match;
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined) as StartKind;
    const start = { kind, at: index, headEnd: startPattern.lastIndex };
    if (kind === 'escaped') {
      const end = endOfQuoted(text, start.headEnd);
      startPattern.lastIndex = end;
      if (!text.slice(start.headEnd, end).includes(String.raw`\n`)) continue;
    }
    if (belongsTo(starts.at(-1), start, text)) continue;
    starts.push(start);
  }
  return starts;
}

const OF_COMMAND = 2000;

// What a command's quoted argument holds, or what a message mentions, starts nothing.
function belongsTo(last: Start | undefined, start: Start, text: string): boolean {
  if (start.kind === 'error') return last?.kind !== 'command';
  if (last?.kind !== 'command' || start.at - last.at > OF_COMMAND) return false;
  const typed = text.slice(last.at, start.at);
  const isQuoted = /['"]/.test(typed.replace(/'[^']*'|"[^"]*"/g, ''));
  const isClientAfterPrompt = start.kind === 'command' && !/^[$#[]|^\S+[$#] /.test(text.slice(start.at, start.headEnd));
  return isQuoted || start.kind === 'path' || (isClientAfterPrompt && /(?:[$#|;(]|&&|sudo|watch|do) $/.test(typed));
}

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
  const count = (...kinds: StartKind[]): number => inner.filter(({ kind }) => kinds.includes(kind)).length;
  if (count('record', 'header', 'escaped') > 0 || count('stamp') > 1 || starts[0]?.kind === 'escaped') return true;
  const opening = starts.length > inner.length ? starts[0]!.kind : undefined;
  if (count('row', 'error') > 0 && (opening !== undefined || text.length >= SHORTEST_FLATTENED)) return true;
  if (opening === 'record' || opening === 'stamp') return false;
  // A sentence may mention a command or a time. A harness logs its command after a prefix.
  return count('command', 'stamp') > 0 && starts.length > 1 && text.length >= SHORTEST_FLATTENED;
}

function piecesOf(row: Row, start: Start, end: number): Row[] {
  const { kind, at, headEnd } = start;
  if (kind === 'text') return [sliceRow(row, at, end)];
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
