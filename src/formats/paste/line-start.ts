// How a line begins: as a log record, or with a prefix that a tool put before one.
// The patterns are shared with unflatten.ts, which finds records in the middle of a line.
import type { Writer } from '../../model/origin.ts';
import { LOCAL_SYSLOG_TIME } from '../log-line.ts';
import { sliceRow, type Row } from './rows.ts';

export const STAMP = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)`;
export const KLOG = String.raw`[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{3,9} `;
export const SYSLOG_STAMP = String.raw`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) {1,2}\d\d? \d\d:\d\d:\d\d(?:\.\d{1,9})?`;
export const JOURNAL_WRITER = String.raw`[\w.-]{1,253} [\w.@()/-]{1,80}(?:\[\d+\])?:`;
/** What Grafana and Kibana show before a line, in the viewer's zone. */
export const DISPLAY_TIME = String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{3})?[ \t]{1,4}`;
export const JSON_RECORD = String.raw`\{"(?:level|ts|time|log|severity|@?timestamp|msg|caller)":`;
export const LOGFMT = String.raw`(?:time="\d{4}-|(?:ts|t|time)=\d{4}-|level=[a-z]{4,7} )`;

const DATED = String.raw`(?:raft|\[)?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d`;
const DMESG = String.raw`\[ {0,6}\d+\.\d{6}\] |\[[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:`;
const JOURNAL_OTHER = String.raw`[A-Z][a-z]{1,2} \d{4}-\d\d-\d\d \d\d:|\d{10}\.\d{6} `;
const LEVELLED = String.raw`\[?(?:TRACE|DEBUG?|INFO|NOTICE|WARN(?:ING)?|ERROR?|FATAL?|CRIT(?:ICAL)?)[\][:\s]|ovs\|\d`;
const RECORD = new RegExp(
  `^(?:${[KLOG, DATED, SYSLOG_STAMP, LOCAL_SYSLOG_TIME, String.raw`\{ ?"`, LOGFMT, DMESG, JOURNAL_OTHER, LEVELLED].join('|')})`,
);
const JOURNAL = new RegExp(`^(?:${SYSLOG_STAMP}|${STAMP}) ${JOURNAL_WRITER}`);

export function startsRecord(text: string): boolean {
  return RECORD.test(text);
}

export function startsJournalRecord(text: string): boolean {
  return JOURNAL.test(text);
}

// What grep, rg, `oc logs --prefix`, stern and log viewers put before a line, and the headings they put above lines.

export type WriterOfPath = (path: string) => Writer | undefined;

interface Peeled {
  text: string;
  writer?: Writer;
}

const SUFFIX = String.raw`\.(?:log|txt|out|ya?ml|json)(?:\.[\d-]{1,20})?(?:\.gz)?`;
const PATH = String.raw`(?:[A-Z]:)?[\w.~/\\@+-]{1,600}?`;
const LOG_FILE_PREFIX = new RegExp(String.raw`^(${PATH}${SUFFIX})(:\d+:(?!\d\d:\d\d\b)|-\d+-(?!\d\d-\d\d)|:|-)`);
const ANY_FILE_PREFIX = /^([\w.~/@+-]{1,600}):(\d+:)?/;
const NUMBER_PREFIX = /^\d{1,9}[:-](?!\d\d:\d\d\b)/;
const POD_PREFIX = /^\[pod\/([^/\]\s]+)\/([^/\]\s]+)\] ?/;
const STERN_PREFIX = /^(?:([a-z][a-z\d-]{0,62}) )?([a-z][a-z\d.-]{0,252}) ([a-z][a-z\d-]{0,62}) (?![a-z]+ )/;
const GENERATED_NAME = /-(?:[b-df-hj-np-tv-z\d]{5}$|[a-z]*\d)/;
const VIEWER_PREFIX = new RegExp(`^${DISPLAY_TIME}(?=${KLOG}|${STAMP}|${JSON_RECORD}|${LOGFMT})`);

/** Takes off one tool's prefix. `text` is always the end of `line`. */
export function peelLinePrefix(line: string, writerOfPath: WriterOfPath): Peeled {
  if (startsRecord(line)) return { text: line.replace(VIEWER_PREFIX, '') };
  const grepped = peelFile(line, writerOfPath) ?? peelNumber(line);
  return peelPod(grepped?.text ?? line) ?? grepped ?? peelStern(line) ?? { text: line };
}

export function withoutPrefix(row: Row, writerOfPath: WriterOfPath): Row {
  const { text, writer } = peelLinePrefix(row.text, writerOfPath);
  if (text.length === row.text.length) return row;
  return { ...sliceRow(row, row.text.length - text.length), writer: writer ?? row.writer, prefixed: row.text };
}

function peelFile(line: string, writerOfPath: WriterOfPath): Peeled | undefined {
  const [prefix, path = '', separator] = LOG_FILE_PREFIX.exec(line) ?? [];
  if (prefix) {
    const text = line.slice(prefix.length);
    // `pod.yaml: No such file` is a program's complaint, and `a.log-old` is another file's name.
    const isOwnText = (separator === ':' && /^ \S/.test(text)) || (separator === '-' && !/^\s/.test(text));
    if (!isOwnText || startsRecord(text)) return { text, writer: writerOfFile(path, writerOfPath) };
  }
  const [anyPrefix, anyPath = ''] = ANY_FILE_PREFIX.exec(line) ?? [];
  if (!anyPrefix || !/[a-z]/.test(anyPath)) return undefined;
  const text = line.slice(anyPrefix.length);
  return startsRecord(text) ? { text, writer: writerOfFile(anyPath, writerOfPath) } : undefined;
}

function peelNumber(line: string): Peeled | undefined {
  const text = withoutLineNumber(line);
  return text !== line && startsRecord(text) ? { text } : undefined;
}

/** For lines that are known to be numbered, whatever follows the number. */
export function withoutLineNumber(line: string): string {
  return line.replace(NUMBER_PREFIX, '');
}

function peelPod(line: string): Peeled | undefined {
  const [prefix, pod, container] = POD_PREFIX.exec(line) ?? [];
  return prefix ? { text: line.slice(prefix.length), writer: { pod, container } } : undefined;
}

function peelStern(line: string): Peeled | undefined {
  const [prefix, namespace, pod = '', container] = STERN_PREFIX.exec(line) ?? [];
  if (!prefix || !GENERATED_NAME.test(pod)) return undefined;
  const text = line.slice(prefix.length);
  return startsRecord(text) ? { text, writer: { ...(namespace && { namespace }), pod, container } } : undefined;
}

const ENDS_IN_SUFFIX = new RegExp(`${SUFFIX}$`);

export function writerOfFile(path: string, writerOfPath: WriterOfPath): Writer {
  const slashed = path.replaceAll('\\', '/');
  const writer = writerOfPath(slashed) ?? {};
  const label = slashed.slice(slashed.lastIndexOf('/') + 1).replace(ENDS_IN_SUFFIX, '');
  return Object.keys(writer).length > 0 ? writer : { label };
}

const TAIL_HEADING = /^==> (.{1,600}) <==$/;
const DUMP_HEADING = /^==== (START|END) logs for container (\S+) of pod ([^/\s]+)\/(\S+) ====$/;
const STERN_HEADING = /^[+-] (?:\S+ )?\S+ › \S+$/;
const LONE_PATH = /^([\w.~/@+-]{3,600}):?$/;

/** Whose lines follow, if `text` is a heading. A heading that ends a section gives an empty writer. */
export function readHeading(text: string, next: string, writerOfPath: WriterOfPath): Writer | undefined {
  const [, tailed] = TAIL_HEADING.exec(text) ?? [];
  if (tailed) return writerOfFile(tailed, writerOfPath);
  const [, edge, container, namespace, pod] = DUMP_HEADING.exec(text) ?? [];
  if (edge) return edge === 'START' ? { namespace, pod, container } : {};
  if (STERN_HEADING.test(text)) return {};
  const [, path] = LONE_PATH.exec(text) ?? [];
  if (!path) return undefined;
  const isFile = ENDS_IN_SUFFIX.test(path);
  const isNumbered = !startsRecord(next) && /^\d+(?::(?! )|-)/.test(next);
  const heads = isFile
    ? isNumbered || startsRecord(next) || (namesWriter(writerOfPath(path)) && !LONE_PATH.test(next))
    : isNumbered && /[/_]/.test(path);
  return heads ? writerOfFile(path, writerOfPath) : undefined;
}

const MENTIONED_PATH = /(?<![\w./-])[\w./-]{0,300}namespaces\/[\w./-]{1,700}\.(?:log|yaml)\b/;

/** The writer of a must-gather file that a sentence names, whose lines usually follow. */
export function writerMentioned(sentence: string, writerOfPath: WriterOfPath): Writer | undefined {
  if (!sentence.includes('namespaces/')) return undefined;
  const [path] = MENTIONED_PATH.exec(sentence) ?? [];
  const writer = path === undefined ? undefined : writerOfPath(path);
  return namesWriter(writer) ? writer : undefined;
}

function namesWriter(writer: Writer | undefined): boolean {
  return (writer?.pod ?? writer?.node ?? writer?.unit) !== undefined;
}
