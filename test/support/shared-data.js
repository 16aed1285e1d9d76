// Real bundles and scored cases live in `../shared`, outside the repository. Suites that need them skip without it.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const SHARED = resolve(import.meta.dirname, '../../../shared');
export const lacksShared = !existsSync(join(SHARED, 'data/unpack.sh'));

/** The folder of a set in `../shared/data`, such as `mg-aws`. */
export function sharedSet(name) {
  return buildOnce('data/unpack.sh', name);
}

/** The folder of a case in `../shared/planted`, with `input/` and `truth.json`. */
export function plantedCase(name) {
  return buildOnce('planted/build.sh', name);
}

// Test files run side by side, so a set appears under its name only when it is whole.
function buildOnce(script, name) {
  const root = process.env.FAULTLINE_DATA ?? process.env.FAULTLINE_TEST_ROOT ?? join(tmpdir(), 'faultline-data');
  const folder = join(root, name);
  if (existsSync(folder)) return folder;
  mkdirSync(root, { recursive: true });
  const staging = mkdtempSync(join(root, 'staging-'));
  try {
    execFileSync(join(SHARED, script), [staging, name]);
    renameSync(join(staging, name), folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return folder;
}
