// The library's stream class holds one lock for the whole process, so an xz file inside another would wait for ever,
// and it stops after the first of several concatenated streams. Its WebAssembly decoder is driven directly instead.
import library from 'xz-decompress';
import { EndsEarly, type ByteStream } from '../byte-stream.ts';

interface Decoder {
  memory: { buffer: ArrayBuffer };
  create_context(): number;
  destroy_context(context: number): void;
  supply_input(context: number, length: number): void;
  get_next_output(context: number): number;
}

interface DecoderLoader {
  _getModuleInstance(): Promise<void>;
  _moduleInstance: { exports: Decoder };
}

/** The 32-bit fields of a decoder's context. */
const FIELD = { bufferSize: 0, input: 1, inputPosition: 2, inputSize: 3, output: 4, outputPosition: 5 };
const OK = 0;
const STREAM_END = 1;
const UNSUPPORTED_OPTIONS = 6;

export async function* unxz(packed: ByteStream): AsyncGenerator<Buffer> {
  const loader = library.XzReadableStream as unknown as DecoderLoader;
  await loader._getModuleInstance();
  const decoder = loader._moduleInstance.exports;
  do {
    const context = decoder.create_context();
    try {
      yield* decodeStream(packed, decoder, context);
    } finally {
      decoder.destroy_context(context);
    }
  } while (await skipPadding(packed));
}

async function* decodeStream(packed: ByteStream, decoder: Decoder, context: number): AsyncGenerator<Buffer> {
  // The memory moves when it grows, so no view of it is kept.
  const fields = (): Uint32Array => new Uint32Array(decoder.memory.buffer, context, 6);
  const field = (name: keyof typeof FIELD): number => fields()[FIELD[name]]!;
  const memory = (): Buffer => Buffer.from(decoder.memory.buffer);
  for (;;) {
    const input = (await packed.peek(1)).subarray(0, field('bufferSize'));
    input.copy(memory(), field('input'));
    decoder.supply_input(context, input.length);
    const result = decoder.get_next_output(context);
    await packed.skip(field('inputPosition'));

    const output = Buffer.from(memory().subarray(field('output'), field('output') + field('outputPosition')));
    fields()[FIELD.outputPosition] = 0;
    yield output;
    if (result === STREAM_END) return;
    if (input.length === 0 && output.length === 0) throw new EndsEarly();
    if (result === UNSUPPORTED_OPTIONS) throw new Error('it uses an xz filter or check that only xz itself reads');
    if (result !== OK) throw new Error('invalid xz data');
  }
}

/** Whether another stream follows. */
async function skipPadding(packed: ByteStream): Promise<boolean> {
  for (let next = await packed.peek(1); next.length > 0; next = await packed.peek(1)) {
    const start = next.findIndex((byte) => byte !== 0);
    await packed.skip(start < 0 ? next.length : start);
    if (start >= 0) return true;
  }
  return false;
}
