import { Header } from 'tar/header';
import { EndsEarly, type ByteStream } from '../byte-stream.ts';
import { SizedBody } from './body.ts';
import type { Member } from './member.ts';

const BLOCK = 512;
const MAX_METADATA_BYTES = 2 ** 20;
const FILE_TYPES = new Set(['File', 'OldFile', 'ContiguousFile']);
const METADATA_TYPES = new Set([
  'ExtendedHeader',
  'OldExtendedHeader',
  'NextFileHasLongPath',
  'NextFileHasLongLinkpath',
]);

/** What long-name and pax headers say about the member that follows them, under pax's keys. */
type Overrides = Map<string, string>;

/** The members of a tar stream. Throws where the stream is cut short or stops making sense. */
export async function* tarMembers(stream: ByteStream): AsyncGenerator<Member> {
  const overrides: Overrides = new Map();
  let closed = false;
  for (;;) {
    const block = stream.takeHeld(BLOCK) ?? (await stream.take(BLOCK));
    if (block.length < BLOCK) {
      if (closed) return;
      throw new EndsEarly();
    }
    const header = new Header(block);
    // Reading goes on past the closing blocks: archives get concatenated, and gzip's checksum comes last.
    if (header.nullBlock) {
      closed = true;
      continue;
    }
    if (!header.cksumValid) {
      if (closed) return;
      throw new Error('a header has a wrong checksum');
    }
    closed = false;

    if (METADATA_TYPES.has(header.type)) {
      await readOverrides(stream, header, overrides);
      continue;
    }
    const size = header.type === 'Directory' ? 0 : Number(overrides.get('size') ?? header.size ?? 0);
    if (!Number.isSafeInteger(size) || size < 0) throw new Error('a header has an impossible size');
    const body = new SizedBody(stream, size);
    const member = memberOf(header, overrides, size, body);
    if (overrides.size > 0) overrides.clear();
    if (member) yield member;
    if (!(await body.finish())) throw new EndsEarly(member?.type === 'file' ? member.name : '');
    if (!stream.takeHeld(paddingOf(size))) await stream.skip(paddingOf(size));
  }
}

function memberOf(header: Header, overrides: Overrides, size: number, body: SizedBody): Member | undefined {
  const name = overrides.get('GNU.sparse.name') ?? overrides.get('path') ?? header.path ?? '';
  const target = overrides.get('linkpath') ?? header.linkpath ?? '';
  if (header.type === 'SymbolicLink') return { type: 'symlink', name, target };
  if (header.type === 'Link') return { type: 'hardlink', name, target };
  if (header.type === 'SparseFile' || overrides.has('GNU.sparse.name')) {
    return {
      type: 'unreadable',
      name,
      reason: 'the file is stored sparse, and was not read. Unpack the archive with tar to include it.',
    };
  }
  if (header.type === 'Directory' || name.endsWith('/')) return { type: 'folder', name };
  return FILE_TYPES.has(header.type) ? { type: 'file', name, size, open: () => body.open() } : undefined;
}

async function readOverrides(stream: ByteStream, { type, size = 0 }: Header, overrides: Overrides): Promise<void> {
  if (size < 0 || size > MAX_METADATA_BYTES) throw new Error('a header has an impossible size');
  const length = size + paddingOf(size);
  const data = (stream.takeHeld(length) ?? (await stream.take(length))).subarray(0, size);
  if (type === 'NextFileHasLongPath') overrides.set('path', textOf(data));
  else if (type === 'NextFileHasLongLinkpath') overrides.set('linkpath', textOf(data));
  else readPaxRecords(data, overrides);
}

// Each record is `LENGTH key=value\n`. The library's Pax turns a name such as `007` into a number.
function readPaxRecords(data: Buffer, overrides: Overrides): void {
  for (let start = 0; start < data.length;) {
    const space = data.indexOf(0x20, start);
    const end = start + Number(data.toString('latin1', start, space));
    const equals = data.indexOf(0x3d, space);
    if (!(space > start && equals > space && end > equals)) return;
    overrides.set(data.toString('utf8', space + 1, equals), data.toString('utf8', equals + 1, end - 1));
    start = end;
  }
}

function textOf(data: Buffer): string {
  const end = data.indexOf(0);
  return data.toString('utf8', 0, end < 0 ? data.length : end);
}

function paddingOf(size: number): number {
  return (BLOCK - (size % BLOCK)) % BLOCK;
}
