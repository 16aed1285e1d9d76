import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { lacksShared, sharedSet } from '../test/support/shared-data.js';
import { WORK } from './measure.js';

export function realGather(name) {
  if (lacksShared) throw new Error(`This benchmark reads ${name} from ../shared/data, which is absent.`);
  return sharedSet(name);
}

/** Makes `WORK/name` with `make(path)`, unless an earlier run did. */
export function generated(name, make) {
  const path = join(WORK, name);
  if (!existsSync(path)) {
    rmSync(`${path}.partial`, { recursive: true, force: true });
    make(`${path}.partial`);
    renameSync(`${path}.partial`, path);
  }
  return path;
}

/** The command as it was at `commit`, built with today's dependencies. */
export function commandAt(commit) {
  const root = resolve(import.meta.dirname, '..');
  const folder = generated(`commit-${commit}`, (target) => {
    mkdirSync(target);
    execFileSync('tar', ['x', '-C', target], {
      input: execFileSync('git', ['archive', commit], { cwd: root, maxBuffer: 1e9 }),
    });
    cpSync(join(root, 'node_modules'), join(target, 'node_modules'), { recursive: true, verbatimSymlinks: true });
    execFileSync(process.execPath, ['scripts/build.js'], { cwd: target });
  });
  return [process.execPath, join(folder, 'dist/faultline.js')];
}

/** mg-gcp-ovn with its pods' logs repeated under new pod names until they reach `bytes`. */
export function repeatedGather(bytes = 1e9) {
  return generated(`gather-${bytes}`, (target) => {
    const source = realGather('mg-gcp-ovn');
    const files = readdirSync(source, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(source, join(entry.parentPath, entry.name)));
    const place = (path) => {
      mkdirSync(dirname(join(target, path)), { recursive: true });
      return join(target, path);
    };
    for (const file of files) linkSync(join(source, file), place(file));
    const logs = files.filter((file) => /\/pods\/.+\.log$/.test(file));
    for (let copy = 0, written = 0; written < bytes; copy++) {
      for (const file of logs) {
        const content = readFileSync(join(source, file));
        if (copy > 0) writeFileSync(place(file.replace(/\/pods\/([^/]+)/, `/pods/$1-copy${copy}`)), content);
        written += content.length;
      }
    }
  });
}
