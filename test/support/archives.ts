import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { ZipFile } from 'yazl';
import { readAll } from '../../src/bundle/content.ts';
import type { ReadOptions } from '../../src/bundle/entry.ts';
import { readEntries } from '../../src/bundle/read.ts';
import type { Problem } from '../../src/model/evidence.ts';
import type { Origin } from '../../src/model/origin.ts';
import { tempFolder } from './files.ts';

export type Files = Record<string, string | Buffer>;
type Members = Record<string, string | Buffer | { symlink: string } | { hardlink: string }>;

export const ARCHIVE_KINDS = ['tar', 'tar.gz', 'tar.xz', 'tar.zst', 'zip'] as const;
export type ArchiveKind = (typeof ARCHIVE_KINDS)[number];

/** A tar of `members` in their order, with their names exactly as given. */
export function tarOf(members: Members) {
  const blocks = Object.entries(members).flatMap(([path, member]) => {
    const isFile = typeof member === 'string' || Buffer.isBuffer(member);
    const body = Buffer.from(isFile ? member : '');
    const link = isFile ? { type: 'File' as const } : linkFields(member);
    const header = new Header({ path, size: body.length, mode: 0o644, mtime: new Date(0), ...link });
    const needsPax = header.encode() || path.startsWith('/');
    const pax = needsPax ? [new Pax({ path, linkpath: header.linkpath }).encode()] : [];
    return [...pax, header.block!, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function linkFields(link: { symlink: string } | { hardlink: string }) {
  return 'symlink' in link
    ? { type: 'SymbolicLink' as const, linkpath: link.symlink }
    : { type: 'Link' as const, linkpath: link.hardlink };
}

/** With `streamed`, each size follows its data, as in the zips of macOS, Go and Java. */
export function zipOf(files: Files, { compress = true, streamed = false, zip64 = false } = {}) {
  const zip = new ZipFile();
  for (const [path, content] of Object.entries(files)) {
    const options = { compress, forceZip64Format: zip64, mtime: new Date(2024, 0) };
    if (streamed) zip.addReadStream(streamOf(content), path, options);
    else zip.addBuffer(Buffer.from(content), path, options);
  }
  zip.end();
  return buffer(zip.outputStream);
}

function streamOf(content: string | Buffer) {
  return Readable.from([Buffer.from(content)]);
}

/** `xz` and `zst` need the programs of those names. */
export function compress(suffix: string, content: string | Buffer) {
  if (suffix === 'gz') return gzipSync(content);
  return execFileSync(suffix === 'xz' ? 'xz' : 'zstd', ['-1', '-c'], { input: content, maxBuffer: Infinity });
}

export async function archiveOf(kind: ArchiveKind, files: Files) {
  if (kind === 'zip') return zipOf(files);
  return kind === 'tar' ? tarOf(files) : compress(kind.slice('tar.'.length), tarOf(files));
}

/** The path of a new file. */
export function tempFile(name: string, content: string | Buffer) {
  return join(tempFolder({ [name]: content }), name);
}

/** Everything that an input gives, by path. Texts are Latin-1, so that any bytes compare exactly. */
export async function readInput(input: string, options: Partial<ReadOptions> = {}) {
  const texts: Record<string, string> = {};
  const origins: Record<string, Origin> = {};
  const problems: Problem[] = [];
  for await (const entry of readEntries(input, { onProblem: (problem) => problems.push(problem), ...options })) {
    texts[entry.path] = (await readAll(entry, 2 ** 28)).toString('latin1');
    origins[entry.path] = entry.origin;
  }
  return { texts, origins, problems };
}

/** `count` distinct log lines that do not compress to nothing. */
export function logLines(count: number, word = 'sync') {
  return Array.from({ length: count }, (_, n) => `${word} ${n} took ${(n * 2654435761) % 2 ** 32}ns\n`).join('');
}
