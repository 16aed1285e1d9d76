// An archive is unpacked once, so that later commands are as fast as on a folder.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../../model/evidence.ts';
import { objectsAt, textAt } from '../fields.ts';
import { readVersioned, writeVersioned } from './folders.ts';
import type { SourceOptions } from './source.ts';

const VERSION = 1;
const RECORD = 'unpacked.json';

export interface CacheOptions extends SourceOptions {
  cache: string;
  onProgress?: (done: number, total: number | undefined) => void;
}

function slotOf(input: string, cache: string): string {
  return join(cache, 'unpacked', createHash('sha256').update(input).digest('hex').slice(0, 16));
}

/** The unpacked copy of an archive or URL. `stats` is undefined for a URL, and for an archive that is gone. */
export async function unpackedFolder(input: string, stats: Stats | undefined, options: CacheOptions): Promise<string> {
  const slot = slotOf(input, options.cache);
  const stamp = stats ? `${stats.size} ${stats.mtimeMs}` : '';
  const record = readVersioned(join(slot, RECORD), VERSION);
  const files = join(slot, 'files');
  if (record && existsSync(files) && (!stats || record.stamp === stamp)) {
    // The damage is still there, though the archive is not read again.
    for (const each of objectsAt(record, 'problems'))
      options.onProblem({ file: textAt(each, 'file'), reason: textAt(each, 'reason') });
  } else {
    await fill(slot, { input, stamp }, options);
  }
  return files;
}

export function forgetUnpacked(input: string, cache: string): void {
  const slot = slotOf(input, cache);
  if (readVersioned(join(slot, RECORD), VERSION)) rmSync(slot, { recursive: true, force: true });
}

/** Unpacks beside the slot and renames, so that an interrupted run leaves nothing that looks whole. */
async function fill(slot: string, identity: { input: string; stamp: string }, options: CacheOptions): Promise<void> {
  const { unpack } = await import('../../../bundle/unpack.ts');
  mkdirSync(join(slot, '..'), { recursive: true, mode: 0o700 });
  const staging = mkdtempSync(`${slot}.partial-`);
  const problems: Problem[] = [];
  const onProblem = (problem: Problem): void => {
    problems.push(problem);
    options.onProblem(problem);
  };
  try {
    await unpack(identity.input, join(staging, 'files'), { ...options, onProblem });
    writeVersioned(join(staging, RECORD), VERSION, { ...identity, problems });
    const filledMeanwhile =
      readVersioned(join(slot, RECORD), VERSION)?.stamp === identity.stamp && existsSync(join(slot, 'files'));
    if (filledMeanwhile) return;
    rmSync(slot, { recursive: true, force: true });
    renameSync(staging, slot);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
