import { createReadStream, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { UsageError } from '../model/errors.ts';
import { ByteStream } from './byte-stream.ts';
import { describeBrokenFile } from './damage.ts';
import { causeOf, DiskFile } from './disk.ts';
import type { Entry, ReadOptions } from './entry.ts';
import { expand } from './expand.ts';
import { walk, type FoundFile } from './folder.ts';
import { originOfInput } from './layouts/index.ts';
import { looseOrigin } from './layouts/loose.ts';
import { Reading } from './reading.ts';
import { isRemote } from './remote/location.ts';
import { packingOf } from './sniff.ts';

const HEAD_BYTES = 64 * 2 ** 10;

/**
 * The files of a folder, an archive, a single file, a pipe, `-` or a URL. Damage goes to `onProblem`; an input that is not
 * there or passes a limit throws a UsageError.
 */
export function readEntries(input: string, options: ReadOptions): AsyncGenerator<Entry> {
  return readInput(input, new Reading(input, options));
}

async function* readInput(input: string, reading: Reading): AsyncGenerator<Entry> {
  if (input === '-') return yield* readPipe('-', process.stdin, reading);
  if (isRemote(input)) return yield* (await import('./remote/entries.ts')).remoteEntries(input, reading);
  const stats = statInput(input);
  const isInput = !stats.isDirectory();
  if (isInput && !stats.isFile()) return yield* readPipe(basename(input), createReadStream(input), reading);
  if (isInput) reading.total = stats.size;

  const head = Buffer.allocUnsafe(HEAD_BYTES);
  // One loop serves every plain file: a generator for each would cost more than reading it.
  for (const found of isInput ? [loneFile(input)] : walk(realpathSync.native(input), reading)) {
    const { path, origin, diskPath } = found;
    const file = openFile(found, head, reading);
    if (!file) continue;
    try {
      if (packingOf(head, file.headLength)) {
        const stream = new ByteStream(reading.counted(file.chunks()));
        yield* expand({ path, origin, stream, size: file.size, depth: 0, isInput }, reading);
      } else if (reading.wants(origin, path)) {
        reading.countPacked(file.size);
        yield { path, origin, diskPath, size: file.size, read: (target) => Promise.resolve(file.read(target)) };
        if (file.failure) reading.report(path, describeBrokenFile(file.failure));
      }
    } finally {
      file.close();
    }
  }
  reading.throwIfRefused();
}

function statInput(input: string): Stats {
  try {
    return statSync(input);
  } catch (error) {
    throw new UsageError(`${input}: ${causeOf(error)}.`);
  }
}

function openFile({ path, diskPath }: FoundFile, head: Buffer, reading: Reading): DiskFile | undefined {
  try {
    return new DiskFile(diskPath, head);
  } catch (error) {
    const cause = path.includes('\ufffd') ? 'its name is not UTF-8' : causeOf(error);
    reading.report(path, `the file cannot be read (${cause}).`);
    return undefined;
  }
}

function loneFile(input: string): FoundFile {
  const diskPath = realpathOf(input);
  return { path: basename(input), diskPath, origin: originOfInput(diskPath.replaceAll(sep, '/')) };
}

// `/dev/stdin` may stand for a file that was deleted, as a shell's here-document is.
function realpathOf(input: string): string {
  try {
    return realpathSync.native(input);
  } catch {
    return input;
  }
}

async function* readPipe(path: string, pipe: Readable, reading: Reading): AsyncGenerator<Entry> {
  const stream = new ByteStream(reading.counted(pipe));
  yield* expand({ path, origin: looseOrigin(path), stream, depth: 0, isInput: true }, reading);
  reading.throwIfRefused();
}
