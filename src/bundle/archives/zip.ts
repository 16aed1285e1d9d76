// A zip is read front to back, by its local headers. The directory at its end, which zip libraries start from, is out
// of reach in a pipe or inside another archive, and lost when a download breaks off.
import zlib from 'node:zlib';
import { ByteStream, EndsEarly, HolderBroke } from '../byte-stream.ts';
import type { Reading } from '../reading.ts';
import { SizedBody, type Body } from './body.ts';
import { decompress } from './decompress.ts';
import type { ArchiveMember } from './member.ts';

const LOCAL_HEADER = 0x04034b50;
/** The central directory, and the records that end it in the 32-bit and the 64-bit format. */
const DIRECTORY_RECORDS = new Set([0x02014b50, 0x06054b50, 0x06064b50]);
const DESCRIPTOR = Buffer.from('PK\x07\x08', 'latin1');
const HEADER_BYTES = 30;
const DESCRIPTOR_BYTES = 16;
const ZIP64_FIELD = 1;
const ENCRYPTED_FLAG = 1;
const DESCRIPTOR_FLAG = 8;
const METHODS: Record<number, 'stored' | 'deflate' | 'zstd' | 'xz'> = {
  0: 'stored',
  8: 'deflate',
  93: 'zstd',
  95: 'xz',
};

interface LocalHeader {
  name: string;
  flags: number;
  method: number;
  checksum: number;
  packedSize: number;
}

/** The members of a zip stream. Throws where the stream is cut short or stops making sense. */
export async function* zipMembers(stream: ByteStream, reading: Reading): AsyncGenerator<ArchiveMember> {
  for (let header = await readHeader(stream); header; header = await readHeader(stream)) {
    const isSized = (header.flags & DESCRIPTOR_FLAG) === 0;
    const body = isSized ? new SizedBody(stream, header.packedSize) : new DescribedBody(stream, header);
    yield memberOf(header, body, reading);
    if (!(await body.finish())) throw new EndsEarly(header.name);
  }
  await stream.skip(Infinity);
}

async function readHeader(stream: ByteStream): Promise<LocalHeader | undefined> {
  const fixed = await stream.take(HEADER_BYTES);
  if (fixed.length >= 4 && DIRECTORY_RECORDS.has(fixed.readUInt32LE(0))) return undefined;
  if (fixed.length < HEADER_BYTES) throw new EndsEarly();
  if (fixed.readUInt32LE(0) !== LOCAL_HEADER) throw new Error('a header is not where it should be');

  const nameLength = fixed.readUInt16LE(26);
  const length = nameLength + fixed.readUInt16LE(28);
  const rest = await stream.take(length);
  if (rest.length < length) throw new EndsEarly();
  const packedSize = fixed.readUInt32LE(18);
  return {
    // Some Windows programs write backslashes.
    name: rest.toString('utf8', 0, nameLength).replaceAll('\\', '/'),
    flags: fixed.readUInt16LE(6),
    method: fixed.readUInt16LE(8),
    checksum: fixed.readUInt32LE(14),
    packedSize: packedSize === 0xffffffff ? largePackedSize(rest.subarray(nameLength)) : packedSize,
  };
}

function largePackedSize(extra: Buffer): number {
  for (let start = 0; start + 20 <= extra.length; start += 4 + extra.readUInt16LE(start + 2)) {
    if (extra.readUInt16LE(start) === ZIP64_FIELD) return Number(extra.readBigUInt64LE(start + 12));
  }
  return 0xffffffff;
}

function memberOf(header: LocalHeader, body: Body, reading: Reading): ArchiveMember {
  const { name } = header;
  if (name.endsWith('/')) return { type: 'folder', name };
  const method = METHODS[header.method];
  if (header.flags & ENCRYPTED_FLAG || !method) {
    const what = header.flags & ENCRYPTED_FLAG ? 'is encrypted' : `is packed with zip method ${header.method}`;
    return {
      type: 'unreadable',
      name,
      reason: `the file ${what}, and was not read. Unpack the archive to include it.`,
    };
  }

  async function* content(how: NonNullable<typeof method>): AsyncGenerator<Buffer> {
    const packed = body.open();
    let checksum = 0;
    try {
      for await (const chunk of how === 'stored' ? packed.chunks() : decompress(how, packed, reading)) {
        if (chunk.length > 0) checksum = zlib.crc32(chunk, checksum);
        yield chunk;
      }
      await packed.skip(Infinity);
    } catch (error) {
      throw packed.failure ?? error;
    }
    if (packed.failure) throw packed.failure;
    if (checksum !== header.checksum) throw new Error('its checksum is wrong');
  }
  return { type: 'file', name, size: undefined, open: () => new ByteStream(content(method)) };
}

/** A member that was written to a stream: its size and checksum follow it, in a descriptor that has to be found. */
class DescribedBody implements Body {
  readonly #archive: ByteStream;
  readonly #header: LocalHeader;
  #length = 0;
  #ended = false;

  constructor(archive: ByteStream, header: LocalHeader) {
    this.#archive = archive;
    this.#header = header;
  }

  open(): ByteStream {
    return new ByteStream(this.#chunks());
  }

  async finish(): Promise<boolean> {
    await this.open().skip(Infinity);
    return this.#ended;
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    while (!this.#ended) {
      const ahead = await this.#archive.peek(DESCRIPTOR_BYTES);
      if (ahead.length < DESCRIPTOR_BYTES) {
        yield await this.#archive.take(ahead.length);
        throw new HolderBroke();
      }
      const end = this.#findDescriptor(ahead);
      const chunk = await this.#archive.take(end ?? ahead.length - DESCRIPTOR_BYTES + 1);
      this.#length += chunk.length;
      if (end !== undefined) await this.#readDescriptor();
      yield chunk;
    }
  }

  // The signature may occur in the data, but not followed by the very length that came before it.
  #findDescriptor(bytes: Buffer): number | undefined {
    const last = bytes.length - DESCRIPTOR_BYTES;
    for (let at = bytes.indexOf(DESCRIPTOR); at >= 0 && at <= last; at = bytes.indexOf(DESCRIPTOR, at + 1)) {
      if (bytes.readUInt32LE(at + 8) === (this.#length + at) % 2 ** 32) return at;
    }
    return undefined;
  }

  async #readDescriptor(): Promise<void> {
    this.#header.checksum = (await this.#archive.take(DESCRIPTOR_BYTES)).readUInt32LE(4);
    this.#ended = true;
    // Its sizes have 32 or 64 bits, and writers disagree on how to announce which.
    const next = await this.#archive.peek(4);
    const signature = next.length >= 4 ? next.readUInt32LE(0) : undefined;
    if (signature !== LOCAL_HEADER && !DIRECTORY_RECORDS.has(signature ?? 0)) await this.#archive.skip(8);
  }
}
