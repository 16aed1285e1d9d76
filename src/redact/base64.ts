// Looks inside base64, which may in turn be gzipped, as in Ignition files and Helm releases.
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { applyEdits, removal, type Edit } from './edits.ts';

const RUN = /(?<![\w+/-])[\w+/-]{16,}={0,2}/g;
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

/** Redacts what each encoded run holds by `editsOf`, and encodes it again. Runs that start at `skipped` are not read. */
export function base64Edits(text: string, editsOf: (decoded: string) => Edit[], skipped: ReadonlySet<number>): Edit[] {
  const edits: Edit[] = [];
  const runs = new RegExp(RUN);
  for (let run = runs.exec(text); run; run = runs.exec(text)) {
    if (!mayHoldSomething(text, run.index) || skipped.has(run.index)) continue;
    runs.lastIndex = endOfWrapped(text, runs.lastIndex, run[0].length);
    const edit = editOfRun(text.slice(run.index, runs.lastIndex), run.index, editsOf);
    if (edit) edits.push(edit);
  }
  return edits;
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

function editOfRun(run: string, start: number, editsOf: (decoded: string) => Edit[]): Edit | undefined {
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
  return { start, end: start + run.length, text };
}

function inflated(bytes: Buffer): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_INFLATED_BYTES, finishFlush: constants.Z_FINISH });
  } catch {
    return undefined;
  }
}
