import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A new folder holding `files`. It is removed when the test run ends. */
export function tempFolder(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(process.env.FAULTLINE_TEST_ROOT ?? tmpdir(), 't-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Vitest's global set-up: one root for every temporary file, so that none outlives the run. */
export function setup() {
  const root = mkdtempSync(join(tmpdir(), 'faultline-test-'));
  process.env.FAULTLINE_TEST_ROOT = root;
  return () => rmSync(root, { recursive: true, force: true });
}
