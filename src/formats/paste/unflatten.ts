// Splits a line that was many before a tracker or a chat program joined them, or a JSON string took them in.
import { CLIENT_VERBS, PROGRAMS } from './command.ts';
import { DATE } from './describe/common.ts';
import { DESCRIBE_KEYS } from './describe/read.ts';
import { DISPLAY_TIME, JOURNAL_WRITER, JSON_RECORD, KLOG, LOGFMT, STAMP, SYSLOG_STAMP } from './line-start.ts';
import { readsAsEnglish, voiceOf } from './prose.ts';
import { indentOf, isBlank, plainText, sliceRow, type Row } from './rows.ts';
import { INLINE_HEADER, inlineRowSource } from './tables/layouts.ts';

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

// Where commands, log records, table rows and described fields begin inside a line that holds many.

const anyOf = (...sources: string[]): string => `(?:${sources.join('|')})`;

const PROGRAM_HEAD = anyOf(
  KLOG,
  String.raw`${STAMP}\|\d`,
  JSON_RECORD,
  `${LOGFMT}(?:(?:[^ ]{0,40} ){0,2}?level=)?`,
  String.raw`(?:raft)?\d{4}/\d\d/\d\d \d\d:\d\d:\d\d[ .]`,
  String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} [DINWEC] \|`,
);
const WRAPPER = anyOf(
  `(?:${SYSLOG_STAMP}|${STAMP}) ${JOURNAL_WRITER} `,
  `${STAMP} (?:std(?:out|err) [FP] )?`,
  DISPLAY_TIME,
);
const PROMPT = anyOf(
  String.raw`\[[\w.-]{1,64}@[^\]]{1,200}\][$#]`,
  String.raw`[\w.-]{1,64}@[\w.-]{1,253}:\S{0,200}[$#]`,
  String.raw`sh-\d\.\d[$#]`,
  String.raw`\$`,
);

const STARTS = {
  record: anyOf(
    `${WRAPPER}?${PROGRAM_HEAD}`,
    `${SYSLOG_STAMP}:? (?:${JOURNAL_WRITER}|[IWE] |- |INFO)`,
    String.raw`${STAMP} - ${STAMP} \(\d+\) `,
    String.raw`\[ {0,6}\d+\.\d{6}\] `,
  ),
  // A time alone may as well be part of a message.
  stamp: String.raw`(?<!\b(?:is|after|before|at|since|until|time|to|from|and|of|by|on|than|around|between|Time:|Timestamp:) )${STAMP}\s(?=\S)`,
  command: anyOf(`${PROMPT} [a-z./]`, `# (?:${PROGRAMS}) `, `(?:oc|kubectl|omg|omc) (?:-n|${CLIENT_VERBS}) `),
  /** Output whose lines cannot be told apart, but which at least ends a command. */
  output: anyOf(
    'Error from server',
    'Unable to connect to the server',
    'The connection to the server',
    'No resources found',
    '(?:[Ee]rror|apiVersion): ',
    String.raw`\+-{4}`,
    String.raw`\{ "`,
  ),
  escaped: 'message"?: "',
  path: String.raw`\x60?[\w./-]{0,300}namespaces/[\w.-]{1,63}/pods/[\w./-]{1,600}`,
  header: INLINE_HEADER,
  field: anyOf(
    String.raw`(?:${DESCRIBE_KEYS}):(?!\S)`,
    String.raw`[a-z\d-]{1,63}: (?=Container ID:)`,
    '(?:Initialized|Ready|ContainersReady|PodScheduled) (?:True|False) (?![A-Z][a-z]{2},)',
    String.raw`\w{1,40} (?:True|False|Unknown) ${DATE}`,
  ),
};

export interface Start {
  kind: keyof typeof STARTS | 'row' | 'text';
  at: number;
  /** Where what told its kind ends. */
  headEnd: number;
}

let startPattern: RegExp | undefined;

function compile(): RegExp {
  const groups = Object.entries({ ...STARTS, row: inlineRowSource() }).map(([kind, source]) => `(?<${kind}>${source})`);
  return new RegExp(String.raw`(?<=^|\s|"(?=\{"))${anyOf(...groups)}`, 'g');
}

// A key such as `Reason:` begins a new line only in a line that is plainly `describe` text.
const DESCRIBED =
  /\b(?:State: +(?:Waiting|Running|Terminated) +(?:Reason|Started):|Name: +\S+ +(?:Namespace|Roles|Labels):|Conditions: +Type +Status)/;

// Every start that can show a join has one of these. Most lines of an untimed log have none, and are spared the search.
const MAY_HOLD_START =
  /\d\d:\d\d|\d{6}\]|[$#] |\d\/\d|level=|\{"|message"?: "|\b(?:oc|kubectl|om[gc]|NAME|SEEN|Name:|State:|Conditions:|True|False|Unknown|Normal|Warning|Error|(?:Not)?Ready|Pending|Approved|Denied|Running|Provision|Delet|Failed)/;

function startsIn(text: string): Start[] {
  if (!MAY_HOLD_START.test(text)) return [];
  const pattern = (startPattern ??= compile());
  const isDescribed = DESCRIBED.test(text);
  const starts: Start[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { groups = {}, index } = match;
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined) as Start['kind'];
    const start = { kind, at: index, headEnd: pattern.lastIndex };
    if (kind === 'escaped') {
      pattern.lastIndex = endOfQuoted(text, start.headEnd);
      if (!text.slice(start.headEnd, pattern.lastIndex).includes(String.raw`\n`)) continue;
    }
    if ((kind !== 'field' || isDescribed) && !belongsTo(starts.at(-1), start, text)) starts.push(start);
  }
  return starts;
}

const LONGEST_COMMAND = 2000;

// No new line begins inside a command's arguments, as in `$ grep 'oc get' log`, or at an `error: ` inside a message.
function belongsTo(last: Start | undefined, start: Start, text: string): boolean {
  if (last?.kind !== 'command' || start.at - last.at > LONGEST_COMMAND) return start.kind === 'output';
  const typed = text.slice(last.at, start.at);
  const isQuoted = /['"]/.test(typed.replace(/'[^']*'|"[^"]*"/g, ''));
  const isArgument = /(?:[$#|;(]|&&|sudo|watch|do|grep(?: -\w+){0,5}) $/.test(typed.slice(-40));
  return isQuoted || isArgument || start.kind === 'path';
}

// Strings whose `\n`s hold lines: a termination message in double-quoted YAML, or a command's output saved in JSON.

/** The position of the quote that ends the string whose content starts at `from`, or the end of `text`. */
function endOfQuoted(text: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return Math.min(at, text.length);
}

/** A row for each line in the string between `from` and `to`, decoded, citing its escaped form. */
function escapedLines(row: Row, from: number, to: number): Row[] {
  const rows: Row[] = [];
  let start = from;
  for (let at = from; at <= to; at++) {
    const isEscape = at < to && row.text[at] === '\\';
    if (at === to || (isEscape && row.text[at + 1] === 'n')) {
      const piece = sliceRow(row, Math.min(start, at), at);
      // What a string holds is output, as surely as what a code block holds.
      rows.push({ ...piece, text: piece.text.replace(/\\(u[\da-f]{4}|.)/g, decode), fenced: true });
      start = at + 2;
    }
    if (isEscape && at + 1 < to) at++;
  }
  return rows;
}

function decode(escape: string, character: string): string {
  if (character === 't') return '\t';
  if (character === 'r') return '';
  if (character.length > 1) return plainText(String.fromCharCode(parseInt(character.slice(1), 16)));
  return ' "\\/'.includes(character) ? character : escape;
}

const SAVED_OUTPUT = /(?:: ?|\[ ?|^\s*)"(?:NAME(?:SPACE)? {2}|LAST SEEN {2}|Name: {2})/m;

/** Whether `text` is JSON in which a script kept commands' outputs as strings, and not Kubernetes objects that quote some. */
export function holdsSavedOutputs(text: string): boolean {
  return /^\s*[[{]/.test(text) && SAVED_OUTPUT.test(text) && !/[^\\]"apiVersion":/.test(text);
}

/** The lines in every string that has more than one word, with a break after each output. */
export function savedOutputs(rows: readonly Row[]): Row[] {
  return rows.flatMap((row) => {
    const found: Row[][] = [];
    for (let from = row.text.indexOf('"') + 1; from > 0;) {
      const to = endOfQuoted(row.text, from);
      const lines = /\s|\\n/.test(row.text.slice(from, to)) ? escapedLines(row, from, to) : [];
      found.push(lines.length > 1 ? [...lines, { text: '', lines: [] }] : lines);
      from = row.text.indexOf('"', to + 1) + 1;
    }
    return found.flat();
  });
}
