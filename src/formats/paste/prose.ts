// Tells people's sentences from programs' messages, many of which are English too, and finds the messages that a
// sentence quotes.
import { readPrompt } from './command.ts';
import { startsRecord } from './line-start.ts';
import { sliceRow, type Row } from './rows.ts';

/**
 * - `program`: shaped like output.
 * - `doubtful`: a sentence that either might have written.
 * - `sentence`: plain English that reports no trouble.
 * - `person`: has a speaker, an opinion or a question in it.
 */
export type Voice = 'program' | 'doubtful' | 'sentence' | 'person';

const wordSet = (words: string): Set<string> => new Set(words.split(' '));
const FUNCTION_WORDS = wordSet(
  'a an the this that these those it its is are was were be been being has have had do does did will would can could should may might of to in on at for from with by about after before and or but so if when while then than as there here which what why how all some any also just still only again very they them not no up out into since because',
);
const PERSONAL =
  /(?:^|[\s(])(?:I(?:'[a-z]+| [a-z]{2,})|i(?:'m|'ve| (?:am|have|think|see|tried))\b|[Ww]e(?:'[a-z]+)? |(?:[Mm]y|[Oo]ur) [a-z]|me[ .,]|[Ll]et'?s |[Hh](?:i|ello|ey)\b[ ,!]|[Tt]hanks?\b|[Rr]egards|[Mm]aybe |[Pp]robably |[Pp]erhaps |[Ss]eems |[Ll]ooks like |[Aa]ny(?:one|body| ideas?)\b|[Ss]ome(?:one|body) |[Cc]ustomer |[Cc]olleague|[Yy]esterday|[Ll]ast (?:night|week)|[Tt]his morning|FYI|IMO|afaik|[Ss]uspects? |guess |wrote:$|red herring|the above |[Nn]ot sure |[Aa]pparently|turn(?:s|ed) out|[Tt]h(?:is|e) (?:issue|bug|ticket) )|^(?:So|But|However|Also),? [a-z]|^\d\d?\) [A-Za-z-]+ [a-z]+ [a-z]/;
const PROGRAM_OPENER =
  /^(?:\[[\w/ .:-]{1,40}\]:? |[\w./-]{1,80}(?:\[\d+\])?: (?:error|fatal|cannot|can't|failed|unable|line \d|\()|(?:[Ee]rror|[Ff]atal(?: error)?|panic|[Ww]arning|Exception|Caused by)(?: from server| execution phase)?(?: \(\w+\))?:|Error from server|Unable to connect to the server|The connection to the server|The [A-Z]\w+ "[^"]+" is invalid|Traceback \(|<(?:\?xml |[A-Z]\w+><[A-Z])|Unhandled exception\. |Exception in thread "|[\w.$]{1,200}(?:Exception|Error): |goroutine \d|No resources found|\++ |-- [A-Z])/;
const MESSAGE_OPENER =
  /^(?:\(combined from|(?:[Mm]essage|[Rr]eason):\s|\d+\/\d+ nodes |(?:[Ff]ailed|[Uu]nable) to |[Ee]rror (?:[a-z]+ing|while|from) |[Cc]ould not |[Cc]annot |[Bb]ack-off |(?:Readiness|Liveness|Startup) probe |[A-Z][a-z]+(?:[A-Z][A-Za-z]+)+(?:\.\w+)?(?::| failed))/;
const TROUBLE =
  /\b(?:err|fail|unable|cannot|can't|could ?n[o']t|not |no |denied|refus|forbid|invalid|time[ds]? ?out|exceed|unavail|unreach|unhealthy|unauthor|degrad|expired|missing|lost|stopped|killed|evict|insufficient|waiting|too |back-off|corrupt|reject|abort|crash|panic|must |already|low on|out of)/i;
const ERROR_CHAIN = /[a-z"\d)\]]: [^:]{2,200}: \S|\b(?:dial (?:tcp|udp|unix)|rpc error|x509|etcdserver|tls|mvcc)[: ]/;
const ANNOTATION = /^(?:-+>|=+>|\^{2,}|<-+|\/\/|#+) /;

export function speaksOfTrouble(text: string): boolean {
  return TROUBLE.test(text);
}

// A bullet, or a template's heading with its answer on the same line.
const LEAD_IN = /^(?:[-*•]{1,3} |(?:Actual (?:results?|behaviou?r)|Description of problem|Error message): +)/i;

/** The length of what a report puts before a program's message. */
export function leadInOf(text: string): number {
  const length = LEAD_IN.exec(text)?.[0].length ?? 0;
  const rest = text.slice(length);
  return length > 0 && voiceOf(rest) === 'program' && (opensError(rest) || TROUBLE.test(rest)) ? length : 0;
}

export function isErrorChain(text: string): boolean {
  return ERROR_CHAIN.test(text) || opensError(text);
}

export function opensError(text: string): boolean {
  return opensMessage(text) || MESSAGE_OPENER.test(text);
}

/** Begins as only a program's message does, so it continues no other line. */
export function opensMessage(text: string): boolean {
  return startsRecord(text) || PROGRAM_OPENER.test(text);
}

export function isComment(text: string): boolean {
  // OpenShift's deployer and builder mark their own messages with an arrow.
  if (/^--> +(?:Failed[A-Z]\w+|[Ee]rror): /.test(text)) return false;
  return ANNOTATION.test(text) || /^#{3,}/.test(text);
}

// The headings of Bugzilla's, Jira's and GitHub's templates for a bug report.
const EXPECTATION = /^(?:\W|h\d\.){0,8}(?:Expected (?:results?|behaviou?r)|What (?:did )?you expect)/i;
const SECTION = /^(?:#{1,6} |h\d\. |(?:Actual results?|Additional info|How to reproduce|Anything else|Environment)\b)/i;

/** Whether a heading opens the section on what should have happened; undefined for other lines. */
export function saysExpectation(text: string): boolean | undefined {
  return EXPECTATION.test(text) || (SECTION.test(text) ? false : undefined);
}

export function voiceOf(line: string): Voice {
  const text = line.trim();
  if (opensMessage(text)) return 'program';
  const own = text.replace(/"(?:[^"\\]|\\.){0,2000}"|`[^`]{0,2000}`/g, '""');
  const isMessage = MESSAGE_OPENER.test(own);
  const isAligned = /\S(?: {3,}|\t)\S/.test(own);
  if (!isAligned && (PERSONAL.test(own) || /[a-z]\?$/.test(own))) return isMessage ? 'doubtful' : 'person';
  if (isMessage || isAligned || !readsAsEnglish(own)) return 'program';
  return TROUBLE.test(text) || ERROR_CHAIN.test(text) ? 'doubtful' : 'sentence';
}

export function readsAsEnglish(text: string): boolean {
  // `Status: disconnected from the cluster` is a field, and `doing this: doing that: reason` an error.
  if (/^[A-Za-z][\w./-]*(?: [\w./-]+){0,3}: \S/.test(text) && text.length < 100) return false;
  if (/^[a-z]/.test(text) && ERROR_CHAIN.test(text) && !/[a-z]\. [A-Z]/.test(text)) return false;
  const words = text.slice(0, 2000).toLowerCase().split(/\s+/);
  const plain = words.filter((word) => /^\(?[a-z][a-z']*[).,:;!?]*$/.test(word));
  // Names and numbers occur in sentences and in output alike.
  const telling = words.filter((word) => !/^[a-z\d.]*[\d-][a-z\d.-]*[).,]*$/.test(word));
  if (words.length < 3 || plain.length < 2 || plain.length < telling.length * 0.7) return false;
  if (/^[A-Z][a-z]/.test(text) && /[a-z][.:!]$/.test(text)) return true;
  return plain.filter((word) => FUNCTION_WORDS.has(word)).length >= Math.max(telling.length * 0.15, 2);
}

const QUOTED = /(?<![\w\\])"((?:[^"\\]|\\.){8,2000})"|`([^`]{8,2000})`|(?<=^|\s)'([^']{8,2000})'(?!\w)/g;
const INTRODUCTION = /[a-z\d)]: +(?=\S)/g;
const MOST_INTRODUCTIONS = 30;
// In `I see etcdserver: no leader`, the colon is the message's own.
const OWN_HEAD =
  /\b(?:etcdserver|x509|tls|mvcc|rpc error|dial (?:tcp|udp)(?: \S+)?|Error from server(?: \(\w+\))?): +$/;
const SENTENCE_END = /(?<=[^.])[.?!] +[A-Z]|, (?:but|and|so|which) | - /;
const TROUBLE_PHRASE =
  /\b(?:fail(?:ed|ure)?|error|unable|cannot|denied|refused|forbidden|invalid|timed? ?out|exceeded|unavailable|unreachable|not found|no such|no space|dropped|lost|too (?:long|many)|expired|not ready|back-off|insufficient|unauthorized|no route)\b/i;

/** The log lines and error messages that `row` quotes, or gives after a colon. */
export function quotationsIn(row: Row): Row[] {
  const { text } = row;
  if (/^\s*(?:echo|printf) /.test(text)) return [];
  const introduced = introducedMessage(text);
  const found: Row[] = [];
  for (const match of text.matchAll(QUOTED)) {
    if (introduced && match.index >= introduced.from && match.index < introduced.to) continue;
    const quoted = match[1] ?? match[2] ?? match[3]!;
    if (!isProgramText(quoted)) continue;
    const piece = sliceRow(row, match.index + 1, match.index + 1 + quoted.length);
    found.push({ ...piece, text: piece.text.replaceAll(String.raw`\"`, '"') });
  }
  return introduced ? [...found, sliceRow(row, introduced.from, introduced.to)] : found;
}

function isProgramText(text: string): boolean {
  if (readPrompt(text)) return false;
  if (startsRecord(text)) return true;
  return voiceOf(text) !== 'person' && (isErrorChain(text) || (TROUBLE_PHRASE.test(text) && /\S \S+ \S/.test(text)));
}

// An unquoted message runs from its colon to the end of the sentence.
function introducedMessage(text: string): { from: number; to: number } | undefined {
  let quotes = 0;
  let counted = 0;
  for (const match of [...text.matchAll(INTRODUCTION)].slice(0, MOST_INTRODUCTIONS)) {
    const from = match.index + match[0].length;
    for (; counted < from; counted++) if ('"`'.includes(text[counted]!)) quotes++;
    const rest = text.slice(from, from + 2000);
    if (quotes % 2 === 1 || /^["`']|^https?:/.test(rest)) continue;
    const end = rest.search(SENTENCE_END);
    const message = end < 0 ? rest : rest.slice(0, end);
    const head = OWN_HEAD.exec(text.slice(Math.max(from - 80, 0), from));
    if (head) return { from: from - head[0].length, to: from + message.length };
    if (isProgramText(message) && (opensError(message) || !readsAsEnglish(message)))
      return { from, to: from + message.length };
  }
  return undefined;
}
