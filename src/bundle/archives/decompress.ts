import type { ByteStream } from '../byte-stream.ts';
import type { Reading } from '../reading.ts';
import type { Compression } from '../sniff.ts';

type Method = Compression | 'deflate';
type Decoder = (packed: ByteStream) => AsyncIterable<Buffer>;

const decoders = new Map<Method, Decoder>();

/** The decompressed bytes, counted against the limits. A decoder is loaded when it is first needed. */
export async function* decompress(method: Method, packed: ByteStream, reading: Reading): AsyncGenerator<Buffer> {
  const decode = decoders.get(method) ?? (await load(method));
  decoders.set(method, decode);
  for await (const chunk of decode(packed)) {
    reading.countExpanded(chunk.length);
    yield chunk;
  }
}

async function load(method: Method): Promise<Decoder> {
  if (method === 'xz') return (await import('./xz.ts')).unxz;
  if (method === 'zstd') return (await import('./zstd.ts')).unzstd;
  const { inflate } = await import('./inflate.ts');
  return (packed) => inflate(packed, method);
}
