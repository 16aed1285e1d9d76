import { EndsEarly, type ByteStream } from '../byte-stream.ts';
import { SizedBody } from './body.ts';
import type { ArchiveMember } from './member.ts';
import { BLOCK, decodeHeader, textAt, type TarHeader } from './tar-header.ts';

const MAX_METADATA_BYTES = 2 ** 20;
const TYPE = {
  file: '0',
  hardlink: '1',
  symlink: '2',
  folder: '5',
  contiguousFile: '7',
  sparseFile: 'S',
  longName: 'L',
  longTarget: 'K',
  pax: 'x',
};

/** What long-name and pax headers say about the member that follows them, under pax's keys. */
type Overrides = Record<string, string | undefined>;

/** The members of a tar stream. Throws where the stream is cut short or stops making sense. */
export async function* tarMembers(stream: ByteStream): AsyncGenerator<ArchiveMember> {
  let overrides: Overrides = {};
  let closed = false;
  for (;;) {
    const block = stream.takeHeld(BLOCK) ?? (await stream.take(BLOCK));
    const header = block.length === BLOCK ? decodeHeader(block) : undefined;
    if (!header) {
      if (closed) return;
      throw block.length < BLOCK ? new EndsEarly() : new Error('a header has a wrong checksum');
    }
    // Reading goes on past the closing blocks: archives get concatenated, and gzip's checksum comes last.
    closed = header === 'blank';
    if (header === 'blank') continue;

    if (header.type === TYPE.longName || header.type === TYPE.longTarget || header.type === TYPE.pax) {
      const length = checkedSize(header.size, MAX_METADATA_BYTES) + paddingOf(header.size);
      readOverrides(header, stream.takeHeld(length) ?? (await stream.take(length)), overrides);
      continue;
    }
    const size = header.type === TYPE.folder ? 0 : checkedSize(Number(overrides.size ?? header.size));
    const body = new SizedBody(stream, size);
    const member = memberOf(header, overrides, size, body);
    overrides = {};
    if (member) yield member;
    if (!body.isFinished && !(await body.finish())) throw new EndsEarly(member?.type === 'file' ? member.name : '');
    if (!stream.takeHeld(paddingOf(size))) await stream.skip(paddingOf(size));
  }
}

/** Nothing for a FIFO, a device or a header about the whole archive. */
function memberOf(header: TarHeader, overrides: Overrides, size: number, body: SizedBody): ArchiveMember | undefined {
  const sparseName = overrides['GNU.sparse.name'];
  const name = sparseName ?? overrides.path ?? header.name;
  const { type } = header;
  if (type === TYPE.symlink || type === TYPE.hardlink) {
    return { type: type === TYPE.symlink ? 'symlink' : 'hardlink', name, target: overrides.linkpath ?? header.target };
  }
  if (type === TYPE.sparseFile || sparseName) {
    const reason = 'the file is stored sparse, and was not read. Unpack the archive with tar to include it.';
    return { type: 'unreadable', name, reason };
  }
  if (type === TYPE.folder || name.endsWith('/')) return { type: 'folder', name };
  return type === TYPE.file || type === TYPE.contiguousFile
    ? { type: 'file', name, size, open: () => body.open() }
    : undefined;
}

function readOverrides({ type, size }: TarHeader, data: Buffer, overrides: Overrides): void {
  const length = Math.min(size, data.length);
  if (type !== TYPE.pax) {
    overrides[type === TYPE.longName ? 'path' : 'linkpath'] = textAt(data, 0, length);
    return;
  }
  // Each record is `LENGTH key=value\n`.
  for (let start = 0; start < length;) {
    const space = data.indexOf(0x20, start);
    const end = start + Number(data.toString('latin1', start, space));
    const equals = data.indexOf(0x3d, space);
    if (!(space > start && equals > space && end > equals)) return;
    overrides[data.toString('utf8', space + 1, equals)] = data.toString('utf8', equals + 1, end - 1);
    start = end;
  }
}

function checkedSize(size: number, most = Number.MAX_SAFE_INTEGER): number {
  if (!Number.isInteger(size) || size < 0 || size > most) throw new Error('a header has an impossible size');
  return size;
}

function paddingOf(size: number): number {
  return (BLOCK - (size % BLOCK)) % BLOCK;
}
