// Where commands, log records, table rows and described fields begin inside a line that holds many.
import { DATE } from './describe/common.ts';
import { DESCRIBE_KEYS } from './describe/extent.ts';
import { endOfQuoted } from './escaped.ts';
import { CLIENT_VERBS, PROGRAMS } from './prompt.ts';
import { DISPLAY_TIME, JOURNAL_WRITER, JSON_RECORD, KLOG, LOGFMT, STAMP, SYSLOG_STAMP } from './record-start.ts';
import { INLINE_HEADER, inlineRowSource } from './tables/inline.ts';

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

// Only a description has these, and elsewhere `Reason:` or `Message:` starts nothing.
const DESCRIBED =
  /\b(?:State: +(?:Waiting|Running|Terminated) +(?:Reason|Started):|Name: +\S+ +(?:Namespace|Roles|Labels):|Conditions: +Type +Status)/;

// Every start that can show a join has one of these. Most lines of an untimed log have none, and are spared the search.
const MAY_HOLD_START =
  /\d\d:\d\d|\d{6}\]|[$#] |\d\/\d|level=|\{"|message"?: "|\b(?:oc|kubectl|om[gc]|NAME|SEEN|Name:|State:|Conditions:|True|False|Unknown|Normal|Warning|Error|(?:Not)?Ready|Pending|Approved|Denied|Running|Provision|Delet|Failed)/;

export function startsIn(text: string): Start[] {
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

// What a command's arguments hold, or what a message mentions, starts nothing.
function belongsTo(last: Start | undefined, start: Start, text: string): boolean {
  if (last?.kind !== 'command' || start.at - last.at > LONGEST_COMMAND) return start.kind === 'output';
  const typed = text.slice(last.at, start.at);
  const isQuoted = /['"]/.test(typed.replace(/'[^']*'|"[^"]*"/g, ''));
  const isArgument = /(?:[$#|;(]|&&|sudo|watch|do|grep(?: -\w+){0,5}) $/.test(typed.slice(-40));
  return isQuoted || isArgument || start.kind === 'path';
}
