// Peels compression off a file and walks into archives, until only entries are left.
import type { Origin } from '../model/origin.ts';
import { plural } from '../model/words.ts';
import { safeName, type Member } from './archives/member.ts';
import { ByteStream, EndsEarly, HolderBroke } from './byte-stream.ts';
import type { Entry } from './entry.ts';
import { originOf } from './layouts/index.ts';
import type { Reading } from './reading.ts';
import { packingOf, SNIFF_BYTES, type Compression } from './sniff.ts';

/** A file that may be compressed, or an archive. */
export interface Packed {
  path: string;
  origin: Origin;
  stream: ByteStream;
  size?: number;
  diskPath?: string;
  /** How many archives are around it. */
  depth: number;
  /** It is the input itself, so its name is no part of its members' paths. */
  isInput?: boolean;
}

const MAX_COMPRESSION_LAYERS = 4;

export async function* expand(file: Packed, reading: Reading): AsyncGenerator<Entry> {
  const { path, origin } = file;
  const layers = [file.stream];
  let stream = file.stream;
  try {
    let packing = packingOf(await stream.peek(SNIFF_BYTES));
    while (packing && packing !== 'tar' && packing !== 'zip') {
      if (layers.length > MAX_COMPRESSION_LAYERS) {
        return reading.report(path, `is compressed more than ${MAX_COMPRESSION_LAYERS} times over, and was not read.`);
      }
      stream = new ByteStream(decompress(packing, stream, reading));
      layers.push(stream);
      packing = packingOf(await stream.peek(SNIFF_BYTES));
    }
    const { size, diskPath } = layers.length === 1 ? file : { size: undefined, diskPath: undefined };

    if (packing && (file.isInput || reading.enters(origin))) {
      yield* archiveEntries(file, membersOf(packing, stream, diskPath, reading), layers, reading);
    } else if (reading.wants(origin, path)) {
      yield { path, origin, size, diskPath, read: (target) => stream.read(target) };
      const failure = firstFailure(layers);
      if (failure && !(failure instanceof HolderBroke)) reading.report(path, describeBrokenFile(failure));
    }
  } finally {
    for (const layer of layers.reverse()) await layer.close();
  }
}

async function* decompress(compression: Compression, packed: ByteStream, reading: Reading): AsyncGenerator<Buffer> {
  const { gunzip } = await import('./archives/gzip.ts');
  if (compression !== 'gzip') throw new Error(`${compression} is not supported`);
  for await (const chunk of gunzip(packed)) {
    reading.countExpanded(chunk.length);
    yield chunk;
  }
}

async function* membersOf(
  packing: 'tar' | 'zip',
  stream: ByteStream,
  _diskPath: string | undefined,
  _reading: Reading,
): AsyncGenerator<Member> {
  if (packing === 'zip') throw new Error('zip is not supported');
  yield* (await import('./archives/tar.ts')).tarMembers(stream);
}

async function* archiveEntries(
  archive: Packed,
  members: AsyncIterable<Member>,
  layers: ByteStream[],
  reading: Reading,
): AsyncGenerator<Entry> {
  const depth = archive.depth + 1;
  if (depth > reading.limits.archiveDepth) {
    const way = `To include it, raise the limit with --limit archiveDepth=${depth}.`;
    return reading.report(
      archive.path,
      `is an archive inside ${plural(archive.depth, 'other')}, and was not opened. ${way}`,
    );
  }
  const prefix = archive.isInput ? '' : `${archive.path}/`;
  let files = 0;
  let broken: Error | undefined;
  try {
    for await (const member of members) {
      const name = safeName(member.name);
      if (name === '') continue;
      reading.countEntry();
      const path = prefix + name;
      const origin = originOf(name, prefix && `/${archive.path}`);
      if (member.type === 'file') files++;
      if (!reading.opens(origin, path)) continue;
      if (member.type === 'file')
        yield* expand({ path, origin, stream: member.open(), size: member.size, depth }, reading);
      else if (member.type === 'unreadable') reading.report(path, member.reason);
    }
  } catch (error) {
    reading.throwIfRefused();
    broken = error as Error;
  }
  const failure = firstFailure(layers) ?? broken;
  if (failure && !(failure instanceof HolderBroke)) {
    const inside = broken instanceof EndsEarly ? safeName(broken.message) : '';
    reading.report(archive.path, describeBrokenArchive(failure, inside, inside ? files - 1 : files));
  }
}

/** The outermost failure is the cause of those within. */
function firstFailure(layers: ByteStream[]): Error | undefined {
  return layers.find((layer) => layer.failure)?.failure;
}

function describeBrokenFile(failure: Error): string {
  const what = failure instanceof EndsEarly ? 'ends early' : `cannot be read to its end (${failure.message})`;
  return `the file ${what}. What comes before the break was read.`;
}

function describeBrokenArchive(failure: Error, inside: string, files: number): string {
  const what = failure instanceof EndsEarly ? 'ends early' : `is damaged (${failure.message})`;
  const kept = `The ${plural(files, 'file')} before ${inside ? 'it' : 'the break'} ${files === 1 ? 'was' : 'were'} read.`;
  return `the archive ${what}${inside && `, inside ${inside}`}. ${files > 0 ? `${kept} ` : ''}Download it again to include the rest.`;
}
