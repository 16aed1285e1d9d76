import { Decompress, ZstdErrorCode } from 'fzstd';
import { EndsEarly, type ByteStream } from '../byte-stream.ts';

// A push expands all at once, and four bytes can stand for 128 KiB, so this bounds the memory.
const PIECE_BYTES = 2048;

export async function* unzstd(packed: ByteStream): AsyncGenerator<Buffer> {
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block.buffer, block.byteOffset, block.length)));
  for (let ended = false; !ended;) {
    const piece = await packed.next(PIECE_BYTES);
    ended = !piece;
    try {
      decoder.push(piece ?? new Uint8Array(), ended);
    } catch (error) {
      yield* blocks;
      const isCut = ended && (error as { code?: number }).code === ZstdErrorCode.UnexpectedEOF;
      throw isCut ? new EndsEarly() : new Error('invalid zstd data');
    }
    if (blocks.length > 0) yield* blocks.splice(0);
  }
}
