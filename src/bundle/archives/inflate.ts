import { createGunzip, createInflateRaw, gunzipSync, inflateRawSync, type Gunzip } from 'node:zlib';
import { EndsEarly, type ByteStream } from '../byte-stream.ts';

const SMALL_PACKED_BYTES = 64 * 2 ** 10;
const OUTPUT_CHUNK_BYTES = 2 ** 20;
const CHUNKS_AHEAD = 4;
const MAX_REPLAY_BYTES = 32 * 2 ** 20;
const REPLAY_STEPS = [1024, 1];

const FORMATS = {
  gzip: { atOnce: gunzipSync, create: createGunzip },
  deflate: { atOnce: inflateRawSync, create: createInflateRaw },
};
type Format = keyof typeof FORMATS;

/** Inflates a zip member's raw deflate stream, or every member of a gzip stream. */
export async function* inflate(packed: ByteStream, format: Format): AsyncGenerator<Buffer> {
  const head = await packed.peek(SMALL_PACKED_BYTES);
  const whole = head.length < SMALL_PACKED_BYTES ? tryAtOnce(head, format) : undefined;
  if (whole) yield whole;
  else yield* inflateUpToDamage(packed, format);
}

// For a small file, the trips to the thread pool cost more than the work.
function tryAtOnce(packed: Buffer, format: Format): Buffer | undefined {
  try {
    const chunkSize = Math.max(1024, packed.length * 16);
    return FORMATS[format].atOnce(packed, { chunkSize, maxOutputLength: 8 * OUTPUT_CHUNK_BYTES });
  } catch {
    return undefined;
  }
}

/**
 * Node drops the output of the call in which zlib meets damage, though it may be only a wrong checksum or a few stray
 * bytes at the end. So a damaged stream is replayed in ever smaller steps, if it was small enough to keep.
 */
async function* inflateUpToDamage(packed: ByteStream, format: Format): AsyncGenerator<Buffer> {
  let kept: Buffer[] | undefined = [];
  async function* keeping(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of packed.chunks()) {
      size += chunk.length;
      if (size > MAX_REPLAY_BYTES) kept = undefined;
      kept?.push(chunk);
      yield chunk;
    }
  }

  let pieces: AsyncIterable<Buffer> | Iterable<Buffer> = keeping();
  let delivered = 0;
  for (const nextStep of [...REPLAY_STEPS, undefined]) {
    const inflater = FORMATS[format].create({ chunkSize: OUTPUT_CHUNK_BYTES });
    let position = 0;
    try {
      for await (const chunk of inflateAhead(pieces, inflater)) {
        position += chunk.length;
        if (position <= delivered) continue;
        yield chunk.subarray(chunk.length - (position - delivered));
        delivered = position;
      }
      return;
    } catch (error) {
      if (error instanceof EndsEarly || !kept || !nextStep) throw error;
      pieces = inSteps(Buffer.concat(kept), inflater.bytesWritten, nextStep);
    }
  }
}

function* inSteps(bytes: Buffer, soundLength: number, step: number): Generator<Buffer> {
  yield bytes.subarray(0, soundLength);
  for (let start = soundLength; start < bytes.length; start += step) yield bytes.subarray(start, start + step);
}

/** The thread pool inflates the next chunk while the consumer works on this one. */
async function* inflateAhead(
  pieces: AsyncIterable<Buffer> | Iterable<Buffer>,
  inflater: Gunzip,
): AsyncGenerator<Buffer> {
  const ready: Buffer[] = [];
  let outcome: Error | 'ended' | undefined;
  let wake = (): void => {};
  inflater.on('data', (chunk: Buffer) => {
    if (ready.push(chunk) >= CHUNKS_AHEAD) inflater.pause();
    wake();
  });
  const finish = (error?: NodeJS.ErrnoException): void => {
    outcome = error?.code === 'Z_BUF_ERROR' ? new EndsEarly() : (error ?? 'ended');
    wake();
  };
  inflater.on('end', finish).on('error', finish);
  const feeding = feed(pieces, inflater);
  try {
    for (;;) {
      const chunk = ready.shift();
      inflater.resume();
      if (chunk) yield chunk;
      else if (outcome) break;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    if (outcome === 'ended') return;
    // A stream that failed no longer emits what it holds.
    const held = inflater.read() as Buffer | null;
    if (held) yield held;
    throw outcome;
  } finally {
    inflater.destroy();
    await feeding;
  }
}

async function feed(pieces: AsyncIterable<Buffer> | Iterable<Buffer>, inflater: Gunzip): Promise<void> {
  let proceed = (): void => {};
  // A write that fails is never called back.
  inflater.once('close', () => proceed());
  for await (const piece of pieces) {
    if (inflater.destroyed) return;
    await new Promise<void>((resolve) => {
      proceed = resolve;
      inflater.write(piece, () => resolve());
    });
    if (inflater.destroyed) return;
  }
  inflater.end();
}
