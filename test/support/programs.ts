import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name: string) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** For `describe.skipIf`. In CI a missing program is an error, so that no suite is skipped unnoticed. */
export function lacksPrograms(...names: string[]) {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length > 0 && process.env.FAULTLINE_REQUIRE_PROGRAMS) {
    throw new Error(`This suite needs ${missing.join(', ')}; .ci/install-programs installs them.`);
  }
  return missing.length > 0;
}
