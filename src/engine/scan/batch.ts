import { scanLogChunk, type ChunkJob, type ChunkResult } from './log-chunk.ts';
import type { Matcher } from './matcher.ts';

/** Chunks of logs that lie side by side in one shared buffer. */
export interface Batch {
  memory: SharedArrayBuffer;
  /** Set by the thread that scans it. The main thread takes back what a worker has not begun. */
  claimed: Int32Array;
  chunks: (ChunkJob & { offset: number; length: number })[];
}

/** Undefined if another thread has claimed it. */
export function scanBatch({ memory, claimed, chunks }: Batch, matcher: Matcher): ChunkResult[] | undefined {
  if (Atomics.exchange(claimed, 0, 1) === 1) return undefined;
  return chunks.map((chunk) => scanLogChunk(Buffer.from(memory, chunk.offset, chunk.length), chunk, matcher));
}
