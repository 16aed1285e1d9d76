// An archive is unpacked once, so that later commands are as fast as on a folder.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRemote } from '../../bundle/remote/location.ts';
import { temporaryFolder } from '../../bundle/scratch.ts';
import type { Problem } from '../../model/evidence.ts';
import { days } from '../../model/time.ts';
import { objectsAt, textAt } from '../fields.ts';
import { readVersioned, writeVersioned } from './saved.ts';
import type { SourceOptions } from './source.ts';

const VERSION = 1;
const RECORD = 'unpacked.json';

export interface CacheOptions extends SourceOptions {
  cache: string;
  /** Download a URL again if its copy lacks something. */
  retries?: boolean;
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
  const isWorthRetrying = options.retries && isRemote(input) && objectsAt(record, 'problems').length > 0;
  if (record && existsSync(files) && (!stats || record.stamp === stamp) && !isWorthRetrying) {
    // The archive is not read again, so the problems found when it was unpacked are repeated.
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
  const { unpack } = await import('../../bundle/unpack.ts');
  mkdirSync(dirname(slot), { recursive: true, mode: 0o700 });
  removeAbandoned(dirname(slot));
  const { folder: staging, remove: discard } = temporaryFolder(`${slot}.partial-${process.pid}-`);
  const problems: Problem[] = [];
  const onProblem = (problem: Problem): void => {
    problems.push(problem);
    options.onProblem(problem);
  };
  try {
    await unpack(identity.input, join(staging, 'files'), { ...options, onProblem });
    writeVersioned(join(staging, RECORD), VERSION, { ...identity, problems });
    const other = readVersioned(join(slot, RECORD), VERSION);
    const isAsGood = other?.stamp === identity.stamp && objectsAt(other, 'problems').length <= problems.length;
    if (isAsGood && existsSync(join(slot, 'files'))) return;
    rmSync(slot, { recursive: true, force: true });
    renameSync(staging, slot);
  } finally {
    discard();
  }
}

/** What a run that was killed outright has left. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder).filter((each) => each.includes('.partial-'))) {
    const path = join(folder, name);
    const pid = Number(/\.partial-(\d+)-/.exec(name)?.[1]);
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > days(1) || (pid && !isRunning(pid))) rmSync(path, { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
