import { readdirSync, type Dirent } from 'node:fs';
import { sep } from 'node:path';
import { compareText } from '../model/collections.ts';
import type { Origin } from '../model/origin.ts';
import { causeOf } from './disk.ts';
import { originOf } from './layouts/index.ts';
import { faultOfLink } from './links.ts';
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
    const fault = child.isSymbolicLink() && origin.content !== 'other' && faultOfLink(base, path);
    if (fault) reading.report(path, fault);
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
