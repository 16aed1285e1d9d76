import { scanLogChunk, type ChunkJob, type ChunkResult } from './log-chunk.ts';
import type { Matcher } from './matcher.ts';

/** Chunks of logs that lie side by side in one shared buffer. */
export interface Batch {
  memory: SharedArrayBuffer;
  chunks: (ChunkJob & { offset: number; length: number })[];
}

export function scanBatch({ memory, chunks }: Batch, matcher: Matcher): ChunkResult[] {
  return chunks.map((chunk) => scanLogChunk(Buffer.from(memory, chunk.offset, chunk.length), chunk, matcher));
}
