import { mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { writeWholeFile } from '../../bundle/scratch.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { isObject, type JsonObject } from '../../model/json.ts';

export interface Folders {
  /** Holds the saved contexts. */
  state: string;
  /** Holds unpacked archives; it may be deleted at any time. */
  cache: string;
}

export function xdgFolders(environment: Record<string, string | undefined>): Folders {
  const folder = (variable: string, fallback: string): string => {
    const base = environment[variable] ?? '';
    return join(isAbsolute(base) ? base : join(homedir(), fallback), 'faultline');
  };
  return { state: folder('XDG_STATE_HOME', '.local/state'), cache: folder('XDG_CACHE_HOME', '.cache') };
}

/** A JSON file of ours; undefined if there is none. One that is damaged or newer than `version` is refused. */
export function readVersioned(path: string, version: number): JsonObject | undefined {
  let value: unknown;
  try {
    value = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new UsageError(`${path}: cannot be read (${messageOf(error)}). Mend it or delete it.`);
  }
  if (!isObject(value) || typeof value.version !== 'number')
    throw new UsageError(`${path}: has no version. Mend it or delete it.`);
  if (value.version > version) {
    throw new UsageError(
      `${path}: was written by a newer faultline (version ${value.version}), and is left as it is. Upgrade faultline.`,
    );
  }
  return value;
}

/** Writes through a rename, so that another shell never reads half of it. */
export function writeVersioned(path: string, version: number, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWholeFile(path, `${JSON.stringify({ version, ...value }, null, 2)}\n`);
}
