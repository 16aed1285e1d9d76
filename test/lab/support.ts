import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KUBERNETES_PROGRAMS } from '../../src/lab/kubernetes/application/install.ts';
import { whyNoNodes } from '../../src/lab/kubernetes/cluster/machine.ts';
import { locate, searchPath, SANDBOX_PROGRAMS } from '../../src/lab/programs.ts';
import { DAEMON_SCENARIOS } from '../../src/lab/scenarios/index.ts';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';

const needed = [...SANDBOX_PROGRAMS, ...DAEMON_SCENARIOS.flatMap(({ programs }) => programs)];
export const lacksLab = lacksPrograms(...needed.filter((name) => !name.endsWith('.ovsschema')));

/** For `describe.skipIf`, as `lacksPrograms` is. */
export function lacksCluster() {
  const folders = searchPath([]);
  const missing = KUBERNETES_PROGRAMS.filter((program) => !locate(program, folders));
  const why = missing.length > 0 ? `this machine lacks ${missing.join(', ')}` : whyNoNodes(folders);
  if (why && process.env.FAULTLINE_REQUIRE_PROGRAMS) throw new Error(`This suite needs a cluster: ${why}`);
  return why !== null;
}

export const RUN_LIMIT_MS = 600_000;

export async function labRun(args: string[]) {
  const out = tempFolder();
  const { status, stdout, stderr } = await faultline(['lab', 'run', ...args, '--out', out, '--format', 'json']);
  if (!stdout) throw new Error(stderr);
  return { status, stderr, out, result: JSON.parse(stdout) };
}

export function readTree(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return Object.fromEntries(paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, 'utf8')]));
}
