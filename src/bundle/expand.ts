// Peels compression off a file and walks into archives, until only entries are left.
import type { Origin } from '../model/origin.ts';
import { plural } from '../model/words.ts';
import { decompress } from './archives/decompress.ts';
import { safeName, type ArchiveMember } from './archives/member.ts';
import { ByteStream, EndsEarly, HolderBroke } from './byte-stream.ts';
import { describeBrokenArchive, describeBrokenFile } from './damage.ts';
import type { Entry } from './entry.ts';
import { originOf } from './layouts/index.ts';
import { ArchiveLinks } from './links.ts';
import type { Reading } from './reading.ts';
import { packingOf, SNIFF_BYTES } from './sniff.ts';

/** A file that may be compressed, or an archive. */
interface Packed {
  path: string;
  origin: Origin;
  stream: ByteStream;
  size?: number;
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
    while (packing === 'gzip' || packing === 'xz' || packing === 'zstd') {
      if (layers.length > MAX_COMPRESSION_LAYERS) {
        return reading.report(
          path,
          `the file is compressed more than ${MAX_COMPRESSION_LAYERS} times over, and was not read.`,
        );
      }
      stream = new ByteStream(decompress(packing, stream, reading));
      layers.push(stream);
      packing = packingOf(await stream.peek(SNIFF_BYTES));
    }

    const enters = (file.isInput && !origin.tsdb) || reading.enters(origin);
    if (enters && (packing === 'tar' || packing === 'zip')) {
      yield* archiveEntries(file, await membersOf(packing, stream, reading), layers, reading);
    } else if (enters && packing) {
      reading.report(
        path,
        `the file is packed with ${packing}, which faultline does not read. Unpack it to include it.`,
      );
    } else if (reading.wants(origin, path)) {
      yield { path, origin, size: layers.length === 1 ? file.size : undefined, read: (target) => stream.read(target) };
      const failure = firstFailure(layers);
      if (failure && !(failure instanceof HolderBroke)) reading.report(path, describeBrokenFile(failure));
    }
  } finally {
    for (const layer of layers.reverse()) await layer.close();
  }
}

async function membersOf(
  packing: 'tar' | 'zip',
  stream: ByteStream,
  reading: Reading,
): Promise<AsyncIterable<ArchiveMember>> {
  if (packing === 'zip') return (await import('./archives/zip.ts')).zipMembers(stream, reading);
  return (await import('./archives/tar.ts')).tarMembers(stream);
}

async function* archiveEntries(
  archive: Packed,
  members: AsyncIterable<ArchiveMember>,
  layers: ByteStream[],
  reading: Reading,
): AsyncGenerator<Entry> {
  const depth = archive.depth + 1;
  if (depth > reading.limits.archiveDepth) {
    const way = `To include it, raise the limit with --limit archiveDepth=${depth}.`;
    const what = `the archive lies inside ${plural(archive.depth, 'other')}, and was not opened.`;
    return reading.report(archive.path, `${what} ${way}`);
  }
  const prefix = archive.isInput ? '' : `${archive.path}/`;
  const links = new ArchiveLinks();
  let files = 0;
  let broken: Error | undefined;
  // Only the archive's own failures are damage; what the caller's callbacks throw passes through.
  async function* untilBroken(): AsyncGenerator<ArchiveMember> {
    try {
      yield* members;
    } catch (error) {
      broken = error as Error;
    }
  }

  for await (const member of untilBroken()) {
    const name = safeName(member.name);
    links.addName(name);
    if (name === '' || member.type === 'folder') continue;
    reading.countEntry();
    const path = prefix + name;
    const origin = originOf(name, prefix && `/${archive.path}`);
    const opens = reading.opens(origin, path);
    if (member.type === 'file') {
      files++;
      if (!opens) continue;
      const stream = member.open();
      const { size } = member;
      // Most members are small and plain, and `expand` would cost more than reading them.
      if (!stream.whole || packingOf(stream.whole)) yield* expand({ path, origin, stream, size, depth }, reading);
      else if (reading.wants(origin, path)) yield { path, origin, size, read: (target) => stream.read(target) };
    } else if (member.type !== 'unreadable') links.addLink({ ...member, name }, opens && origin.content !== 'other');
    else if (opens) reading.report(path, member.reason);
  }

  const failure = firstFailure(layers) ?? broken;
  if (!failure) {
    for (const { name, reason } of links.faults()) reading.report(prefix + name, reason);
  } else if (!(failure instanceof HolderBroke)) {
    const inside = broken instanceof EndsEarly ? safeName(broken.message) : '';
    reading.report(archive.path, describeBrokenArchive(failure, inside, inside ? files - 1 : files));
  }
}

/** The outermost failure is the cause of those within. */
function firstFailure(layers: ByteStream[]): Error | undefined {
  return layers.find((layer) => layer.failure)?.failure;
}
