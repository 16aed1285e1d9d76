// Looks inside base64, which may in turn be gzipped, as in Ignition files and Helm releases.
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { applyEdits, removal, type Edit, type Range } from './edits.ts';

const SHORTEST_RUN = 16;
const REST_OF_RUN = /[\w+/-]*={0,2}/y;
const IN_ALPHABET = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w+/-]/.test(String.fromCharCode(code))));
const WRAPPED_LINE = /\r?\n[ \t]*([\w+/-]+={0,2})(?=["']?(?:\r?\n|$))/y;
const WRAP_WIDTHS = new Set([60, 64, 76]);
const MOST_INFLATED_BYTES = 32 * 2 ** 20;
const NOT_TEXT = /[\0-\x08\x0e-\x1a]/;
// PKCS #1, PKCS #8 and SEC 1 keys, and PKCS #12 stores: a sequence that starts with a one-byte version.
const DER_KEY = /^\x30(?:\x82[^]{2}|\x81[^]|[\x2e-\x7f])\x02\x01[\0\x01\x03][\x02\x04\x30]/;
const PRINTABLE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number((byte >= 32 && byte < 127) || /[\t\n\r]/.test(String.fromCharCode(byte))),
);
const SEXTETS = new Uint8Array(128);
for (let value = 0; value < 64; value++) {
  for (const alphabet of ['base64', 'base64url'] as const) {
    SEXTETS[
      Buffer.of(value << 2)
        .toString(alphabet)
        .charCodeAt(0)
    ] = value;
  }
}

/** The runs that may encode a text or a key, but for those that start at `skipped`. */
export function base64Runs(text: string, skipped: ReadonlySet<number>): Range[] {
  const runs: Range[] = [];
  for (let start = nextRun(text, 0), end; start >= 0; start = nextRun(text, end)) {
    REST_OF_RUN.lastIndex = start + SHORTEST_RUN;
    REST_OF_RUN.test(text);
    end = REST_OF_RUN.lastIndex;
    if (!mayHoldSomething(text, start) || skipped.has(start)) continue;
    end = endOfWrapped(text, end, end - start);
    runs.push({ start, end });
  }
  return runs;
}

// Each stretch is read from its end, so that one space rules out all the characters before it.
function nextRun(text: string, from: number): number {
  for (let start = from, checked = from; start + SHORTEST_RUN <= text.length;) {
    let position = start + SHORTEST_RUN - 1;
    while (position >= checked && IN_ALPHABET[text.charCodeAt(position)] === 1) position--;
    if (position < checked) return start;
    checked = start + SHORTEST_RUN;
    start = position + 1;
  }
  return -1;
}

// Most long runs are names and hashes. Their first bytes tell, without the cost of decoding them.
function mayHoldSomething(text: string, start: number): boolean {
  if (text[start] === 'M' || text.startsWith('H4sI', start)) return true;
  for (let group = start; group < start + 12; group += 4) {
    let bits = 0;
    for (let position = group; position < group + 4; position++)
      bits = (bits << 6) | SEXTETS[text.charCodeAt(position)]!;
    if (!PRINTABLE[bits >> 16] || !PRINTABLE[(bits >> 8) & 255] || !PRINTABLE[bits & 255]) return false;
  }
  return true;
}

function endOfWrapped(text: string, firstEnd: number, width: number): number {
  let end = firstEnd;
  for (let isFull = WRAP_WIDTHS.has(width); isFull && text[end - 1] !== '=';) {
    WRAPPED_LINE.lastIndex = end;
    const line = WRAPPED_LINE.exec(text);
    if (!line || line[1]!.startsWith('--')) break;
    end = WRAPPED_LINE.lastIndex;
    isFull = line[1]!.length === width;
  }
  return end;
}

/** Redacts what a run holds by `editsOf`, and encodes it again. */
export function base64Edit(
  whole: string,
  { start, end }: Range,
  editsOf: (decoded: string) => Edit[],
): Edit | undefined {
  const run = whole.slice(start, end);
  const isGzipped = run.startsWith('H4sI');
  const bytes = Buffer.from(run, 'base64');
  const decoded = (isGzipped ? inflated(bytes) : bytes)?.toString('latin1');
  if (decoded === undefined || DER_KEY.test(decoded)) return removal(start, run.length);
  const isBinary = NOT_TEXT.test(decoded);
  if (isBinary && isGzipped) return removal(start, run.length);
  const edits = isBinary && run.length < 100 ? [] : editsOf(decoded);
  if (edits.length === 0) return undefined;
  if (isBinary || run.includes('\n')) return removal(start, run.length);
  const redacted = Buffer.from(applyEdits(decoded, edits), 'latin1');
  const text = (isGzipped ? gzipSync(redacted) : redacted).toString(/[-_]/.test(run) ? 'base64url' : 'base64');
  return { start, end, text };
}

function inflated(bytes: Buffer): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_INFLATED_BYTES, finishFlush: constants.Z_FINISH });
  } catch {
    return undefined;
  }
}
