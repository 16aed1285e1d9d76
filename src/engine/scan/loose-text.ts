// A file whose path says nothing: a paste, a command's output, objects, JUnit or a plain log.
import { readAll } from '../../bundle/content.ts';
import type { Entry } from '../../bundle/entry.ts';
import { looksLikeAuditLog } from '../../formats/audit.ts';
import { readObjects } from '../../formats/documents.ts';
import { looksLikeJunit } from '../../formats/junit.ts';
import { parseLogLine } from '../../formats/log-line.ts';
import { readPaste, secondReading } from '../../formats/paste/index.ts';
import { isWholeObject } from '../../formats/paste/fragments.ts';
import { outputOfList, type Output } from '../../formats/paste/outputs.ts';
import { decodeText, looksBinary, withoutControls } from '../../formats/text.ts';
import { groupBy, lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Episode, PastedLine, Source } from '../../model/observation.ts';
import type { Located, Statement } from '../../model/records.ts';
import { errorLine } from '../../model/signal.ts';
import { earliest, latest } from '../../model/time.ts';
import { citeLine, contextIn } from './citations.ts';
import type { ScanContext } from './context.ts';
import { scanJunit } from './junit-file.ts';
import { NOT_TEXT, noteAmbiguousZone, rewound, scanLogFile } from './log-file.ts';
import { takeLongLogs } from './long-logs.ts';
import { scanAuditLog } from './audit-file.ts';
import { holdsStatements, metricsReaderFor, scanPastedMetrics } from './metrics-file.ts';
import { BULK } from './object-file.ts';
import { CHUNK_BYTES, Parts } from './parts.ts';
import { scanStatements } from './statements.ts';
import { writerOfPath } from './writers.ts';

// Text that shows no command's output takes the fast path for logs: past the first size if it starts like a log, and
// past the second in any case. Past the third it is read in parts, unless it is a document.
const SMALL_BYTES = 256 * 1024;
const PLAIN_BYTES = 4 * 1024 * 1024;
const PASTE_BYTES = 32 * 1024 * 1024;
const COMMAND_OUTPUT = [
  '$ oc ',
  '$ kubectl ',
  '# oc ',
  '# kubectl ',
  'NAME  ',
  'LAST SEEN  ',
  'Name:  ',
  '\napiVersion: ',
  '==== START logs',
];
const SAMPLE_BYTES = 8192;
const TAIL_LINES = 30;
const MOST_REMARKS = 200;
const NOTHING_MORE = { read: (): Promise<number> => Promise.resolve(0) };
const CLUSTER_LOG =
  /(?:^|\s)[IWEF]\d{4} \d\d:\d\d:\d\d\.\d{6} |\|\d{5}\|\w+[^|]*\|[A-Z]{3,4}\||"caller":"(?:etcd|raft|mvcc)|\| (?:etcd\w+|raft\w*|mvcc): | (?:kubelet|crio|containerd|hyperkube|kubenswrapper|ignition)\[\d+\]: /m;
const KUBECTL = /\bkubectl [a-z-]/;
const OPENSHIFT = /\b(?:oc|omg|omc) [a-z-]|openshift/i;
const STARTS_DOCUMENT =
  /^(?:\ufeff)?(?:.*[$#] (?:oc|kubectl) .*\r?\n)?(?:---\s*)?(?:[{[]\s*\n|\{"(?:apiVersion|kind|items|metadata)"|apiVersion: |kind: |items:)/;

export async function scanLooseText(entry: Entry, source: Source, scan: ScanContext): Promise<void> {
  let head = await readHead(entry, SMALL_BYTES);
  while (head.length === SMALL_BYTES && head.every((byte) => byte === 0)) head = await readHead(entry, SMALL_BYTES);
  if (head.length === 0) return;
  if (looksBinary(head)) return scan.problem(source, NOT_TEXT);
  const sample = decodeText(head.subarray(0, SAMPLE_BYTES));
  if (looksLikeAuditLog(sample)) {
    // A few records that someone picked out are a paste too, and may quote an error.
    if (head.length === SMALL_BYTES) return scanAuditLog(rewound(entry, head), source, scan);
    await scanAuditLog(rewound(NOTHING_MORE, head), source, { ...scan, addBytes() {}, problem() {} });
  }
  const isUtf16 = head[0]! >= 0xfe;
  const scanMetrics = metricsReaderFor(sample, isUtf16);
  if (scanMetrics && (head.length === SMALL_BYTES || !holdsStatements(decodeText(head))))
    return scanMetrics(rewound(head.length === SMALL_BYTES ? entry : NOTHING_MORE, head), source, scan);
  const isJunit = looksLikeJunit(sample);
  const whole = isJunit || isUtf16 || STARTS_DOCUMENT.test(sample);
  scan.harvest.sawClusterLog ||= CLUSTER_LOG.test(sample);

  if (head.length === SMALL_BYTES) {
    const rest = whole ? await readAll(entry, scan.limits.documentBytes) : await readHead(entry, PASTE_BYTES);
    head = Buffer.concat([head, rest]);
    if (!whole && rest.length === PASTE_BYTES) return scanInParts(rewound(entry, head), source, scan);
    if (!whole && isOnlyLog(head, sample)) return scanLogFile(rewound(entry, head), source, scan);
  }
  noteAmbiguousZone(sample, source, scan);
  if (isJunit) {
    scan.addBytes(head.length);
    return scanJunit(head, source, scan);
  }
  const text = decodeText(head);
  if (!(whole && head.length > SMALL_BYTES && scanDocuments(text, source, scan))) await scanPaste(text, source, scan);
}

/** For a file too large to hold: the parts that show commands or their output are read as a paste, the rest as a log. */
async function scanInParts(entry: Pick<Entry, 'read'>, source: Source, scan: ScanContext): Promise<void> {
  const parts = new Parts(entry, source, scan);
  let writer: Partial<Source> = {};
  while (await parts.hasMore()) {
    const before = parts.lines;
    if (showsOutput(parts.next)) {
      const chunks = [parts.take()];
      // A table or a description may go on in the next chunk.
      const goesOn = (): boolean =>
        showsOutput(parts.next) || !isStamped(decodeText(parts.next.subarray(0, SAMPLE_BYTES)));
      while (chunks.length < PASTE_BYTES / CHUNK_BYTES && (await parts.hasMore()) && goesOn())
        chunks.push(parts.take());
      const last = await scanPaste(decodeText(Buffer.concat(chunks)), source, scan, before);
      writer = { ...last?.writer, command: last?.command };
    } else {
      await scanLogFile(
        parts.until((chunk) => (showsOutput(chunk) ? 0 : chunk.length)),
        { ...source, ...writer },
        scan,
        before,
      );
    }
  }
}

/** A large file of nothing but objects needs none of the paste reader's care. Says whether it was one. */
function scanDocuments(text: string, source: Source, scan: ScanContext): boolean {
  const outputs = new Map<Output, Located[]>();
  let isSound = true;
  const objects = readObjects(text, {
    limits: scan.limits,
    skipBelow: BULK,
    onList: (list, items) => outputs.set(outputOfList(list), items),
    onProblem: () => (isSound = false),
  });
  if (!isSound || objects.length === 0 || !objects.every(({ value }) => isWholeObject(value))) return false;
  scan.addBytes(Buffer.byteLength(text));
  const contextOf = scan.keepsContext ? contextIn(() => text) : undefined;
  const outputOf = new Map([...outputs].flatMap(([output, items]) => items.map((item) => [item, output] as const)));
  for (const located of objects)
    scan.harvest.values.push({ located, source, contextOf, output: outputOf.get(located) });
  for (const output of outputs.keys()) scan.harvest.outputs.set(output, source);
  noteText(text, source, scan);
  return true;
}

function noteText(text: string, { file }: Source, { harvest }: ScanContext): void {
  harvest.credentials.read(file, text);
  harvest.pastedKubectl ||= KUBECTL.test(text);
  harvest.pastedOpenShift ||= OPENSHIFT.test(text);
}

async function readHead(entry: Entry, bytes: number): Promise<Buffer> {
  // One byte more than a known size shows that the file has ended.
  const buffer = Buffer.allocUnsafe(Math.min(bytes, (entry.size ?? bytes) + 1));
  return buffer.subarray(0, await entry.read(buffer));
}

function isOnlyLog(content: Buffer, sample: string): boolean {
  return (isStamped(sample) || content.length > PLAIN_BYTES) && !showsOutput(content);
}

function isStamped(sample: string): boolean {
  const lines = withoutControls(sample).split('\n').slice(0, -1);
  return lines.filter((line) => parseLogLine(line).time !== undefined).length > lines.length * 0.9;
}

function showsOutput(content: Buffer): boolean {
  return COMMAND_OUTPUT.some((sign) => content.includes(sign));
}

/** Returns its last statement. */
async function scanPaste(
  whole: string,
  source: Source,
  scan: ScanContext,
  linesBefore = 0,
): Promise<Statement | undefined> {
  const { harvest } = scan;
  const { rest: text, logs } =
    whole.length > SMALL_BYTES ? takeLongLogs(whole, linesBefore) : { rest: whole, logs: [] };
  scan.addBytes(Buffer.byteLength(text));
  const contextOf = scan.keepsContext ? contextIn(() => text, linesBefore) : undefined;
  const { statements, objects, outputs, remarks } = readPaste(text, {
    writerOfPath,
    firstLine: linesBefore + 1,
    limits: scan.limits,
    skipBelow: BULK,
    fileName: source.file.slice(source.file.lastIndexOf('/') + 1),
    onProblem: (reason) => scan.problem(source, reason),
  });
  for (const located of objects) harvest.values.push({ located, source, contextOf, output: located.output });
  for (const output of outputs) harvest.outputs.set(output, source);
  for (const { text: said, lines } of remarks.slice(0, MOST_REMARKS))
    harvest.remarks.push({ text: said, source, cite: () => citeLine(source, lines[0]!) });
  harvest.sawClusterLog ||= statements.some((statement) => CLUSTER_LOG.test(statement.text));
  noteText(text, source, scan);

  const writers = new Map(logs.length > 0 ? statements.map((each) => [each.lines[0]!.line, each]) : []);
  for (const log of logs) {
    const { writer, command } = writers.get(log.after) ?? {};
    await scanLogFile(rewound(NOTHING_MORE, Buffer.from(log.text)), { ...source, ...writer, command }, scan, log.after);
  }

  const { episodes, lines, timed } = scanStatements(statements, source, scan.matcher, contextOf);
  if (objects.length === 0 && !episodes.some(isOfKnownMessage)) {
    const again = scanStatements(secondReading(statements, remarks), source, scan.matcher, contextOf);
    harvest.episodes.push(...again.episodes.filter(isOfKnownMessage));
  }
  if (lines.length > 0) harvest.pastes.push(lines);
  scanPastedMetrics(lines, source, scan);
  // Prose, commands and cuts all leave lines that are no statements.
  const isReprinted = statements.some(({ time }) => time !== undefined);
  const continuous =
    !isReprinted && timed > lines.length * 0.8 && lines.length > (text.trimEnd().split('\n').length - 1) * 0.95;
  const unbroken = new Set(lines.filter((_, at) => statements[at]!.continuous).map((line) => writerKey(line.source)));
  const episodesByWriter = groupBy(episodes, (episode) => writerKey(episode.source));
  for (const [key, written] of groupBy(lines, (line) => writerKey(line.source))) {
    harvest.logs.push({
      ...spanOf(written),
      source: lastOf(written).source,
      lines: written.length,
      lastLine: lastOf(written).cite().line,
      continuous: continuous || unbroken.has(key),
      episodes: episodesByWriter.get(key) ?? [],
      tail: () => written.slice(-TAIL_LINES).map((line) => line.cite()),
    });
  }
  return statements.at(-1);
}

function isOfKnownMessage({ signal }: Episode): boolean {
  return signal !== errorLine.id;
}

const writerKeys = new WeakMap<Source, string>();

function writerKey(source: Source): string {
  const { node, namespace, pod, container, previous, label, command } = source;
  if (!writerKeys.has(source))
    writerKeys.set(source, [node, namespace, pod, container, previous, label, command].join('|'));
  return writerKeys.get(source)!;
}

function spanOf(lines: NonEmpty<PastedLine>): { start?: number; end?: number } {
  const times = lines.map(({ time }) => time);
  return { start: earliest(times), end: latest(times) };
}
