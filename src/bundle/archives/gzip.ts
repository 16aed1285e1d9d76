import { createGunzip, gunzipSync, type Gunzip } from 'node:zlib';
import { EndsEarly, type ByteStream } from '../byte-stream.ts';

const SMALL_PACKED_BYTES = 64 * 2 ** 10;
const OUTPUT_CHUNK_BYTES = 2 ** 20;
const CHUNKS_AHEAD = 4;

/** Inflates every member of a gzip stream. */
export async function* gunzip(packed: ByteStream): AsyncGenerator<Buffer> {
  const head = await packed.peek(SMALL_PACKED_BYTES);
  const whole = head.length < SMALL_PACKED_BYTES ? tryGunzipSync(head) : undefined;
  if (whole) yield whole;
  else yield* inflateAhead(packed, createGunzip({ chunkSize: OUTPUT_CHUNK_BYTES }));
}

// For a small file, the trips to the thread pool cost more than the work.
function tryGunzipSync(packed: Buffer): Buffer | undefined {
  try {
    return gunzipSync(packed, { maxOutputLength: 8 * OUTPUT_CHUNK_BYTES });
  } catch {
    return undefined;
  }
}

/** The thread pool inflates the next chunks while the consumer works on this one. */
async function* inflateAhead(packed: ByteStream, inflater: Gunzip): AsyncGenerator<Buffer> {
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
  const feeding = feed(packed, inflater);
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

async function feed(packed: ByteStream, inflater: Gunzip): Promise<void> {
  const closed = new Promise<void>((resolve) => inflater.once('close', resolve));
  for await (const chunk of packed.chunks()) {
    await Promise.race([new Promise((resolve) => inflater.write(chunk, resolve)), closed]);
    if (inflater.destroyed) return;
  }
  inflater.end();
}
