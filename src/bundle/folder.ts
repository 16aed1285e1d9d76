import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { sep } from 'node:path';
import { compareText } from '../model/collections.ts';
import type { Origin } from '../model/origin.ts';
import { causeOf } from './disk.ts';
import { originOf } from './layouts/index.ts';
import type { Reading } from './reading.ts';

export interface FoundFile {
  path: string;
  origin: Origin;
  diskPath: string;
}

/** The regular files under `root`, a real path, that are worth opening; depth first and in order of name. */
export function* walk(root: string, reading: Reading): Generator<FoundFile> {
  const base = root.endsWith(sep) ? root : root + sep;
  const above = base.slice(0, -1).replaceAll(sep, '/');
  const open = [{ folder: '', left: list(base, '', reading) }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const child = top.left.pop();
    if (!child) {
      open.pop();
      continue;
    }
    const path = top.folder + child.name;
    if (child.isDirectory()) {
      open.push({ folder: `${path}/`, left: list(base, path, reading) });
      continue;
    }
    reading.countEntry();
    const origin = originOf(path, above);
    if (!reading.opens(origin, path)) continue;
    if (child.isFile()) yield { path, origin, diskPath: base + path };
    else if (child.isSymbolicLink() && origin.content !== 'other') checkLink(base, path, reading);
  }
}

/** Last name first, to be popped. */
function list(base: string, folder: string, reading: Reading): Dirent[] {
  try {
    return readdirSync(base + folder, { withFileTypes: true }).sort((a, b) => compareText(b.name, a.name));
  } catch (error) {
    reading.report(folder || '.', `the folder cannot be listed (${causeOf(error)}).`);
    return [];
  }
}

// No link is followed: what it leads to is either met under its real name, or not part of the input.
function checkLink(base: string, path: string, reading: Reading): void {
  let target: string;
  try {
    target = realpathSync.native(base + path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOOP')
      reading.report(path, 'is a link to a file that is not there.');
    return;
  }
  const isLoop = base.startsWith(target.endsWith(sep) ? target : target + sep);
  if (!isLoop && !target.startsWith(base)) {
    reading.report(
      path,
      'is a link that leads out of the input, and was not followed. Give it as an input to include it.',
    );
  }
}
